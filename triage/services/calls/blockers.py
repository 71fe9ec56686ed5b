"""The `blockers` job: find what a source's open items wait for, and whether it has landed."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from triage.github.linked import LinkedThread, read_linked
from triage.models import Item, Repository
from triage.models.blockers import Blocker, BlockerQuerySet
from triage.records import Ref
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.github.connection import connected, pause
from triage.status.blockers import awaited_by

CHECK_EVERY = timedelta(hours=1)
MAX_STEP_LINKS = 20
Progress = Blocker.Progress


def follow_blockers(source_name: str) -> jobs.RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    _find(repository)
    linking = Blocker.objects.filter(item__repository=repository).exclude(link="")
    collected = {
        link: item for link in _links(linking.all()) if (item := Item.objects.present().find(*Ref.parse(link)))
    }
    for link, item in collected.items():
        _record(linking.filter(link=link), _ending_of(item))
    unchecked = Q(checked_at=None) | Q(checked_at__lt=timezone.now() - CHECK_EVERY)
    due = sorted(_links(linking.filter(unchecked).exclude(state=Progress.LANDED)) - set(collected))
    # Without a token, the hour's 60 requests are needed for collecting.
    if due and settings.GITHUB_TOKEN and not settings.DEMO:
        if wait := pause():
            return wait
        with connected(repository) as client:
            for link in due[:MAX_STEP_LINKS]:
                _record(linking.filter(link=link), read_linked(client, Ref.parse(link)))
        if due[MAX_STEP_LINKS:]:
            return jobs.RunAgain(background=True)
    if repository.source.blockers:
        jobs.request("topics", source_name)
    return None


def _find(repository: Repository) -> None:
    """Store the signs that the open threads have now. A label that has been taken off stays, as landed."""
    source = repository.source
    items = repository.items.present().open().select_related("facts", "repository") if source.blockers else []
    found = {item.id: awaited_by(item.thread, source) for item in items}
    signs = {(key, each.kind.value, each.label, str(each.link or "")) for key in found for each in found[key]}
    named = {(kind.value, label) for kind, each in source.blockers.items() for label in each.labels}
    with writing():
        stored = Blocker.objects.filter(item__repository=repository)
        rows = {(row.item_id, row.kind, row.label, row.link): row for row in stored}
        for sign, row in rows.items():
            is_label = row.item_id in found and (row.kind, row.label.casefold()) in named
            if is_label and (sign in signs) == (row.state == Progress.LANDED):
                row.state, row.ended_at = (
                    (Progress.WAITING, None) if sign in signs else (Progress.LANDED, timezone.now())
                )
                row.save()
            elif not is_label and sign not in signs:
                row.delete()
        Blocker.objects.bulk_create(
            Blocker(
                item_id=key, kind=kind, label=label, link=link, state=Progress.UNKNOWN if link else Progress.WAITING
            )
            for key, kind, label, link in sorted(signs - set(rows))
        )


def _links(blockers: Iterable[Blocker]) -> set[str]:
    return {blocker.link for blocker in blockers}


def _ending_of(item: Item) -> LinkedThread:
    thread = item.thread
    if thread.state == "open":
        return LinkedThread(None, False)
    succeeded = thread.state == "merged" if item.kind == "pull" else thread.state_reason in ("", "completed")
    return LinkedThread(item.closed_at or item.updated_at, succeeded)


def _record(blockers: BlockerQuerySet, linked: LinkedThread | None) -> None:
    if not linked:
        state = Progress.UNKNOWN
    elif not linked.closed_at:
        state = Progress.WAITING
    else:
        state = Progress.LANDED if linked.succeeded else Progress.ABANDONED
    blockers.update(state=state, ended_at=linked.closed_at if linked else None, checked_at=timezone.now())
