"""Keep what GitHub says."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.utils import timezone

from triage.models import Facts, Item, Repository, search
from triage.models.items import THREAD
from triage.records import Thread
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items.recompute import recompute, save_items
from triage.vocabulary import Status

ANALYZED = ("title", "body", "labels", "issue_type", "comments", "files", "unread", "base_sha", "head_sha", "state")


def store_threads(repository: Repository, threads: Iterable[Thread]) -> int:
    """Store a page of threads, and count those that brought news. One older than what we have is ignored."""
    incoming = {thread.number: thread for thread in threads}
    with writing():
        stored = repository.items.filter(number__in=incoming).select_related("facts")
        items = {item.number: item for item in stored}
        news = [
            _take(items.get(number) or Item(repository=repository, number=number), thread)
            for number, thread in incoming.items()
            if number not in items or _is_news(items[number], thread)
        ]
        if not news:
            return 0
        save_items(news)
        facts = [
            Facts(item=item, thread=THREAD.dump_json(item.thread, exclude_defaults=True).decode()) for item in news
        ]
        Facts.objects.bulk_create(facts, update_conflicts=True, unique_fields=["item"], update_fields=["thread"])
        search.index({item.id: _searchable(item.thread) for item in news})
        recompute([item.id for item in news])
        jobs.request("analyze", repository.source_name)
        jobs.request("maintainers", repository.source_name)
        if repository.source.blockers:
            jobs.request("blockers", repository.source_name)
    return len(news)


def mark_gone(repository: Repository, numbers: Collection[int], fate: str) -> None:
    """Make tombstones of items that were "deleted" or "transferred". Their decisions stay."""
    with writing():
        keys = list(repository.items.filter(number__in=numbers, gone="").values_list("id", flat=True))
        Item.objects.filter(id__in=keys).update(gone=fate)
        recompute(keys)


def set_private(repository: Repository, private: bool | None) -> None:
    """Record whether the repository is private. None means that GitHub does not say, and counts as private."""
    if repository.private != private:
        repository.private = private
        repository.save(update_fields=["private"])


def set_reopened_at(item: Item, moment: datetime) -> None:
    """Replace our estimate of when the item was last reopened by GitHub's own time."""
    if item.reopened_at and item.reopened_at.replace(microsecond=0) == moment:
        return
    with writing():
        Item.objects.filter(id=item.id).update(reopened_at=_end_of_second(moment))
        recompute([item.id])


def _end_of_second(moment: datetime) -> datetime:
    """Round a time up, since GitHub rounds down and a reopening must come after a decision of the same second."""
    return min(moment.replace(microsecond=999_999), timezone.now())


def _is_news(item: Item, thread: Thread) -> bool:
    return thread.updated_at >= item.updated_at and (bool(item.gone) or thread != item.thread)


def _take(item: Item, thread: Thread) -> Item:
    if not item.id or any(getattr(item.thread, name) != getattr(thread, name) for name in ANALYZED):
        item.analysis_due_at = timezone.now()
    if item.id and _was_pushed_or_turned(item.thread, thread):
        item.turned_at = thread.updated_at
    if not _is_flagged(thread, item.repository):
        item.flagged_at = None
    elif item.id and not _is_flagged(item.thread, item.repository):
        item.flagged_at = timezone.now()
    if item.state == "closed" and thread.state == "open":
        item.reopened_at = timezone.now()
    elif item.id and thread.state_reason == "reopened" and item.thread.state_reason != "reopened":
        item.reopened_at = _end_of_second(thread.updated_at)  # at the latest, until the timeline is read
    item.thread, item.kind, item.title, item.author = thread, thread.kind, thread.title, thread.author or ""
    item.state, item.gone = "open" if thread.state == "open" else "closed", ""
    item.created_at, item.updated_at, item.closed_at = thread.created_at, thread.updated_at, thread.closed_at
    return item


def _is_flagged(thread: Thread, repository: Repository) -> bool:
    statuses = repository.source.status_labels
    return any(statuses.get(label.casefold()) == Status.FOR_DISCUSSION for label in thread.labels)


def _was_pushed_or_turned(old: Thread, new: Thread) -> bool:
    return (old.state, old.state_reason) != (new.state, new.state_reason) or old.head_sha not in ("", new.head_sha)


def _searchable(thread: Thread) -> str:
    about = (str(thread.number), thread.title, thread.author or "", *thread.labels_and_type, thread.body)
    comments = [post.body for post in thread.comments if not post.hidden]
    return "\n".join([*about, *comments, *(file.path for file in thread.files)])
