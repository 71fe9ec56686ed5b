"""What is said of an item that has left GitHub, or whose source was removed. None of its text is shown."""

from django.db.models import Q

from triage.models import Item, Repository
from triage.models.visibility import current_reader, visible_repository
from triage.queries.filters import ItemFilter
from triage.records import Ref


def why_gone(item: Item) -> str:
    """Return the reason, or nothing for an item that is still there."""
    if item.gone:
        where = f"to {home}" if (home := new_home(item)) else "on GitHub"
        return f"{item} was {item.gone} {where}. Its decisions are kept."
    if not item.repository.active:
        return f"{item.repository} is no longer a source. Its decisions are kept."
    return ""


def new_home(item: Item) -> Ref | None:
    """Return where the item was transferred to, if the reader may know. Only a source is known to be public."""
    sighting, reader = getattr(item, "sighting", None), current_reader()
    if not sighting or not sighting.moved_to:
        return None
    home = Ref.parse(sighting.moved_to)
    return home if reader.signed_in or visible_repository(home.repo) else None


def removed_since(filters: ItemFilter) -> list[Item]:
    """Return the items that have left the lists since `changed_since`. Only the filters that never change apply."""
    if not filters.changed_since:
        return []
    columns = {
        "repository__project__in": filters.project,
        "repository__source_name__in": filters.repo,
        "kind__in": filters.kind,
    }
    wanted = {column: values for column, values in columns.items() if values}
    removed = ~Q(gone="") | Q(repository__in=Repository.objects.filter(active=False))
    found = Item.objects.filter(removed, changed_at__gte=filters.changed_since, **wanted)
    return list(found.select_related("repository", "sighting").order_by("changed_at", "id"))
