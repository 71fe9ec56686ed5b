"""How a repository tells lint to leave something alone: in a file of settings, or by a comment at the place."""

import re
import tomllib
from typing import NamedTuple

from triage.doctree.blocks import BlockKind
from triage.lint.defects import LintError
from triage.lint.memo import memoized
from triage.lint.pieces import DocFile

SETTINGS_FILE = ".doc-triage.toml"
_COMMENT = re.compile(r"doc-triage: *+ignore\b")


class RepositorySettings(NamedTuple):
    accept: tuple[str, ...] = ()  # words and names that are right as they are
    exclude: tuple[str, ...] = ()  # patterns as in .gitignore


def parse_settings(text: str) -> RepositorySettings:
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LintError(f"{SETTINGS_FILE} is not valid TOML: {error}.") from None
    for key, values in table.items():
        if key not in RepositorySettings._fields:
            raise LintError(f"{SETTINGS_FILE} has the key “{key[:60]}”. It takes “accept” and “exclude”.")
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise LintError(f"“{key}” in {SETTINGS_FILE} must be a list of strings.")
    return RepositorySettings(**{key: tuple(values) for key, values in table.items()})


@memoized
def silenced_lines(file: DocFile) -> set[int]:
    """Return the lines with the comment. One that starts its line also covers the next paragraph or example."""
    lines = set()
    shown = (piece for piece in file.pieces if piece.kind not in (BlockKind.COMMENT, BlockKind.MARKUP))
    piece = None
    for comment in _COMMENT.finditer(file.text):
        line = file.line_at(comment.start())
        lines.add(line)
        if re.search(r"\w", file.text[file.line_starts[line - 1] : comment.start()]):
            continue
        if piece is None or piece.end <= comment.end():
            piece = next((other for other in shown if other.end > comment.end()), None)
            lines.update(range(line, file.line_at(piece.end - 1) + 1) if piece else ())
    return lines
