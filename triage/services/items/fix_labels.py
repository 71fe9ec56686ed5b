"""The categories of an issue's fixes, which are evidence for its own.

Only fixes in the issue's repository count, so that a reason never tells of an item that its reader may not see.
"""

from collections.abc import Mapping

from triage.classify import FixLabel
from triage.models import Item
from triage.records import Ref
from triage.services.items.fix_links import Key, key_of
from triage.vocabulary import Category


def fix_labels(issue: Item, items: Mapping[Key, Item]) -> list[FixLabel]:
    """Return the labels of the issue's open and merged fixes among `items`. A person's decision is taken as sure."""
    pulls = (items.get((issue.repository_id, number)) for number in _fix_numbers(issue))
    return [
        FixLabel(pull.number, Category(pull.category), 1 if pull.category_source == "person" else pull.confidence or 0)
        for pull in pulls
        if pull and pull.category
    ]


def stored_fix_labels(issue: Item) -> list[FixLabel]:
    if not (numbers := _fix_numbers(issue)):
        return []
    pulls = Item.objects.filter(repository=issue.repository_id, number__in=numbers)
    return fix_labels(issue, {key_of(pull): pull for pull in pulls})


def _fix_numbers(issue: Item) -> list[int]:
    return [ref.number for ref in map(Ref.parse, issue.fixed_by) if ref.repo.lower() == issue.ref.repo.lower()]
