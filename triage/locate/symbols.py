"""Evidence: API symbols. Where one is defined counts here; where it is mentioned counts as text."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from triage.doctree.parsers.outline import IDENTIFIER, looks_like_code
from triage.locate.anchors import symbol_spans
from triage.locate.clues import Clue, Search
from triage.locate.issue_parts import Report

MAX_SYMBOLS = 60


def names_in(text: str, report: Report) -> list[str]:
    """Return the words of a text that look like code, or that the report marks as code."""
    marked = {name for span in report.code_spans for name in IDENTIFIER.findall(span)}
    return [name for name in IDENTIFIER.findall(text) if looks_like_code(name) or name in marked]


def subject_clues(report: Report, search: Search) -> Iterator[Clue]:
    """Yield the first symbol of the title, which is mostly what the report is about."""
    clues = _clues(Counter(dict.fromkeys(names_in(report.title, report), 1)), search)
    return (clue._replace(trust=1) for clue in islice(clues, 1))


def symbol_clues(report: Report, search: Search) -> Iterator[Clue]:
    return _clues(Counter(names_in(report.text, report)), search)


def _clues(names: Counter[str], search: Search) -> Iterator[Clue]:
    """Yield a clue for each symbol that the docs define. The more symbols a text names, the less each one counts."""
    defined = {name: spans for name, _ in names.most_common(MAX_SYMBOLS) if (spans := symbol_spans(name, search.index))}
    mentions = sum(names[name] for name in defined)
    for name, spans in defined.items():
        yield Clue(f"names {name}, which is defined here", spans, names[name] / mentions)
