"""Finds what a sentence does, such as to deny, to ask or to propose, by the patterns of data/statements.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from triage.classify.text import words
from triage.vocabulary import Category

STATEMENTS = Path(__file__).with_name("data") / "statements.toml"
VERDICT = "verdict"  # the family for comments

_PLACEHOLDERS = {
    "MARK": re.compile(r"`[^\w`]{1,2}`"),
    "NAME": re.compile(r"`[^`]*`"),
    "QUOTE": re.compile(r"[\"“][^\"”]+[\"”]"),
}
_CONTRACTIONS = {
    re.compile(r"(?<=\blet)'s\b", re.IGNORECASE): " us",
    re.compile(r"\b(it|that|there|what)'s\b", re.IGNORECASE): r"\1 is",
    re.compile(r"'d\b", re.IGNORECASE): " would",
    re.compile(r"'m\b", re.IGNORECASE): " am",
}
_DOUBTED = re.compile(r"\b(?:if|whether|unless|doubt|not (?:think|believe|sure|agree)) .*")


def find_statements(sentence: str) -> list[tuple[str, str]]:
    """Return the family and the name of each statement that the sentence makes."""
    plain = _plain_words(sentence)
    return [key for key, pattern in _patterns().items() if key[0] != VERDICT and pattern.search(plain)]


def find_verdicts(sentence: str) -> list[Category]:
    """Return the kinds of problem that a sentence of a comment names."""
    plain = _DOUBTED.sub("", _plain_words(sentence))
    return [Category(key[1]) for key, pattern in _patterns().items() if key[0] == VERDICT and pattern.search(plain)]


def _plain_words(sentence: str) -> str:
    """Return the words in lower case, each followed by a space, with placeholders for code and quotations."""
    for placeholder, pattern in _PLACEHOLDERS.items():
        sentence = pattern.sub(f" {placeholder} ", sentence)
    for short, long in _CONTRACTIONS.items():
        sentence = short.sub(long, sentence)
    plain = []
    for stem, written in words(sentence):
        if written in _PLACEHOLDERS:
            plain.append(written)
        else:
            plain.append(stem if stem.isupper() else written.lower())
    return " ".join(plain) + " "


@cache
def _patterns() -> dict[tuple[str, str], re.Pattern[str]]:
    families = tomllib.loads(STATEMENTS.read_text(encoding="utf-8"))
    word_lists = {
        name: re.sub(r",\s+", "|", listed.replace("\n", " ")) for name, listed in families.pop("words").items()
    }
    return {
        (family, name): _compile(forms, word_lists)
        for family, statements in families.items()
        for name, forms in statements.items()
    }


def _compile(forms: list[str], word_lists: dict[str, str]) -> re.Pattern[str]:
    pattern = re.sub(r"\{(\w+)\}", lambda name: f"(?:{word_lists[name[1]]})", "|".join(forms))
    pattern = re.sub(r"~(\d+) ", r"(?:\\S+ ){0,\1}", pattern)
    return re.compile(rf"(?<!\S)(?:{pattern})(?:(?<= )|(?= ))")  # whole words only
