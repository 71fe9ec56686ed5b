"""Where the queue's items lie in the docs.

A weak guess never counts, and an item counts once in a folder, file or section however many of its places lie there.
Issues are the problems, and give the heat. Pull requests are counted beside them, since many fix those very issues.
"""

import heapq
import zlib
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from django.db.models import Count, Q, QuerySet, Subquery

from triage.models import Place
from triage.models.sources import all_sources
from triage.models.visibility import visible_places
from triage.queries.filters import ItemFilter, at_or_under
from triage.queries.linked_counts import QUEUE, Tally, narrow
from triage.queries.subqueries import looked_up

SEPARATOR = " > "
Address = tuple[str, str, str]  # repository, path and section


@dataclass(frozen=True, slots=True)
class Hotspot:
    """A source's docs, or a folder, file or section of them, with the open items there."""

    repo: str
    path: str = ""
    section: str = ""
    issue_count: int = 0
    pull_count: int | None = 0  # rankings leave it out: one sweeping change has thousands of places
    within: ItemFilter = QUEUE

    def get_absolute_url(self) -> str:
        fragment = f"#{self.fragment}" if self.section else ""
        return quote(f"/map/{self.repo}/{self.path}".removesuffix("/")) + fragment

    @property
    def fragment(self) -> str:
        return f"s{zlib.crc32(self.section.encode()):08x}"

    @property
    def where(self) -> ItemFilter:
        return self._where()

    def _where(self, **more: list[str]) -> ItemFilter:
        return narrow(self.within, docs_repo=self.repo, path=self.path, section=self.section, guesses=False, **more)

    @property
    def issues(self) -> Tally:
        return Tally(self.issue_count, self._where(kind=["issue"]))

    @property
    def pulls(self) -> Tally | None:
        return None if self.pull_count is None else Tally(self.pull_count, self._where(kind=["pull"]))

    @property
    def items(self) -> Tally:
        return self.issues if self.pull_count is None else Tally(self.issue_count + self.pull_count, self.where)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def title(self) -> str:
        return self.section.rpartition(SEPARATOR)[2]

    @property
    def trail(self) -> list[str]:
        """Return the headings above the section's own."""
        return self.section.split(SEPARATOR)[:-1]

    @property
    def heat(self) -> int:
        """Return the shade, from 0 to 4: no issue, 1, 2 or 3, up to 7, and more."""
        return min(self.issue_count.bit_length(), 4)


def hottest_sections(within: ItemFilter = QUEUE, limit: int = 10) -> list[Hotspot]:
    """Return the sections with the most issues among these items, within the filter's `docs_repo` and `path`."""
    sections = places(narrow(within, kind=["issue"])).filter(weak=False, section__gt="", repo__in=list(all_sources()))
    counts = sections.values_list("repo", "path", "section").annotate(issues=Count("item", distinct=True))
    hottest = heapq.nsmallest(limit, counts, key=lambda row: (-row[3], row))  # the databases would order ties apart
    return [Hotspot(repo, path, section or "", issues, None, within) for repo, path, section, issues in hottest]


def issue_spots(within: ItemFilter) -> list[Hotspot]:
    return ranked(issues_at(within), within)


def issues_at(within: ItemFilter) -> dict[Address, set[int]]:
    """Return the keys of the issues of each source, file and section that has any."""
    rows = places(narrow(within, kind=["issue"])).filter(weak=False).values_list("repo", "path", "section", "item")
    issues = defaultdict(set)
    for repo, path, section, item in rows:
        issues[repo, "", ""].add(item)
        issues[repo, path, ""].add(item)
        issues[repo, path, section or ""].add(item)
    return issues


def ranked(issues: dict[Address, set[int]], within: ItemFilter) -> list[Hotspot]:
    hottest_first = sorted(issues, key=lambda key: (-len(issues[key]), key))
    return [Hotspot(*key, len(issues[key]), None, within) for key in hottest_first if key[0] in all_sources()]


def places(within: ItemFilter) -> QuerySet[Place]:
    """Return the places of the filter's items within its `docs_repo` and `path`, guesses included."""
    items, path = narrow(within, docs_repo=None, path="", section="").items(), within.path.strip("/")
    of_items = looked_up("item", Subquery(items.values("id")))
    found = Place.objects.filter(at_or_under(path) if path else Q(), visible_places(), of_items).order_by()
    return found.filter(repo=within.docs_repo) if within.docs_repo else found
