"""The references of reStructuredText and Markdown, which share labels and paths in a Sphinx project."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from triage.doctree.blocks import BlockKind
from triage.doctree.parsers import markdown
from triage.lint.checkout import Checkout
from triage.lint.checks.reference.dead import dead_name, dead_path
from triage.lint.inline import BACKTICKED, Syntax, hide
from triage.lint.memo import memoized
from triage.lint.nearest_name import sure_repair
from triage.lint.pieces import DocFile, Finding, Piece

_RST_LITERAL = re.compile(r"``.{1,1000}?``", re.DOTALL)
_CODE_SPAN = re.compile(rf"(?<!\}}){BACKTICKED}", re.DOTALL)
_ROLE = re.compile(r"[:{](?P<role>ref|numref|doc)[:}]`(?:[^`<]{0,300}+<)?(?P<name>[^`<>]{1,300}+)>?`")
_NAMED_LINK = re.compile(r"(?<![\w`:])`(?P<name>[^`<>\s][^`<>]{0,300}+)`_(?!\w)")
_SUBSTITUTION = re.compile(r"(?<![^\s(])\|(?P<name>[A-Za-z][\w-]{3,}+)\|(?![^\s.,;:)_])")
_FILE_DIRECTIVE = re.compile(
    r"^[ \t]*+(?:\.\. (?:literalinclude|include|image|figure)::|[`:]{3,}+\{(?:literalinclude|include|image|figure)\})"
    r" ++(?P<name>[^\s<*]++)$",
    re.MULTILINE,
)
_TOCTREE_ENTRY = re.compile(r"^[ \t]++(?:[^<\n]*+<)?(?P<name>[\w./-]++)>?$", re.MULTILINE)
_LINK = re.compile(
    r"(?:\]\(|^ {0,3}\[[^\]^\n]++\]: ++)(?P<name>[^\s()#<>]*+)(?:#(?P<fragment>[^\s()]++))?(?= ++[\"']| *+\)| *+$)",
    re.MULTILINE,
)
_LABEL = re.compile(
    r"\.\. _`?([^`:\n]++)`?:|^\(([^()\n]++)\)=|(?::name:|:label:|\{figure-md\}) ++(.++)|\{:? *+#([\w-]++)[ }]",
    re.MULTILINE,
)
# What puts text into a Markdown page when it is built: in MkDocs, mdBook, MyST, Jekyll and Hugo.
_GENERATES = re.compile(r"--8<--|^::: |\{\{ ?[#<%]|\{%|\{(?:include|eval-rst|doxygen\w++)\}", re.MULTILINE)
_PART_OF_A_PAGE = re.compile(r"(?:^|/)_?(?:templates?|includes|partials|snippets)/")  # its links lead from that page
_TITLE = re.compile(r"^ *+(\S.*+)\n([!-/:-@\[-`{-~])\2++ *$", re.MULTILINE)
_INLINE_TARGET = re.compile(r"_`([^`]{1,300}+)`|`([^`<]{1,300}+)<[^`]{1,500}+`_")
_HTML_ID = re.compile(r"\b(?:id|name)=[\"']([^\"'\n]++)")
_QUOTED_HEADING = re.compile(r"^[ >]++(#++ .++)", re.MULTILINE)  # or indented, in an admonition
_MADE_BY_SPHINX = ("genindex", "modindex", "search")
_PAGE_SUFFIXES = (".rst", ".md", ".ipynb", ".txt")


def check_rst(checkout: Checkout, piece: Piece) -> Iterator[Finding]:
    if piece.kind is BlockKind.MARKUP:
        yield from _check_directives(checkout, piece)
    elif piece.is_text:
        text = hide(_RST_LITERAL, piece.text)
        yield from _check_roles(checkout, piece, text)
        for match in _NAMED_LINK.finditer(text):
            if _folded(match["name"]) in _targets_of(piece.file):
                continue
            if _folded(match["name"]) not in (targets := _link_targets(checkout, piece.file)):
                yield dead_name(piece, match, "link target", targets)
        for match in _SUBSTITUTION.finditer(text):
            if not _is_substitution(checkout, match["name"]):
                yield dead_name(piece, match, "substitution", ())


def check_markdown(checkout: Checkout, piece: Piece) -> Iterator[Finding]:
    if _PART_OF_A_PAGE.search(piece.file.path):
        return
    if piece.kind is BlockKind.MARKUP:
        yield from _check_directives(checkout, piece)
    if piece.is_text or piece.kind is BlockKind.MARKUP:
        text = hide(_CODE_SPAN, piece.text)
        yield from _check_roles(checkout, piece, piece.text)
        for match in _LINK.finditer(text):
            yield from _check_link(checkout, piece, match)


def _check_directives(checkout: Checkout, piece: Piece) -> Iterator[Finding]:
    for match in _FILE_DIRECTIVE.finditer(piece.text):
        path = _path(checkout, piece.file, match["name"])
        if ":" not in match["name"] and not checkout.may_exist(path) and not _is_included(checkout, piece.file):
            yield dead_path(checkout, piece, match, path)
    directive = piece.file.text.rfind(".. ", 0, piece.end)
    if piece.file.text.startswith(".. toctree::", directive):
        for match in _TOCTREE_ENTRY.finditer(piece.text, max(directive - piece.start, 0)):
            if match["name"] not in ("self", *_MADE_BY_SPHINX):
                yield from _check_page(checkout, piece, match)


def _check_roles(checkout: Checkout, piece: Piece, text: str) -> Iterator[Finding]:
    for match in _ROLE.finditer(text):
        name = _folded(match["name"])
        if match["role"] == "doc":
            yield from _check_page(checkout, piece, match)
        elif ":" in name or name in _labels(checkout) or name in _MADE_BY_SPHINX:
            continue
        elif not _has_unseen_labels(checkout) or sure_repair(name, _labels(checkout)):
            yield dead_name(piece, match, "label", _labels(checkout))


def _check_page(checkout: Checkout, piece: Piece, match: re.Match[str]) -> Iterator[Finding]:
    if _PART_OF_A_PAGE.search(piece.file.path):
        return
    path = _path(checkout, piece.file, match["name"])
    if posixpath.dirname(path) not in checkout.folders and (
        "doxygen/" in path or "intersphinx" in _configuration(checkout)
    ):
        return  # it may be a page that is generated, or one of another project
    if ":" not in match["name"] and not any(checkout.may_exist(path + suffix) for suffix in ("", *_PAGE_SUFFIXES)):
        yield dead_path(checkout, piece, match, path, implied_suffix=True)


def _check_link(checkout: Checkout, piece: Piece, match: re.Match[str]) -> Iterator[Finding]:
    target, fragment = unquote(match["name"]).partition("?")[0], match["fragment"]
    if re.search(r"[:{$@]|^//|\.html?$", target) or _folded(target) in _labels(checkout):
        return
    if "mkdocs.yml" in checkout.paths_by_name and target and not posixpath.splitext(target)[1]:
        return  # it leads from the page's address, and not from its file
    path = _path(checkout, piece.file, target) if target else piece.file.path
    if not any(checkout.may_exist(path + suffix) for suffix in ("", *_PAGE_SUFFIXES)):
        is_from_root = target.startswith("/")  # of the repository, or of a site whose layout we do not know
        if not (is_from_root and (checkout.may_exist(target[1:]) or not checkout.may_exist(target.split("/")[1]))):
            yield dead_path(checkout, piece, match, path)
    elif fragment and path in checkout.docs and checkout.docs[path].syntax is Syntax.MARKDOWN:
        anchors = _anchors(checkout.docs[path])
        is_for_doxygen = re.search(r"[@\\](?:ref|subpage) ", piece.file.text)  # whose anchors are in the headers
        if (
            not is_for_doxygen
            and _shows_all_headings(checkout.docs[path])
            and unquote(fragment).lower() not in anchors | _labels(checkout) | {"top"}
            and not re.match(r"L\d", fragment)
        ):
            named = re.compile(r"(?P<name>.+)").match(piece.text, *match.span("fragment"))
            yield from [dead_name(piece, named, "heading", anchors)] if named else []


def _path(checkout: Checkout, file: DocFile, target: str) -> str:
    """Return where a target leads. One that starts with a slash is relative to the folder of `conf.py`."""
    folder = posixpath.dirname(file.path)
    if target.startswith("/"):
        while folder and f"{folder}/conf.py" not in checkout.files:
            folder = posixpath.dirname(folder)
    return posixpath.normpath(posixpath.join(folder, target.lstrip("/")))


def _folded(name: str) -> str:
    return " ".join(name.replace("`", "").lower().split())


def _configuration(checkout: Checkout) -> str:
    return "\n".join(checkout.file(path).text for path in checkout.paths_by_name.get("conf.py", ()))


def _has_unseen_labels(checkout: Checkout) -> bool:
    return bool(re.search("intersphinx|autosectionlabel|autodoc|autoapi", _configuration(checkout)))


@memoized
def _labels(checkout: Checkout) -> frozenset[str]:
    return frozenset().union(*map(labels_of, checkout.files_named(".rst", ".md", ".inc")))


@memoized
def labels_of(file: DocFile) -> frozenset[str]:
    return frozenset(_folded("".join(groups)) for groups in _LABEL.findall(file.text))


@memoized
def _anchors(file: DocFile) -> frozenset[str]:
    quoted = markdown.headings("\n".join(_QUOTED_HEADING.findall(file.text)))
    ids = (anchor for heading in (*markdown.headings(file.text), *quoted) for anchor in heading.anchors)
    names = {name.lower() for name in (*ids, *_HTML_ID.findall(file.text))}
    return frozenset(names | {name.strip("_") for name in names})  # underscores around a title are emphasis


@memoized
def _shows_all_headings(file: DocFile) -> bool:
    is_link = len(file.text.split()) <= 1  # a symbolic one
    return not is_link and not _GENERATES.search(file.text)


def _link_targets(checkout: Checkout, file: DocFile) -> frozenset[str]:
    """Return what `name`_ can lead to: the titles and targets of the page, of what it shares, and of the prolog."""
    shared = [
        other
        for other in checkout.files_named(".rst", ".inc", ".txt")
        if _includes(file, other) or _includes(other, file)
    ]
    prologs = map(checkout.file, checkout.paths_by_name.get("conf.py", ()))
    return frozenset().union(*map(_targets_of, (file, *shared, *prologs)))


@memoized
def _targets_of(file: DocFile) -> frozenset[str]:
    titles = (title for title, _ in _TITLE.findall(file.text))
    return labels_of(file).union(map(_folded, (*titles, *map("".join, _INLINE_TARGET.findall(file.text)))))


def _includes(file: DocFile, other: DocFile) -> bool:
    name = re.escape(posixpath.basename(other.path))
    return ".. include::" in file.text and bool(
        re.search(rf"\.\. include:: ++(?:\S*/)?{name}$", file.text, re.MULTILINE)
    )


def _is_included(checkout: Checkout, file: DocFile) -> bool:
    """Return whether another page includes this one, whose paths are then relative to that page."""
    return any(_includes(other, file) for other in checkout.files_named(".rst"))


def _is_substitution(checkout: Checkout, name: str) -> bool:
    if name in ("release", "version", "today") or re.search(rf"\b{re.escape(name)}\b", _configuration(checkout)):
        return True
    files = checkout.files_named(".rst", ".inc", ".txt")
    return any(f".. |{name}|" in file.text or ".. include:: <" in file.text for file in files)
