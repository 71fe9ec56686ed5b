"""The addresses that `benchmarks.pages` asks for: some for each route of the URL configuration."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from django.db.models import QuerySet
from django.urls import URLResolver, get_resolver

from triage.models import Item, Place
from triage.models.calls import Call
from triage.models.digests import Digest, Subscription
from triage.models.patches import Bundle, PassageEdit
from triage.models.sources import all_sources
from triage.models.topics import CallOutcome, Topic
from triage.queries.patches import issue_patches
from triage.queries.releases import release_lines
from triage.tokenizer import words
from triage.vocabulary import NextStep

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
NOT_PAGES = ("/sign-in/", "/invitation/", "/api/v1/^")  # one-time links, GitHub's sign-in, and the API's 404
LISTS = [
    {},
    {"status": "needs_triage"},
    {"status": ["probably_fixed", "can_close"]},
    {"kind": "pull", "status": "ready_to_merge"},
    {"kind": "pull", "unseen_by": "benchmark", "sort": "smallest"},
    {"category": "semantic_error"},
    {"doubtful": "true", "sort": "unsure"},
    {"likely_fix": "true"},
    {"step": "to_close"},
    {"step": "to_fix", "sort": "priority"},
    {"stale": "true", "turn": "maintainer"},
    {"assignee": "none", "kind": "issue"},
    {"assignee": "benchmark"},
    {"new": "false", "sort": "waiting"},
    {"state": "all"},
    {"state": "closed", "category": "clarification", "sort": "oldest"},
]
Values = dict[str, Any]  # a route's parameters; the others go into the query string


def routes(resolver: URLResolver | None = None, prefix: str = "/") -> Iterator[str]:
    """Yield every route, in the form /items/{owner}/{name}/{number}."""
    for pattern in (resolver or get_resolver()).url_patterns:
        route = prefix + PARAMETER.sub(lambda found: f"{{{found[1] or found[2]}}}", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, route)
        elif not route.startswith(NOT_PAGES):
            yield route.replace("^", "").removesuffix("$")


class Addresses:
    """Draws filters, words, files and items from the data."""

    def __init__(self) -> None:
        self.draw = random.Random(0)
        counted = Item.objects.counted()
        self.open_items = self._sample(counted.open())
        self.items = self._sample(counted) + self.open_items
        self.pulls = self._sample(counted.filter(changes__state="compared").open())
        self.pulls += self._sample(counted.filter(changes__state="compared"))
        self.places = list(Place.objects.filter(item__in=self.items, rank=0).order_by("item"))
        self.varied = self._varied()

    def of(self, route: str, kind: str, count: int) -> list[str]:
        self.draw.seed(route)
        return [self._address(route, self.varied.get(route + kind, dict)()) for _ in range(count)]

    def kinds(self, route: str) -> list[str]:
        """A route's uses that are measured apart, such as "?q" for a search."""
        return ["", *(name.removeprefix(route) for name in self.varied if name.startswith(f"{route}?"))]

    def _address(self, route: str, given: Values) -> str:
        names = re.findall(r"{(\w+)}", route)
        usual = self.an_item(self.items) | {"project": self.draw.choice(all_sources().projects)}
        path = route.format_map({name: quote(str((usual | given).get(name, 1))) for name in names})
        query = {name: value for name, value in given.items() if name not in names}
        if "owner" in names:
            query = {name: value for name, value in query.items() if name not in ("name", "repo")}
        return f"{path}?{urlencode(query, doseq=True)}".removesuffix("?")

    def _sample(self, items: QuerySet[Item]) -> list[Item]:
        keys = list(items.order_by("id").values_list("id", flat=True))
        some = Item.objects.filter(id__in=self.draw.sample(keys, min(400, len(keys))))
        return list(some.select_related("repository").order_by("id"))

    def an_item(self, items: Sequence[Item]) -> Values:
        item = self.draw.choice(items)
        return _repository(item.repository.name) | {"number": item.number}

    def a_project(self) -> Values:
        return self.draw.choice([{}, *({"project": project} for project in all_sources().projects)])

    def a_list(self) -> Values:
        path = self.draw.choice(self.places).path
        return self.a_project() | self.draw.choice([*LISTS, {"path": path}, {"path": path.partition("/")[0]}])

    def a_word(self) -> str:
        return self.draw.choice(words(self.draw.choice(self.items).title) or ["the"])

    def a_search(self) -> Values:
        item = self.draw.choice(self.items)
        title = words(item.title) or ["the"]
        typed = [max(title, key=len), self.draw.choice(title), " ".join(title[:3]), f"#{item.number}"]
        return {"q": self.draw.choice(typed), "state": self.draw.choice(["open", "all"])}

    def a_spot(self) -> Values:
        place = self.draw.choice(self.places)
        return {"repo": place.repo, "path": self.draw.choice([place.path.rpartition("/")[0] or place.path, place.path])}

    def a_release(self) -> Values:
        line = self.draw.choice([line for line in release_lines() if line.tags])
        until = self.draw.choice([{}, {"until": self.draw.choice(line.tags).name}])
        return {"repo": line.repository.source_name} | until

    def _one_of(self, name: str, rows: QuerySet[Any], column: str = "id") -> Callable[[], Values]:
        values = list(rows.order_by("id").values_list(column, flat=True))
        return lambda: {name: self.draw.choice(values)}

    def _varied(self) -> dict[str, Callable[[], Values]]:
        """Return how to vary each route. The others need only an item or a project, or nothing."""
        choice, one_of = self.draw.choice, self._one_of
        unsettled, lists = Topic.objects.filter(settled_at=None), Subscription.objects.lists()
        topics, patched = list(unsettled.order_by("id")), [patch.item for patch in issue_patches()]
        edits, bundles = PassageEdit.objects.exclude(diff=b""), Bundle.objects.exclude(diff=b"")

        def unsorted(values: Values) -> Values:
            return {name: value for name, value in values.items() if name != "sort"}

        def in_path(values: Values) -> Values:
            return values | _repository(values["repo"])

        def a_root() -> Values:
            return _repository(self.a_spot()["repo"])

        def some_defects() -> Values:
            return choice([self.a_project(), self.a_spot(), {"kind": choice(["spelling", "reference", "symbol"])}])

        def a_passage() -> Values:
            place = choice([place for place in self.places if place.passage_key])
            return self.an_item([place.item]) | {"passage": place.passage_key}

        def a_topic() -> Values:
            topic = choice(topics)
            return {"project": topic.project, "topic": topic.id}

        by_project = ("/", "/digest", "/backports", "/api/v1/stats/trends", "/api/v1/map/hottest")
        return dict.fromkeys((*by_project, "/api/v1/digests/preview", "/api/v1/backports"), self.a_project) | {
            "/queue": self.a_list,
            "/queue?q": self.a_search,
            "/queue.csv": self.a_list,
            "/queue/extras": self.a_list,
            "/items/{owner}/{name}/{number}?passage": a_passage,
            "/items/{owner}/{name}/{number}/changes": lambda: self.an_item(self.pulls),
            "/replies/review": lambda: self.a_project() | {"step": choice([NextStep.TO_CLOSE, NextStep.TO_REMIND])},
            "/patches": lambda: choice([{}, {"q": self.a_word()}]),
            "/patches/edits/{key}": one_of("key", edits),
            "/patches/{key}": one_of("key", bundles),
            "/patches/{key}/pull-request": one_of("key", bundles),
            "/map?file": lambda: {"file": choice(self.places).path.rpartition("/")[2][: choice([5, 99])]},
            "/map/{owner}/{name}": a_root,
            "/map/{owner}/{name}/": a_root,
            "/map/{owner}/{name}/{path}": lambda: in_path(self.a_spot()),
            "/defects": some_defects,
            "/agenda/{project}?part": lambda: {"part": choice(["for_discussion", "changed", "older_reports"])},
            "/calls/{key}/undo": one_of("key", Call.objects.all()),
            "/call/{project}": a_topic,
            "/topics/{key}/live": one_of("key", unsettled),
            "/minutes/{project}?q": lambda: {"q": self.a_word()},
            "/calls/{key}/minutes": one_of("key", Call.objects.all()),
            "/outcomes/{key}": one_of("key", CallOutcome.objects.all()),
            "/releases": self.a_release,
            "/digest/past/{key}": one_of("key", Digest.objects.all()),
            "/digest/lists/{key}": one_of("key", lists),
            "/digest/unsubscribe/{secret}": one_of("secret", lists, "unsubscribe_secret"),
            "/digest/confirm/{secret}": one_of("secret", lists, "confirm_secret"),
            "/sources/proposals/{owner}/{name}": lambda: _repository("example/proposed"),
            "/sources/settings/{owner}/{name}": lambda: _repository("example/added"),
            "/api/v1/items": self.a_list,
            "/api/v1/items?q": self.a_search,
            "/api/v1/counts": lambda: unsorted(self.a_list()),
            "/api/v1/counts?q": self.a_search,
            "/api/v1/items/{owner}/{repo}/{number}/changes": lambda: self.an_item(self.pulls),
            "/api/v1/items/{owner}/{repo}/{number}/patch": lambda: self.an_item(patched),
            "/api/v1/edits/{id}": one_of("id", edits),
            "/api/v1/edits/{id}/patch": one_of("id", edits),
            "/api/v1/bundles/{id}": one_of("id", bundles),
            "/api/v1/bundles/{id}/patch": one_of("id", bundles),
            "/api/v1/bundles/{id}/pull-request": one_of("id", bundles),
            "/api/v1/map": lambda: self.a_spot() | choice([{}, {}, {"path": ""}]),
            "/api/v1/defects": some_defects,
            "/api/v1/topics/{topic}/notes": one_of("topic", Topic.objects.all()),
            "/api/v1/agenda/{project}/outcomes": lambda: choice([{}, {"open": "true"}, {"q": self.a_word()}]),
            "/api/v1/calls/{call}/minutes": one_of("call", Call.objects.all()),
            "/api/v1/sections": lambda: {"q": self.a_word()},
            "/api/v1/digests/{key}": one_of("key", Digest.objects.all()),
            "/api/v1/releases/{owner}/{repo}": lambda: in_path(self.a_release()),
            "/api/v1/sources/{owner}/{repo}/proposal": lambda: _repository("example/proposed"),
        }


def _repository(full_name: str) -> Values:
    """Routes call the second half either `name` or `repo`."""
    owner, _, name = full_name.partition("/")
    return {"owner": owner, "name": name, "repo": name}
