"""What matching knows of an issue, a pull request or a commit: its terms and its dates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from triage.doctree.inverted_index import pairs_of
from triage.locate.issue_parts import Report, read_report
from triage.match.bags import Bag, bag_of, count_phrases, count_words, hashed, pack, phrases_in, unpack
from triage.plain_text import WORD, without_markup
from triage.records import EditedPassage, Location, Thread
from triage.references import mentioned

MAX_WORDS = 400
MAX_PASSAGE_WORDS = 100
MAX_PHRASES = 3000
MAX_PASSAGE_LENGTH = 20_000
MAX_DIFF_LENGTH = 200_000  # shared by the passages of a sweeping change
MAX_NAMED_FILES = 20
SECONDS_A_DAY = 86_400


class Summary(NamedTuple):
    """The part of a fingerprint that is in memory for every candidate."""

    words: Bag
    title: Bag
    sections: Bag
    opened: float  # in days since 1970
    merged: float  # infinite if it has not


@dataclass(frozen=True)
class Fingerprint:
    summary: Summary
    message: Bag  # words, and pairs of words
    phrases: Bag  # all of an issue's, and those that a diff adds or removes
    references: Bag  # an issue's own number, and the numbers that a fix mentions
    passages: tuple[Bag, ...] = ()

    def pack(self) -> tuple[bytes, bytes]:
        """Return the bags of the summary, and the others."""
        details = [self.message, self.phrases, self.references, *self.passages]
        return pack([self.summary.words, self.summary.title, self.summary.sections]), pack(details)

    @classmethod
    def unpack(cls, summary: Summary, details: bytes) -> "Fingerprint":
        message, phrases, references, *passages = unpack(details)
        return cls(summary, message, phrases, references, tuple(passages))


def fingerprint_issue(issue: Thread, places: Sequence[Location]) -> Fingerprint:
    report = read_report(issue.title, issue.body)
    text = text_of(report)
    linked = " ".join(f"{link.address.rpartition('/')[2]} {link.fragment}" for link in report.links)
    sections = [place.section or "" for place in places if not place.weak]
    return Fingerprint(
        _summary(issue, report, count_words(f"{text} {linked}"), sections),
        message=_message(text),
        phrases=bag_of(count_phrases(text), MAX_PHRASES),
        references=bag_of([hashed(str(issue.ref).lower())]),
    )


def fingerprint_fix(fix: Thread, passages: Sequence[EditedPassage]) -> Fingerprint:
    """Take a pull request, or a commit in the shape of one. Without its diff, it has no passages."""
    report = read_report(fix.title, fix.body)
    text = text_of(report)
    before, after, phrases_before, phrases_after = Counter[int](), Counter[int](), Counter[int](), Counter[int]()
    around = set(count_words(" ".join(PurePosixPath(file.path).stem for file in fix.files[:MAX_NAMED_FILES])))
    bags, length = [], min(MAX_PASSAGE_LENGTH, MAX_DIFF_LENGTH // max(len(passages), 1))
    for passage in passages:
        old, new = without_markup(passage.before[:length]), without_markup(passage.after[:length])
        old_words, new_words = count_words(old), count_words(new)
        before.update(old_words)
        after.update(new_words)
        phrases_before.update(phrases_in(_lower_words(old)))
        phrases_after.update(phrases_in(_lower_words(new)))
        heading = count_words(passage.title)
        around.update(old_words.keys(), heading.keys())
        weighted = difference(old_words, new_words)
        weighted.update([*heading.elements(), *heading.elements(), *old_words])
        bags.append(bag_of(weighted, MAX_PASSAGE_WORDS))
    said = count_words(text)
    words = said + said + difference(before, after) + Counter(sorted(around))
    return Fingerprint(
        _summary(fix, report, words, [passage.section for passage in passages]),
        message=_message(text),
        phrases=bag_of(difference(phrases_before, phrases_after), MAX_PHRASES),
        references=bag_of(hashed(str(ref).lower()) for ref in mentioned(f"{fix.title}\n{fix.body}", fix.repo)),
        passages=tuple(bags),
    )


def text_of(report: Report) -> str:
    """Return all that a thread says, with its title twice."""
    return f"{report.title}\n{report.text}\n{report.code}"


def difference(before: Counter[int], after: Counter[int]) -> Counter[int]:
    """Return the terms that were added or removed. Those that were only moved or wrapped anew cancel out."""
    changed = Counter[int]()
    for more, fewer in ((before, after), (after, before)):  # as `Counter`'s own subtraction, which is far slower
        dict.update(changed, {term: extra for term, count in more.items() if (extra := count - fewer.get(term, 0)) > 0})
    return changed


def _lower_words(text: str) -> list[str]:
    return " ".join(WORD.findall(text)).lower().split()


def _summary(thread: Thread, report: Report, words: Counter[int], sections: Iterable[str]) -> Summary:
    merged = (thread.closed_at or thread.updated_at).timestamp() if thread.state == "merged" else float("inf")
    return Summary(
        words=bag_of(words, MAX_WORDS),
        title=bag_of(count_words(report.title)),
        sections=_sections(sections),
        opened=thread.created_at.timestamp() / SECONDS_A_DAY,
        merged=merged / SECONDS_A_DAY,
    )


def _message(text: str) -> Bag:
    return bag_of(count_words(text) + Counter(pairs_of(text)), 2 * MAX_WORDS)


def _sections(headings: Iterable[str]) -> Bag:
    """A section is known by its own title, which outlasts moves of its file and changes to the headings above it."""
    return bag_of({hashed(heading.rpartition(" > ")[2]) for heading in headings if heading})
