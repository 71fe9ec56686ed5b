"""A parameter that the signature lacks."""

import re
from collections.abc import Collection, Iterator, Sequence

from triage.doctree.blocks import BlockKind
from triage.lint import c_code
from triage.lint.checkout import Checkout
from triage.lint.declarations import IDENTIFIER
from triage.lint.defects import DefectKind
from triage.lint.english import frequency
from triage.lint.inline import Syntax
from triage.lint.nearest_name import nearest
from triage.lint.pieces import DocFile, Finding, Piece

MAX_DECLARATION = 3000  # characters after a comment in which its declaration is sought

_DOC_COMMENT = re.compile(r"/\*[*!](?s:.*?)(?:\*/|\Z)|(?://[/!].*+\s*+)++")
_DOCUMENTED = re.compile(r"[@\\]param\b[ \t]*+(?:\[[a-z, /]*+\])?[ \t]*+(?P<name>[A-Za-z_]\w*+)")
_DECORATION = re.compile(
    r"\b(?:[A-Z_]{4,}+|__\w++|decltype|requires) ?\((?:[^()]|\([^()]*+\))*+\)|^[ \t]*+#(?!define).*+|\[\[[^\]]*+\]\]"
    r"|<(?:[^<>;]|<(?:[^<>;]|<[^<>;]*+>)*+>)*+>",
    re.MULTILINE,
)
_DECLARATION = re.compile(r"[^;{}()#]*?\b(\w++)\s*+\(((?:[^();{}]|\([^();{}]*+\))*+)\)(?!\s*+\()")
_PARAMETER = re.compile(r"[\w>*&.][\s*&]++([A-Za-z_]\w*+)\s*+(?:\[[^\]]*+\]\s*+)?(?:=[^,)]*+)?(?=[,)]|\Z)")
_REFPAGE = re.compile(r"\n\[open,\s*refpage=.*+\n--\n(?s:(.*?))(?:\n--\n|\Z)")
_PROTOTYPE = re.compile(r"include::\S*/(\w++)\.\w++\[")
_ITALIC = re.compile(r"_(?<![\w`{]_)(?P<name>[a-z][a-z0-9]*+(?:[_ ][a-z0-9]++)*+)_(?!\w)")
_LEADS_TO_A_PARAMETER = re.compile(r"(?:\n *\*|\{\w+\}\s+if|\*\* if)\s$")
_AS_AN_ARRAY = re.compile(r"\[|\s++(?:array|list)")
_LISTED = re.compile(r"^ *+(?:\* - )?``(?P<name>[A-Za-z_]\w*+)``(?: {2,}+\S|$)", re.MULTILINE)
_QUOTED = re.compile(r"\[code\]#(?P<name>[a-z][A-Za-z0-9]*+)#")


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for file in dict.fromkeys(piece.file for piece in pieces):
        if file.syntax is Syntax.C:
            yield from _check_doc_comments(file)
        elif file.syntax is Syntax.RST:
            yield from _check_parameter_tables(file)
        elif file.syntax is Syntax.ASCIIDOC:
            yield from _check_reference_pages(checkout, file)
            yield from _check_synopses(file) if "[code]#" in file.text else ()


def _check_doc_comments(file: DocFile) -> Iterator[Finding]:
    """Doxygen's `@param` against the declaration that follows."""
    for comment in _DOC_COMMENT.finditer(file.text):
        if not (documented := list(_DOCUMENTED.finditer(file.text, *comment.span()))):
            continue
        following = file.text[comment.end() : comment.end() + MAX_DECLARATION].partition("/**")[0]
        if not (declaration := _DECLARATION.match(_DECORATION.sub(" ", c_code.code_of(following)))):
            continue
        function, signature = declaration.groups()
        parameters = _PARAMETER.findall(signature)
        if len(parameters) <= signature.count(",") and signature.strip() not in ("", "void"):
            continue  # some have no name
        undocumented = [name for name in parameters if name not in {match["name"] for match in documented}]
        for index, match in enumerate(documented):
            if match["name"] not in IDENTIFIER.findall(signature):
                in_its_place = len(documented) == len(parameters) and parameters[index] in undocumented
                near = [parameters[index]] if in_its_place else _near(match["name"], undocumented)
                finding = _lacking(file, match, function, near)
                # In “@param number of values” the name is missing, and “number” must stay.
                is_a_word = frequency(match["name"]) and match["name"].lower() not in "".join(near).lower()
                is_description = is_a_word or re.match(r"-\w", file.text[match.end() : match.end() + 2])
                is_replaced = len(undocumented) > 1 and not _near(match["name"], near)  # so its text may be stale too
                yield finding._replace(right=None) if is_description or is_replaced else finding


def _check_reference_pages(checkout: Checkout, file: DocFile) -> Iterator[Finding]:
    """The names in italics on a Khronos reference page against the registry's signatures of its commands."""
    for page in _REFPAGE.finditer(file.text):
        registry = checkout.registry
        if not (commands := [name for name in _PROTOTYPE.findall(page[1]) if name in registry.signatures]):
            continue
        parameters = {name for command in commands for name in registry.signatures[command]}
        known = parameters.union(*(registry.in_signatures[command] for command in commands))
        for match in _ITALIC.finditer(file.text, *page.span(1)):
            name = match["name"]
            if name.removesuffix("s") in known or name in known or _is_of_another_command(file.text, match, checkout):
                continue
            if f"{name}s" in parameters and not _AS_AN_ARRAY.match(file.text, match.end()):
                continue  # one of them
            if near := _near(name, parameters):
                yield _lacking(file, match, commands[0], near)
                continue
            is_subject = _LEADS_TO_A_PARAMETER.search(file.text, match.start() - 70, match.start())
            if (
                is_subject
                and name not in registry.members
                and any(name in names for names in registry.signatures.values())
            ):
                longer = [other for other in sorted(parameters) if f"_{name}_" in f"_{other}_"]
                yield _lacking(file, match, commands[0], longer)


def _is_of_another_command(text: str, match: re.Match[str], checkout: Checkout) -> bool:
    """Return whether the paragraph names a command that has this parameter."""
    before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n\n")[2]
    after = text[match.end() : match.end() + 200].partition("\n\n")[0]
    words = IDENTIFIER.findall(f"{before} {after}")
    return any(match["name"] in checkout.registry.in_signatures.get(word, ()) for word in words)


def _check_parameter_tables(file: DocFile) -> Iterator[Finding]:
    """The table under a rubric “Parameters” against the signatures of its section."""
    words: set[str] = set()
    is_listing = False
    for piece in file.pieces:
        if piece.kind is BlockKind.HEADING:
            words, is_listing = set(), False
        elif piece.kind in (BlockKind.CODE, BlockKind.LITERAL) and "(" in piece.text:
            words.update(IDENTIFIER.findall(piece.text))
        elif piece.kind is BlockKind.MARKUP and ".. rubric::" in piece.text:
            is_listing = piece.text.lower().rstrip().endswith(":: parameters")
        elif piece.kind is BlockKind.TABLE and is_listing and words:
            for match in _LISTED.finditer(file.text, piece.start, piece.end):
                if match["name"] not in words:
                    yield _lacking(file, match, "The signature", _near(match["name"], words))


def _check_synopses(file: DocFile) -> Iterator[Finding]:
    """The names in the description under a synopsis against those of its parameters that go unmentioned."""
    for piece in (piece for piece in file.pieces if piece.kind is BlockKind.CODE and "(" in piece.text):
        words, parameters = set(IDENTIFIER.findall(piece.text)), set(_PARAMETER.findall(piece.text))
        description = re.split(
            r"\n(?:'''|=|\|=|a@\n|\[source|\.\[)", file.text[piece.end : piece.end + MAX_DECLARATION]
        )[0]
        unmentioned = [name for name in sorted(parameters) if not re.search(rf"\b{name}\b", description)]
        if not unmentioned or "{\n" in piece.text:
            continue
        for match in _QUOTED.finditer(file.text, piece.end, piece.end + len(description)):
            if match["name"] not in words and (near := _near(match["name"], unmentioned)):
                yield _lacking(file, match, "The signature", near)


def _near(name: str, parameters: Collection[str]) -> list[str]:
    return nearest(name, parameters, 1 if len(name) < 10 else 2) if len(name) > 4 else []


def _lacking(file: DocFile, match: re.Match[str], function: str, near: list[str]) -> Finding:
    hint = f" It has {' and '.join(f'“{name}”' for name in near)}." if near else ""
    message = f"{function} has no parameter “{match['name']}”.{hint}"
    return Finding(file, DefectKind.PARAMETER, *match.span("name"), message, near[0] if len(near) == 1 else None)
