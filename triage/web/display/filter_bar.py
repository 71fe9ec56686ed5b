"""The queue's filters, as menus of links."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from triage.models import User
from triage.models.items import STALE_AFTER
from triage.models.visibility import visible_sources
from triage.queries.facets import Facets, totals_with
from triage.queries.filters import NEW_FOR
from triage.queries.ordering import ITEM_ORDERS
from triage.queries.queue import DEFAULTS, Queue
from triage.vocabulary import Category, NextStep, Priority, Status, Turn
from triage.web.display.queue_urls import filter_url
from triage.web.display.template_tags import label

SORTS: dict[str, str] = {name: order.label for name, order in ITEM_ORDERS.items()}
STATES = {"open": "Open", "closed": "Closed", "all": "All"}
EXTRAS: dict[tuple[str, Any], str] = {
    ("assignee", "none"): "Unassigned",
    ("likely_fix", True): "Likely fix to review",
    ("new", True): f"Opened in the last {NEW_FOR.days} days",
    ("stale", True): f"Stale for {STALE_AFTER.days} days",
    ("snoozed", True): "Snoozed",
    ("folded", True): "Finished backports",
    ("analysis", "pending"): "Waiting for analysis",
    ("analysis", "failed"): "Analysis failed",
    **{("step", step): step.label for step in NextStep},
}
_CHIP_WORDS = EXTRAS | {
    ("new", False): f"Older than {NEW_FOR.days} days",
    ("likely_fix", False): "No likely fix",
    ("stale", False): "Not stale",
    ("snoozed", None): "Snoozed too",
    ("folded", None): "Backports too",
    ("doubtful", False): "Not doubtful",
    ("guesses", False): "Without guessed places",
    ("category", "all"): "Not docs too",
}


@dataclass(frozen=True)
class Option:
    label: str
    url: str
    chosen: bool = False
    count: int | None = None
    value: str = ""


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: list[Option]

    @property
    def chosen(self) -> list[Option]:
        return [option for option in self.options if option.chosen]


def filter_bar(queue: Queue, facets: Facets) -> dict[str, Any]:
    sources = visible_sources()
    menus = [
        _menu(queue, facets, "project", "Project", {name: name for name in sources.projects}),
        _menu(queue, facets, "category", "Category", _labelled(Category)),
        _menu(queue, facets, "status", "Status", _labelled(Status)),
        _menu(queue, facets, "kind", "Kind", {"issue": "Issues", "pull": "Pull requests"}),
        _menu(queue, facets, "turn", "Turn", _labelled(Turn)),
        _menu(queue, facets, "priority", "Priority", _labelled(Priority)),
        _menu(queue, facets, "repo", "Source", {name: name for name in sources}),
    ]
    toggled = queue.but(doubtful=None if queue.doubtful else True)
    shown = {(menu.name, option.value) for menu in menus for option in menu.options} | {("doubtful", True)}
    return {
        "menus": menus,
        "states": _choice(queue, "state", STATES),
        "sorts": Menu("sort", SORTS[queue.sort], _choice(queue, "sort", SORTS)),
        "doubtful": Option("Check these", filter_url(toggled), bool(queue.doubtful), facets.counts["doubtful"][True]),
        "chips": [_chip(queue, name, value) for name, value in _values(queue) if (name, value) not in shown],
    }


def extras(queue: Queue, user: User | None, counted: bool) -> list[Option]:
    """Return the rarer filters. Their counts read the items, so they wait until their menu is opened."""
    mine = {("assignee", user.handle): "Mine", ("unseen_by", user.username): "New since my last look"} if user else {}
    choices = mine | EXTRAS
    changes = [{name: [value] if DEFAULTS[name] == [] else value} for name, value in choices]
    totals = totals_with(queue, changes) if counted else [None] * len(choices)
    return [
        Option(words, filter_url(_toggled(queue, name, value)), _has(queue, name, value), total)
        for ((name, value), words), total in zip(choices.items(), totals, strict=True)
    ]


def _labelled(terms: Iterable[str]) -> dict[str, str]:
    return {term: label(term) for term in terms}


def _menu(queue: Queue, facets: Facets, name: str, title: str, choices: dict[str, str]) -> Menu:
    counts = facets.counts[name]
    options = [
        Option(words, filter_url(_toggled(queue, name, value)), _has(queue, name, value), counts[value], value)
        for value, words in choices.items()
        if counts[value] or _has(queue, name, value) or name != "status"
    ]
    return Menu(name, title, options)


def _choice(queue: Queue, name: str, choices: dict[str, str]) -> list[Option]:
    return [
        Option(words, filter_url(queue.but(**{name: value})), _has(queue, name, value), value=value)
        for value, words in choices.items()
    ]


def _has(queue: Queue, name: str, value: Any) -> bool:
    now = getattr(queue, name)
    return value in now if isinstance(now, list) else bool(now == value)


def _toggled(queue: Queue, name: str, value: Any) -> Queue:
    now = getattr(queue, name)
    if not isinstance(now, list):
        return queue.but(**{name: DEFAULTS[name] if now == value else value})
    others = [one for one in now if one not in (value, "all")]
    return queue.but(**{name: others if value in now else [*others, value]})


def _values(queue: Queue) -> list[tuple[str, Any]]:
    return [
        (name, one)
        for name, value in queue
        if value != DEFAULTS[name] and name not in ("state", "q", "sort", "page")
        for one in (value if isinstance(value, list) else [value])
    ]


def _chip(queue: Queue, name: str, value: Any) -> Option:
    spelled = f"{value:%Y-%m-%d}" if isinstance(value, datetime) else label(value) if name == "response" else value
    words = _CHIP_WORDS.get((name, value), f"{label(name)}: {spelled}")
    return Option(words, filter_url(_toggled(queue, name, value)))
