"""The stored defects: of the docs, of a pull request, and those that an issue is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from triage.lint.defects import DefectKind
from triage.models import Item, Section
from triage.models.defects import LintPass, StoredDefect, StoredDefectQuerySet
from triage.models.sources import all_sources
from triage.models.visibility import visible_places, visible_sources
from triage.queries.filters import under_any
from triage.vocabulary import Category

MIN_REPORTED_LENGTH = 5  # of a wrong word, for an issue that has it to be about it
_OF_EXAMPLES = re.compile(r"\b(?:examples?|samples?|snippets?|listings?|compil\w+|syntax)\b", re.IGNORECASE)
IN_READING_ORDER = ("repo", "path", "line", "column")


@dataclass(frozen=True)
class ItemDefects:
    check: LintPass | None  # of a pull request
    added: list[StoredDefect]
    removed: list[StoredDefect]
    reported: list[StoredDefect]  # by an issue

    @property
    def error(self) -> str | None:
        return self.check.error or None if self.check else None

    @property
    def confirmed_by_compiler(self) -> bool:
        return any(defect.kind == DefectKind.COMPILE for defect in self.reported)


def linted_repos(projects: Sequence[str] = (), repos: Sequence[str] = ()) -> list[str]:
    """Return the names of the visible sources that have docs, of these projects and among these if any are given."""
    sources = (source for source in visible_sources().values() if source.docs)
    chosen = (source.repo for source in sources if not projects or source.project in projects)
    return [repo for repo in chosen if not repos or repo in repos]


def tip_defects(
    repos: Sequence[str], path: str = "", kinds: Sequence[str] = (), set_aside: bool = False
) -> StoredDefectQuerySet:
    """`path` is a file or a folder."""
    defects = StoredDefect.objects.visible().filter(under_any([path]), repo__in=repos, pull=None).set_aside(set_aside)
    return defects.filter(kind__in=kinds) if kinds else defects


def find_defect(key: int) -> StoredDefect | None:
    return StoredDefect.objects.visible().filter(repo__in=linted_repos(), id=key).with_decisions().first()


def tip_checks(repos: Sequence[str]) -> dict[str, LintPass | None]:
    found = {check.repo: check for check in LintPass.objects.filter(repo__in=repos, pull=None)}
    return {repo: found.get(repo) for repo in repos}


def defects_of(item: Item) -> ItemDefects | None:
    """Return None for an item that is closed, and for a pull request whose last push has not been checked."""
    if item.state != "open":
        return None
    if item.kind == "issue":
        return ItemDefects(None, [], [], _reported_by(item))
    if not (check := LintPass.objects.filter(pull=item, commit=item.thread.head_sha).first()):
        return None
    rows = StoredDefect.objects.filter(pull=item).set_aside(False).order_by(*IN_READING_ORDER)
    return ItemDefects(check, [row for row in rows if not row.is_removed], [row for row in rows if row.is_removed], [])


def _reported_by(issue: Item) -> list[StoredDefect]:
    """Return the defects whose wrong word the issue has, and the examples that fail in its sections.

    A failing example confirms only a report that something is wrong with an example.
    """
    source = all_sources().get(issue.repository.source_name)
    repos = [home.repo for home in all_sources().docs_for(source)] if source else []
    text = f"{issue.title} {issue.thread.body}"
    words = set(re.findall(r"\w++", text.lower()))
    faults_example = issue.category in (Category.SYNTAX_ERROR, Category.SEMANTIC_ERROR) and _OF_EXAMPLES.search(text)
    places = list(issue.places.filter(visible_places(), weak=False).values_list("repo", "path", "section"))
    candidates = tip_defects(repos, kinds=(DefectKind.SYMBOL, DefectKind.SPELLING, DefectKind.COMPILE))
    reported = []
    for defect in candidates.filter(path__in=[path for _, path, _ in places]):
        if defect.kind == DefectKind.COMPILE:
            lines = {"start_line__lte": defect.line, "end_line__gte": defect.line}
            section = Section.objects.filter(repo=defect.repo, path=defect.path, **lines).first()
            is_reported = bool(faults_example and section and (defect.repo, defect.path, section.heading) in places)
        else:
            is_reported = len(defect.word) >= MIN_REPORTED_LENGTH and defect.word in words
        if is_reported:
            reported.append(defect)
    return sorted(reported, key=lambda defect: (defect.path, defect.line))
