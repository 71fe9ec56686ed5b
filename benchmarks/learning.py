"""How much maintainers' decisions help on a project that the model has never seen.

    python -m benchmarks.learning CORPUS --clone OWNER/NAME=GIT_DIR ...

For each project, a model is trained on the others. Decisions are drawn from one half of the project's threads and go
through the product's own learning, adoption included. The figures are from the other half, averaged over the draws.
"""

import argparse
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import django
import numpy as np

from triage.classify.adaptation import predict, try_learning
from triage.classify.corpus import Example, written_examples
from triage.classify.evaluation import Outcome, families, figures
from triage.classify.model import Model
from triage.classify.training import Lesson, fit
from triage.records import Label


def score(model: Model, lessons: list[Lesson]) -> list[float]:
    outcomes = [Outcome(one.example, Label(category=predict(model, one), confidence=0, reasons=())) for one in lessons]
    measured = figures(outcomes)
    return [np.mean([outcome.exact for outcome in outcomes]), measured.macro_f1, measured.docs_kept]


def measure(examples: list[Example], project: str, draws: int) -> None:
    base = fit([Lesson.of(one) for one in examples + written_examples() if one.source.project != project])
    ours = [Lesson.of(one) for one in examples if one.source.project == project]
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
        results["none"].append([*score(base, test), 0, 0])
        for name, lessons in {
            "50 corrections": wrong[:50],
            "50 decisions": pool[:50],
            "200 decisions": pool[:200],
        }.items():
            said = [predict(base, one) for one in lessons]
            trial = try_learning(base, lessons, said)
            corrections = sum(label != one.example.category for label, one in zip(said, lessons, strict=True))
            results[name].append(
                [*score(base if trial.objection else trial.model, test), corrections, not trial.objection]
            )
    for name, rows in results.items():
        right, f1, kept, corrections, adopted = np.mean(rows, axis=0)
        taught = f"{project} | {name} | {corrections:.0f} | {adopted * draws:.0f} of {draws}"
        print(f"| {taught} | {right:.3f} | {f1:.3f} | {kept:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", default=[])
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
    django.setup()
    from triage.services.training_data import load_examples

    examples = load_examples(args.corpus, args.clone)
    print("| project | taught by | corrections | adopted | right | macro-F1 | docs kept |\n" + "| --- " * 7 + "|")
    for project in sorted({example.source.project for example in examples}):
        measure(examples, project, args.draws)


if __name__ == "__main__":
    main()
