"""“A” or “an” before the wrong sound, an article before another, and “a” before a plural."""

import re
from collections.abc import Iterator, Sequence

from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.english import frequency
from triage.lint.pieces import Finding, Piece

_ARTICLE = re.compile(r"(?<![^\s(])(?:[Aa]n?|[Tt]he)(?=\s)")
# The next word, behind whatever opens code, emphasis or a link.
_NEXT_WORD = re.compile(
    r"(?: {1,2}| *+\n[ \t]*+(?:(?:\*|//+) ++)?)"
    r"(?P<markup>(?:\[\w++\]#|<<[^,<>]++, ?|(?:link|xref|https?):[^\s\[]++\["
    r"|:(?:c|cpp|py):\w+:(?=`)|[`*_\"“+\[{#]){0,6}+)"
    r"(?P<word>[A-Za-z]++|\d++)(?!:[^\s:])"
)
_CONSONANT_SOUND = re.compile(r"e[uw]|onc?e(?!r)|u(?:ni(?![nmd])|nidi|nanim|[bcfgklrstv][aeiou])|[^aeiou]")
_SILENT_H = re.compile(r"hour|honest|hono|heir")
_VOWEL_LETTERS = "aefhilmnorsx"  # whose names begin with a vowel
_ONSET = re.compile(r"(?:[fhlmnrs]|f[lr]|s[chklmnptwy]|s[cpt]r|spl)[aeiouy]")
# After these, “a” is a variable or an option, and no article.
_NOT_A_NOUN = {"and", "or", "is", "if", "in", "of", "on", "as", "at", "are", "into", "equals", "else", "a", "an", "it"}
_TAKES_NO_ARTICLE = {"any", "all", "each", "every", "either", "other", "another", "its", "not", "the"}
_SAID_IN_TWO_WAYS = re.compile(r"histor|herb|sql|[hs]w$")
_ENDS_A_PHRASE = re.compile(r"[.,;]\s|\s(?:of|for|that|which|in|to|with|from|is)\s")
_SINGULARS_IN_S = re.compile(r"\w*(?:ss|us|is|as|ics|series|species|means|lens|news|always|plus)")


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    for piece in pieces:
        for match in _ARTICLE.finditer(piece.prose):
            if following := _NEXT_WORD.match(piece.text, match.end()):
                yield from _check_article(checkout, piece, match, following)


def _check_article(
    checkout: Checkout, piece: Piece, match: re.Match[str], following: re.Match[str]
) -> Iterator[Finding]:
    article, word, rest = match[0], following["word"], piece.text[following.end() : following.end() + 12]
    is_plain = not following["markup"] and not re.match(r"[\w(-]", rest)
    before = piece.prose[max(match.start() - 40, 0) : match.start()].rstrip(" ")
    if article == "A" and re.search(r"[\w,\x01>=+]$", before.rstrip()):
        return  # as in “matrix A”
    if is_plain and word in ("a", "an", "the") and word != article.lower() and re.match(r"\s+[a-z]{3}", rest):
        if (article, word) != ("the", "a") or not re.match(r"\s+(?:and|arg|par|var|com)", rest):
            yield piece.finding(DefectKind.ARTICLE, (match.start(), following.end()), "Two articles stand in a row.")
        return
    if article == "a" and word == "not" and re.match(r"\s++an?\s", rest):
        yield piece.finding(DefectKind.ARTICLE, (match.start(), following.end()), "This “a” is one too many.", "not")
        return
    if article == "A" and len(word) == 1 and re.match(r" ?[=+*]| [A-Z]\b", rest):
        return  # a product of matrices
    if rest.startswith("_") and word.isupper() and word[0] in "FLMNRS":
        return  # an abbreviation that may be read in full, as FLT_MAX is
    if article.lower() == "the" or (is_plain and word in _NOT_A_NOUN) or re.match(r"\*\*\w", rest):
        return
    wanted = _article_for(word, is_plain)
    if following["markup"].endswith("{") and not word.startswith(("CL", "cl")):
        return  # what an attribute stands for is not known
    if wanted and wanted != article.lower():
        if _is_said_as_a_word(checkout, word):
            return
        right = wanted.capitalize() if article[0].isupper() else wanted
        is_passive = word.endswith("ed") and re.search(r"\b(?:be|is|are)$", before)  # as in “may be a added”
        may_be_stray = is_passive or (is_plain and word in _TAKES_NO_ARTICLE)
        message = f"“{word}” takes “{right}”, not “{article}”."
        yield piece.finding(DefectKind.ARTICLE, match.span(), message, None if may_be_stray else right)
    elif is_plain and _is_plural(word, checkout) and _ENDS_A_PHRASE.match(f"{rest}\n"):
        yield piece.finding(
            DefectKind.ARTICLE, (match.start(), following.end()), f"“{article}” stands before a plural."
        )


def _article_for(word: str, is_plain: bool) -> str | None:
    """Return the article that a word takes, or None if people say it in more than one way."""
    if word.isdigit():
        return "an" if word.startswith("8") or word in ("11", "18") else None if word[:2] in ("11", "18") else "a"
    first = re.match(r"[A-Z]?[a-z]+|[A-Z]+?(?=[A-Z][a-z]|$)", word)
    part = (first[0] if first else word).lower()
    if _SAID_IN_TWO_WAYS.match(part):
        return None
    by_letter = "an" if part[0] in _VOWEL_LETTERS else "a"
    by_sound = "a" if _CONSONANT_SOUND.match(part) and not _SILENT_H.match(part) else "an"
    if len(part) == 1:
        return by_letter
    if by_letter == by_sound:
        return by_sound
    if not re.search("[aeiouy]", part):
        return by_letter if word[:2].isupper() else None
    is_word = (len(part) > 3 and frequency(part)) or (not word[:2].isupper() and len(part) > 2 and frequency(part))
    has_a_letter_in_front = frequency(part[1:]) > 0  # as “marray”
    if is_word or (len(part) > 4 and _ONSET.match(part) and not has_a_letter_in_front):
        return by_sound
    return None


def _is_said_as_a_word(checkout: Checkout, word: str) -> bool:
    """Return whether the docs never spell out an acronym of four letters or more, which may then be said as a word."""
    if not re.fullmatch(r"[FLMNRS][B-DF-HJ-NP-TV-XZ]{3,}", word):
        return False
    return not any(f" an {word}" in file.text for file in checkout.docs.values())


def _is_plural(word: str, checkout: Checkout) -> bool:
    if not (word.islower() and word.endswith("s") and len(word) > 4) or _SINGULARS_IN_S.fullmatch(word):
        return False
    return checkout.word_counts[word[:-1]] > 2 and bool(frequency(word))
