from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from triage.classify.corpus import CorpusError, modelled_examples, written_examples
from triage.classify.evaluation import cross_validate, figures
from triage.classify.labelled_commits import commit_labels
from triage.classify.model import SHIPPED
from triage.classify.model_card import GROUPS, Card
from triage.classify.training import TrainingExample, fit
from triage.management.base import TriageCommand
from triage.services.analysis.training_data import load_commits, load_examples


class Command(TriageCommand):
    help = "Rebuilds the shipped model from a corpus folder, and prints its cross-validated figures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus", type=Path, help="a folder with threads/*.jsonl and answers.jsonl")
        parser.add_argument(
            "--clone",
            action="append",
            default=[],
            metavar="OWNER/NAME=GIT_DIR",
            help="read diffs here, not in the mirror",
        )
        parser.add_argument("--output", type=Path, default=SHIPPED, help="default: the shipped file")
        parser.add_argument("--folds", type=int, choices=range(2, 21), default=10, metavar="2..20")

    def handle(self, *args: Any, corpus: Path, clone: list[str], output: Path, folds: int, **options: Any) -> None:
        if not output.parent.is_dir():
            raise CommandError(f"{output.parent} is not a folder.")
        try:
            examples, written = load_examples(corpus, clone), written_examples()
            commits = load_commits(clone)
        except CorpusError as error:
            raise CommandError(error) from None
        if not examples:
            raise CommandError(f"{corpus / 'answers.jsonl'} has no answers.")
        diffs = sum(example.diff is not None for example in examples)
        self.stdout.write(
            f"Learning from {len(examples):,} threads, {diffs:,} with a diff, and {len(written):,} written ones."
        )
        self.stdout.write(f"The mirrors have {len(commits):,} of the {len(commit_labels()):,} labelled commits.")

        outcomes = cross_validate(examples, written + commits, folds)
        measured = {group: figures(outcomes[group]) for group in GROUPS if group in outcomes}
        written += modelled_examples()  # only now, since they would flatter the figures
        card = Card(examples=len(examples), written_examples=len(written), folds=folds, figures=measured)
        model = replace(fit([TrainingExample.of(example) for example in examples + written + commits]), card=card)
        try:
            draft = output.with_name(f"{output.name}.new")
            draft.write_bytes(model.to_bytes())
            draft.replace(output)
        except OSError as error:
            raise CommandError(f"The model cannot be written: {error}") from None
        self._report(card)
        self.stdout.write(f"\nWrote model {model.fingerprint} to {output} ({output.stat().st_size:,} bytes).")

    def _report(self, card: Card) -> None:
        for group, measured in card.figures.items():
            totals = measured.model_dump(exclude={"labels", "confusion", "calibration"})
            self.stdout.write(f"\n{GROUPS[group]}: " + ", ".join(f"{name} {value}" for name, value in totals.items()))
            for label, row in zip(measured.labels, measured.confusion, strict=True):
                self.stdout.write(f"  {label.category:<15} F1 {label.f1:.3f} " + "".join(f"{count:5}" for count in row))
