"""Clues from the diff: what kind of edits a pull request makes, word by word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from triage.classify.cue_phrases import find_cues
from triage.classify.feature_types import FACTS, Clues, Feature, OnTopic, count_features, counted, quoted
from triage.classify.file_features import MAX_FILES, Role, only_comments, role_of
from triage.classify.line_features import line_clues
from triage.classify.text import Word, words
from triage.records import Diff, Hunk
from triage.sources import Source

MAX_HUNKS = 60
MAX_HUNK_LENGTH = 6_000  # characters a side

_TOKEN = re.compile(r"https?://[^\s\[\]()<>]+|\w+|[^\w\s]")
_HEADING = re.compile(r"(?:={1,6}|#{1,6}) \w|[=*-]{5,}$|\\(?:sub)*section")
_NAME = re.compile(r"_|[a-z][A-Z]|^[A-Z0-9]{3,}$")
_SMALL_WORD = re.compile("an?|the|is|are|be|was|were|been|of|to|in|on|at|by|for|with|as|its?|this|that|and|s|has|have")
_RULE_WORD = re.compile("not?|must|may|shall|should|can|cannot|only|all|any|or|true|false|less|greater|least|most")
_TYPE_WORD = re.compile("const|void|u?(int|long|char|short)|float|double|half|bool|unsigned|size_t|typename|noexcept")


class WordEdit(NamedTuple):
    old: list[str]
    new: list[str]


def edit_clues(diff: Diff, source: Source) -> Clues:
    prose: list[Hunk] = []
    code: list[Hunk] = []
    for change in diff.files[:MAX_FILES]:
        role = role_of(change.file.path, source)
        for hunk in change.hunks:
            if role in (Role.PROSE, Role.LISTING, Role.REGISTRY) or (role is Role.HEADER and only_comments(hunk)):
                prose.append(hunk)
            elif role in (Role.HEADER, Role.CODE, Role.TEST, Role.TOOLING):
                code.append(hunk)
    sample = prose[:: len(prose) // MAX_HUNKS + 1]
    edits = [edit for hunk in sample for edit in _word_edits(hunk)]
    added = words(" ".join(token for edit in edits for token in edit.new[:60]))
    removed = words(" ".join(token for edit in edits for token in edit.old[:60]))
    facts = list(_balance(prose, code))
    if prose:
        # What is done to the docs in passing says little about a change to the code.
        weight = (_lines(prose) / (_lines(prose) + _lines(code))) ** 0.5
        shape = [
            *_kinds(edits),
            *_volume(edits),
            *_structure(sample),
            *line_clues(sample),
            *_cues(added, "adds"),
            *_cues(removed, "removes"),
        ]
        facts += [clue._replace(value=clue.value * weight) for clue in shape]
    marks = {
        f"{sign}{token}"
        for e in edits
        for sign, side in zip("-+", e, strict=True)
        if len(side) < 9
        for token in side
        if not token[0].isalnum()
    }
    return {
        "edited": [
            *(Feature(f"+{word.stem}", f"adds the word {quoted(word.written)}") for word in added),
            *(Feature(f"-{word.stem}", f"removes the word {quoted(word.written)}") for word in removed),
            *(Feature(mark, "") for mark in sorted(marks)),
        ],
        FACTS: facts,
    }


def _lines(hunks: list[Hunk]) -> int:
    return sum(len(hunk.removed) + len(hunk.added) for hunk in hunks)


def _balance(prose: list[Hunk], code: list[Hunk]) -> Iterator[Feature]:
    if not code:
        yield Feature("no code lines", OnTopic("changes no line of code"))
    elif all(map(only_comments, code)):
        yield Feature("only comments", "changes only comments in the code")
    else:
        says = f"changes {counted(_lines(code), 'line')} of code and {_lines(prose):,} of documentation"
        yield Feature("code lines", says)
        yield Feature("code share", says, 1.5 * _lines(code) / (_lines(code) + _lines(prose)))


def _word_edits(hunk: Hunk) -> Iterator[WordEdit]:
    """Yield the runs of changed words in a hunk. Two that are only a word apart are one edit."""
    old, new = (_TOKEN.findall("\n".join(lines)[:MAX_HUNK_LENGTH]) for lines in (hunk.removed, hunk.added))
    if old == new:
        yield WordEdit([], [])
        return
    old_at = new_at = 0
    for match in Indel.opcodes(old, new).as_matching_blocks():
        at_an_end = match.a == match.b == 0 or (match.a + match.size, match.b + match.size) == (len(old), len(new))
        if match.size > 1 or at_an_end:
            if (match.a, match.b) != (old_at, new_at):
                yield WordEdit(old[old_at : match.a], new[new_at : match.b])
            old_at, new_at = match.a + match.size, match.b + match.size


def _describe_edit(edit: WordEdit) -> str:
    """Return the phrase that describes an edit, such as "changes punctuation or markup"."""
    old, new = ([token for token in side if token[0].isalnum() or token[0] == "_"] for side in edit)
    changed = {word.lower() for word in set(old) ^ set(new)}
    old_text, new_text = "".join(old), "".join(new)
    if edit.old == edit.new:
        return "changes spacing or line breaks"
    if old == new:
        return "changes punctuation or markup"
    if old_text.lower() == new_text.lower():
        return "changes capitals or hyphens"
    if len(old) + len(new) > 8:
        if len(new) > 3 * len(old):
            return "adds a passage" if len(new) > 60 else "adds a sentence"
        return "removes text" if len(old) > 3 * len(new) else "rewrites text"
    if any(word.startswith(("http:", "https:")) for word in changed):
        return "changes a link"
    if old and new and re.sub(r"\d", "", old_text) == re.sub(r"\d", "", new_text):
        return "changes a number"
    if all(map(_SMALL_WORD.fullmatch, changed)):
        return "changes a small word"
    if any(map(_TYPE_WORD.fullmatch, changed)):
        return "changes a type"
    is_name = any(_NAME.search(word) for word in (*old, *new))
    if old and new and OSA.distance(old_text, new_text, score_cutoff=2) <= min(2, len(new_text) // 3):
        return "respells a name" if is_name else "respells a word"
    if any(map(_RULE_WORD.fullmatch, changed)):
        return "changes a rule's wording"
    if old and new:
        return "replaces a name" if is_name else "replaces a few words"
    return f"{'adds' if new else 'removes'} {'a name' if is_name else 'a few words'}"


def _kinds(edits: list[WordEdit]) -> Iterator[Feature]:
    by_kind = defaultdict(list)
    for edit in edits:
        by_kind[_describe_edit(edit)].append(edit)
    for kind, some in by_kind.items():
        says = kind + _illustrate(some[0]) + (f", in {len(some)} places" if len(some) > 1 else "")
        yield Feature(f"edit {kind}", says, 1.5 * len(some) / len(edits))
        yield Feature(f"some edit {kind}", says, 0.4)
    if len(edits) > 3:
        (_, repeats), *_ = Counter((*edit.old, "", *edit.new) for edit in edits).most_common(1)
        if repeats > 2:
            yield Feature("repeats", f"makes the same edit in {repeats} places", repeats / len(edits))


def _illustrate(edit: WordEdit) -> str:
    if not 0 < len(edit.old) + len(edit.new) <= 6:
        return ""
    return f" ({' to '.join(quoted(_joined(side)) for side in edit if side)})"


def _joined(tokens: list[str]) -> str:
    return re.sub(r" ?([-'/]) ?| ([.,;:)])", r"\1\2", " ".join(tokens))


def _volume(edits: list[WordEdit]) -> Iterator[Feature]:
    old, new = (Counter(token for edit in edits for token in edit[side] if token[0].isalnum()) for side in (0, 1))
    gained, lost, kept = (new - old).total(), (old - new).total(), (old & new).total()
    yield from count_features("gained", gained / 2, f"adds {counted(gained, 'word')}" if gained else "adds no word")
    yield from count_features("lost", lost / 2, f"removes {counted(lost, 'word')}" if lost else "removes no word")
    yield from count_features("edits", len(edits), f"makes {counted(len(edits), 'edit')}")
    if kept > 10:
        share = 2 * kept / (2 * kept + gained + lost)
        yield Feature("moved", f"{share:.0%} of the changed words only move", 1.5 * share**2)


def _structure(hunks: list[Hunk]) -> Iterator[Feature]:
    old = sum(bool(_HEADING.match(line)) for hunk in hunks for line in hunk.removed[:300])
    new = sum(bool(_HEADING.match(line)) for hunk in hunks for line in hunk.added[:300])
    if new != old:
        yield Feature(
            f"headings {new > old}",
            f"{'adds' if new > old else 'removes'} headings or blocks",
            min(abs(new - old), 4) / 4,
        )


def _cues(text: list[Word], verb: str) -> Iterator[Feature]:
    cues = {cue.name: cue for cue in find_cues(text)}
    for name, cue in cues.items():
        yield Feature(f"{verb} {name}", f"{verb} the words {quoted(cue.written)}", 1 / (2 + len(cues)) ** 0.5)
