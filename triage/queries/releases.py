"""Missing backports, the release that first held a fix, and change logs."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal
from urllib.parse import quote

from django.db.models import Q

from triage.drafts.markdown import literal
from triage.models import FixLink, Item, Repository
from triage.models.items import ItemQuerySet
from triage.models.releases import (
    DirectCommit,
    MissingBackport,
    MissingBackportQuerySet,
    Release,
    ReleaseLine,
    Shipment,
)
from triage.models.repositories import all_repositories, outside_projects
from triage.models.visibility import absent_repositories, visible_repositories
from triage.queries.missing_data import release_gaps
from triage.queries.redaction import visible_references
from triage.vocabulary import Category, Status

MAX_CHANGES = 1000
HEADINGS = {
    Category.SEMANTIC_ERROR: "Corrections",
    Category.CLARIFICATION: "Clarifications",
    Category.NEW_CONTENT: "New content",
    Category.SYNTAX_ERROR: "Typos and formatting",
    Category.MAINTENANCE: "Maintenance",
}
FINISHED = (Status.MERGED, Status.FIXED, Status.PROBABLY_FIXED)


class NoSuchRange(ValueError):
    def __init__(self, parameter: str, words: str) -> None:
        super().__init__(words)
        self.parameter = parameter


def missing_backports(*projects: str, dismissed: bool = False) -> MissingBackportQuerySet:
    """Return the missing backports of these projects, or of all.

    The oldest comes first, as it should be picked first.
    """
    rows = MissingBackport.objects.wanted().dismissed(dismissed)
    rows = rows.exclude(item__repository__in=outside_projects(projects))
    return rows.select_related("item__repository", "open_pick__repository").order_by("merged_at", "id")


@dataclass(frozen=True)
class FixProgress:
    """How far an item's fix has come."""

    state: Literal["released", "unreleased"] | None  # None if that is not known, or nothing has merged
    tag: str | None = None
    url: str | None = None
    missing_from: list[str] = field(default_factory=list)  # release branches, dismissed or not
    dismissed: bool = False
    or_earlier: bool = False  # the tag is the oldest that is known, so the fix may have been released before it

    @property
    def words(self) -> str:
        if self.or_earlier:
            return f"Already in {self.tag}, the oldest known release"
        return {"released": f"Released in {self.tag}", "unreleased": "Merged, not released yet", None: ""}[self.state]


def delivery_of(item: Item) -> FixProgress:
    """Return how far an item's fix has come, and which release branches lack it."""
    progress = releases_of([item])[item.id]
    if item.status != Status.MERGED:
        return progress
    lacking = MissingBackport.objects.wanted().filter(item=item)
    branches = sorted(lacking.values_list("branch", flat=True))
    return replace(progress, missing_from=branches, dismissed=bool(branches) and lacking.dismissed().exists())


def releases_of(items: Collection[Item]) -> dict[int, FixProgress]:
    """Return each item's release by its key, without backports. An issue is released when the last of its fixes is."""
    fixes = _fixes([item for item in items if item.status in FINISHED])
    shipped = Shipment.objects.filter(item__in={key for some in fixes.values() for key in some})
    visible = shipped.exclude(repository__in=absent_repositories())
    shipments = {row.item_id: row for row in visible.select_related("repository__release_line")} if fixes else {}
    return {item.id: _progress([shipments.get(key) for key in fixes.get(item.id, ())]) for item in items}


def _progress(of_fixes: list[Shipment | None]) -> FixProgress:
    shipments = list(filter(None, of_fixes))
    if any(not shipment.tag for shipment in shipments):
        return FixProgress("unreleased")
    if not shipments or len(shipments) < len(of_fixes):
        return FixProgress(None)
    dated = [
        (tag, row.repository) for row in shipments for tag in row.repository.release_line.tags if tag.name == row.tag
    ]
    tag, repository = max(dated, key=lambda pair: pair[0].tagged_at)
    is_oldest = tag == repository.release_line.tags[0]
    return FixProgress("released", tag.name, tag_url(repository, tag.name), or_earlier=is_oldest)


def tag_url(repository: Repository, name: str) -> str:
    return f"{repository.url}/releases/tag/{quote(name)}"


def _fixes(items: list[Item]) -> dict[int, set[int]]:
    """Return the keys of each issue's merged fixes. Any other item stands for itself."""
    fixes = defaultdict(set)
    if issues := {(item.repository_id, item.number): item.id for item in items if item.kind == "issue"}:
        numbered = FixLink.objects.filter(issue_number__in={number for _, number in issues})
        links = [link for link in numbered if link.issue_key in issues]
        pulls = Item.objects.present().numbered(link.pull_key for link in links).filter(status=Status.MERGED)
        rows = pulls.values_list("repository", "number", "id", "original")
        merged = {(repository, number): original or key for repository, number, key, original in rows}
        for link in links:
            if link.pull_key in merged:
                fixes[issues[link.issue_key]].add(merged[link.pull_key])
    return {item.id: fixes.get(item.id, {item.id}) for item in items}


def release_lines() -> list[ReleaseLine]:
    lines = ReleaseLine.objects.filter(repository__in=visible_repositories())
    return list(lines.select_related("repository").order_by("repository"))


@dataclass(frozen=True)
class Change:
    """A merged pull request. A log has up to a thousand, which would be slow to load as items."""

    number: int
    title: str
    url: str
    category: str
    merged_at: datetime | None
    fixes: list[str]
    tag: str | None  # of the first release that held it


@dataclass(frozen=True)
class ChangeLog:
    repository: Repository
    since: Release | None  # None is the beginning
    until: Release | None  # None is today
    groups: dict[Category, list[Change]]
    total: int
    untraced: int  # fixes and commits of this time, of which git cannot tell whether they are released
    commits: list[DirectCommit]
    commit_total: int
    gaps: list[str]

    @property
    def title(self) -> str:
        if self.until is None:
            return f"Since {self.since.name}" if self.since else "All changes"
        return f"From {self.since.name} to {self.until.name}" if self.since else f"Up to {self.until.name}"

    @property
    def left_out(self) -> int:
        return self.total - sum(map(len, self.groups.values())) + self.commit_total - len(self.commits)

    @property
    def is_complete(self) -> bool:
        return not (self.untraced or self.gaps)

    @property
    def not_listed(self) -> str:
        if not self.untraced:
            return ""
        return (
            f"Not listed: {self.untraced:,} that merged in this time and cannot be traced to a release, because "
            f"{'it was' if self.untraced == 1 else 'they were'} reverted or rewritten, or git lacks the commits."
        )

    @property
    def markdown(self) -> str:
        lines = [f"# {literal(f'{self.repository.name}: documentation changes')}", "", literal(f"{self.title}.")]
        for category, items in self.groups.items():
            lines += ["", f"## {HEADINGS[category]}", "", *map(self._line, items)]
        if self.commits:
            lines += ["", "## Commits without a pull request", ""]
            lines += [f"- {literal(each.subject)} ([{each.commit[:7]}]({each.url}))" for each in self.commits]
        if not (self.total or self.commits) and self.is_complete:
            lines += ["", "No changes."]
        if self.left_out:
            lines += ["", f"And {self.left_out:,} earlier changes."]
        if self.untraced:
            lines += ["", self.not_listed]
        if self.gaps:
            lines += ["", literal(" ".join(["This may be incomplete.", *self.gaps]))]
        return "\n".join(lines) + "\n"

    def fixed_by(self, pull: Change) -> str:
        """Name the issues that the pull request fixes, those of this repository by number alone."""
        own = f"{self.repository.name}#"
        return ", ".join(f"#{ref.removeprefix(own)}" if ref.startswith(own) else ref for ref in pull.fixes)

    def _line(self, item: Change) -> str:
        fixed = self.fixed_by(item)
        return f"- {literal(item.title)} ([#{item.number}]({item.url}){f', fixes {fixed}' if fixed else ''})"


def change_log(line: ReleaseLine, since: str = "", until: str = "") -> ChangeLog:
    """List the fixes that were first released after `since`, up to `until`.

    Without `until` it runs to today, and without `since` it starts at the release before.
    """
    names = [tag.name for tag in line.tags]
    for parameter, name in {"since": since, "until": until}.items():
        if name and name not in names:
            raise NoSuchRange(parameter, f"{line.repository} has no release tag {name[:100]!r}.")
    end = names.index(until) + 1 if until else len(names)
    start = names.index(since) + 1 if since else end - bool(until)
    if until and start >= end:
        raise NoSuchRange("since", f"{since} is not older than {until}.")
    first, last = line.tags[start - 1] if start else None, line.tags[end - 1] if until else None

    merged = Item.objects.outside([each for each in all_repositories() if each != line.repository])
    merged = merged.filter(status=Status.MERGED, gone="", original=None, category__in=HEADINGS)
    tags = names[start:end] + [""] * (not until)
    listed = merged.filter(shipment__tag__in=tags, shipment__repository=line.repository)
    direct = line.repository.direct_commits.filter(tag__in=tags)
    untraced = merged.filter(
        _between("closed_at", first, last), state="closed", repository=line.repository, shipment=None
    )
    untraced_commits = line.repository.direct_commits.filter(_between("committed_at", first, last), tag=None)
    changes = _latest_changes(line.repository, listed)
    by_category = defaultdict(list)
    for change in reversed(changes):
        by_category[change.category].append(change)
    return ChangeLog(
        line.repository,
        first,
        last,
        groups={category: by_category[category] for category in HEADINGS if category in by_category},
        total=listed.count() if len(changes) == MAX_CHANGES else len(changes),
        untraced=untraced.count() + untraced_commits.count(),
        commits=list(direct.order_by("-committed_at", "id")[:MAX_CHANGES])[::-1],
        commit_total=direct.count(),
        gaps=release_gaps([line.repository.source_name]),
    )


def _latest_changes(repository: Repository, pulls: ItemQuerySet) -> list[Change]:
    latest = pulls.order_by("-closed_at", "-id")[:MAX_CHANGES]
    rows = list(latest.values_list("number", "title", "category", "closed_at", "fixes", "shipment__tag"))
    shown, url = visible_references(name for *_, fixes, _ in rows for name in fixes), f"{repository.url}/pull"
    return [
        Change(number, title, f"{url}/{number}", category, at, [name for name in fixes if name in shown], tag or None)
        for number, title, category, at, fixes, tag in rows
    ]


def _between(column: str, first: Release | None, last: Release | None) -> Q:
    bounds = {f"{column}__gt": first, f"{column}__lte": last}
    return Q(**{lookup: release.tagged_at for lookup, release in bounds.items() if release})
