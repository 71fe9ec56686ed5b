"""Tags and filters that every template has."""

import hashlib
from datetime import datetime
from functools import cache

from django.template import Library
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from triage.models import Item
from triage.models.request_memory import once_a_request
from triage.queries.linked_counts import Tally
from triage.vocabulary import Category, Status
from triage.web.display import markdown, queue_urls

register = Library()
register.simple_tag(queue_urls.queue_url)
register.filter(queue_urls.filter_url)
register.filter(markdown.markdown)

CATEGORY_TONES: dict[str, str] = {
    Category.SYNTAX_ERROR: "amber",
    Category.SEMANTIC_ERROR: "red",
    Category.CLARIFICATION: "blue",
    Category.NEW_CONTENT: "green",
    Category.MAINTENANCE: "purple",
    Category.NOT_DOCS: "grey",
}
STATUS_LOOKS: dict[str, tuple[str, str]] = {
    Status.NEEDS_TRIAGE: ("dashed", "amber"),
    Status.READY_TO_MERGE: ("most", "green"),
    Status.PROBABLY_FIXED: ("most", "green"),
    Status.CAN_CLOSE: ("done", "green"),
    Status.NEEDS_REVIEW: ("half", "amber"),
    Status.FOR_DISCUSSION: ("note", "blue"),
    Status.CONFIRMED: ("ring", "blue"),
    Status.FIX_IN_PROGRESS: ("half", "blue"),
    Status.NEEDS_INFO: ("question", "grey"),
    Status.CHANGES_REQUESTED: ("back", "red"),
    Status.DRAFT: ("dashed", "grey"),
    Status.PARKED: ("paused", "grey"),
    Status.FIXED: ("done", "purple"),
    Status.MERGED: ("done", "purple"),
    Status.CLOSED: ("cancelled", "grey"),
}
SPANS = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
@cache
def kind_icon(kind: str) -> SafeString:
    return format_html('{}<span class="sr-only">{}</span>', icon(kind), "Pull request" if kind == "pull" else "Issue")


@register.filter
def label(term: str) -> str:
    return str(term).replace("_", " ").capitalize()


@register.simple_tag
@cache
def category_badge(category: str) -> SafeString:
    if not category:
        return _term("dashed", "grey", "No category yet")
    return _term("dot", CATEGORY_TONES[category], label(category))


@register.simple_tag
@cache
def status_badge(status: str) -> SafeString:
    return _term(*STATUS_LOOKS.get(status, ("dashed", "grey")), label(status))


def _term(shape: str, tone: str, words: str) -> SafeString:
    return format_html('<span class="term {}">{}{}</span>', tone, icon(shape), words)


@register.filter
def short_ref(item: Item) -> str:
    return f"{item.repository.name.partition('/')[2]}#{item.number}"


@register.filter
def version_of(stored: object) -> str:
    """Return a digest, which a form sends back as `version` to say what it showed."""
    return hashlib.sha256(repr(stored).encode()).hexdigest()[:16]


@register.filter
@once_a_request
def row_on_map(item: Item) -> str:
    """A pull request may stand in dozens of a file's sections."""
    return render_to_string("partials/item_row.html", {"item": item, "with_changes": True})


@register.filter
def age(moment: datetime | None) -> SafeString | str:
    """Show the time since a moment, as in "3d", with the exact time on hover."""
    return _time(moment, _span(moment) or "now") if moment else ""


@register.filter
def ago(moment: datetime | None) -> SafeString | str:
    if not moment:
        return ""
    return _time(moment, f"{span} ago" if (span := _span(moment)) else "just now")


def _span(moment: datetime) -> str:
    seconds = (timezone.now() - moment).total_seconds()
    return next((f"{int(seconds // length)}{unit}" for unit, length in SPANS if seconds >= length), "")


def _time(moment: datetime, words: str) -> SafeString:
    """Every row of a list has one, and nothing in it needs escaping."""
    iso = moment.isoformat(timespec="seconds")
    return mark_safe(f'<time datetime="{iso}" title="{iso[:10]} {iso[11:16]} {moment.tzname()}">{words}</time>')


@register.filter
def intcomma(number: object) -> str:
    """Django's own looks up the locale for each number, which takes a hundred times as long."""
    return f"{number:,}" if isinstance(number, int | float) else str(number)


@register.filter
def linked(tally: Tally) -> SafeString:
    """Show a count as a link to its list. Home has over a hundred, which is too many for a template each."""
    classes = "n" if tally.count else "n zero"
    return format_html('<a class="{}" href="{}">{}</a>', classes, queue_urls.filter_url(tally.where), tally)
