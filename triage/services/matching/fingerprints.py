"""Keep a fingerprint of every issue that wants a fix, and of every pull request and commit that could be one."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from django.db.models import Min, QuerySet

from triage.classify import in_scope
from triage.git.mirror import MirrorError
from triage.match.bags import unpack
from triage.match.commits import bare_commits, read_commit
from triage.match.fingerprints import SECONDS_A_DAY, Fingerprint, Summary, fingerprint_fix, fingerprint_issue
from triage.match.passages import edited_passages
from triage.models import Item, Repository
from triage.models.diffs import ApiDiff
from triage.models.docs import MirrorState
from triage.models.matches import LikelyFix, MatchRequest, MatchState, Review, StoredFingerprint
from triage.models.sources import all_sources
from triage.queries.likely_fixes import FixReviews
from triage.records import EditedPassage, Thread
from triage.services import jobs
from triage.services.analysis.pipeline import diff_of
from triage.services.database.locks import writing
from triage.services.docs.mirror_cache import docs_of, mirror_of
from triage.services.docs.mirror_updates import reading
from triage.services.items.likely_fixes import request_matching

MAX_STEP_ITEMS = 100
MAX_STEP_SECONDS = 5
COMPARED = ("commit", "secondary", "opened", "merged")
log = logging.getLogger(__name__)


class Edits(NamedTuple):
    passages: list[EditedPassage]
    base: str = ""  # the commit that has their text as it was before


@contextmanager
def skipping_on_error(subject: Item | str) -> Iterator[None]:
    """Log an error, so that one odd thread or commit does not stop the others. A damaged mirror does stop the job."""
    try:
        yield
    except (jobs.JobError, MirrorError):
        raise
    except Exception:
        log.exception("%s could not be matched", subject)


def homes_of(repository: Repository) -> list[Repository]:
    """Return the repositories in which its issues can be fixed: itself, and those that hold its docs."""
    names = {repository.source_name, *(home.repo for home in all_sources().docs_for(repository.source))}
    return list(Repository.objects.filter(source_name__in=names).order_by("source_name"))


def issues_served_by(repository: Repository) -> QuerySet[StoredFingerprint]:
    """Return the fingerprints of the issues that can be fixed in this repository."""
    sources = all_sources()
    names = [source.repo for source in sources.values() if repository.source in (source, *sources.docs_for(source))]
    return StoredFingerprint.objects.filter(repository__source_name__in=names, is_fix=False)


def read_summaries(rows: QuerySet[StoredFingerprint]) -> dict[int, Summary]:
    columns = rows.order_by("id").values_list("id", "summary", "opened", "merged")
    return {key: _summary(bytes(bags), opened, merged) for key, bags, opened, merged in columns.iterator()}


def read_fingerprint(row: StoredFingerprint) -> Fingerprint:
    return Fingerprint.unpack(_summary(bytes(row.summary), row.opened, row.merged), bytes(row.details))


def read_edits(fix: Thread, repository: Repository, pull: Item | None) -> Edits:
    """There are none if the fix leaves the docs alone, or if neither git nor GitHub's API has given its diff."""
    source = repository.source
    if not source.docs or (fix.files and not any(source.is_doc(file.path) for file in fix.files)):
        return Edits([])
    docs = docs_of(source)
    with reading(mirror_of(source)):
        diff = diff_of(fix, source, [docs])
        if not diff and (from_api := ApiDiff.objects.filter(item=pull, head_sha=fix.head_sha).first()):
            diff = diff_of(fix, source, [docs], from_api.patches)
        return Edits(edited_passages(diff, docs), diff.base) if diff else Edits([])


def fingerprint_items(repository: Repository, requests: QuerySet[MatchRequest]) -> None:
    """Serve as many of the requests as fit into one step."""
    waiting = dict(requests.order_by("item").values_list("item", "id")[:MAX_STEP_ITEMS])
    items = Item.objects.filter(id__in=waiting).select_related("facts")
    deadline, made = time.monotonic() + MAX_STEP_SECONDS, dict[Item, StoredFingerprint | None]()
    for item in items.prefetch_related("repository", "decisions").order_by("id"):
        made[item] = None
        with skipping_on_error(item):
            made[item] = _fingerprint(item) if _takes_part(item) else None
        if time.monotonic() > deadline:
            break
    with writing():
        _save(repository, made)
        requests.filter(id__in=[waiting[item.id] for item in made]).delete()


def fingerprint_commits(repository: Repository) -> bool:
    """Bring the bare commits up to date with the mirror. Return False if that takes another step."""
    state = MatchState.objects.filter(repository=repository)
    tip = MirrorState.objects.filter(repo=repository.source_name).values_list("tip", flat=True).first()
    if not tip or state.filter(tip=tip).exists():
        return True
    mirror, fixes = mirror_of(repository.source), StoredFingerprint.objects.filter(repository=repository, is_fix=True)
    if not mirror.exists or (first := issues_served_by(repository).aggregate(first=Min("opened"))["first"]) is None:
        return True
    since = datetime.fromtimestamp(first * SECONDS_A_DAY, UTC)
    known = dict(fixes.filter(item=None).values_list("commit", "id"))
    deadline, rows = time.monotonic() + MAX_STEP_SECONDS, list[StoredFingerprint]()
    with reading(mirror):
        wanted = bare_commits(mirror, since, set(fixes.exclude(item=None).values_list("commit", flat=True)))
        new = [commit for commit in wanted if commit not in known]
        while new and not (rows and time.monotonic() > deadline):
            with skipping_on_error(commit := new.pop()):
                rows.append(_fix_row(read_commit(mirror, commit), repository, None))
    lost = known.keys() - set(wanted)
    with writing():
        fixes.filter(id__in=[known[commit] for commit in lost]).delete()
        _request_issues_of(LikelyFix.objects.filter(repository=repository, pull=None, commit__in=lost))
        StoredFingerprint.objects.bulk_create(rows)
        if not new:
            state.update(tip=tip)
    return not new


def _takes_part(item: Item) -> bool:
    if item.gone:
        return False
    if item.kind == "issue" and FixReviews(item).accepted_commits:
        return True  # its status and its release are read from that commit's `LikelyFix`
    return item.thread.state != "closed" and in_scope(item.thread, item.repository.source)


def _fingerprint(item: Item) -> StoredFingerprint:
    if item.kind == "pull":
        return _fix_row(item.thread, item.repository, item)
    fingerprint = fingerprint_issue(item.thread, [place.location for place in item.places.all()])
    return _row(fingerprint, repository=item.repository, item=item, is_fix=False)


def _fix_row(fix: Thread, repository: Repository, pull: Item | None) -> StoredFingerprint:
    return _row(
        fingerprint_fix(fix, read_edits(fix, repository, pull).passages),
        repository=repository,
        item=pull,
        is_fix=True,
        commit=fix.merge_sha if fix.state == "merged" else "",
        secondary=not pull or fix.base_ref in repository.source.release_branches,
        unmatched=True,
    )


def _row(fingerprint: Fingerprint, **columns: object) -> StoredFingerprint:
    (summary, details), (*_, opened, merged) = fingerprint.pack(), fingerprint.summary
    return StoredFingerprint(
        summary=summary, details=details, opened=opened, merged=merged if merged < math.inf else None, **columns
    )


def _summary(bags: bytes, opened: float, merged: float | None) -> Summary:
    words, title, sections = unpack(bags)
    return Summary(words, title, sections, opened, math.inf if merged is None else merged)


def _save(repository: Repository, made: dict[Item, StoredFingerprint | None]) -> None:
    stored = {row.item_id: _contents(row) for row in StoredFingerprint.objects.filter(item__in=made)}
    changed = {item: row for item, row in made.items() if stored.get(item.id) != (row and _contents(row))}
    StoredFingerprint.objects.filter(item__in=changed).delete()
    StoredFingerprint.objects.bulk_create(filter(None, changed.values()))
    issues = [item for item in made if item.kind == "issue"]
    request_matching(MatchRequest.Step.RANK, [(issue.id, repository.id) for issue in issues if made[issue]])
    finished = [issue for issue in issues if not made[issue]]
    LikelyFix.objects.filter(issue__in=finished, review__in=[Review.PENDING, Review.LINKED]).delete()
    _request_issues_of(LikelyFix.objects.filter(pull__in=changed))
    # A merged pull request takes commits from the bare ones, and an issue may need older ones.
    if any(row and (row.commit or (not row.is_fix and item.id not in stored)) for item, row in changed.items()):
        homes = homes_of(repository)
        MatchState.objects.filter(repository__in=homes).update(tip="")
        for home in homes:
            jobs.request("match", home.source_name)


def _contents(row: StoredFingerprint) -> list[object]:
    return [bytes(row.summary), bytes(row.details), *(getattr(row, column) for column in COMPARED)]


def _request_issues_of(fixes: QuerySet[LikelyFix]) -> None:
    fixes = fixes.filter(issue__state="open")
    request_matching(MatchRequest.Step.RANK, fixes.values_list("issue", "issue__repository"))
    for name in set(fixes.values_list("issue__repository__source_name", flat=True)):
        jobs.request("match", name)
