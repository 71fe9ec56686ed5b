"""Rank the pull requests and commits that may fix an issue: a rough search of all, then a model for the best few."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triage.match.bags import Floats, Rarity, Vectors, count_shared, terms_in, weigh_shared
from triage.match.fingerprints import Fingerprint, Summary

SHORTLIST = 40
SAME_CHANGE = 0.8  # the share of changed phrases that two versions of one change have in common
# Logarithms of odds against "none of these", fitted by benchmarks/likely_fixes.py.
BIAS = -6.13
WEIGHTS = {
    "words": 8.51,
    "titles": 2.3,
    "messages": 5.25,
    "passage": 1.85,
    "section": 1.27,
    "phrases": 1.68,
    "size": -0.06,
    "days_apart": -0.55,
    "opened_earlier": -0.79,
    "merged_earlier": -0.27,
}
MENTION_WEIGHT = 2.0  # not fitted, since the replay has no references


class Candidate(NamedTuple):
    fingerprint: Fingerprint
    secondary: bool  # a commit or a backport, which gives way to a pull request that makes the same change


class RoughIndex:
    """Finds the fixes that are most like an issue, or the issues that are most like a fix."""

    def __init__(self, summaries: Sequence[Summary], rarity: Rarity) -> None:
        self._words = Vectors([summary.words for summary in summaries], rarity)
        self._titles = Vectors([summary.title for summary in summaries], rarity)
        self._sections = Vectors([summary.sections for summary in summaries], rarity)
        self._opened = np.array([summary.opened for summary in summaries])
        self._merged = np.array([summary.merged for summary in summaries])

    def fixes_for(self, issue: Summary) -> list[int]:
        return self._best(issue, self._merged < issue.opened)

    def issues_for(self, fix: Summary) -> list[int]:
        return self._best(fix, fix.merged < self._opened)

    def _best(self, query: Summary, merged_earlier: np.ndarray) -> list[int]:
        words, section = self._words.similarities(query.words), self._sections.similarities(query.sections) > 0
        titles = np.sqrt(self._titles.similarities(query.title))
        days_apart = np.log1p(np.abs(self._opened - query.opened))
        scores = np.sqrt(words) + 0.3 * titles + 0.1 * section - 0.03 * days_apart - 0.15 * merged_earlier
        best = np.argpartition(-scores, SHORTLIST)[:SHORTLIST] if len(scores) > SHORTLIST else range(len(scores))
        return sorted(int(index) for index in best if words[index] > 0)


def weigh_evidence(issue: Fingerprint, fixes: Sequence[Fingerprint], rarity: Rarity) -> dict[str, Floats]:
    """Return the values that `WEIGHTS` weighs, for each of the fixes."""
    filed, words = issue.summary.opened, issue.summary.words
    opened, merged = np.array([(fix.summary.opened, fix.summary.merged) for fix in fixes]).T
    passages = rarity.similarities(words, [bag for fix in fixes for bag in fix.passages])
    by_fix = np.split(passages, np.cumsum([len(fix.passages) for fix in fixes])[:-1])
    return {
        "words": np.sqrt(rarity.similarities(words, [fix.summary.words for fix in fixes])),
        "titles": np.sqrt(rarity.similarities(issue.summary.title, [fix.summary.title for fix in fixes])),
        "messages": np.sqrt(rarity.similarities(issue.message, [fix.message for fix in fixes])),
        "passage": np.sqrt([some.max(initial=0) for some in by_fix]),
        "section": np.array([count_shared(issue.summary.sections, fix.summary.sections) > 0 for fix in fixes], float),
        # What merged before the filing may well have written the text that the issue quotes.
        "phrases": np.log1p(weigh_shared(issue.phrases, [fix.phrases for fix in fixes])) * (merged > filed),
        "size": np.log1p([len(fix.phrases) for fix in fixes]),
        "days_apart": np.log1p(np.abs(opened - filed)),
        "opened_earlier": (opened < filed - 2).astype(float),
        "merged_earlier": np.log1p(np.maximum(filed - merged - 1, 0)),
    }


def score(evidence: dict[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * evidence[name] for name, weight in WEIGHTS.items()))


def rank(issue: Fingerprint, shortlist: Sequence[Candidate], rarity: Rarity) -> list[tuple[int, float]]:
    """Return positions in the shortlist, best first, each with its probability of being the issue's fix."""
    if not shortlist:
        return []
    fixes = [candidate.fingerprint for candidate in shortlist]
    mentions = np.array([mentions_issue(fix, issue) for fix in fixes])
    scores = score(weigh_evidence(issue, fixes, rarity)) + MENTION_WEIGHT * mentions
    kept = distinct_changes(issue, shortlist, scores)
    odds = np.exp(scores[kept])
    return sorted(zip(kept, (odds / (1 + odds.sum())).tolist(), strict=True), key=lambda pair: -pair[1])


def mentions_issue(fix: Fingerprint, issue: Fingerprint) -> bool:
    return count_shared(fix.references, issue.references) > 0


def distinct_changes(issue: Fingerprint, shortlist: Sequence[Candidate], scores: Floats) -> list[int]:
    """Return one position for each change, so that its cherry-picks and its own commits do not compete with it.

    A commit or a backport from before the filing is left out: it is far more often the fault's cause than its fix.
    """
    kept: list[int] = []
    phrases = [set(terms_in(candidate.fingerprint.phrases).tolist()) for candidate in shortlist]
    for index in sorted(range(len(shortlist)), key=lambda index: (shortlist[index].secondary, -scores[index])):
        if shortlist[index].secondary and shortlist[index].fingerprint.summary.merged < issue.summary.opened:
            continue
        # A commit may be a part of a pull request, and a backport may gather several.
        whole = min if shortlist[index].secondary else max
        own = phrases[index]
        if not any(len(own & phrases[other]) > SAME_CHANGE * whole(len(own), len(phrases[other])) for other in kept):
            kept.append(index)
    return kept
