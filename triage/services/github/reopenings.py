"""Find out when an item was reopened, even if no pass saw it closed. Statuses decided before then have lapsed."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from triage.models import Item, Repository
from triage.models.github import Sighting
from triage.models.items import ItemQuerySet
from triage.records import Thread
from triage.services.items.store import set_reopened_at


def suspects(repository: Repository, threads: Sequence[Thread]) -> list[int]:
    """Return the numbers of the threads whose timelines are worth reading. Call it before they are stored."""
    fresh = {thread.number: thread for thread in threads if thread.state == "open"}
    stored = repository.items.filter(number__in=fresh).select_related("facts")
    return [item.number for item in stored if _is_suspect(item, fresh[item.number])]


def unchecked(repository: Repository) -> ItemQuerySet:
    return repository.items.filter(gone="", state="open", sighting__maybe_reopened=True)


def record(repository: Repository, reopened: Mapping[int, datetime | None]) -> None:
    """Store what the timelines said, by thread number."""
    if not reopened:
        return
    items = repository.items.filter(number__in=reopened)
    for item in items:
        if moment := reopened[item.number]:
            set_reopened_at(item, moment)
    Sighting.objects.filter(item__in=items, maybe_reopened=True).update(maybe_reopened=False)


def _is_suspect(item: Item, thread: Thread) -> bool:
    if item.state == "closed":
        return True
    if thread.updated_at <= item.updated_at and thread.state_reason == item.thread.state_reason:
        return False
    if thread.kind == "issue":
        return thread.state_reason == "reopened"
    # A pull request shows no trace of it, so only one with a decision to lose is checked.
    return item.status_source == "person" or item.snoozed
