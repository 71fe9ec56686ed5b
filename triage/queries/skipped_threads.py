"""The threads of a source that GitHub cannot serve, and what each still lacks."""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from triage.models import Item, Repository
from triage.models.github import SetAside
from triage.records import Part

WORDS = {
    "reviewRequests": "review requests",
    "closingIssuesReferences": "linked issues",
    "readiness": "checks and conflicts",
    "mergeable": "conflicts",
}


@dataclass(frozen=True)
class SetAsideThread:
    number: int
    url: str  # on GitHub
    lacks: list[str]  # in plain words
    retry_at: datetime | None


def set_aside_threads(repository: Repository) -> list[SetAsideThread]:
    """Return those that lack something. What GraphQL failed at and REST then gave is no news."""
    rows = list(repository.set_aside.order_by("-number"))
    stored = repository.items.filter(number__in=[row.number for row in rows]).select_related("facts")
    items = {item.number: item for item in stored}
    return [
        SetAsideThread(row.number, f"{repository.url}/issues/{row.number}", lacks, row.retry_at)
        for row in rows
        if (lacks := _lacks(row, items.get(row.number)))
    ]


def _lacks(row: SetAside, item: Item | None) -> list[str]:
    if not item or not row.parts:
        return ["some details" if item else "everything"]
    read = {*get_args(Part)}.difference(item.thread.unread) | {"reopening"}
    if item.state != "open":
        read |= {"readiness", "checks", "mergeable"}
    return [WORDS.get(part, part) for part in row.parts if part not in read]
