"""Fit the weights by which passages are ranked, and cross-validate them.

python -m benchmarks.locate_weights CORPUS OWNER/NAME=GIT_DIR... [--write]
"""

import json
import re
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from benchmarks import locate
from triage.locate import ranker
from triage.locate.clues import Search
from triage.locate.issue_parts import read_report

FOLDS = 10
PENALTY = 0.15
PULL_SHARE = 0.5  # a pull request's description is less like a report
BEST_BLOCKS, OTHER_BLOCKS = 900, 200
REACH, NEAR_SHARE = 60, 0.1  # a block within this many lines of the fault is partly right
MIN_DESCRIPTION, MAX_FILES, MAX_CHANGED_LINES, MAX_HUNKS = 120, 2, 45, 4
# The corpus seldom has one of these alone, but alone it must still lead to its passage.
MIN_WEIGHTS = {
    "subject_defined": 0.2,
    "symbol_defined": 0.25,
    "number_named": 0.25,
    "heading_named": 0.1,
    "close_quotation": 1.0,
}


class Sample(NamedTuple):
    signals: np.ndarray  # a row for each sampled block
    stands_for: np.ndarray  # how many blocks
    right: np.ndarray
    share: float


def pull_answers(threads, library):
    """Read each small pull request's description as a report, with the lines that it changes as the answer."""
    for pull in threads.values():
        if pull["origin"] == "git" and pull["state"] == "merged" and pull["repo"] in library:
            docs = library[pull["repo"]]
            diff = _is_example(pull, docs.source) and docs.mirror.diff(pull["base_sha"], pull["head_sha"])
            hunks = [(file, hunk) for file in diff.files for hunk in file.hunks] if diff else []
            if 0 < len(hunks) <= MAX_HUNKS:
                places = [{"path": file.old_path, "line": max(hunk.old_start, 1)} for file, hunk in hunks]
                yield pull | {"docs_repo": pull["repo"], "ref": diff.base, "places": places}


def _is_example(pull, source):
    body, files = pull["body"] or "", pull["files"]
    numbers = [pull["number"], *map(int, re.findall(r"#(\d+)", f"{pull['title']} {body}"))]
    return (
        all(number % 3 for number in numbers)  # the others are the acceptance set
        and len(body) >= MIN_DESCRIPTION
        and len(files) <= MAX_FILES
        and sum(file["additions"] + file["deletions"] for file in files) <= MAX_CHANGED_LINES
        and all(source.is_doc(file["path"]) and "CHANGELOG" not in file["path"] for file in files)
    )


def sample(answer, thread, docs):
    """Return the likeliest blocks, those near the fault and a few of the rest, or None if the fault is in no doc."""
    search = Search(docs, docs.tree(answer["ref"]))
    index = search.index
    distance = np.full(index.size, REACH)
    for place in answer["places"]:
        if place["path"] in index.documents:
            file = index.blocks(index.whole(place["path"]))
            apart = np.maximum(index.start[file] - place["line"], place["line"] - index.end[file])
            distance[file] = np.minimum(distance[file], apart.clip(0))
    if distance.min():
        return None
    right = np.where(distance == 0, 1, NEAR_SHARE * (1 - distance / REACH))
    signals = ranker.evidence_of(read_report(thread["title"], thread["body"] or ""), search).signals
    stands_for = (right > 0).astype(float)
    stands_for[np.argsort(-ranker.weighted(signals))[:BEST_BLOCKS]] = 1
    rest = np.flatnonzero(stands_for == 0)
    step = max(len(rest) // OTHER_BLOCKS, 1)
    stands_for[rest[::step]] = step
    kept = np.flatnonzero(stands_for)
    columns = [signals[name][kept] if name in signals else np.zeros(len(kept)) for name in ranker.WEIGHTS]
    return Sample(np.stack(columns, 1), stands_for[kept], right[kept], PULL_SHARE if thread["kind"] == "pull" else 1)


def fit(samples):
    """Return the weights under which the blocks at fault are likeliest, by a softmax over each report's blocks."""
    signals, stands_for, right = (np.concatenate([each[column] for each in samples]) for column in range(3))
    sizes, shares = [len(each.right) for each in samples], np.array([each.share for each in samples])
    starts = np.cumsum([0, *sizes[:-1]])
    spread = np.array([signals[:, column].max() or 1 for column in range(signals.shape[1])])  # for quick convergence

    def loss(scaled):
        weights = scaled / spread
        odds = stands_for * np.exp(signals @ weights)
        everywhere, at_fault = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        errors = odds * (np.repeat(shares / everywhere, sizes) - right * np.repeat(shares / at_fault, sizes))
        value = shares @ np.log(everywhere / at_fault) + PENALTY / 2 * weights @ weights
        return value, (errors @ signals + PENALTY * weights) / spread

    least = np.array([MIN_WEIGHTS.get(name, -np.inf) for name in ranker.WEIGHTS]) * spread
    found = minimize(loss, np.ones(len(spread)), jac=True, bounds=[(low, None) for low in least], tol=1e-6)
    return dict(zip(ranker.WEIGHTS, (found.x / spread).round(2).tolist(), strict=True))


def results_with(weights, answers, threads, library):
    with patch.dict(ranker.WEIGHTS, weights):
        return [(answer, locate.located(answer, threads, library)[0]) for answer in answers]


def main():
    parser = locate.argument_parser(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    arguments = parser.parse_args()
    threads, answers, library = locate.load(arguments)
    samples = {}
    for answer in (*answers, *locate.more_answers(), *pull_answers(threads, library)):
        key = answer["repo"], answer["number"]
        if found := sample(answer, threads[key], library[answer["docs_repo"]]):
            samples[key] = found

    def unseen(tested):
        keys = {(answer["repo"], answer["number"]) for answer in tested}
        return results_with(fit([samples[key] for key in samples if key not in keys]), tested, threads, library)

    print(f"learning from {len(samples)} reports")
    locate.print_quality("held out", unseen(list(filter(locate.held_out, answers))))
    results = [result for fold in range(FOLDS) for result in unseen(answers[fold::FOLDS])]
    locate.print_quality("cross-validated", results)
    locate.print_by_repository(results)
    if arguments.write:
        weights = fit(list(samples.values()))
        ranker.WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
