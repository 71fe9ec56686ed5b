"""Turn items into the lines of a digest. All text is cut to a length, since none of it is ours."""

from collections.abc import Callable, Iterable
from datetime import datetime

from django.db.models import Q
from django.utils.timesince import timesince

from triage.digest.contents import MAX_LINES, DigestLine, DigestList
from triage.digest.scope import DigestScope
from triage.input_text import one_line
from triage.models import Item, Passage, Place
from triage.models.items import ItemQuerySet, with_repositories
from triage.queries.hotspots import SEPARATOR
from triage.queries.redaction import redact
from triage.vocabulary import Status

Describe = Callable[[Item], DigestLine]


def clipped(text: str, length: int) -> str:
    words = one_line(text[: 4 * length])
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def duration(since: datetime, until: datetime) -> str:
    return timesince(since, until, depth=1).replace("\xa0", " ")


def listing(
    scope: DigestScope,
    title: str,
    items: ItemQuerySet,
    url: str,
    describe: Describe,
    tone: str = "",
    with_places: bool = False,
) -> DigestList:
    keys = list(items.values_list("id", flat=True))  # an index has them, and they give the total too
    by_key = Item.objects.in_bulk(keys[:MAX_LINES])
    first = redact(with_repositories(by_key[key] for key in keys[:MAX_LINES] if key in by_key))
    lines = [describe(item) for item in first]
    if with_places and first:
        found = Place.objects.filter(scope.places or Q(rank=0), item__in=first)
        best = {place.item_id: place for place in found.reverse()}
        lines = [_with_place(shown, item, best.get(item.id)) for shown, item in zip(lines, first, strict=True)]
    return DigestList(title=title, total=len(keys), url=url, lines=lines, tone=tone)


def line(item: Item, *facts: str, note: str = "") -> DigestLine:
    priority = f"{item.priority.capitalize()} priority" if item.priority and item.state == "open" else ""
    return DigestLine(
        title=clipped(item.title, 140) or "(no title)",
        url=item.get_absolute_url(),
        facts=[fact for fact in (without_owner(str(item)), priority, *facts) if fact],
        note=clipped(note, 200),
    )


def _with_place(shown: DigestLine, item: Item, place: Place | None) -> DigestLine:
    if place:
        shown.place = f"{'Perhaps in' if place.weak else 'In'} {passage(place.path, place.section)}"
        shown.quote = _quoted(place) if item.kind == "issue" and item.state == "open" and not place.weak else ""
    return shown


def _quoted(place: Place) -> str:
    """Return the longest quote, widened to whole lines, since a cut in the wrong place would look like the fault."""
    quote = max(place.quotes, key=len, default="")
    stored = Passage.objects.filter(key=place.passage_key).first() if quote else None
    if not stored or quote not in stored.text:
        return ""
    before, _, after = stored.text.partition(quote)
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    return clipped(f"{before if len(before) < 60 else '…'}{quote}{after}", 200)


def without_owner(reference: str) -> str:
    return reference.rpartition("/")[2]


def passage(path: str, section: str | None = None) -> str:
    names = [path.rpartition("/")[2], (section or "").rpartition(SEPARATOR)[2]]
    return " › ".join(clipped(name, 80) for name in dict.fromkeys(names) if name)


def status(item: Item) -> str:
    return Status(item.status).label


def waited(item: Item, now: datetime) -> str:
    return f"waiting {duration(item.waiting_since, now)}" if item.waiting_since else ""


def kind_and_author(item: Item) -> str:
    kind = "PR" if item.kind == "pull" else "issue"
    return f"{kind} by {clipped(item.author, 40)}" if item.author else kind


def in_words(names: Iterable[str], limit: int = 4) -> str:
    """Join names as "a, b and c", ending in "N more" if there are too many."""
    *others, last = shown = [clipped(name, 60) for name in names] or [""]
    if len(shown) > limit:
        others, last = shown[: limit - 1], f"{len(shown) - limit + 1} more"
    return f"{', '.join(others)} and {last}" if others else last
