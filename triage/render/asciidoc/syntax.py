"""The lines that give AsciiDoc its structure."""

import re

FENCE = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|```[\w+]*|[|!,:]={3,}|--|={4,}|\*{4,}|_{4,}")
ATTRIBUTE_LIST = re.compile(r"\[(?:[\w.#%{,\"'][^\]\n]*+|[\w.#%{,\"'].*[\"'])?\]")
ANCHOR = re.compile(r"\[\[[^\[\]\n]*+\]\]")
CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\s\[]*+)\[(.*)\]")
ITEM = re.compile(r"\s*+(\*++|-|\.++|\d++\.|[a-z]\.|<\d++>)\s++(.*)")
TERM = re.compile(r"(?!//)\s*+(\S.*?)(?<![:;])(:{2,4}|;;)(?:\s++(.*)|$)")
_ATTRIBUTE = re.compile(r"""\s*+(?:([\w-]++)\s*+=\s*+)?(?:"([^"]*+)"|'([^']*+)'|([^,]*+))\s*+,?""")


def attributes_of(line: str) -> dict[str, str]:
    """The named attributes of an attribute list. The first unnamed one is "style", and the others are "rest"."""
    found: dict[str, str] = {}
    for index, match in enumerate(_ATTRIBUTE.finditer(line[1:-1])):
        name, value = match[1] or ("rest" if index else "style"), match[2] or match[3] or match[4] or ""
        if value:
            found[name] = f"{found[name]}, {value}" if name in found else value
    return found


def closing(fence: str) -> str:
    return "```" if fence.startswith("`") else fence


def is_verbatim(fence: str) -> bool:
    return fence != "--" and fence[0] in "-./+`"


def is_table(fence: str) -> bool:
    return fence[0] in "|!,:"
