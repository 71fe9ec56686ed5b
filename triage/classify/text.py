"""Cleans a title and a body down to what their author wrote."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from triage.sentences import sentences

MAX_TITLE_LENGTH = 300
MAX_BODY_LENGTH = 20_000
MAX_PROSE_LENGTH = 4_000  # of a body without its code and template
MAX_WORDS = 250
MAX_SENTENCE_LENGTH = 240  # a longer one is read, and quoted, in parts
LINK = "[link]"  # stands for an address in a quoted sentence

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FENCE = re.compile(r"(?:```|~~~).*?(?:```|~~~|\Z)", re.DOTALL)
_FORM_LINE = re.compile(
    r"[-*+] ?\[ ?\].*"  # an unchecked box
    r"|#{1,6} .{0,80}|\*\*[^*]{1,60}\*\*:?|_no response_"  # a template's headings and blanks
    r"|(?:signed-off-by|co-authored-by|reviewed-by|change-id):.*|\(cherry picked from.*"
    r"|\*? ?merge (?:branch|pull|remote).*",
    re.IGNORECASE,
)
_QUOTE = re.compile(r"(?:^|: )> ?\w", re.MULTILINE)
URL = re.compile(r"https?://[^\s<>()\[\]\"']+", re.IGNORECASE)
DOC_URL = re.compile(r"\.(?:md|rst|adoc|asciidoc)\b|docs?[/.]|documentation", re.IGNORECASE)
_TAG = re.compile(r"\s*(?:\[([^\[\]]{1,30})\]\s*:?|([\w+./-]{2,20}(?:\([\w-]{1,20}\))?):(?!:))")
_TICKET = re.compile(r"\b[A-Z]{3,12}-\d{2,}\b")
_WORD = re.compile(r"\w+(?:(?:::|')\w+)*|\?")
_IDENTIFIER = re.compile(r"_|::|[a-z][A-Z]")
_ENDING = re.compile(r"(?<=...)(?:ications?|ations?|ions?|ies|ied|ing|ed|es|ly|(?<!s)s|e|y)$")
# Without their endings these would be other words: "not", "them", "list", "specify".
_KEPT_WHOLE = re.compile(
    "(note|theme|listing|wording|literally|closing|specification|doubled|spaces|synchronization|linking|blocking)[sd]?"
)
_NEGATIONS = {"can't": "can", "cannot": "can", "won't": "will", "doesnt": "does", "dont": "do"}


class Word(NamedTuple):
    stem: str
    written: str


class Utterance(NamedTuple):
    """A title or a sentence, in its author's own words."""

    text: str
    words: list[Word]

    @property
    def is_question(self) -> bool:
        return bool(self.words) and self.words[-1].stem == "?"


@dataclass(frozen=True)
class Prose:
    tags: list[str]  # "[Docs]" or "docs:" at the start of the title
    title: Utterance  # without its tags and ticket numbers
    whole_title: str
    body: list[Utterance]
    code: bool
    quotes: bool
    urls: list[str]


def read(title: str, body: str) -> Prose:
    whole_title = _plain(title[:MAX_TITLE_LENGTH])
    tags, title = split_tags(_TICKET.sub("", whole_title))
    prose, blocks = _FENCE.subn(" ", without_template(body))
    urls = URL.findall(f"{title} {prose}")
    said = list(_utterances(prose))
    return Prose(tags, _utterance(title), _shown(whole_title), said, bool(blocks), bool(_QUOTE.search(prose)), urls)


def _utterances(prose: str) -> Iterator[Utterance]:
    """Yield the first sentences. Block quotes are left out, since they are the docs' words and not the author's."""
    own_lines = "\n".join("" if line.startswith(">") else line for line in prose.splitlines())
    count = 0
    for sentence in sentences(own_lines[:MAX_PROSE_LENGTH]):
        for utterance in map(_utterance, _parts(URL.sub(LINK, sentence.shown))):
            if utterance.words:
                yield utterance
            count += len(utterance.words)
            if count >= MAX_WORDS:
                return


def _parts(sentence: str) -> list[str]:
    """Cut a long sentence into parts of about equal length, and mark the cuts."""
    if len(sentence) <= MAX_SENTENCE_LENGTH:
        return [sentence]
    width = len(sentence) // ceil(len(sentence) / MAX_SENTENCE_LENGTH) + 20  # room for a last word
    return "…\n…".join(textwrap.wrap(sentence, width, break_on_hyphens=False)).split("\n")


def _utterance(text: str) -> Utterance:
    text = _shown(text)
    return Utterance(text, words(text.replace(LINK, "")))


def _shown(text: str) -> str:
    return " ".join(URL.sub(LINK, text).split())


def without_template(body: str) -> str:
    lines = (line.strip() for line in _COMMENT.sub(" ", _plain(body[:MAX_BODY_LENGTH])).splitlines())
    return "\n".join(line for line in lines if line and not _FORM_LINE.fullmatch(line))


def without_code(body: str) -> str:
    return _FENCE.sub(" ", body)


def split_tags(title: str) -> tuple[list[str], str]:
    tags = []
    while match := _TAG.match(title := title.lstrip(" -:")):
        if match[2] and match[2].lower() in ("http", "https"):
            break
        tags.append((match[1] or match[2]).strip())
        title = title[match.end() :]
    return tags, title


def words(text: str) -> list[Word]:
    found: list[Word] = []
    for match in _WORD.finditer(text):
        found += _stems(match[0][:100])
        if len(found) >= MAX_WORDS:
            break
    return found


@lru_cache(maxsize=20_000)
def _stems(written: str) -> tuple[Word, ...]:
    """Return a written word's stems.

    All identifiers share one, and so do numbers, since they say little of the fault.
    """
    lower = written.lower()
    if lower in _NEGATIONS or lower.endswith("n't"):
        verb = _NEGATIONS.get(lower, lower[:-3])
        return Word(_stem(verb), verb), Word("not", "not")
    if _IDENTIFIER.search(written.strip("_")):
        return (Word("NAME", written),)
    return (Word("NUMBER" if written[0].isdigit() else _stem(lower.strip("_") or lower), written),)


def _stem(word: str) -> str:
    word = word.removesuffix("'s")
    return whole[1] if (whole := _KEPT_WHOLE.fullmatch(word)) else _ENDING.sub("", word)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("\ufeff", "")


# The stems of words that say nothing of a thread.
FILLER = {
    word.stem
    for word in words(
        "a an the and or but of to in on at by for from with as is are be was it its this that these i we you they "
        "has have do there so if than then also some any all which not no says see when 0 ?"
    )
}
