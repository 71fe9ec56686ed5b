"""Find the changes that alter what a document promises: requirements, error codes, signatures, numbers, anchors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from triage.diff.records import Callout, CalloutKind, Op
from triage.diff.region import Region, RunOffsets
from triage.diff.words import Words
from triage.doctree.blocks import BlockKind

MAX_NAMED = 4  # of the terms on one side of a callout
MAX_SIGNATURE = 600  # characters on each side of a change in which its declaration is sought
MAX_LOOK_AROUND = 40

_TEXT = {BlockKind.PROSE, BlockKind.TABLE, BlockKind.HEADING}
_ANY = set(BlockKind) - {BlockKind.COMMENT}
_ONLY_IF_OLD = {CalloutKind.NUMBER, CalloutKind.ANCHOR}  # new text is full of them, and they change nothing there was
_TERMS = {
    CalloutKind.REQUIREMENT: re.compile(
        r"(?i)(?<![^\W_])(?:(?:must|shall|should|may)(?:[\s*_]{1,9}not)?|undefined|unspecified"
        r"|implementation[\s-]{1,9}defined)(?![^\W_])"
    ),
    CalloutKind.ERROR_CODE: re.compile(
        r"\b(?:[A-Z]+_(?:INVALID|OUT_OF|ERROR)_\w+|[A-Z]+_\w+_(?:FAILURE|ERROR|MISMATCH|EXCEEDED|NOT_(?:FOUND|AVAILABLE))"
        r"|[A-Z]+_SUCCESS|[a-z]+Error[A-Z]\w+|[a-z]+Success|errc::\w+)\b"
    ),
    CalloutKind.NUMBER: re.compile(r"(?<![\w.#/-])-?(?:0[xX][\da-fA-F]+|\d+(?:\.\d+)*)(?!\.?\d|_)"),
    CalloutKind.ANCHOR: re.compile(
        r"(?m)(?<=\[\[)[A-Za-z_][\w:.-]*+(?=[,\]])|(?<=\[#)[\w:.-]++|(?<=[\[,]id=)[\w:.-]++"
        r"|(?<=\.\. _)[^:`\n]++(?=:$)|(?<=^\()[\w:.-]++(?=\)=)|(?<=refpage=')\w++"
    ),
}
# Text without any of these, in lower case, has no such term. That is far quicker to tell than by the patterns.
_SIGNS = {
    CalloutKind.REQUIREMENT: ("must", "shall", "should", "may", "defined", "unspecified"),
    CalloutKind.ERROR_CODE: (
        *("_invalid_", "_out_of_", "error", "_failure", "_mismatch", "_exceeded", "_not_", "success", "errc::"),
    ),
    CalloutKind.NUMBER: tuple("0123456789"),
    CalloutKind.ANCHOR: ("[[", "[#", "id=", ".. _", ")=", "refpage='"),
}
_WHERE = {
    CalloutKind.REQUIREMENT: _TEXT,
    CalloutKind.ERROR_CODE: _ANY,
    CalloutKind.NUMBER: _TEXT | {BlockKind.CODE, BlockKind.LITERAL},
    CalloutKind.ANCHOR: _TEXT | {BlockKind.MARKUP},
}
# A result type, a name and parameters, from the start of a line. A call has no type before its name.
_DECLARATION = re.compile(
    r"(?m)^[ \t|]*+(?:template\s*+<[^;{}()]{0,200}>\s++)?(?!(?:return|else|throw|new|delete|if|for|while)\b)"
    r"(?:[A-Za-z_][\w:]*+(?:<[^;{}()\n]{0,100}>)?(?:::\w++)?[ *&]*+\n?[ *&]*+){1,6}?(?<=[\s*&])"
    r"(?:operator[^\s(]{1,3}|operator\(\)|[A-Za-z_~][\w:]*+)\*? ?\((?P<parameters>(?:[^;{}()]|\{\}|\([^;{}()]*+\))*+)\)"
    r"(?: (?:const|noexcept))*+(?=[ \t]*+(?:[;{=/|]|$))"
)
_UP_TO_NAME = re.compile(r"^([^(]*[ *&])[^ *&(]+\*? ?\(.*")
_ARGUMENTS = re.compile(r"[^\s*&,]*+(?:,\s*+[^\s*&,]++)*+|.*\".*", re.DOTALL)  # `buffer b(data, size)` makes a variable


def find_callouts(region: Region, spans: Sequence[RunOffsets]) -> tuple[Callout, ...]:
    """The callouts of a passage, most important first. Text that only moved has none."""
    edits = [list(group) for same, group in groupby(spans, key=lambda span: span.op == Op.SAME) if not same]
    text = "\n".join(side.text[part.start : part.stop] for side, part in _extents(region, spans))
    lower = text.lower()
    kinds = [kind for kind in _TERMS if any(sign in lower for sign in _SIGNS[kind]) and _TERMS[kind].search(text)]
    found = [callout for kind in kinds for callout in _changed_terms(region, spans, edits, kind)]
    found += _changed_signatures(region, edits)
    return tuple(sorted(dict.fromkeys(found), key=lambda callout: list(CalloutKind).index(callout.kind)))


def _extents(region: Region, spans: Sequence[RunOffsets]) -> list[tuple[Words, range]]:
    first, last = spans[0], spans[-1]
    return [(region.old, range(first.old.start, last.old.stop)), (region.new, range(first.new.start, last.new.stop))]


def _sides(edit: list[RunOffsets]) -> tuple[list[range], list[range]]:
    """What an edit removes and adds. For nothing, the place where it would be."""
    removed = [span.old for span in edit if span.op == Op.REMOVED]
    added = [span.new for span in edit if span.op == Op.ADDED]
    if not removed and not added:
        return [], []
    return removed or [edit[0].old[:0]], added or [edit[0].new[:0]]


def _changed_terms(
    region: Region, spans: Sequence[RunOffsets], edits: list[list[RunOffsets]], kind: CalloutKind
) -> Iterator[Callout]:
    had_terms = [(_terms(region.old, old, kind), new) for old, new in map(_sides, edits)]
    if kind in _ONLY_IF_OLD and not any(terms for terms, _ in had_terms):
        return
    found = [(terms, _terms(region.new, new, kind)) for terms, new in had_terms]
    differences = [(old - new, new - old) for old, new in found if old.items() != new.items()]
    only_replacements = all(old and new for old, new in differences)
    if kind in (CalloutKind.ERROR_CODE, CalloutKind.ANCHOR) and not only_replacements:
        # A list that was reordered or regrouped has lost and gained nothing.
        had, has = (_terms(side, [part], kind) for side, part in _extents(region, spans))
        differences = [(_without(old, has), _without(new, had)) for old, new in differences]
    for old, new in differences:
        before, after = _named(old), _named(new)
        only_new = not before and kind in _ONLY_IF_OLD
        only_gone = not after and kind == CalloutKind.NUMBER
        if (before or after) and not only_new and not only_gone:
            yield Callout(kind, before, after)


def _terms(side: Words, changes: list[range], kind: CalloutKind) -> Counter[str]:
    """The terms in these stretches or beside them: a "not" that is added changes the "must" before it."""
    terms: Counter[str] = Counter()
    for offsets in changes:
        start = side.end(side.word_from(offsets.start) - 1)
        for match in _TERMS[kind].finditer(side.text, max(start - MAX_LOOK_AROUND, 0), offsets.stop + MAX_LOOK_AROUND):
            touches = match.end() >= start - 2 and match.start() <= offsets.stop
            if touches and side.kind_at(match.start()) in _WHERE[kind]:
                is_wording = kind == CalloutKind.REQUIREMENT
                terms[" ".join(re.findall("[a-z]+", match[0].lower())) if is_wording else match[0]] += 1
    return terms


def _without(terms: Counter[str], others: Counter[str]) -> Counter[str]:
    return Counter(term for term in terms if term not in others)


def _named(terms: Counter[str]) -> str:
    return ", ".join(list(terms)[:MAX_NAMED]) + (", …" if len(terms) > MAX_NAMED else "")


def _changed_signatures(region: Region, edits: list[list[RunOffsets]]) -> Iterator[Callout]:
    for edit in edits:
        removed, added = _sides(edit)
        before = _declaration(region.old, removed)
        after = _declaration(region.new, added) if before else ""
        if before.replace(" ", "") != after.replace(" ", ""):
            yield Callout(CalloutKind.SIGNATURE, *_without_shared_type(before, after))


def _without_shared_type(before: str, after: str) -> tuple[str, str]:
    """A template's head and a result type can be long, and say nothing if they stay."""
    heads = [_UP_TO_NAME.sub(r"\1", declaration) for declaration in (before, after)]
    shared = heads[0] if heads[0] == heads[1] else ""
    return before.removeprefix(shared), after.removeprefix(shared)


def _declaration(side: Words, changes: list[range]) -> str:
    """The first declaration of a function that these stretches cut into, on one line."""
    for offsets in changes:
        window = max(offsets.start - MAX_SIGNATURE, 0), offsets.start + MAX_SIGNATURE
        if side.kind_at(offsets.start) in (BlockKind.CODE, BlockKind.LITERAL, BlockKind.TABLE, BlockKind.MARKUP):
            for match in _DECLARATION.finditer(side.text, *window):
                inside = match.end() - len(match[0].lstrip()) < offsets.stop and offsets.start < match.end()
                parameters = match["parameters"].strip()
                if inside and (parameters in ("", "void") or not _ARGUMENTS.fullmatch(parameters)):
                    return " ".join(match[0].strip(" \t|").split())
    return ""
