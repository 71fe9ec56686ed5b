"""Tell the code of C and its relatives from its comments and strings. Every character keeps its place."""

import re

from triage.lint.inline import HIDDEN, blank

LANGUAGES = {"c", "cpp", "c++", "cxx", "cuda", "cu", "hip", "opencl", "opencl_c", "opencl-c", "cl", "sycl"}
_NOT_CODE = re.compile(
    r"(?P<comment>//.*+|/\*(?s:.*?)(?:\*/|\Z))"
    r'|R"(?P<tag>\w{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
    r"|\"(?:[^\"\\\n]|\\(?s:.))*+\"?|'(?:[^'\\\n]|\\.){1,4}'"
)
_STATEMENT = re.compile(r"[\w)\]] ?[;{][ \t]*+(?://.*)?$", re.MULTILINE)
_PROMPT = re.compile(r"^\s*+(?:\$ |\(gdb\)|@@ |[-+]{3} |\d++ ++\| )", re.MULTILINE)


def looks_like_c(text: str) -> bool:
    return bool(_STATEMENT.search(text)) and not _PROMPT.search(text)


def code_of(text: str) -> str:
    """Return the code with spaces in place of its comments and strings."""
    return _NOT_CODE.sub(lambda match: blank(match[0], " "), text)


def comments_of(text: str) -> str:
    """Return the text with all but its comments hidden."""
    parts: list[str] = []
    position = 0
    for match in _NOT_CODE.finditer(text):
        if match["comment"]:
            between = text[position : match.start()]
            parts += between if between.isspace() else HIDDEN * len(between), match[0]
            position = match.end()
    return "".join(parts)
