"""The `match` job: fingerprint what has changed, find the issues that it concerns, and rank their fixes again."""

import hashlib

from django.db.models import Q, QuerySet

from triage import match
from triage.match.bags import Rarity
from triage.match.ranking import RoughIndex
from triage.models import Repository
from triage.models.matches import MatchRequest, MatchState, StoredFingerprint
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items.likely_fixes import request_matching
from triage.services.matching.fingerprints import (
    fingerprint_commits,
    fingerprint_items,
    homes_of,
    issues_served_by,
    read_summaries,
)
from triage.services.matching.rank import rank_issues

MAX_NEW_FIXES = 100  # with more, every issue is ranked again


def match_fixes(source_name: str) -> jobs.RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    if repository.items.filter(analysis_due_at__isnull=False).exists():
        return None  # the analysis asks for this job when it is done
    _start_over_if_rules_changed(repository)
    requests = MatchRequest.objects.filter(repository=repository)
    if (changed := requests.filter(step=MatchRequest.Step.FINGERPRINT)).exists():
        fingerprint_items(repository, changed)
        return _after_step(repository, changed, "to prepare for matching")
    if not fingerprint_commits(repository):
        return jobs.RunAgain()
    _request_issues_for_new_fixes(repository)
    if (due := requests.filter(step=MatchRequest.Step.RANK)).exists():
        rank_issues(repository, due)
        return _after_step(repository, due, "to match with fixes")
    return None


def _after_step(repository: Repository, requests: QuerySet[MatchRequest], purpose: str) -> jobs.RunAgain:
    if not (left := requests.count()):
        jobs.request("topics", repository.source_name)
    return jobs.RunAgain(f"{left:,} left {purpose}" if left else "")


def _start_over_if_rules_changed(repository: Repository) -> None:
    rules = (match.VERSION, [home.source_name for home in homes_of(repository)])
    stamp = hashlib.sha256(repr(rules).encode()).hexdigest()
    if MatchState.objects.filter(repository=repository, stamp=stamp).exists():
        return
    wanted = repository.items.filter(Q(kind="pull") | Q(state="open") | Q(decisions__field="accept_fix"))
    with writing():
        StoredFingerprint.objects.filter(repository=repository, item=None).delete()
        request_matching(MatchRequest.Step.FINGERPRINT, wanted.values_list("id", "repository"))
        MatchState(repository=repository, stamp=stamp).save()


def _request_issues_for_new_fixes(repository: Repository) -> None:
    """Have the issues ranked again that are most like a new or changed fix."""
    unmatched = StoredFingerprint.objects.filter(repository=repository, unmatched=True)
    if not (count := unmatched.count()):
        return
    issues = issues_served_by(repository)
    items = {key: (item, owner) for key, item, owner in issues.values_list("id", "item", "repository")}
    if count <= MAX_NEW_FIXES and (summaries := read_summaries(issues)):
        keys = list(summaries)
        index = RoughIndex(list(summaries.values()), Rarity([summary.words for summary in summaries.values()]))
        closest = {keys[at] for fix in read_summaries(unmatched).values() for at in index.issues_for(fix)}
        items = {key: items[key] for key in closest & items.keys()}
    with writing():
        request_matching(MatchRequest.Step.RANK, items.values())
        unmatched.update(unmatched=False)
        for other in Repository.objects.filter(id__in={owner for _, owner in items.values()} - {repository.id}):
            jobs.request("match", other.source_name)
