"""The job that posts replies, one request at a step.

GitHub takes no idempotency key. So a request is claimed in the database before it is made, the comment carries a
marker, and every step begins by looking for it. A claim whose outcome is unknown is given up only once the request can
no longer take effect.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from triage.drafts.reply import marked
from triage.github.client import Client
from triage.github.errors import GitHubError, NotFound, RateLimited, Refused, Unavailable
from triage.github.replying import Replier, own_login
from triage.models import Repository
from triage.models.github import token_holder
from triage.models.replies import MAX_BACKOFF, SETTLING_TIME, Reply, TokenOwner
from triage.records import Thread
from triage.services.github.connection import connected, pause
from triage.services.github.ingest import rest_reader
from triage.services.github.webhook import hint
from triage.services.jobs import RunAgain
from triage.services.replies import new_activity, outbox, rate_limit

OWNER_IS_TRUSTED_FOR = timedelta(days=1)  # an account can be renamed
NO_ACCESS = (
    "The token may not write to {repo}. It needs write access to issues and pull requests; "
    "outside its owner's organizations only a classic token can have that."
)
State = Reply.State


def post_replies() -> RunAgain | None:
    reply = Reply.objects.unsettled().select_related("item__repository", "user").order_by("due_at", "id").first()
    if not reply:
        _learn_owner_in_advance()
        return None
    if reply.due_at > timezone.now():
        return RunAgain(at=reply.due_at)
    if reply.state == State.WAITING and _stopped_here(reply):
        return RunAgain()
    if not (settings.GITHUB_TOKEN and reply.item.repository.github_id):
        reply.postpone("The repository has not been read from GitHub yet.")
        return RunAgain()
    if waiting := pause():
        return waiting
    if turn := rate_limit.next_turn():
        return RunAgain(at=turn)
    with connected(reply.item.repository) as client:
        _try_step(client, reply)
    return RunAgain()


def _stopped_here(reply: Reply) -> bool:
    """Stop a reply that has lost its permission while it waited, and return whether it has."""
    repository = reply.item.repository
    if reason := outbox.why_not(repository):
        reply.change(state=State.FAILED, error=reason)
    elif not reply.user.has_access:
        reply.change(state=State.HELD, error=f"{reply.user} no longer has access.")
    elif repository.source.write_back.mode == "dry_run":
        reply.change(state=State.HELD, error=f"{repository} was switched to a dry run.")
    else:
        return False
    return True


def _try_step(client: Client, reply: Reply) -> None:
    try:
        _step(client, reply)
    except RateLimited as error:
        reply.postpone(str(error))
        raise
    except Unavailable as error:
        reply.postpone(str(error))
    except GitHubError as error:
        _fail(reply, str(error))
    except Exception:
        reply.postpone("An unexpected error. The log has the details.")  # or it would hold up all that follow
        raise


def _step(client: Client, reply: Reply) -> None:
    """Find out how far the reply has got, and make its next request if nothing speaks against it."""
    item, repository = reply.item, reply.item.repository
    assert repository.github_id
    may_yet_show = reply.in_flight  # as of before the reading, which may be slow
    thread = rest_reader(client, repository).find(item.number)
    if not isinstance(thread, Thread):
        reply.change(claimed_at=None)
        _fail(reply, f"It has been {f'transferred to {thread}' if thread else 'deleted'}.")
        hint(repository, [item.number])
        return
    replier = Replier(client, repository.github_id, item.number, is_pull=item.kind == "pull")
    posts = replier.posts()
    if not reply.url and (ours := next((post for post in posts if reply.key.hex in post.body), None)):
        _commented(reply, ours.url)
    elif reply.closes and thread.state != "open" and (reply.url or (reply.claimed_at and not reply.body)):
        _finish(reply)
    elif may_yet_show:
        reply.postpone(reply.error)
    elif reply.change(claimed_at=None) and reply.state == State.WAITING:
        reopened = thread.updated_at > reply.seen_at and replier.reopened_since(reply.seen_at)
        if happened := new_activity.live_news(reply, thread, posts, replier.head(), reopened):
            _hold(reply, f"{happened} since you looked.")
        elif reply.body and not reply.signature and _owner(client).lower() != reply.user.handle:
            _hold(reply, "The token is no longer yours, so the reply has to say on whose behalf it is.")
        elif reply.claim():
            _request(replier, reply)


def _request(replier: Replier, reply: Reply) -> None:
    rate_limit.take_turn()
    try:
        if reply.body and not reply.url:
            _commented(reply, replier.comment(marked(reply.text, reply.key)))
        else:
            replier.close(reply.close_reason)
            _finish(reply)
    except Unavailable:
        reply.change(claimed_at=timezone.now())  # it may have taken effect, or be about to
        raise
    except GitHubError as error:
        reply.change(claimed_at=None)
        raise _explained(error, reply.item.repository) from None


def _explained(error: GitHubError, repository: Repository) -> GitHubError:
    """GitHub says 404 as well as 403 to a token that can read but not write."""
    if isinstance(error, NotFound) or (isinstance(error, Refused) and "not accessible" in str(error)):
        return GitHubError(f"{error if isinstance(error, Refused) else ''} {NO_ACCESS.format(repo=repository)}".strip())
    return error


def _commented(reply: Reply, url: str) -> None:
    """Record the comment whatever has become of the reply meanwhile, since it is a fact."""
    Reply.objects.filter(id=reply.id).update(url=url, claimed_at=None, failures=0)
    reply.refresh_from_db()
    if reply.state == State.CANCELLED:
        reply.change(state=State.POSTED, error="It had reached GitHub before it was cancelled.")
    elif not reply.closes:
        _finish(reply)
    elif reply.state == State.WAITING:
        reply.change(error="")
    else:
        reply.change(claimed_at=timezone.now() - SETTLING_TIME)  # look once more: it may have been closed too


def _finish(reply: Reply) -> None:
    reply.change(state=State.POSTED, url=reply.url or reply.item.url, error="", claimed_at=None)
    hint(reply.item.repository, [reply.item.number])


def _hold(reply: Reply, why: str) -> None:
    reply.change(state=State.HELD, error=why)
    hint(reply.item.repository, [reply.item.number])  # so that the page shows the news


def _fail(reply: Reply, why: str) -> None:
    if reply.state == State.WAITING:
        reply.change(state=State.FAILED, error=why)
    reply.change(due_at=timezone.now() + MAX_BACKOFF)  # of the next look, if a claim is unresolved


def _learn_owner_in_advance() -> None:
    """Pages show a reply's signature before it is sent, and cannot ask GitHub."""
    opted_in = [each for each in Repository.objects.active() if not outbox.why_not(each)]
    if opted_in and settings.GITHUB_TOKEN and _known_owner() is None and not pause():
        with connected(opted_in[0]) as client:
            _owner(client)


def _owner(client: Client) -> str:
    if (login := _known_owner()) is None:
        login = own_login(client)
        TokenOwner(holder=token_holder(), login=login).save()
    return login


def _known_owner() -> str | None:
    fresh = TokenOwner.objects.filter(holder=token_holder(), checked_at__gt=timezone.now() - OWNER_IS_TRUSTED_FOR)
    return fresh.values_list("login", flat=True).first()
