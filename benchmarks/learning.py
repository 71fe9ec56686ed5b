"""How much maintainers' decisions help on a project that the model has never seen.

    python -m benchmarks.learning CORPUS --clone OWNER/NAME=GIT_DIR ...

For each project, a model is trained on the others. Decisions are drawn from one half of the project's threads and go
through the product's own learning, adoption included. The figures are from the other half, averaged over the draws.
A slip gives one category to threads that the model took for docs, in the midst of 50 good decisions. Each category
is tried. All decisions are made in one sitting.
"""

import argparse
import os
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import django
import numpy as np

from triage.classify.bulk_mistakes import find_bulk_mistakes
from triage.classify.corpus import written_examples
from triage.classify.evaluation import Prediction, families, figures
from triage.classify.fine_tuning import predict, try_learning
from triage.classify.model import Model
from triage.classify.training import TrainingExample, fit
from triage.records import Label
from triage.vocabulary import Category

SLIP_SIZES = (5, 22, 100)


def score(model: Model, lessons: list[TrainingExample]) -> list[float]:
    outcomes = [
        Prediction(one.example, Label(category=predict(model, one), confidence=0, reasons=())) for one in lessons
    ]
    measured = figures(outcomes)
    return [np.mean([outcome.exact for outcome in outcomes]), measured.macro_f1, measured.docs_kept]


def teach(base: Model, decisions: list[TrainingExample], test: list[TrainingExample]) -> list[float]:
    """Return the scores of the model then in use, the corrections, the decisions left out, and if it was adopted."""
    corrections = sum(predict(base, one) != one.example.category for one in decisions)
    slips = find_bulk_mistakes(base, decisions, [datetime.now(UTC)] * len(decisions))
    kept = [one for position, one in enumerate(decisions) if position not in slips]
    trial = try_learning(base, kept, [predict(base, one) for one in kept])
    return [*score(base if trial.objection else trial.model, test), corrections, len(slips), not trial.objection]


def measure(threads: list[TrainingExample], extra: list[TrainingExample], project: str, draws: int) -> None:
    base = fit([one for one in threads + extra if one.example.source.project != project])
    ours = [one for one in threads if one.example.source.project == project]
    family = np.array(families([one.example for one in ours]))
    results = defaultdict(list)
    for draw in range(draws):
        random = np.random.default_rng(draw)
        in_test = (random.permutation(family.max() + 1) % 2 == 0)[family]
        test = [ours[at] for at in np.flatnonzero(in_test)]
        # A maintainer gives one label, and no runner-up.
        pool = [ours[at] for at in random.permutation(np.flatnonzero(~in_test))]
        pool = [replace(one, example=replace(one.example, also=None)) for one in pool]
        wrong = [one for one in pool if predict(base, one) != one.example.category]
        results["none"].append([*score(base, test), 0, 0, 0])
        results["50 corrections"].append(teach(base, wrong[:50], test))
        results["50 decisions"].append(teach(base, pool[:50], test))
        results["200 decisions"].append(teach(base, pool[:200], test))
        queue = [one for one in pool[50:] if predict(base, one) is not Category.NOT_DOCS]
        for size in SLIP_SIZES:
            for category in list(Category)[draw % 3 :: 3]:
                slip = [replace(one, example=replace(one.example, category=category)) for one in queue[:size]]
                results[f"50 and a slip of {size}"].append(teach(base, pool[:25] + slip + pool[25:50], test))
    for name, rows in results.items():
        right, f1, kept, corrections, left_out, adopted = np.mean(rows, axis=0)
        taught = f"{project} | {name} | {corrections:.0f} | {left_out:.1f} | {adopted * len(rows):.0f} of {len(rows)}"
        print(f"| {taught} | {right:.3f} | {f1:.3f} | {kept:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", default=[])
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
    django.setup()
    from triage.services.analysis.training_data import load_commits, load_examples

    threads = [TrainingExample.of(one) for one in load_examples(args.corpus, args.clone)]
    extra = [TrainingExample.of(one) for one in written_examples() + load_commits(args.clone)]
    print("| project | taught by | corrections | left out | adopted | right | macro-F1 | docs kept |")
    print("| --- " * 8 + "|")
    for project in sorted({one.example.source.project for one in threads}):
        measure(threads, extra, project, args.draws)


if __name__ == "__main__":
    main()
