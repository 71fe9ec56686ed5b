"""Tell whether the words that a pull request would change are still in today's docs, wherever those have moved."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from triage import caches
from triage.diff.records import ChangedPassage, Op, WordingToday
from triage.doctree.document import Document
from triage.doctree.versions import Docs
from triage.plain_text import plain

MAX_EDITS = 200  # a larger pull request is not looked for
CONTEXT_WORDS = 4
MIN_PHRASE_LENGTH = 20  # shorter phrases recur by chance


class _Edit(NamedTuple):
    path: str
    before: str  # with a few words on each side
    after: str


def wording_today(
    passages: Sequence[ChangedPassage],
    docs: Docs,
    commit: str,
    homes: dict[str, list[str]],
    is_doc: Callable[[str], bool],
) -> WordingToday | None:
    """`homes` gives the files that each changed file has become. A doc's edit is then sought in all the docs."""
    edits = [edit for passage in passages for edit in _edits(passage)]
    if not 0 < len(edits) <= MAX_EDITS:
        return None
    needed: Counter[str] = Counter()
    made: Counter[str] = Counter()
    for edit in edits:
        known = [document for path in homes[edit.path] if (document := docs.document(commit, path))]
        with_old, with_new = _find(edit, known)
        if not (with_old or with_new) and is_doc(edit.path):
            elsewhere = _find(edit, list(docs.tree(commit).documents.values()))
            if len(elsewhere[0] + elsewhere[1]) == 1:  # what several files say is boilerplate
                # While the file is still there, another that has the new words may only be a sibling of it.
                with_old, with_new = elsewhere[0], [] if known else elsewhere[1]
        needed.update(with_old[:1])
        made.update([] if with_old else with_new[:1])
    paths = tuple(dict.fromkeys(path for found in (needed, made) for path, _ in found.most_common()))
    return WordingToday(
        repo=docs.source.repo, edits=len(edits), still_needed=needed.total(), made=made.total(), paths=paths
    )


def _edits(passage: ChangedPassage) -> Iterator[_Edit]:
    groups = [list(runs) for _, runs in groupby(passage.runs, key=lambda run: run.op == Op.SAME)]
    sides = [("".join(run.old for run in runs), "".join(run.new for run in runs)) for runs in groups]
    for index, runs in enumerate(groups):
        if runs[0].op != Op.SAME:
            before, after = (_with_context([side[which] for side in sides], index) for which in (0, 1))
            yield _Edit(passage.path, before, after)


def _with_context(parts: list[str], index: int) -> str:
    above, below = "".join(parts[:index]).split(), "".join(parts[index + 1 :]).split()
    return " ".join([*above[-CONTEXT_WORDS:], *parts[index].split(), *below[:CONTEXT_WORDS]])


def _find(edit: _Edit, documents: list[Document]) -> tuple[list[str], list[str]]:
    """The paths that have the old words, and those that have the new. Markup counts unless a file's has changed."""
    with_old, with_new = [], []
    phrases = {False: (edit.before, edit.after), True: (plain(edit.before), plain(edit.after))}
    for document in documents:
        converted = _suffix(document.path) != _suffix(edit.path)
        before, after = phrases[converted]
        if before != after and max(len(before), len(after)) >= MIN_PHRASE_LENGTH:
            text = _searchable(document.text, converted)
            old, new = (bool(side) and f" {side} " in text for side in (before, after))
            # Where one phrase holds the other, as after an insertion at a paragraph's end, the longer one decides.
            if old and not (new and f" {before} " in f" {after} "):
                with_old.append(document.path)
            elif new and f" {after} " not in f" {before} ":  # or what was to be removed may only be reworded
                with_new.append(document.path)
    return with_old, with_new


@lru_cache(1 << 12)
def _suffix(path: str) -> str:
    return re.sub(r"asciidoc|asc|txt", "adoc", path.rpartition(".")[2].lower())


@caches.large
@lru_cache(1024)
def _searchable(text: str, without_markup: bool) -> str:
    return f" {plain(text) if without_markup else ' '.join(text.split())} "
