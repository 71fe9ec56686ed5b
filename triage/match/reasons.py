"""Say why a pull request or a commit looks like an issue's fix, and choose the passage that shows it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from triage.doctree.inverted_index import terms_of, whole_terms_of
from triage.locate.issue_parts import read_report
from triage.locate.shared_words import TALK
from triage.match.bags import PHRASE_WORDS, Rarity, count_phrases, count_words, phrases_in
from triage.match.fingerprints import MAX_PASSAGE_LENGTH, difference, text_of
from triage.plain_text import WORD, without_markup, word_spans
from triage.records import EditedPassage, Location, Thread
from triage.references import mentioned

MIN_QUOTED_WORDS = 6
MAX_QUOTED_WORDS = 16
MAX_NAMED_WORDS = 4
MAX_SHOWN_LINES = 16
MAX_SHOWN_LENGTH = 4000
ELLIPSIS = "…"  # a line that stands for those left out of a passage
SECTION_FACTOR = 1.5  # for a passage in a section that the issue is about
_STYLING = re.compile(r"[#`|{}]|\*\*")
UNITS = {"year": 365, "month": 30, "day": 1}


class IssueWording:
    """An issue's words and places, to be compared with each of its likely fixes."""

    def __init__(self, issue: Thread, places: Sequence[Location], rarity: Rarity) -> None:
        self.issue, self.rarity = issue, rarity
        self.report = read_report(issue.title, issue.body)
        self.words, self.phrases = count_words(text_of(self.report)), count_phrases(text_of(self.report))
        self.sections = {place.section.rpartition(" > ")[2] for place in places if place.section and not place.weak}

    def explain(self, fix: Thread, passages: Sequence[EditedPassage]) -> tuple[str, EditedPassage | None]:
        """Return the reason, and the edited passage that is closest to the issue."""
        passage = max(passages, key=self._closeness, default=None)
        mentions = str(self.issue.ref).lower() in {
            str(ref).lower() for ref in mentioned(f"{fix.title}\n{fix.body}", fix.repo)
        }
        sentences = [
            "It mentions the issue." if mentions else "",
            self._quotation(passage) if passage else "",
            self._place(passage) if passage else "",
            self._shared_words(fix, passage),
            _timing(self.issue, fix),
        ]
        return " ".join(filter(None, sentences)), self._excerpt(passage) if passage else None

    def _closeness(self, passage: EditedPassage) -> float:
        before, after = passage.before[:MAX_PASSAGE_LENGTH], passage.after[:MAX_PASSAGE_LENGTH]
        old, new = count_words(without_markup(before)), count_words(without_markup(after))
        changed, around = difference(old, new), old + count_words(passage.title)
        phrases = difference(count_phrases(before), count_phrases(after)).keys() & self.phrases.keys()
        shared = sum(
            self.rarity.of(term) * min(count, 3) * (2 * (term in changed) + (term in around))
            for term, count in self.words.items()
        )
        size: float = (20 + len(changed | around)) ** 0.25
        return (shared + 5 * len(phrases)) / size * (SECTION_FACTOR if passage.title in self.sections else 1)

    def _quotation(self, passage: EditedPassage) -> str:
        if removed := self._longest_shared(passage.before, passage.after):
            return f"It changes “{removed}”, which the issue quotes."
        added = self._longest_shared(passage.after, passage.before)
        return f"It writes “{added}”, in the issue’s own words." if added else ""

    def _longest_shared(self, text: str, other: str) -> str:
        """Return the longest stretch of the text that the issue has too, and that the other version lacks."""
        spans, kept = list(word_spans(text[:MAX_PASSAGE_LENGTH])), count_phrases(other[:MAX_PASSAGE_LENGTH])
        phrases = phrases_in([word for word, _, _ in spans])
        runs = [list(run) for held, run in groupby(range(len(phrases)), lambda at: phrases[at] in self.phrases) if held]
        run = max((run for run in runs if any(phrases[at] not in kept for at in run)), key=len, default=[])
        if not run or len(run) + PHRASE_WORDS - 1 < MIN_QUOTED_WORDS:
            return ""
        change, end = next(at for at in run if phrases[at] not in kept), run[-1] + PHRASE_WORDS
        start = max(run[0], min(change - MAX_QUOTED_WORDS // 3, end - MAX_QUOTED_WORDS))
        quoted = spans[start : min(end, start + MAX_QUOTED_WORDS)]
        return " ".join(_STYLING.sub("", without_markup(text)[quoted[0][1] : quoted[-1][2]]).split())

    def _place(self, passage: EditedPassage) -> str:
        return f"It edits “{passage.title}”, which the issue is about." if passage.title in self.sections else ""

    def _shared_words(self, fix: Thread, passage: EditedPassage | None) -> str:
        title, theirs = count_words(fix.title), count_words(text_of(read_report(fix.title, fix.body)))
        if passage:
            theirs += difference(*(count_words(text[:MAX_PASSAGE_LENGTH]) for text in (passage.before, passage.after)))
        words = reversed(WORD.findall(text_of(self.report)))
        spelt = {terms[0]: word for word in words if len(word) > 2 and (terms := whole_terms_of(word))}
        shared = sorted(
            (spelt.keys() & theirs.keys()) - TALK,
            key=lambda term: (-self.rarity.of(term) * (min(self.words[term], 3) + 2 * (term in title)), term),
        )
        parts = {part for term in shared for part in terms_of(spelt[term])[1:]}  # of identifiers
        named = [f"“{spelt[term]}”" for term in shared if term not in parts][:MAX_NAMED_WORDS]
        listed = " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))
        return f"Both speak of {listed}." if named else ""

    def _excerpt(self, passage: EditedPassage) -> EditedPassage:
        before, after = passage.before.split("\n"), passage.after.split("\n")
        return replace(passage, before=self._window(before, set(after)), after=self._window(after, set(before)))

    def _window(self, lines: list[str], unchanged: set[str]) -> str:
        """Return as many lines as a page shows, around the changed lines that are closest to the issue."""
        scores = [
            0 if line in unchanged else 1 + sum(map(self.rarity.of, count_words(line).keys() & self.words.keys()))
            for line in lines
        ]
        best = max(range(len(lines)), key=scores.__getitem__)
        start = max(min(best - MAX_SHOWN_LINES // 3, len(lines) - MAX_SHOWN_LINES), 0)
        end = start + MAX_SHOWN_LINES
        shown = "\n".join(lines[start:end]).strip("\n")
        more = end < len(lines) or len(shown) > MAX_SHOWN_LENGTH
        return f"{ELLIPSIS}\n" * bool(start) + shown[:MAX_SHOWN_LENGTH] + f"\n{ELLIPSIS}" * more


def _timing(issue: Thread, fix: Thread) -> str:
    if fix.state == "merged" and fix.closed_at and fix.closed_at < issue.created_at:
        return f"But it {'merged' if fix.number else 'was committed'} {_when(fix.closed_at - issue.created_at)}."
    if not fix.number:
        return f"It was committed {_when((fix.closed_at or fix.created_at) - issue.created_at)}."
    opened = "The reporter opened it" if fix.author and fix.author == issue.author else "It was opened"
    return f"{opened} {_when(fix.created_at - issue.created_at)}."


def _when(since_filing: timedelta) -> str:
    days, side = abs(since_filing).days, "before" if since_filing < timedelta() else "after"
    for unit, length in UNITS.items():
        if days >= 2 * length:
            return f"{days // length} {unit}s {side} the issue was filed"
    return f"{'a day' if days else 'less than a day'} {side} the issue was filed"
