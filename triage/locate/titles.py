"""Evidence: sections and tables that a report names by title or by number."""

import re
from collections.abc import Iterator

from triage.locate.clues import Clue, Search, with_included
from triage.locate.issue_parts import Report
from triage.plain_text import plain

MAX_TITLE_LENGTH = 12  # words
MAX_WORDS = 2_000
MAX_NUMBERS = 20
_SECTION = re.compile(
    r"(?:\b(?:sections?|chapter|clause|appendix|sec\.)|§)\W{0,3}([A-Z\d]\d?(?:\.\d{1,3})*+)(?!\w)"
    r"|(?<![\w.-])([A-Z\d]\d?(?:\.[1-9]\d?){2,}+)(?!\w)",
    re.IGNORECASE,
)
_TABLE = re.compile(r"\btable\W{0,2}([1-9]\d{0,2})(?!\.?\d)", re.IGNORECASE)


def title_clues(report: Report, search: Search) -> Iterator[Clue]:
    words = plain(report.text).split()[:MAX_WORDS]
    runs = (
        " ".join(words[start : start + size])
        for size in range(2, MAX_TITLE_LENGTH)
        for start in range(len(words) - size + 1)
    )
    whole_books = {plain(book.title) for book in search.tree.books if len(book.paths) > 1}
    for title in dict.fromkeys(run for run in runs if run in search.index.titles and run not in whole_books):
        spans = search.index.titles[title]
        heading = search.tree.section_at(spans[0].path, spans[0].start).title
        reason = f"names the heading “{heading if plain(heading) == title else title}”"  # or else it is a table's
        yield Clue(reason, with_included(search.index, spans), 1 if title.count(" ") > 1 else 0.2)


def number_clues(report: Report, search: Search) -> Iterator[Clue]:
    """Yield a clue for each section or table number. Numbers drift as the docs change, so they count for little."""
    index, books = search.index, search.tree.books
    sections = dict.fromkeys((match[1] or match[2]).upper() for match in _SECTION.finditer(report.text))
    for number in list(sections)[:MAX_NUMBERS]:
        lines = [
            book.section_numbers[number] for book in books if number in book.section_numbers and len(book.paths) > 1
        ]
        yield Clue(f"names section {number}", with_included(index, [index.under(*line) for line in lines]))
    for table in list(dict.fromkeys(map(int, _TABLE.findall(report.text))))[:MAX_NUMBERS]:
        lines = [book.tables[table - 1] for book in books if table <= len(book.tables) and len(book.paths) > 1]
        yield Clue(f"names table {table}", [index.under(*line) for line in lines])
