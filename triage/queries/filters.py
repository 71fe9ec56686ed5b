"""The one definition of an item filter, behind the queue's URL, the API's parameters and the digest's links."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.db.models.expressions import RawSQL
from django.utils import timezone
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from triage.input_text import Storable
from triage.models import Assignment, Item, Place, Repository, User, search
from triage.models.changes import Look
from triage.models.items import STALE_AFTER, ItemQuerySet
from triage.models.matches import LikelyFix
from triage.models.repositories import all_repositories, outside_projects
from triage.models.visibility import current_reader, find_project, find_source, visible_places
from triage.queries.named_items import answering_to
from triage.queries.next_steps import waiting_for
from triage.queries.subqueries import checked, listed_keys, looked_up
from triage.records import Kind
from triage.vocabulary import Category, NextStep, Priority, Response, Status, Turn

NEW_FOR = timedelta(days=14)
MAX_PATHS = 20
MAX_SORTED = 10_000  # of more items, the first are found sooner by walking the index of their order
_SHOWN = ["", *(category for category in Category if category != Category.NOT_DOCS)]  # a list, for the index


def _source_name(name: str) -> str:
    return find_source(name).repo


def _in_utc(given: object, parse: ValidatorFunctionWrapHandler) -> datetime:
    """Parse a date or time into UTC. Refuse a bare number, which pydantic would read as seconds after 1970."""
    try:
        moment: datetime = parse(given if re.match(r"\d{4}-", str(given)) else None)
    except ValidationError:
        raise ValueError("Give a date or time, such as 2026-01-31 or 2026-01-31T09:00Z. In a URL, + is %2B.") from None
    if not 1970 <= moment.year < 9000:
        raise ValueError("The year must be from 1970 to 8999.")
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # PostgreSQL refuses offsets of 16 hours


Words = Annotated[Storable, Field(max_length=500)]
ProjectName = Annotated[Words, AfterValidator(find_project)]
SourceName = Annotated[Words, AfterValidator(_source_name)]
Moment = Annotated[datetime, WrapValidator(_in_utc)]


class ItemFilter(BaseModel):
    """Which items to list. Filters combine with AND, and the values of one with OR."""

    model_config = ConfigDict(frozen=True)

    project: list[ProjectName] = []
    repo: list[SourceName] = []
    kind: list[Kind] = []
    state: Literal["open", "closed", "all"] = "all"
    category: list[Category | Literal["all"]] = Field([], description="`not_docs` appears only when asked for")
    status: list[Status] = []
    step: list[NextStep] = Field([], description="What an open item waits for, as on the home page")
    turn: list[Turn] = []
    priority: list[Priority] = []
    response: list[Response] = Field([], description="How soon a person first answered")
    analysis: list[Literal["done", "pending", "failed"]] = []
    q: Words = Field("", description="Words, identifiers, or a reference such as `#1245`")
    path: Words = Field("", description="A file or folder of the docs")
    paths: list[Words] = Field([], max_length=MAX_PATHS, description="Files or folders, of which any will do")
    section: Annotated[Storable, Field(max_length=2000)] = Field("", description="A heading path, as places give it")
    docs_repo: SourceName | None = Field(None, description="The repository that holds the place")
    guesses: bool = Field(True, description="With `path` or `section`: whether weak guesses count")
    assignee: Words = Field("", description="A GitHub login, a maintainer's user name, or `none`")
    unseen_by: Words = Field("", description="A maintainer's user name: leaves out the changes that they have seen")
    doubtful: bool | None = Field(None, description="Labels to check. If true, doubtful `not_docs` items appear too")
    likely_fix: bool | None = Field(None, description="Has a confident likely fix that nobody has accepted or rejected")
    stale: bool | None = Field(None, description=f"Open, with no activity for {STALE_AFTER.days} days")
    new: bool | None = Field(None, description=f"Opened in the last {NEW_FOR.days} days")
    snoozed: bool | None = None
    folded: bool | None = Field(None, description="Finished backports, which the dashboard counts as their originals")
    opened_since: Moment | None = None
    opened_before: Moment | None = None
    closed_since: Moment | None = None
    closed_before: Moment | None = None
    waiting_before: Moment | None = Field(None, description="Waiting for somebody since before then")
    changed_since: Moment | None = Field(None, description="Changed here, by GitHub, the analysis or a decision")

    def items(self, by_facets: bool = True) -> ItemQuerySet:
        """Pass `by_facets=False` if another index will serve better, as that of the order does for a long list."""
        return Item.objects.present().outside(self.other_repositories()).filter(self.conditions(by_facets))

    def conditions(self, by_facets: bool) -> Q:
        """Return all of the filter but `project` and `repo`."""
        return self._state(by_facets) & self._choices() & self._flags() & self._dates() & self._place() & self._text()

    @property
    def is_costly(self) -> bool:
        """Whether it reads the words or the places, which is worth doing only once for a page."""
        return bool(self.q or self.path or self.paths or self.section)

    def other_repositories(self) -> list[Repository]:
        """Return those that `project` and `repo` leave out."""
        unnamed = [each for each in all_repositories() if each.source_name not in self.repo] if self.repo else []
        return unnamed + outside_projects(self.project)

    def _state(self, by_facets: bool) -> Q:
        """Naming the states leads SQLite to `item_facets`, the best index unless another filter has its own."""
        if self.state == "open" or (self.state == "all" and (self.step or self.likely_fix)):  # only open items wait
            return Q(state="open")
        if by_facets and not (self._dates() or self.is_costly):
            return Q(state__in=["open", "closed"] if self.state == "all" else ["closed"])
        return Q() if self.state == "all" else ~Q(state="open")

    def _choices(self) -> Q:
        columns: dict[str, Any] = {
            "kind__in": self.kind,
            "category__in": [] if "all" in self.category else self.category or ([] if self.doubtful else _SHOWN),
            "status__in": self.status,
            "turn__in": self.turn,
            "response__in": self.response,
            "priority__in": self.priority,
            "analysis_state__in": self.analysis,
        }
        found = Q(**{column: values for column, values in columns.items() if values})
        found &= Q(*map(waiting_for, self.step), _connector=Q.OR)
        if self.assignee == "none":
            found &= ~Q(id__in=Assignment.objects.values("item"))
        elif self.assignee:
            found &= is_assigned_to(self.assignee)
        if self.unseen_by and current_reader().signed_in:  # what a maintainer has read is not public
            looks = Look.objects.filter(user__username__iexact=self.unseen_by, finished=True)
            found &= ~Q(id__in=looks.filter(digest=F("item__changes__digest")).values("item"))
        return found

    def _flags(self) -> Q:
        now = timezone.now()
        with_fix = Q() if self.likely_fix is None else Q(id__in=LikelyFix.objects.to_review().values("issue"))
        folded = None if self.state == "open" and not self.folded else self.folded  # no open item is
        flags = [
            (self.doubtful, Q(doubtful=True)),
            (self.likely_fix, with_fix),
            (self.stale, Q(state="open", updated_at__lt=now - STALE_AFTER)),
            (self.new, Q(created_at__gte=now - NEW_FOR)),
            (self.snoozed, Q(snoozed_until__gt=now)),
            (folded, Q(state="closed", original__isnull=False)),
        ]
        return Q(*(condition if wanted else ~condition for wanted, condition in flags if wanted is not None))

    def _dates(self) -> Q:
        bounds = {
            "created_at__gte": self.opened_since,
            "created_at__lt": self.opened_before,
            "closed_at__gte": self.closed_since,
            "closed_at__lt": self.closed_before,
            "waiting_since__lt": self.waiting_before,
            "changed_at__gte": self.changed_since,
        }
        return Q(**{column: moment for column, moment in bounds.items() if moment})

    def _place(self) -> Q:
        exact = {"section": self.section, "repo": self.docs_repo}
        place = Q(**{column: value for column, value in exact.items() if value})
        if path := self.path.strip("/"):
            place &= at_or_under(path)
        place &= under_any(self.paths)
        if not place:
            return Q()
        place &= visible_places()
        if not self.guesses:
            place &= Q(weak=False)
        if self.state == "open":  # open items are far fewer than the places of a busy folder
            return Q(Exists(Place.objects.filter(place, item=OuterRef("id"))))
        return self._id_in(Subquery(Place.objects.filter(place).order_by().values("item").distinct()))

    def _text(self) -> Q:
        query = self.q.strip()
        if not query:
            return Q()
        named = answering_to(query)
        by_name = Q(id__in=[] if named is None else list(named.values_list("id", flat=True)))
        if named is not None and re.search(r"#\d|/(issues|pull|items)/", query):
            return by_name
        keys = search.matching(query)  # a bare number may be a word of a report too
        return by_name if keys is None else by_name | self._id_in(keys)

    def _id_in(self, keys: Subquery | RawSQL) -> Q:
        return checked("id", keys) if self.state == "open" else looked_up("id", keys)


def with_keys(keys: list[int]) -> ItemQuerySet:
    """Return the items that a filter has already found, which may be thousands."""
    return Item.objects.filter(looked_up("id", listed_keys(keys)))


def is_assigned_to(name: str) -> Q:
    handle = name.removeprefix("@").lower()
    owned = Item.objects.filter(owner__in=User.objects.filter(username__iexact=handle)).values("id")
    return Q(id__in=Assignment.objects.filter(handle=handle).values("item").union(owned, all=True))


def at_or_under(path: str) -> Q:
    """Match a file, or all that is in a folder, by a range of an index. SQLite's LIKE ignores case and uses none."""
    if connection.vendor == "sqlite":
        return Q(path__gte=path, path__lt=f"{path}0") & (Q(path=path) | Q(path__gte=f"{path}/"))
    return Q(path__startswith=path) & (Q(path=path) | Q(path__startswith=f"{path}/"))


def under_any(paths: list[str]) -> Q:
    return Q(*(at_or_under(path.strip("/")) for path in paths if path.strip("/")), _connector=Q.OR)
