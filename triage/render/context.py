"""What rendering a passage needs from the rest of its file and tree. A job stores it, since pages can't read git."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from triage.lines import NumberedLines
from triage.render.languages import language_of

MAX_DEFINITIONS = 200  # for one passage
MAX_DEFINITION_LENGTH = 2000
MAX_LEAD_LENGTH = 4000
_USE = re.compile(r"(\{[\w-]++\}|\|[\w-]++\|)|(?:<<|xref:|:ref:`)([\w:.-]++)")


@dataclass(frozen=True)
class PassageContext:
    lead: str = ""  # markup that opens the blocks which the passage starts in
    definitions: tuple[tuple[str, str], ...] = ()  # "{attribute}", "|substitution|" or "#anchor", and its text

    def as_json(self) -> dict[str, Any]:
        return {"lead": self.lead, "definitions": dict(self.definitions)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored.get("lead", ""), tuple(stored.get("definitions", {}).items()))

    def within(self, path: str, text: str, skipped_lines: int) -> "PassageContext":
        """The context of what is left of this passage after some of its lines."""
        if not skipped_lines:
            return self
        lead = FileContexts(path, self.lead + text).lead(self.lead.count("\n") + skipped_lines + 1)
        return PassageContext(lead, self.definitions)


@dataclass(frozen=True)
class Definitions:
    """The attributes, substitutions and titles of anchors that files define."""

    by_path: Mapping[str, Mapping[str, str]]

    @classmethod
    def of(cls, texts_by_path: Mapping[str, str]) -> Self:
        languages = {path: language for path in sorted(texts_by_path) if (language := language_of(path))}
        return cls({path: dict(language.definitions(texts_by_path[path])) for path, language in languages.items()})

    @cached_property
    def _agreed(self) -> dict[str, str]:
        """A name that files define differently is left out: to show the wrong value is worse than to show the name."""
        values: dict[str, set[str]] = {}
        for defined in self.by_path.values():
            for name, value in defined.items():
                values.setdefault(name, set()).add(value)
        return {name: min(found) for name, found in values.items() if len(found) == 1}

    def used_by(self, path: str, text: str) -> tuple[tuple[str, str], ...]:
        own = self.by_path.get(path, {})
        used: dict[str, str] = {}
        texts = [text]
        while texts:
            for attribute, anchor in _USE.findall(texts.pop()):
                name = attribute or f"#{anchor}"
                if name in used or (value := own.get(name, self._agreed.get(name))) is None:
                    continue
                if len(used) < MAX_DEFINITIONS and len(value) <= MAX_DEFINITION_LENGTH:
                    used[name] = value
                    texts.append(value)
        return tuple(used.items())


class FileContexts:
    """The contexts of one file's passages. `text` is as a mirror gives it: no BOM, and LF for CRLF."""

    def __init__(self, path: str, text: str, definitions: Definitions | None = None) -> None:
        self._path, self._lines, self._definitions = path, NumberedLines(text), definitions
        language = language_of(path)
        self._lead_at = language.leads(text) if language else None

    def of(self, start_line: int, end_line: int) -> PassageContext:
        """Lines count from 1, and the last is included."""
        lead = self.lead(start_line)
        text = lead + self._lines.between(start_line, end_line)
        return PassageContext(lead, self._definitions.used_by(self._path, text) if self._definitions else ())

    def lead(self, line: int) -> str:
        lead = self._lead_at(self._lines.start(line)) if self._lead_at else ""
        return lead if len(lead) <= MAX_LEAD_LENGTH else ""
