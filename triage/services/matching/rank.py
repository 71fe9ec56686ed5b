"""Rank the fixes of issues, and store the likely ones with their reasons."""

import time
from collections.abc import Iterator
from functools import lru_cache

from django.db.models import QuerySet
from django.utils import timezone

from triage.match.bags import Rarity
from triage.match.commits import read_commit
from triage.match.fingerprints import Fingerprint
from triage.match.ranking import Candidate, RoughIndex, rank
from triage.match.reasons import ELLIPSIS, IssueWording
from triage.models import Item, Repository
from triage.models.matches import EDITED_PASSAGE, LikelyFix, MatchRequest, Review, StoredFingerprint
from triage.queries.likely_fixes import FixReviews
from triage.records import EditedPassage, Thread
from triage.render import FileContexts, PassageContext
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.docs.definitions import definitions_of
from triage.services.docs.mirror_cache import docs_of, mirror_of
from triage.services.docs.mirror_updates import reading
from triage.services.items.likely_fixes import BATCH_SIZE, update_reviews
from triage.services.items.recompute import recompute
from triage.services.matching.fingerprints import (
    Edits,
    homes_of,
    read_edits,
    read_fingerprint,
    read_summaries,
    skipping_on_error,
)

MAX_STEP_SECONDS = 10
MAX_LIKELY_FIXES = 3
MIN_CONFIDENCE = 0.01
MAX_CACHED_FIXES = 64
COMPARED = (
    "repository_id",
    "pull_id",
    "commit",
    "title",
    "merged_at",
    "confidence",
    "reason",
    "passage_json",
    "context",
)


def rank_issues(repository: Repository, requests: QuerySet[MatchRequest]) -> None:
    """Serve as many of the requests as fit into one step."""
    waiting = dict(requests.order_by("-item").values_list("item", "id")[:BATCH_SIZE])
    fingerprints = {row.item_id: row for row in StoredFingerprint.objects.filter(item__in=waiting)}
    issues = Item.objects.filter(id__in=waiting).select_related("facts", "repository")
    matcher = _Matcher(repository)
    deadline, found, served = time.monotonic() + MAX_STEP_SECONDS, dict[Item, list[LikelyFix]](), []
    for issue in issues.prefetch_related("decisions", "places").order_by("-id"):
        with skipping_on_error(issue):
            if row := fingerprints.get(issue.id):
                found[issue] = matcher.likely_fixes(issue, read_fingerprint(row))
        served.append(waiting[issue.id])
        if time.monotonic() > deadline:
            break
    with writing():
        _save(found)
        requests.filter(id__in=served).delete()


class _Matcher:
    """The fixes that one repository's issues can have."""

    def __init__(self, repository: Repository) -> None:
        self.homes = {home.id: home for home in homes_of(repository)}
        summaries = read_summaries(StoredFingerprint.objects.filter(repository__in=self.homes, is_fix=True))
        self.keys = list(summaries)
        self.rarity = Rarity([summary.words for summary in summaries.values()])
        self.index = RoughIndex(list(summaries.values()), self.rarity)
        self.read = lru_cache(MAX_CACHED_FIXES)(_read)

    def likely_fixes(self, issue: Item, fingerprint: Fingerprint) -> list[LikelyFix]:
        """Return the best of those that nobody has decided on, and the accepted commits."""
        reviews, ranked = FixReviews(issue), list(self._ranked(issue, fingerprint))
        rejected = sum(fix.confidence for fix in ranked if reviews.review_of(fix) == Review.REJECTED)
        for fix in ranked:
            fix.confidence = round(min(fix.confidence / max(1 - rejected, 1e-9), 0.99), 2)
        pending = [fix for fix in ranked if reviews.review_of(fix) in (Review.PENDING, Review.LINKED)]
        fixes = [fix for fix in pending[:MAX_LIKELY_FIXES] if fix.confidence >= MIN_CONFIDENCE]
        fixes += [fix for fix in ranked if reviews.review_of(fix) == Review.ACCEPTED]
        fixes += self._unranked_commits(issue, set(reviews.accepted_commits) - set(map(_commit_key, fixes)))
        wording = IssueWording(issue.thread, [place.location for place in issue.places.all()], self.rarity)
        for fix in fixes:
            thread, edits = self.read(fix.repository, fix.pull, fix.commit)
            fix.reason, passage = wording.explain(thread, edits.passages)
            fix.title, fix.merged_at = thread.title, thread.closed_at if thread.state == "merged" else None
            fix.passage_json = EDITED_PASSAGE.dump_python(passage, mode="json")
            fix.context = _context(passage, fix.repository, edits.base) if passage else None
        return fixes

    def _ranked(self, issue: Item, fingerprint: Fingerprint) -> Iterator[LikelyFix]:
        keys = [self.keys[at] for at in self.index.fixes_for(fingerprint.summary)]
        rows = StoredFingerprint.objects.filter(id__in=keys).select_related("item").order_by("id")
        shortlist = [(row, Candidate(read_fingerprint(row), row.secondary)) for row in rows]
        shortlist = [(row, candidate) for row, candidate in shortlist if row.item or candidate.fingerprint.passages]
        for at, confidence in rank(fingerprint, [candidate for _, candidate in shortlist], self.rarity):
            row = shortlist[at][0]
            home = self.homes[row.repository_id]
            yield LikelyFix(issue=issue, repository=home, pull=row.item, commit=row.commit, confidence=confidence)

    def _unranked_commits(self, issue: Item, keys: set[tuple[int, str]]) -> Iterator[LikelyFix]:
        for key, commit in keys:
            if (home := self.homes.get(key)) and mirror_of(home.source).resolve(commit):
                yield LikelyFix(issue=issue, repository=home, commit=commit, confidence=0)


def _read(home: Repository, pull: Item | None, commit: str) -> tuple[Thread, Edits]:
    with reading(mirror := mirror_of(home.source)):
        thread = pull.thread if pull else read_commit(mirror, commit)
    return thread, read_edits(thread, home, pull)


def _context(passage: EditedPassage, home: Repository, base: str) -> dict[str, object] | None:
    """Return what rendering the passage needs, or None if git does not have the text around it."""
    docs, before = docs_of(home.source), passage.before.strip(f"{ELLIPSIS}\n")
    with reading(mirror := mirror_of(home.source)):
        document = docs.document(base, passage.path) if base else None
        if not document or (offset := document.text.find(before)) < 0:
            return None
        definitions = definitions_of(mirror, docs)
    lead = FileContexts(passage.path, document.text).lead(document.text.count("\n", 0, offset) + 1)
    used = definitions.used_by(passage.path, f"{lead}{passage.before}\n{passage.after}")
    return PassageContext(lead, used).as_json()


def _save(found: dict[Item, list[LikelyFix]]) -> None:
    """A row that somebody has decided on stays, so that an undo brings it back at once."""
    stored: dict[int, list[LikelyFix]] = {issue.id: [] for issue in found}
    for fix in LikelyFix.objects.filter(issue__in=stored):
        stored[fix.issue_id].append(fix)
    changed, with_new_commit = [], []
    for issue, fixes in found.items():
        names = set(map(_name, fixes))
        old = [fix for fix in stored[issue.id] if _name(fix) in names or fix.review in (Review.PENDING, Review.LINKED)]
        if sorted(map(_contents, old)) != sorted(map(_contents, fixes)):
            LikelyFix.objects.filter(id__in=[fix.id for fix in old]).delete()
            LikelyFix.objects.bulk_create(fixes)
            changed.append(issue.id)
            if set(FixReviews(issue).accepted_commits) - set(map(_commit_key, stored[issue.id])):
                with_new_commit.append(issue.id)
    Item.objects.filter(id__in=changed).update(changed_at=timezone.now())
    update_reviews(Item.objects.filter(id__in=changed).prefetch_related("decisions"))  # as they are by now
    if with_new_commit:  # after a restore, the decision was there before the commit
        recompute(with_new_commit)
        for home in {fix.repository.source_name for fixes in found.values() for fix in fixes}:
            jobs.request("releases", home)


def _commit_key(fix: LikelyFix) -> tuple[int, str]:
    return fix.repository_id, fix.commit


def _name(fix: LikelyFix) -> int | str:
    return fix.pull_id or fix.commit


def _contents(fix: LikelyFix) -> str:
    return repr([getattr(fix, column) for column in COMPARED])
