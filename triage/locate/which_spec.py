"""Evidence: which of several specifications a report is about."""

import re

import numpy as np

from triage.doctree.book import Book
from triage.doctree.inverted_index import Scores
from triage.locate.clues import Search
from triage.locate.issue_parts import Report

PUBLISHED_WEIGHT, NAMED_WEIGHT, HISTORY_WEIGHT = 2.5, 3.0, 2.0
MAX_NAMESAKES = 2
_NAMED = re.compile(r"(?<![a-z+])([a-z+]++) (?:[\d.]++ )?(?:spec|manual|guide)")


def scores(report: Report, search: Search) -> Scores:
    """Score each block by its specification: one that is published, or that the report names, ranks higher."""
    published = search.docs.source.published
    roots = set(published.pages.values()) if published else set()
    books = [book for book in search.tree.books if len(book.paths) > 1]
    named = []
    for word in {word.rstrip("s") for word in _NAMED.findall(report.text.lower())} - {"the"}:
        fitting = [book for book in books if word in _words(book)]
        named += fitting if len(fitting) <= MAX_NAMESAKES else []
    on_site = [book for book in search.tree.books if book.root in roots]
    likely = PUBLISHED_WEIGHT * _within(on_site, search) + NAMED_WEIGHT * _within(named, search)
    return likely - HISTORY_WEIGHT * search.index.is_history  # a change log names everything, and is rarely at fault


def _words(book: Book) -> set[str]:
    return {word.rstrip("s") for word in re.findall(r"[a-z+]+", f"{book.title} {book.root}".lower())}


def _within(books: list[Book], search: Search) -> Scores:
    paths = {path for book in books for path in book.paths}
    return np.array([path in paths for path in search.index.paths], float)[search.index.file]
