import json
import logging
import select
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandError
from pydantic import ValidationError

from triage.git.blobless import PullCommits
from triage.git.mirror import MirrorError
from triage.input_text import closest, explain
from triage.management.base import TriageCommand
from triage.models.sources import all_sources
from triage.services.analysis.text_input import TextInput, TextInputError, analyze_text_input
from triage.services.docs.mirror_updates import fetch_mirror

MAX_LINE_BYTES = 4_000_000
MAX_BATCH_LINES = 250
log = logging.getLogger(__name__)


class Command(TriageCommand):
    help = "Classify and locate JSON Lines from standard input, one line out for each. No item is stored."

    def handle(self, **options: Any) -> None:
        self.fetched: set[str] = set()
        self.unreachable: set[str] = set()
        self.unknown_keys: set[str] = set()
        bad = 0
        for number, line in enumerate(self._lines_with_docs(), 1):
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                answer = self._answer(number, line)
                bad += "error" in answer
                self.stdout.write(json.dumps(answer))
                self.stdout.flush()
        if bad:
            raise CommandError(f"{bad} of the lines could not be analysed.")

    def _lines_with_docs(self) -> Iterator[bytes]:
        for batch in _batches():
            self._fetch_docs([line for line in batch if len(line) <= MAX_LINE_BYTES])
            yield from batch

    def _answer(self, number: int, line: bytes) -> dict[str, Any]:
        if len(line) > MAX_LINE_BYTES:
            return {"error": f"line {number}: a line may have {MAX_LINE_BYTES:,} bytes at most"}
        try:
            unfiled = TextInput.model_validate_json(line.decode("utf-8-sig"))
            self._name_unknown_keys(number, line)
            return analyze_text_input(unfiled).model_dump(mode="json")
        except ValidationError as error:
            return {"error": f"line {number}: {explain(error)}"}
        except (TextInputError, MirrorError, UnicodeDecodeError) as error:
            return {"error": f"line {number}: {error}"}
        except Exception as error:
            log.exception("The analysis of line %s failed", number)
            return {"error": f"line {number}: the analysis failed with {type(error).__name__}"}

    def _name_unknown_keys(self, number: int, line: bytes) -> None:
        """Warn once of each skipped key that looks like a misspelling, since the answer is worse without it."""
        for key in json.loads(line).keys() - TextInput.model_fields.keys() - self.unknown_keys:
            self.unknown_keys.add(key)
            if meant := closest(key, TextInput.model_fields):
                self.stderr.write(f"Warning: line {number}: the key {key!r} is skipped. Did you mean {meant}?")

    def _fetch_docs(self, lines: list[bytes]) -> None:
        """Update each mirror that the lines need once, and bring the commits that they name into shallow ones."""
        commits: dict[str, list[PullCommits]] = defaultdict(list)
        for line in lines:
            with suppress(ValidationError, TextInputError, UnicodeDecodeError):  # its answer will say so
                text = TextInput.model_validate_json(line.decode("utf-8-sig"))
                for home in all_sources().docs_for(text.source):
                    commits[home.repo] += _named_commits(text) if home.shallow else []
        for name, named in commits.items():
            if name in self.unreachable or (name in self.fetched and not named):
                continue
            try:
                fetch_mirror(name, named)
                self.fetched.add(name)
            except MirrorError as error:
                self.unreachable.add(name)
                self.stderr.write(f"Warning: the docs of {name} could not be fetched. {error}")


def _named_commits(text: TextInput) -> list[PullCommits]:
    """Return the line's commits as pull requests with the number 0, which no real one has."""
    pairs = ((text.base_sha, text.head_sha), (text.ref, text.ref))
    return [PullCommits(0, base, head, is_open=True) for base, head in pairs if base and head]


def _batches() -> Iterator[list[bytes]]:
    """Yield the lines that have arrived so far, so that a caller who waits for each answer gets it."""
    batch: list[bytes] = []
    for line in _lines():
        batch.append(line)
        is_full = len(batch) == MAX_BATCH_LINES or sum(map(len, batch)) > MAX_LINE_BYTES
        if is_full or not select.select([sys.stdin], [], [], 0)[0]:
            yield batch
            batch = []
    yield batch


def _lines() -> Iterator[bytes]:
    """Yield each line of the input. Of one that is too long, only the start is kept."""
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(MAX_LINE_BYTES)
