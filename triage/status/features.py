"""A sentence -> the terms that the model weighs: words, runs and pairs of words, and the words' moods."""

import re
from collections.abc import Iterator

MAX_WORDS = 60
MAX_PAIR_DISTANCE = 4
STEM_LETTERS = 5
_PLACEHOLDERS = (
    (re.compile(r"https?://\S*/(?:issues|pull|commit)/\w+|#\d+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"), " REF "),
    (re.compile(r"https?://\S*[\w/]"), " URL "),
    (re.compile(r"@[\w/-]+[,:]?"), " "),
    (re.compile(r"``"), " CODE "),
    (re.compile(r"\bv?\d[\w.]*\b"), " NUMBER "),
    (re.compile(r"\bwon'?t\b"), "will not"),
    (re.compile(r"\bcan(?:'?t|not)\b"), "can not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"'ll\b"), " will"),
    (re.compile(r"'ve\b"), " have"),
    (re.compile(r"'m\b"), " am"),
    (re.compile(r"'re\b"), " are"),
    (re.compile(r"(?<=t)(?<!let)'s\b"), " is"),
    (re.compile(r"\bthank you\b|\bthx\b"), "thanks"),
    (re.compile(r"\bre-open"), "reopen"),
    (re.compile(r"[;:!(！]| [-–—]+ |\.+"), " , "),
)
_WORD = re.compile(r"\w+|[,?\U0001f300-\U0001faff]")
# "Fixed" means something else after each of these, up to the end of the clause.
_MOODS = {
    **dict.fromkeys(("not", "no", "never", "nothing", "nobody"), "denied"),
    **dict.fromkeys(("if", "once", "when", "until", "unless", "whether", "after", "before"), "conditional"),
    **dict.fromkeys(("will", "would", "should", "could", "might", "may", "to"), "intended"),
}
_CONTRASTS = ("but", "however", "though", "although")
_FILLERS = ("the", "a", "an", "just", "actually", "really", "probably", "indeed", "very", "also", "then", "oh", "ah")
# What is learned of one of these words holds for the others.
_ALIKE = {
    word: words[0]
    for words in (
        ("docs", "doc", "documentation", "page", "pages", "spec", "specification", "guide", "manual", "readme"),
        ("docs", "text", "wording", "section", "site", "website", "link", "links", "example", "table"),
        ("this", "it", "that", "these", "they"),
        ("issue", "issues", "ticket", "bug", "problem", "report"),
        ("duplicate", "duplicates", "dupe", "dup"),
        ("fixed", "resolved", "solved", "addressed", "corrected"),
        ("is", "are", "was", "were", "been", "am"),
        ("have", "has"),
        ("i", "we"),
    )
    for word in words
}


def terms(sentence: str) -> set[str]:
    words = _words(sentence)
    gist = [",", *(_ALIKE.get(word, word) for word in words if word not in _FILLERS), ","]  # edges end a clause too
    stems = [word[:STEM_LETTERS] for word in gist if word != ","]
    return {
        *_in_their_moods(words),
        *(f"{word[:STEM_LETTERS]}*" for word in words),
        *(" ".join(gist[at : at + length]) for length in (1, 2, 3) for at in range(len(gist) - length + 1)),
        *(f"{stem}…{later}" for at, stem in enumerate(stems) for later in stems[at + 1 : at + 1 + MAX_PAIR_DISTANCE]),
        f"length {len(words).bit_length()}",
    }


def _words(sentence: str) -> list[str]:
    text = sentence.lower()
    for pattern, placeholder in _PLACEHOLDERS:
        text = pattern.sub(placeholder, text)
    words = " ".join(_WORD.findall(text)).strip(", ").split()
    return words if len(words) <= MAX_WORDS else words[: MAX_WORDS // 2] + words[-MAX_WORDS // 2 :]


def _in_their_moods(words: list[str]) -> Iterator[str]:
    plain = "asked" if "?" in words[-1:] else "stated"
    mood = plain
    for word in words:
        yield f"{mood}:{word}"
        if word == "," or word in _CONTRASTS:
            mood = plain
        elif mood != "conditional":
            mood = _MOODS.get(word, mood)
