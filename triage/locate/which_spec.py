"""Evidence: which of several specifications a report is about."""

import re
from itertools import pairwise

import numpy as np

from triage.doctree.book import Book
from triage.doctree.inverted_index import Scores
from triage.locate.clues import Search
from triage.locate.issue_parts import Report

MAX_NAMESAKES = 2
_NAMED = re.compile(r"(?<![a-z+])([a-z+]++) (?:[\d.]++ )?(?:spec|manual|guide)")


def signals(report: Report, search: Search) -> dict[str, Scores]:
    published = search.docs.source.published
    roots = set(published.pages.values()) if published else set()
    books = {
        "published_spec": [book for book in search.tree.books if book.root in roots],
        "spec_named": _named_in(report.text, search),
        "spec_named_in_title": _named_in(report.title, search) + _mentioned_in(report.title, search),
    }
    return {name: _within(some, search) for name, some in books.items() if some}


def _named_in(text: str, search: Search) -> list[Book]:
    books = [book for book in search.tree.books if len(book.paths) > 1]
    named = []
    for word in {word.rstrip("s") for word in _NAMED.findall(text.lower())} - {"the"}:
        fitting = [book for book in books if word in _words(book)]
        named += fitting if len(fitting) <= MAX_NAMESAKES else []
    return named


def _mentioned_in(title: str, search: Search) -> list[Book]:
    """Return the books whose title has two neighbouring words of this one, as "OpenCL C" needs no "spec" after it."""
    books = [(book, _pairs(book.title)) for book in search.tree.books if len(book.paths) > 1]
    mentioned = []
    for pair in _pairs(title):
        fitting = [book for book, pairs in books if pair in pairs]
        mentioned += fitting if len(fitting) <= MAX_NAMESAKES else []
    return mentioned


def _pairs(title: str) -> set[tuple[str, str]]:
    words = re.findall(r"[a-z+]+", title.lower().replace("(tm)", ""))
    return {pair for pair in pairwise(words) if "the" not in pair}


def _words(book: Book) -> set[str]:
    return {word.rstrip("s") for word in re.findall(r"[a-z+]+", f"{book.title} {book.root}".lower())}


def _within(books: list[Book], search: Search) -> Scores:
    paths = {path for book in books for path in book.paths}
    return np.array([path in paths for path in search.index.paths], float)[search.index.file]
