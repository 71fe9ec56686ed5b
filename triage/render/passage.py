"""Renders a passage within limits, cleans the result, checks that no word is lost, and marks it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from html import unescape

import nh3

from triage.render import elements
from triage.render.context import PassageContext
from triage.render.formulas import MATHML_TAGS
from triage.render.languages import MarkupLanguage, language_of
from triage.render.marks import Mark, apply_marks, kinds_by_character, marked_text

MAX_PASSAGE_LENGTH = 30_000
MAX_HTML_LENGTH = 300_000
MAX_LINE_LENGTH = 3000
MAX_SIGNS = 6000  # characters that may be markup: each can cost a parser an element or an error message
MAX_SEARCH = 6_000_000  # signs times characters, by paragraph: from each sign a parser may search to the end
PASSAGES_KEPT = 512
_SIGN = re.compile(r"[^\w\s,()=/-]|_(?![^\W_])|(?<![^\W_])_")
_WORD = re.compile(r"[^\W_]+")
_TAG = re.compile(r'<(?:title="(?P<title>[^"]*)"|[^>"]|"[^"]*")*+>')
_BREAK = re.compile(r'<math\b.*?</math>|<(?:[^>"]|"[^"]*")*+>|(?<=[^\W_]{2})(?:_|::)(?=[^\W_]{2})', re.DOTALL)
_CLEANER = nh3.Cleaner(
    tags={
        *("a", "b", "blockquote", "br", "code", "data", "dd", "div", "dl", "dt", "em", "hr", "li", "ol", "p", "pre"),
        *("s", "span", "strong", "sub", "sup", "table", "tbody", "td", "th", "thead", "tr", "ul", *MATHML_TAGS),
    },
    attributes={
        "a": {"href", "title"},
        "data": {"title"},
        "span": {"title"},
        "li": {"value"},
        "ol": {"start"},
        "math": {"display"},
        "mo": {"stretchy"},
        "mspace": {"width"},
        **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    },
    allowed_classes={
        "div": {"doc-note", "doc-warning", "doc-indented"},
        "dl": {"doc-entries"},
        "p": {"doc-heading", "doc-caption", "doc-formula"},
        "span": {"doc-aside", "doc-reference", "doc-footnote"},
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def render_passage(path: str, text: str, context: PassageContext, marks: Sequence[Mark] = ()) -> str:
    """Return safe HTML for some whole lines of a file, with `marks` (ranges of `text`) in `<mark>` elements.

    It is empty where the source should be shown: for code, for text past a limit, and if a word would be lost.
    A mark on something that documentation doesn't show, such as an anchor, brings its line of source along.
    """
    return _marked_html(path, text, context, tuple(marks)) if len(text) <= MAX_PASSAGE_LENGTH else ""


@lru_cache(PASSAGES_KEPT)
def _marked_html(path: str, text: str, context: PassageContext, marks: tuple[Mark, ...]) -> str:
    html = _checked_html(path, text, context)
    if html and marks:
        html, unseen = apply_marks(html, text, marks)
        html += _source_lines(text, unseen)
    return _with_breaks(html) if "<table>" in html else html


def unchecked_html(language: MarkupLanguage, text: str, context: PassageContext) -> str:
    """Raises TooComplexError past a limit."""
    source = context.lead + "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").split("\n"))
    _refuse_if_costly(source)
    html = language.to_html(source, dict(context.definitions))
    if len(html) > MAX_HTML_LENGTH:
        raise elements.TooComplexError
    return _CLEANER.clean(html)


def lost_words(language: MarkupLanguage, text: str, html: str) -> list[str]:
    """The words of the text that the HTML has less often. A link's target counts where pointing shows it."""
    written = Counter(_WORD.findall(unescape(language.syntax.sub(" ", text))))
    shown = unescape(unescape(_TAG.sub(lambda tag: f" {tag['title'] or ''} ", html)))
    return list(written - Counter(_WORD.findall(shown)))


def _checked_html(path: str, text: str, context: PassageContext) -> str:
    if not (language := language_of(path)):
        return ""
    try:
        html = unchecked_html(language, text, context)
    except elements.TooComplexError:
        return ""
    return "" if lost_words(language, text, html) else html


def _refuse_if_costly(source: str) -> None:
    paragraphs = [(len(_SIGN.findall(paragraph)), len(paragraph)) for paragraph in source.split("\n\n")]
    if (
        max(map(len, source.split("\n"))) > MAX_LINE_LENGTH
        or sum(signs for signs, _ in paragraphs) > MAX_SIGNS
        or sum(signs * length for signs, length in paragraphs) > MAX_SEARCH
    ):
        raise elements.TooComplexError


def _with_breaks(html: str) -> str:
    """Lets a long name break after its underscores and colons, so that it needs no wide column."""
    return _BREAK.sub(lambda found: found[0] + "<wbr>" * (not found[0].startswith("<")), html)


def _source_lines(text: str, marks: list[Mark]) -> str:
    kinds = kinds_by_character(text, marks)
    lines = [(line[0], kinds[line.start() : line.end()]) for line in re.finditer(r".+", text)]
    html = "\n".join(marked_text(*line) for line in lines if any(line[1]))
    return html and elements.element("div", elements.caption("In the markup") + f"<pre>{html}</pre>", "doc-markup")
