"""Chooses a file's scanner by its name."""

from pathlib import PurePosixPath

from triage.doctree.blocks import asciidoc, markdown, rst, source_code
from triage.doctree.blocks.block import LITERAL, Block, LineType, code, joined

_MARKUP_SCANNERS = {
    **dict.fromkeys((".adoc", ".asciidoc", ".asc", ".txt"), asciidoc.line_types),
    **dict.fromkeys((".md", ".markdown"), markdown.line_types),
    ".rst": rst.line_types,
}
_C_FAMILY = {
    **dict.fromkeys((".h", ".hh", ".hpp", ".cc", ".cpp", ".cxx", ".dox"), "cpp"),
    ".c": "c",
    ".cu": "cuda",
    ".hip": "hip",
    ".cl": "opencl_c",
}
_OTHER_CODE = {
    ".py": "python",
    ".rb": "ruby",
    ".pl": "perl",
    ".sh": "shell",
    ".cmake": "cmake",
    ".js": "javascript",
    ".xml": "xml",
    ".json": "json",
    ".yml": "yaml",
    ".yaml": "yaml",
    ".toml": "toml",
    ".css": "css",
    "cmakelists.txt": "cmake",
    "makefile": "make",
    "requirements.txt": "",
}


def blocks_of(path: str, text: str) -> list[Block]:
    """Return the file's blocks in order. Each line that is not blank is in exactly one.

    Offsets count the characters of `text` as it is given, with or without a BOM and CRLF.
    """
    rows = [row.rstrip() for row in text.removeprefix("\ufeff").split("\n")]
    return list(joined(text.split("\n"), _line_types(PurePosixPath(path.lower()), rows)))


def _line_types(path: PurePosixPath, rows: list[str]) -> list[LineType]:
    if (language := _OTHER_CODE.get(path.name, _OTHER_CODE.get(path.suffix))) is not None:
        return [code(language)] * len(rows)
    if path.suffix in _C_FAMILY:
        return source_code.line_types(rows, _C_FAMILY[path.suffix])
    if path.suffix in _MARKUP_SCANNERS:
        return _MARKUP_SCANNERS[path.suffix](rows)
    return [LITERAL] * len(rows)
