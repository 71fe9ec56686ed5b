"""What the API declares, from the C headers and the XML registry that are kept with the docs."""

import re
from typing import NamedTuple

from triage.lint import c_code
from triage.lint.memo import memoized
from triage.lint.pieces import DocFile

HEADER_SUFFIXES = (".h", ".hh", ".hpp")
IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*+", re.ASCII)
_REGISTERED = re.compile(r'name(?:="|>)(\w[\w ]*+)')
_COMMAND = re.compile(r"<proto>.{0,300}?<name>(\w++)</name>(.{0,10000}?)</command>", re.DOTALL)
_MEMBER = re.compile(r"<member\b.*?<name>(\w++)")
_PARAMETER = re.compile(r"<param\b.*+")
_ENUM = re.compile(r"\benum\b[^{};]{0,200}+\{([^}]*+)")
_ENUMERATOR = re.compile(r"(?:^|,)\s*+(\w++)")
_DEFINED = re.compile(
    r"(?:#\s*+define|\busing|\})\s*+(\w++)|\b(?:struct|class|enum|union)\s++(\w++)\s*+[{:]"
    r"|\btypedef\b[^;{(]{0,200}?(\w++);|[\w*&](?<!return)(?<!else)[\s*&]++(\w++) ?\("
)


class Declarations(NamedTuple):
    names: frozenset[str]
    signatures: dict[str, tuple[str, ...]]  # of a registry's commands: the names of their parameters
    in_signatures: dict[str, frozenset[str]]  # every word of a command's signature, with a callback's parameters
    members: frozenset[str] = frozenset()  # of its structures


def is_registry(file: DocFile) -> bool:
    return file.path.endswith(".xml") and "<registry" in file.text[:5000]


@memoized
def defined_in(header: DocFile) -> frozenset[str]:
    """Return the macros, types, enumerators and functions that a header defines."""
    code = c_code.code_of(header.text)
    enumerators = (name for body in _ENUM.findall(code) for name in _ENUMERATOR.findall(body))
    return frozenset((*enumerators, *map("".join, _DEFINED.findall(code))))


@memoized
def declarations_of(file: DocFile) -> Declarations:
    if not is_registry(file):
        return Declarations(frozenset(IDENTIFIER.findall(c_code.code_of(file.text))), {}, {})
    commands = dict(_COMMAND.findall(file.text))
    return Declarations(
        frozenset(name.replace(" ", "_") for name in _REGISTERED.findall(file.text)),
        {name: tuple(_REGISTERED.findall(body)) for name, body in commands.items()},
        {name: frozenset(IDENTIFIER.findall(" ".join(_PARAMETER.findall(body)))) for name, body in commands.items()},
        frozenset(_MEMBER.findall(file.text)),
    )
