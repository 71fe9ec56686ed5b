import json
import logging
import sys
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError
from pydantic import ValidationError

from triage.git.mirror import MirrorError
from triage.management.base import TriageCommand
from triage.models.sources import all_sources
from triage.services.analysis.text_input import TextInput, TextInputError, analyze_text_input
from triage.services.docs import mirror_cache
from triage.sources import Source
from triage.text import closest, explain

MAX_LINE_BYTES = 4_000_000
log = logging.getLogger(__name__)


class Command(TriageCommand):
    help = "Classify and locate JSON Lines from standard input, one line out for each. No item is stored."

    def handle(self, **options: Any) -> None:
        self.fetched: set[str] = set()
        self.unknown_keys: set[str] = set()
        bad = 0
        for number, line in enumerate(_lines(), 1):
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                answer = self._answer(number, line)
                bad += "error" in answer
                self.stdout.write(json.dumps(answer))
                self.stdout.flush()
        if bad:
            raise CommandError(f"{bad} of the lines could not be analysed.")

    def _answer(self, number: int, line: bytes) -> dict[str, Any]:
        if len(line) > MAX_LINE_BYTES:
            return {"error": f"line {number}: a line may have {MAX_LINE_BYTES:,} bytes at most"}
        try:
            unfiled = TextInput.model_validate_json(line.decode("utf-8-sig"))
            self._name_unknown_keys(number, line)
            self._fetch_docs(unfiled.source)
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

    def _fetch_docs(self, source: Source) -> None:
        for home in all_sources().docs_for(source):
            if home.repo not in self.fetched:
                self.fetched.add(home.repo)
                try:
                    mirror_cache.mirror_of(home).update()
                except MirrorError as error:
                    self.stderr.write(f"Warning: the docs of {home.repo} could not be fetched. {error}")


def _lines() -> Iterator[bytes]:
    """Yield each line of the input. Of one that is too long, only the start is kept."""
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(MAX_LINE_BYTES)
