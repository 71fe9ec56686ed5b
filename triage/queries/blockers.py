"""Which items wait for something outside the docs, and for which it has landed."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from triage.models import Item
from triage.models.blockers import Blocker
from triage.models.repositories import outside_projects
from triage.queries.redaction import redact


@dataclass(frozen=True)
class BlockedItem:
    item: Item
    blockers: list[Blocker]

    @property
    def landed_at(self) -> datetime | None:
        """When the last of them landed. A label that is still on counts as landed once its kind's links have."""
        linked = {each.kind for each in self.blockers if each.link}
        deciding = [each for each in self.blockers if each.link or each.kind not in linked]
        if any(each.state != Blocker.Progress.LANDED for each in deciding):
            return None
        return max((each.ended_at for each in deciding if each.ended_at), default=None)


def blocked_items(project: str) -> list[BlockedItem]:
    """Return a project's open items that have a blocker: first those that can go on, then the oldest."""
    by_item = defaultdict(list)
    for blocker in Blocker.objects.visible().exclude(item__repository__in=outside_projects([project])):
        by_item[blocker.item_id].append(blocker)
    items = redact(Item.objects.filter(id__in=by_item).select_related("repository").order_by("created_at", "id"))
    return sorted((BlockedItem(item, by_item[item.id]) for item in items), key=lambda each: not each.landed_at)
