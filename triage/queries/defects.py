"""The stored defects: of the docs, of a pull request, and those that an issue is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from django.db.models import Q

from triage.lint.defects import Defect, DefectKind
from triage.models import Item, Place, Section
from triage.models.defects import DefectDecision, LintPass, StoredDefect, StoredDefectQuerySet
from triage.models.sources import all_sources
from triage.models.visibility import present_items, visible_places, visible_sources
from triage.patch.issues import WORD_KINDS, spells_out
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


class _Candidate(NamedTuple):
    """A defect that an issue may be about. A file can have hundreds, so they are not loaded as models."""

    id: int
    repo: str
    path: str
    line: int
    kind: str
    wrong: str
    right: str | None
    word: str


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


def not_set_aside(repo: str, defects: Iterable[Defect]) -> list[Defect]:
    """Leave the dismissed and the accepted words out of defects that are not stored."""
    dismissed = DefectDecision.keys_in_force(repo, DefectDecision.Subject.DEFECT)
    accepted = DefectDecision.keys_in_force(repo, DefectDecision.Subject.WORD)
    return [
        defect
        for defect in defects
        if defect.fingerprint not in dismissed and not (defect.kind in WORD_KINDS and defect.wrong.lower() in accepted)
    ]


def removing_pulls(defects: Sequence[StoredDefect]) -> dict[tuple[str, str], Item]:
    """Return an open pull request that removes a defect, by the defect's source and fingerprint."""
    repos, fingerprints = {each.repo for each in defects}, [each.fingerprint for each in defects]
    removed = StoredDefect.objects.filter(
        repo__in=repos, pull__isnull=False, is_removed=True, fingerprint__in=fingerprints
    )
    rows = removed.filter(present_items("pull", only_open=True)).select_related("pull__repository")
    return {(row.repo, row.fingerprint): row.pull for row in rows.order_by("pull__number") if row.pull}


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
    """Return the defects whose wrong text the issue has, and the examples that fail in its sections.

    A failing example confirms only a report that something is wrong with an example.
    """
    source = all_sources().get(issue.repository.source_name)
    repos = [home.repo for home in all_sources().docs_for(source)] if source else []
    text = f"{issue.title} {issue.thread.body}"
    words = set(re.findall(r"\w++", text.lower()))
    faults_example = issue.category in (Category.SYNTAX_ERROR, Category.SEMANTIC_ERROR) and _OF_EXAMPLES.search(text)
    guesses = list(issue.places.filter(visible_places()))
    places = [place for place in guesses if not place.weak]
    sections = cache(partial(_sections_of, places))  # most issues never ask
    reported = []
    in_files = StoredDefect.objects.filter(repo__in=repos, pull=None, path__in={place.path for place in guesses})
    for defect in map(_Candidate._make, in_files.values_list(*_Candidate._fields)):
        if defect.kind == DefectKind.COMPILE:
            is_reported = bool(faults_example) and _is_within(defect, sections())
        elif defect.kind == DefectKind.PARAMETER:
            has_both = {defect.wrong.lower(), (defect.right or "").lower()} <= words
            is_reported = has_both and _is_within(defect, sections())
        else:
            has_word = len(defect.word) >= MIN_REPORTED_LENGTH and defect.word in words
            is_in_file = any(place.path == defect.path for place in places)
            is_reported = (has_word and is_in_file) or spells_out(text, defect.wrong)
        if is_reported:
            reported.append(defect.id)
    return list(tip_defects(repos).filter(id__in=reported).order_by(*IN_READING_ORDER)) if reported else []


def _sections_of(places: list[Place]) -> list[Section]:
    each = [Q(repo=place.repo, path=place.path, heading=place.section) for place in places if place.section is not None]
    return list(Section.objects.filter(Q(*each, _connector=Q.OR))) if each else []


def _is_within(defect: _Candidate, sections: list[Section]) -> bool:
    in_file = (section for section in sections if (section.repo, section.path) == (defect.repo, defect.path))
    return any(section.start_line <= defect.line <= section.end_line for section in in_file)
