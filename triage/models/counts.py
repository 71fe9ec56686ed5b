"""Counts of items, for the figures that would otherwise read all of history.

No code writes them. Triggers on the items' table do, in the transaction that changes an item, so they are right
whoever writes and however. They count every repository: leave out `absent_repositories` when reading.
"""

from typing import ClassVar

from django.db import models

from triage.models.items import FACETS
from triage.models.repositories import Repository

_FOLDED = "({item}.state = 'closed' AND {item}.original_id IS NOT NULL)"
_COUNTED = f"{{item}}.gone = '' AND {{item}}.category <> 'not_docs' AND NOT {_FOLDED}"  # as `ItemQuerySet.counted`


class KeptCount(models.Model):
    """How many of the items that meet CONDITION have this row's values. A row can stay behind with a size of 0."""

    # Both are SQL, in which {item} is the item's row, and {in_utc} goes after a time.
    CONDITION: ClassVar[str]
    COMPUTED: ClassVar[dict[str, str]]  # the columns that are not copies of the item's

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    size = models.IntegerField()

    class Meta:
        abstract = True


class FacetCount(KeptCount):
    """Items by the queue's menus. A snooze ends with no write, so an item that has one is not counted here."""

    CONDITION = "{item}.gone = '' AND {item}.snoozed_until IS NULL"
    COMPUTED = {"folded": _FOLDED}

    state = models.CharField(max_length=6)
    category = models.CharField(max_length=20)
    status = models.CharField(max_length=20)
    kind = models.CharField(max_length=5)
    turn = models.CharField(max_length=20)
    priority = models.CharField(max_length=6)
    doubtful = models.BooleanField()
    folded = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=[*FACETS, "folded"], name="facet_count_key")]


class OpenedCount(KeptCount):
    """Items about the docs, by the day on which they were opened and by how they were answered."""

    CONDITION = _COUNTED
    COMPUTED = {"day": "date({item}.created_at {in_utc})"}

    day = models.DateField()
    response = models.CharField(max_length=7)
    state = models.CharField(max_length=6)
    status = models.CharField(max_length=20)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["day", "repository", "response", "state", "status"], name="opened_count_key"
            )
        ]


class ClosedCount(KeptCount):
    """Items about the docs, by the day on which they were closed."""

    CONDITION = f"{_COUNTED} AND {{item}}.closed_at IS NOT NULL"
    COMPUTED = {"day": "date({item}.closed_at {in_utc})"}

    day = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "repository"], name="closed_count_key")]


KEPT_COUNTS: list[type[KeptCount]] = [FacetCount, OpenedCount, ClosedCount]
