"""Turn replacements into a unified diff that `git apply` takes, with a commit message."""

import codecs
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable
from difflib import diff_bytes, unified_diff
from itertools import groupby
from typing import NamedTuple

from triage.input_text import one_line
from triage.lint.changes import compare
from triage.lint.checkout import Checkout
from triage.lint.defects import Defect
from triage.lint.replacements import Replacement

MAX_LISTED = 40  # replacements in a commit message
MAX_SUBJECT = 72

_LINE = re.compile(rb"[^\n]*+\n|[^\n]++")  # only LF ends a line for git


class DocPatch(NamedTuple):
    diff: bytes  # empty if nothing could be replaced
    message: str
    contents: dict[str, bytes]  # of each changed file
    applied: list[Replacement]
    refused: dict[Replacement, str]  # with the reason


def make_patch(checkout: Checkout, replacements: Iterable[Replacement], allow_defects: bool = False) -> DocPatch:
    """Return one patch for all of them, but for any that overlaps another or would bring a new defect."""
    applied: list[Replacement] = []
    refused: dict[Replacement, str] = {}
    for replacement in sorted(set(replacements)):
        if applied and applied[-1].path == replacement.path and applied[-1].end > replacement.start:
            refused[replacement] = "It overlaps another replacement."
        else:
            applied.append(replacement)
    while applied and not allow_defects:
        edited = checkout.edited(contents_after(checkout, applied))
        if not (added := compare(checkout, edited).added):
            break
        for defect in added:
            refused[_cause(edited, defect, applied)] = f"It would bring a new defect: {defect.message}"
        applied = [replacement for replacement in applied if replacement not in refused]
    contents = contents_after(checkout, applied)
    diff = b"".join(_diff(path, checkout.files[path], data) for path, data in contents.items())
    return DocPatch(diff, _message(applied), contents, applied, refused)


def contents_after(checkout: Checkout, replacements: list[Replacement]) -> dict[str, bytes]:
    """Return the bytes of each file after replacements that are in order and do not overlap."""
    by_path = groupby(replacements, key=lambda replacement: replacement.path)
    return {path: _replaced(checkout.files[path], list(group)) for path, group in by_path}


def _replaced(data: bytes, replacements: list[Replacement]) -> bytes:
    """Every byte outside the replacements stays. A new line end is like that of the line on which it is put."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data[len(bom) :].decode(errors="surrogateescape")
    crlf_offsets = [match.start() - index for index, match in enumerate(re.finditer("\r\n", raw))]
    last_line_end = max(raw.rfind("\n"), 0)
    parts: list[str] = []
    position = 0
    for replacement in replacements:
        start, end = (offset + bisect_left(crlf_offsets, offset) for offset in (replacement.start, replacement.end))
        line_end = raw.find("\n", min(start, last_line_end))
        is_crlf = line_end > 0 and raw[line_end - 1] == "\r"
        parts += raw[position:start], replacement.text.replace("\n", "\r\n" if is_crlf else "\n")
        position = end
    return bom + "".join((*parts, raw[position:])).encode(errors="surrogateescape")


def _cause(edited: Checkout, defect: Defect, replacements: list[Replacement]) -> Replacement:
    """Return the replacement that is nearest to a new defect. One in another file is put down to the first."""
    offset = edited.file(defect.path).line_starts[defect.line - 1] + defect.column - 1
    distances, shift = {}, 0
    for replacement in (other for other in replacements if other.path == defect.path):
        distances[replacement] = abs(replacement.start + shift - offset)
        shift += len(replacement.text) - (replacement.end - replacement.start)
    return min(distances, key=distances.__getitem__, default=replacements[0])


def _diff(path: str, old: bytes, new: bytes) -> bytes:
    if old == new:
        return b""
    names = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    lines = diff_bytes(unified_diff, _LINE.findall(old), _LINE.findall(new), *names)
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"diff --git %s %s\n" % names + b"".join(ended)


def _quoted(path: str) -> bytes:
    """Quote a path as git does, if it needs it."""
    name = path.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name and b" " not in name else b'"%s"' % escaped


def _message(replacements: list[Replacement]) -> str:
    if not replacements:
        return ""
    paths = sorted({replacement.path for replacement in replacements})
    place = posixpath.basename(paths[0]) if len(paths) == 1 else f"{len(paths)} files of the docs"
    subject = f"Fix {'an error' if len(replacements) == 1 else f'{len(replacements)} errors'} in {place}"
    rows = list(dict.fromkeys(one_line(f"- {other.path}: {other.summary}") for other in replacements))
    rest = [f"- and {len(rows) - MAX_LISTED} more"] if len(rows) > MAX_LISTED else []
    return "\n".join((one_line(subject)[:MAX_SUBJECT], "", *rows[:MAX_LISTED], *rest, ""))
