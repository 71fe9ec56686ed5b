"""Replay a corpus's fixed issues as they were filed, and see whether the matcher finds their pull requests.

python -m benchmarks.likely_fixes CORPUS --clone OWNER/NAME=GIT_DIR ... [--cache FILE] [--tuning-only] [--misses]

Every reference to an item is removed from all titles, bodies and commit messages. An issue keeps its title, body and
date of filing, and nothing else. Its rivals are all open and merged pull requests, and the bare commits. Each issue is
also replayed without its fix, since most open issues have none. Withheld issues are left out.
"""

import argparse
import json
import re
import shelve
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from pydantic import TypeAdapter
from scipy.optimize import minimize

from triage.classify import in_scope
from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.locate import locate
from triage.match import ranking
from triage.match.bags import Rarity
from triage.match.commits import bare_commits, read_commit
from triage.match.fingerprints import fingerprint_fix, fingerprint_issue
from triage.match.passages import edited_passages
from triage.records import Ref, Thread
from triage.references import fix_claims
from triage.sources import load_sources

REFERENCE = re.compile(
    r"(?:\b(?:fix\w*|clos\w+|resolv\w+|see):?\s*)?"
    r"(?:https?://\S+/(?:issues|pull)/\d+\S*|(?:[\w.-]+/[\w.-]+)?#\d+|\b(?:issue|pr|gh)[ _-]?\d+)",
    re.IGNORECASE,
)
# Fixes that name no issue, found by reading. They were known while the matcher was built, so they count in no figure.
UNLINKED = {
    "KhronosGroup/SYCL-Docs": {524: 996, 914: 961, 770: 834, 994: 997, 461: 730},
    "KhronosGroup/OpenCL-Docs": {1484: 1554, 1538: 1539, 1609: 1589},
}
FOLDS = 10
WITHOUT_FIX_WEIGHT = 0.5
# With so few cases, each standardised weight is drawn to one size, with the sign that it is expected to have.
PRIOR, PRIOR_STRENGTH = 0.3, 2.0


class Case(NamedTuple):
    issue: Ref
    names: list[str]
    evidence: np.ndarray  # a row for each distinct change of the shortlist
    right: np.ndarray

    @property
    def held_out(self):
        return crc32(str(self.issue).encode()) % 3 == 0 and not self.known

    @property
    def known(self):
        return self.issue.number in UNLINKED.get(self.issue.repo, {})


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_corpus(folder, sources):
    """Return the threads, and the pull requests that fix each issue."""
    adapter = TypeAdapter(Thread)
    rows = (row for file in sorted(folder.glob("threads/*.jsonl")) for row in read_lines(file))
    read = (adapter.validate_python({key: value for key, value in row.items() if value is not None}) for row in rows)
    threads = {thread.ref: thread for thread in read}
    pairs = [(claim.issue, claim.pull) for each in threads.values() for claim in fix_claims(each, sources[each.repo])]
    for answer in read_lines(folder / "answers.jsonl"):
        home = answer.get("docs_repo", answer["repo"])
        pairs += [(Ref(answer["repo"], answer["number"]), Ref(home, pull)) for pull in answer.get("fixed_by") or ()]
    pairs += [(Ref(repo, issue), Ref(repo, pull)) for repo, known in UNLINKED.items() for issue, pull in known.items()]
    fixes = defaultdict(set)
    for issue, pull in pairs:
        if issue.number % 3 and issue in threads and threads[issue].kind == "issue" and is_candidate(threads.get(pull)):
            fixes[issue].add(str(pull))
    return threads, dict(sorted(fixes.items()))


def is_candidate(thread):
    return thread is not None and thread.kind == "pull" and thread.state != "closed"


def without_references(thread):
    return replace(thread, title=REFERENCE.sub("", thread.title), body=REFERENCE.sub("", thread.body))


def read_fixes(docs, threads, since):
    """Return a source's pull requests and bare commits by name, each with the passages that it edits."""
    pulls = [each for each in threads.values() if each.repo == docs.source.repo and is_candidate(each)]
    fixes = {str(pull.ref): pull for pull in pulls if in_scope(pull, docs.source)}
    for commit in bare_commits(docs.mirror, since, {pull.merge_sha for pull in pulls}) if docs.mirror else ():
        fixes[commit] = read_commit(docs.mirror, commit)
    diffs = ((name, docs.mirror and docs.mirror.diff(fix.base_sha, fix.head_sha)) for name, fix in fixes.items())
    return {name: (fixes[name], edited_passages(diff, docs) if diff else []) for name, diff in diffs}


def replay(threads, fixes, sources, docs, cache):
    def cached(key, compute, *arguments):
        if key not in cache:
            cache[key] = compute(*arguments)
        return cache[key]

    cases = []
    for repo in sorted({issue.repo for issue in fixes}):
        homes = [docs[home.repo] for home in sources.docs_for(sources[repo])]
        issues = [threads[issue] for issue in fixes if issue.repo == repo]
        since = min(issue.created_at for issue in issues)
        candidates = {}
        for home in dict.fromkeys([docs[repo], *homes]):
            for name, (fix, passages) in cached(home.source.repo, read_fixes, home, threads, since).items():
                secondary = not fix.number or fix.base_ref in home.source.release_branches
                if fix.number or passages:
                    candidates[name] = ranking.Candidate(fingerprint_fix(without_references(fix), passages), secondary)
        names, summaries = list(candidates), [each.fingerprint.summary for each in candidates.values()]
        rarity = Rarity([summary.words for summary in summaries])
        index = ranking.RoughIndex(summaries, rarity)
        for issue in map(without_references, issues):
            filed = Thread(repo=repo, kind="issue", title=issue.title, body=issue.body, created_at=issue.created_at)
            ours = fingerprint_issue(filed, cached(str(issue.ref), locate, filed, homes))
            shortlist = {names[at]: candidates[names[at]] for at in index.fixes_for(ours.summary)}
            cases.append(make_case(issue.ref, ours, shortlist, rarity, fixes[issue.ref]))
    return cases


def make_case(issue, ours, shortlist, rarity, fixes):
    candidates = list(shortlist.values())
    evidence = ranking.weigh_evidence(ours, [each.fingerprint for each in candidates], rarity)
    kept = ranking.distinct_changes(ours, candidates, ranking.score(evidence))  # it only chooses between twins
    names = [list(shortlist)[at] for at in kept]
    rows = np.column_stack([evidence[name] for name in ranking.WEIGHTS])[kept]
    return Case(issue, names, rows, np.array([name in fixes for name in names]))


def fit(cases):
    """Return the weights, and last the bias, of a conditional logit in which "none of these" scores 0."""
    cases = [case for case in cases if case.right.any()]
    spread = np.concatenate([case.evidence for case in cases]).std(axis=0) + 0.05
    expected = PRIOR * np.sign(list(ranking.WEIGHTS.values()))

    def loss(weights):
        excess = weights[:-1] * spread - expected
        total, slope = PRIOR_STRENGTH * excess @ excess, np.append(2 * PRIOR_STRENGTH * excess * spread, 0)
        for case in cases:
            odds = odds_of(case, weights)
            right, wrong = odds[case.right].sum(), 1 + odds[~case.right].sum()
            total += np.log1p(wrong / right) + WITHOUT_FIX_WEIGHT * np.log(wrong)
            by_score = odds * (1 / (right + wrong) + np.where(case.right, -1 / right, WITHOUT_FIX_WEIGHT / wrong))
            slope += np.append(by_score @ case.evidence, by_score.sum())
        return total, slope

    return minimize(loss, np.zeros(len(spread) + 1), jac=True, method="L-BFGS-B").x


def odds_of(case, weights):
    return np.exp(np.clip(case.evidence @ weights[:-1] + weights[-1], -100, 100))


class Outcome(NamedTuple):
    case: Case
    first: int
    confidence: float
    confidence_without_fix: float

    @property
    def right(self):
        return bool(self.case.right[self.first])


def judge(case, weights):
    odds = odds_of(case, weights)
    others = odds[~case.right]
    return Outcome(case, odds.argmax(), odds.max() / (1 + odds.sum()), others.max(initial=0) / (1 + others.sum()))


def cross_validate(cases):
    fitted = [fit([case for at, case in enumerate(cases) if at % FOLDS != fold]) for fold in range(FOLDS)]
    return [judge(case, fitted[at % FOLDS]) for at, case in enumerate(cases)]


def report(title, outcomes):
    right = sum(outcome.right for outcome in outcomes)
    confident = [outcome.right for outcome in outcomes if outcome.confidence >= 0.8]
    false_alarms = sum(outcome.confidence_without_fix >= 0.8 for outcome in outcomes)
    print(
        f"{title}: first for {right} of {len(outcomes)} ({right / len(outcomes):.2f}); "
        f"{sum(confident)} of {len(confident)} confident matches right; "
        f"without the fix, {false_alarms} get a confident match"
    )


def report_calibration(outcomes):
    for low, high in ((0.8, 1.01), (0.5, 0.8), (0.2, 0.5), (0, 0.2)):
        with_fix = [outcome.right for outcome in outcomes if low <= outcome.confidence < high]
        without = sum(low <= outcome.confidence_without_fix < high for outcome in outcomes)
        share = sum(with_fix) / max(len(with_fix) + WITHOUT_FIX_WEIGHT * without, 1)
        print(f"  from {low}: {sum(with_fix)} of {len(with_fix)} right, {without} without it; weighted {share:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", required=True, metavar="OWNER/NAME=GIT_DIR")
    parser.add_argument("--cache", help="a file that keeps diffs and places from run to run")
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out third, while tuning")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    sources = load_sources()
    docs = {source.repo: Docs(source, None) for source in sources.values()}
    for name, folder in (clone.split("=", 1) for clone in arguments.clone):
        docs[sources[name].repo] = Docs(sources[name], Mirror(Path(folder), "", sources[name]))
    with shelve.open(arguments.cache) if arguments.cache else nullcontext({}) as cache:
        cases = replay(*read_corpus(arguments.corpus, sources), sources, docs, cache)

    tuning = [case for case in cases if not case.held_out]
    if arguments.tuning_only:
        cases = tuning
    else:
        weights = fit(tuning)
        report("held out", [judge(case, weights) for case in cases if case.held_out])
    outcomes = cross_validate(cases)
    counted = [outcome for outcome in outcomes if not outcome.case.known]
    report("cross-validated", counted)
    report_calibration(counted)
    for outcome in outcomes:
        if outcome.case.known or (arguments.misses and not outcome.right):
            verdict = "right" if outcome.right else "WRONG" if outcome.case.right.any() else "NOT SHORTLISTED"
            print(f"{outcome.case.issue}: {outcome.case.names[outcome.first]} at {outcome.confidence:.2f}, {verdict}")
    print("fitted on all:", dict(zip([*ranking.WEIGHTS, "BIAS"], fit(cases).round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
