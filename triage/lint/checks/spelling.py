"""Misspelt words: those that `typos` knows, and rare ones that are one slip away from a word that the docs use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.english import frequency, known_misspellings, one_slip_from
from triage.lint.inline import FOREIGN_WORD
from triage.lint.pieces import Finding, Piece

MIN_LETTERS = 5  # a shorter word is too often an abbreviation
MIN_LETTERS_TO_GUESS = 6
MAX_LETTERS = 30
MAX_USES = 4  # a word that the docs use more often is a term of theirs
MIN_VOCABULARY = 5000  # in docs with so many different words, a correction that they never use is in doubt
MIN_PAIR_USES = 10  # of two words side by side, for them to have lost their space
MIN_USES_TO_BE_SURE = 10  # of a guessed word, where English has a commoner one that is as near
MIN_MAJORITY = 2  # how many times as often they must have the right word

# A word that stands by itself, and is no part of a name, a path or a call.
_WORD = re.compile(r"(?<![\w/\\.#$%@=<:\x01])(?<!\w\*\*)[A-Za-z][a-z]{2,}+(?![\w/\\=(@\x01]|[.:]+\w|'[^s])")
_PREFIX = re.compile(r"^(?:un|re|de|pre|non|sub|mis|co|multi|inter|over|under|up|down|bi|a)")
_SUFFIX = re.compile(r"(?:(?<!s)s|(?<=e)d|ers?|able|ability|ness|less|wise|iz(?:e[sd]?|ing))$")
_ENDING_IN_TWO_FORMS = re.compile(r"[eiy]?able$|(?<=[tx])[eo]rs?$|(?<=ueu)e?ing$")  # as “writeable” and “adaptor”
_MAKES_NO_COMPOUND = re.compile(r"an?|the|of|to|is|be|if|and|that|with|must|\w+(?:ing|ed)")
_PARTICIPLE = re.compile(r"\w*([^aeiou])(?!\1)[^aeiou]ing")  # of a verb that neither doubles nor drops a letter
_IN_A_NAME = re.compile(r"-[A-Z]*\d|[®™]|,? et al| <\x01")  # the last is a mail address
_ON_A_MISTAKE = re.compile(r"\b(?:typos?|misspel\w+|spelling)\b[^.\n]*$", re.IGNORECASE)
_CONFUSED = (  # rows and columns of the keyboard, and letters that sound alike
    *(row[start : start + 2] for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm") for start in range(len(row) - 1)),
    *("qwa", "wesa", "erds", "rtfd", "tygf", "yuhg", "uijh", "iokj", "oplk", "aszx", "sdxc", "dfcv", "fgvb", "ghbn"),
    *("hjnm", "aeiouy", "cksz", "cst", "dt", "bp"),
)
_BRITISH = (("our", "or"), ("is", "iz"), ("ys", "yz"), ("tre", "ter"), ("lled", "led"), ("lling", "ling"), ("ce", "se"))


def check(checkout: Checkout, pieces: Sequence[Piece]) -> Iterator[Finding]:
    places = defaultdict(list)
    for piece in pieces:
        for match in _WORD.finditer(piece.prose):
            places[match[0].lower()].append((piece, match))
    known = known_misspellings(places)
    for word, matches in places.items():
        candidates = known[word] if word in known else _guess(word, checkout)
        if not candidates or _is_variant(word, candidates[0]) or word in checkout.declared:
            continue
        if len(word) < MIN_LETTERS and _may_be_short_for_something(word, checkout):
            continue
        right = _choose(candidates, checkout)
        for piece, match in matches:
            if _is_name(match, is_known=word in known) or (len(word) < MIN_LETTERS and not piece.is_text):
                continue
            if _is_quoted(piece, match) or (_follows_a_name(match) and not _uses(right or candidates[0], checkout)):
                continue
            options = [_cased(option, match[0]) for option in ([right] if right else candidates[:3])]
            message = f"“{match[0]}” should be {' or '.join(f'“{option}”' for option in options)}."
            yield piece.finding(DefectKind.SPELLING, match.span(), message, options[0] if right else None)


def _is_variant(word: str, other: str) -> bool:
    is_coined = bool(re.search("iz(?:e[sd]?|ing)$", word)) and "z" not in other  # as “affinitized”
    return is_coined or _ENDING_IN_TWO_FORMS.sub("-", word) == _ENDING_IN_TWO_FORMS.sub("-", other)


def _uses(word: str, checkout: Checkout) -> int:
    return checkout.word_counts[word] + checkout.word_counts[word.capitalize()]


def _may_be_short_for_something(word: str, checkout: Checkout) -> bool:
    return _uses(word, checkout) > MAX_USES or checkout.word_counts[word.upper()] > 0


def _guess(word: str, checkout: Checkout) -> list[str]:
    if not MIN_LETTERS_TO_GUESS <= len(word) <= MAX_LETTERS or (uses := _uses(word, checkout)) > MAX_USES:
        return []
    if _is_well_formed(word):
        return []
    near = one_slip_from(word)
    used = sorted(
        other for other in near if _uses(other, checkout) >= MIN_MAJORITY * uses and other in checkout.word_counts
    )
    # A difference in the first or the last letter too often makes another word, which the dictionary may lack.
    alike = [other for other in used if (other[0], other[-1]) == (word[0], word[-1]) and _is_likely_slip(word, other)]
    if len(alike) == 1 and _uses(alike[0], checkout) < MIN_USES_TO_BE_SURE:
        alike += sorted(other for other in near if other[-1] == word[-1] and frequency(other) > frequency(alike[0]))
    return alike or _run_together(word, checkout)


def _is_likely_slip(word: str, other: str) -> bool:
    """One letter for another makes a word of its own, unless their keys are neighbours or they sound alike."""
    changed = [{one, two} for one, two in zip(word, other, strict=False) if one != two]
    if word[1:] == other:
        return False  # a letter in front makes a name, as `pprint`
    return len(word) != len(other) or len(changed) > 1 or any(changed[0] <= set(group) for group in _CONFUSED)


def _is_well_formed(word: str) -> bool:
    """Return whether it is a word, in either spelling of English, or is made of one with a prefix or a suffix."""
    if frequency(word) or any(british in word and frequency(word.replace(british, us)) for british, us in _BRITISH):
        return True
    stems = _PREFIX.sub("", word), _SUFFIX.sub("", word), re.sub(r"ers?$", "e", word)
    return any(map(frequency, stems)) or bool(_PARTICIPLE.fullmatch(word) and frequency(word[:-3]))


def _run_together(word: str, checkout: Checkout) -> list[str]:
    """Return the two words that lost their space, if the docs often have them with it."""
    for cut in range(1, len(word) - 1):
        first, second = word[:cut], word[cut:]
        if not _MAKES_NO_COMPOUND.fullmatch(first):
            continue
        are_common = all(_uses(part, checkout) >= MIN_PAIR_USES and frequency(part) for part in (first, second))
        pair = f" {first} {second} "
        if are_common and sum(file.text.count(pair) for file in checkout.docs.values()) >= MIN_PAIR_USES:
            return [pair.strip()]
    return []


def _choose(candidates: list[str], checkout: Checkout) -> str | None:
    """Return the only correction, or the one that the docs use far more than the others."""
    first, *others = sorted(candidates, key=lambda word: -_uses(word, checkout))
    if len(checkout.word_counts) >= MIN_VOCABULARY and not all(_uses(part, checkout) for part in first.split()):
        return None
    return first if not others or _uses(first, checkout) > 10 * _uses(others[0], checkout) else None


def _is_name(match: re.Match[str], is_known: bool) -> bool:
    """Return whether the word may be a person's or a product's name."""
    if _IN_A_NAME.match(match.string, match.end()):
        return True
    if match[0].islower():
        return False
    return len(match[0]) < (MIN_LETTERS + 1 if is_known else MIN_LETTERS_TO_GUESS + 2)


def _follows_a_name(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 30, 0) : match.start()]
    return match[0].istitle() and bool(re.search(r"\b[A-Z][a-z]+ $", before))


def _is_quoted(piece: Piece, match: re.Match[str]) -> bool:
    """Return whether it is named as a mistake, or stands among words of another language."""
    before, after = piece.prose[max(match.start() - 40, 0) : match.start()], piece.prose[match.end() : match.end() + 40]
    return after.startswith((" -> ", " => ")) or bool(
        _ON_A_MISTAKE.search(before) or FOREIGN_WORD.search(f"{before} {after}")
    )


def _cased(word: str, like: str) -> str:
    return word[0].upper() + word[1:] if like[0].isupper() else word
