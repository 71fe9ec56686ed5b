"""The demo's `replies` step. A reply reaches the sample's thread, and nothing else."""

from dataclasses import replace

from django.utils import timezone

from triage.drafts.reply import marked
from triage.models import Repository
from triage.models.replies import Reply
from triage.records import Post, Thread
from triage.services.database.locks import writing
from triage.services.items.store import store_threads
from triage.services.jobs import RunAgain


def post_sample_replies() -> RunAgain | None:
    if not (reply := Reply.objects.waiting().order_by("due_at").first()):
        return None
    if reply.due_at > timezone.now():
        return RunAgain(at=reply.due_at)
    with writing():
        if reply.change(state=Reply.State.POSTED):
            store_threads(reply.item.repository, [_with_reply(reply.item.thread, reply)])
    return RunAgain()


def replied_to(repository: Repository) -> set[int]:
    """Return the numbers of the threads that have a reply, which the sample must not overwrite."""
    posted = Reply.objects.filter(item__repository=repository, state=Reply.State.POSTED)
    return set(posted.values_list("item__number", flat=True))


def _with_reply(thread: Thread, reply: Reply) -> Thread:
    now = timezone.now()
    post = Post(author="demo-team", association="MEMBER", created_at=now, body=marked(reply.text, reply.key))
    thread = replace(thread, updated_at=now, comments=(*thread.comments, post) if reply.body else thread.comments)
    return replace(thread, state="closed", state_reason=reply.close_reason, closed_at=now) if reply.closes else thread
