"""Evidence: API symbols. Where one is defined counts here; where it is mentioned counts as text."""

from collections import Counter
from collections.abc import Iterator

from triage.doctree.parsers.outline import IDENTIFIER, looks_like_code
from triage.locate.anchors import symbol_spans
from triage.locate.clues import Clue, Search
from triage.locate.issue_parts import Report

MAX_SYMBOLS = 60


def title_clues(report: Report, search: Search) -> Iterator[Clue]:
    marked = {name for span in report.code_spans for name in IDENTIFIER.findall(span)}
    names = [name for name in IDENTIFIER.findall(report.title) if looks_like_code(name) or name in marked]
    return _clues(Counter(names), search)


def body_clues(report: Report, search: Search) -> Iterator[Clue]:
    marked = {name for span in report.code_spans for name in IDENTIFIER.findall(span)}
    names = [name for name in IDENTIFIER.findall(report.prose) if looks_like_code(name) or name in marked]
    return _clues(Counter(names), search)


def _clues(names: Counter[str], search: Search) -> Iterator[Clue]:
    """Yield a clue for each symbol that the docs define. The more symbols a text names, the less each one counts."""
    defined = {name: spans for name, _ in names.most_common(MAX_SYMBOLS) if (spans := symbol_spans(name, search.index))}
    mentions = sum(names[name] for name in defined)
    for name, spans in defined.items():
        yield Clue(f"names {name}, which is defined here", spans, names[name] / mentions)
