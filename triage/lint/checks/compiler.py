"""An example that clang rejects. Most are fragments, so only errors that no missing context explains are reported."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from triage.doctree.blocks import BlockKind
from triage.lint import c_code
from triage.lint.checkout import Checkout
from triage.lint.checks.brackets import find_unmatched
from triage.lint.defects import DefectKind
from triage.lint.examples.build_dir import BuildDir
from triage.lint.examples.clang import Diagnostic
from triage.lint.examples.dialects import HIP, Dialect, dialect_of
from triage.lint.examples.fragments import ELLIPSIS
from triage.lint.inline import Syntax
from triage.lint.pieces import Finding, Piece

MAX_EXAMPLE_LENGTH = 100_000
EXAMPLE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".cl")

_HAS_STATEMENTS = re.compile(r"\)\s*+\{|[^=!<>]=[^=]|^\s*+[\w.:]++ ?(?:\(|<<<)", re.MULTILINE)
_WRONG_ON_PURPOSE = re.compile(
    r"(?://|/\*).*\b(?:error|illegal|invalid|not |ill-formed|undefined|wrong|bad|fail|cannot|disallowed)", re.IGNORECASE
)
_LACKS_CONTEXT = re.compile(r"call to __(?:device|host)__|doc_triage_any|template")
_NO_SEMICOLON = re.compile(r"expected ';' (?:after (?:expression|return|struct|class|do/while)|at end of declaration)")
_BAD_CALL = re.compile(
    r"no matching (?:member )?function for call to '(\w++)'|too (?:few|many) arguments to (?:kernel )?function"
)
_WRONG_COUNT = re.compile(r"requires .*argument.* provided")
_NO_MEMBER = re.compile(r"no (?:member|type|template) named '\w++' in (?:namespace )?'(?:struct )?(?:hip|sycl)")
_BAD_KERNEL = re.compile(r"requires a type specifier|must have void return type")
_UNKNOWN_HIP_NAME = re.compile(r"(?:use of undeclared identifier|unknown type name) '(hip(?:rtc)?[A-Z]\w++)'")
# What ROCm/clr's headers add to the names of ROCm/hip's.
_IN_CLR = re.compile(r"Complex|^hipC[a-z]++$|ChannelDesc|GL|_[xyz]$|_spt$|^hipHcc")


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    if not checkout.options.clang:
        return
    examples: defaultdict[Dialect, list[Piece]] = defaultdict(list)
    for piece in _examples(pieces):
        code = c_code.code_of(piece.text)
        if (
            _HAS_STATEMENTS.search(code)
            and find_unmatched(code) is None
            and (dialect := dialect_of(piece, code, checkout))
        ):
            examples[dialect].append(piece)
    for dialect, group in examples.items():
        with TemporaryDirectory(prefix="doc-triage-") as folder:
            workshop = BuildDir(checkout.options.clang, Path(folder).resolve(), checkout, dialect)
            results = workshop.errors_of([piece.text for piece in group])
        for piece, errors in zip(group, results, strict=True):
            yield from _findings(checkout, piece, errors, dialect)


def _examples(pieces: Sequence[Piece]) -> list[Piece]:
    """Return the pieces that are code, and the whole of each source file that has one of the pieces."""
    files = dict.fromkeys(piece.file for piece in pieces if piece.file.path.endswith(EXAMPLE_SUFFIXES))
    examples = [Piece(file, BlockKind.CODE, 0, file.text, file.path.rpartition(".")[2]) for file in files]
    examples += (piece for piece in pieces if piece.file.syntax is not Syntax.C and piece.is_c)
    return [piece for piece in examples if len(piece.text) <= MAX_EXAMPLE_LENGTH]


def _findings(checkout: Checkout, piece: Piece, errors: list[Diagnostic], dialect: Dialect) -> Iterator[Finding]:
    lines, code = piece.text.split("\n"), c_code.code_of(piece.text).split("\n")
    for error in errors:
        index = error.line - 1
        if not 0 <= index < len(lines) or _WRONG_ON_PURPOSE.search("\n".join(lines[max(index - 1, 0) : index + 1])):
            continue
        is_unknown = dialect is HIP and _is_unknown_to_hip(checkout, piece, error)
        if is_unknown or _is_certain(error, errors, code):
            line = code[index].rstrip()
            start = sum(len(other) + 1 for other in lines[:index])
            span = start + len(line) - len(line.lstrip()), start + len(line)
            right = f"{piece.text[slice(*span)]};" if _NO_SEMICOLON.match(error.message) else None
            yield piece.finding(DefectKind.COMPILE, span, _message(error), right)


def _is_certain(error: Diagnostic, errors: list[Diagnostic], code: list[str]) -> bool:
    line = code[error.line - 1].rstrip()
    if _BAD_KERNEL.search(error.message):
        return bool(re.search(r"\b(?:__global__|(?:__)?kernel)\s", line))
    statement = "\n".join(code[error.line - 1 : error.line + 10]).partition(";")[0]
    if _NO_SEMICOLON.match(error.message):
        others = [other.message for other in errors if other.line == error.line and other.message != error.message]
        return (
            error.column > len(line)
            and _ends_a_statement(code, error.line)
            and all("identifier" in other for other in others)
        )
    if ELLIPSIS.search(statement):
        return False
    if call := _BAD_CALL.match(error.message):
        if call[1] and re.search(rf"__global__\s[^;(]*\b{call[1]}\s*\(", "\n".join(code)):
            return any(map(_WRONG_COUNT.search, error.notes))
        is_redeclared = call[1] and re.search(rf"\w[ *&]++(?<!return ){call[1]}\s*\(", "\n".join(code))
        return not is_redeclared and not any(map(_LACKS_CONTEXT.search, error.notes))
    return bool(_NO_MEMBER.match(error.message))


def _ends_a_statement(code: list[str], number: int) -> bool:
    """Return whether a line reads as a whole statement, in an example whose other statements have their `;`."""
    line = code[number - 1].strip()
    is_statement = re.search(r"=|^return\b|^\}|^[\w.:>-]++\(|>>>", line) and not re.match(r"[A-Z_]++\b", line)
    is_last = not any(rest.strip() for rest in code[number:])
    return bool(is_statement) and not ELLIPSIS.search(line) and sum(";" in other for other in code) > is_last


def _is_unknown_to_hip(checkout: Checkout, piece: Piece, error: Diagnostic) -> bool:
    """Return whether the example calls a function, or names a type, that has HIP's prefix and is not HIP's."""
    match = _UNKNOWN_HIP_NAME.fullmatch(error.message)
    has_the_api = "hip_runtime_api.h" in checkout.paths_by_name  # a library that only uses HIP does not
    if not match or not has_the_api or match[1] in checkout.declared or _IN_CLR.search(match[1]):
        return False
    is_defined = re.search(rf"(?:\w[ *&]++|\(\*)(?<!return ){match[1]}\s*+[();={{]", c_code.code_of(piece.text))
    is_defined = is_defined or re.search(rf"(?:void|int|_t|#define|struct)[ *&]++{match[1]}\b", piece.file.text)
    return not is_defined and bool(re.search(rf"\b{match[1]}(?:\s*+\(|[ *&]++\w)", piece.text))


def _message(error: Diagnostic) -> str:
    reasons = [note.partition("not viable: ")[2] for note in error.notes if "not viable: " in note]
    return f"clang: {error.message}" + (f": {reasons[0]}" if reasons else "")
