"""Gathers every clue of a thread."""

from collections.abc import Iterator, Sequence

from triage.classify.diff_features import edit_clues
from triage.classify.feature_types import FACTS, MARKS, Clues, Feature, quoted
from triage.classify.file_features import file_clues
from triage.classify.follow_up_features import FixLabel, follow_up_clues
from triage.classify.issue_features import link_clues, sentence_clues
from triage.classify.text import Prose, read
from triage.classify.text_features import reading_of, wording_clues
from triage.records import Diff, Thread
from triage.sources import Source

FEATURES_VERSION = 7  # raise it, and run `train`, when a clue changes
ISSUE_FACTS = 0.6  # an issue uses many cues in passing, so its plain words should count for more
MIN_BODY_WORDS = 8
NO_DIFF = "no diff"  # a mark for a pull request beside code whose change cannot be read
_TELLING = ("form", "truth", "meaning", "absence", "upkeep")  # families of cues
_SHAPE = ("edit ", "edits band", "added share", "share ")


def gather(thread: Thread, source: Source, diff: Diff | None = None, fixes: Sequence[FixLabel] = ()) -> Clues:
    prose = read(thread.title, thread.body)
    files = thread.files or [change.file for change in (diff.files if diff else ())]
    title = reading_of(prose.title, source, prose.whole_title)
    body = [reading_of(utterance, source) for utterance in prose.body]
    parts = [wording_clues(prose, title, body, source, bool(files))]
    if thread.kind == "issue":
        parts += [sentence_clues(title, body), link_clues(prose.urls), follow_up_clues(thread, source, fixes)]
    if files:
        parts.append(file_clues(files, source, diff))
    if diff and diff.files:
        parts.append(edit_clues(diff, source))
    clues: Clues = {FACTS: [Feature(f"is {thread.kind}", "")], MARKS: list(_marks(thread, prose.tags, source))}
    if source.docs_only:
        clues[FACTS].append(Feature("docs only", "", 2))
    elif thread.kind == "pull" and not diff:
        clues[MARKS].append(Feature(NO_DIFF, ""))
    for part in parts:
        for group, some in part.items():
            clues.setdefault(group, []).extend(some)
    setting = f"issue {source.docs_only}" if thread.kind == "issue" else f"pull {bool(diff)}"
    clues[FACTS] += [*_per_tracker_kind(clues[FACTS], setting), *_title_and_change_pairs(clues[FACTS])]
    if thread.kind == "issue":
        facts = [*clues[FACTS], *_tracker(source), *_title_alone(clues[FACTS], prose)]
        clues[FACTS] = [clue._replace(value=clue.value * ISSUE_FACTS) for clue in facts]
    return clues


def _title_alone(facts: list[Feature], prose: Prose) -> list[Feature]:
    """Copy the title's features if the body says next to nothing, since its cues then count for far more."""
    if sum(len(sentence.words) for sentence in prose.body) >= MIN_BODY_WORDS:
        return []
    return [Feature(f"alone {name}", says, 2 * value) for name, says, value in facts if name.startswith("title ")]


def _tracker(source: Source) -> Iterator[Feature]:
    """Trackers that hold software too differ much in their share of noise."""
    if not source.docs_only:
        yield Feature(f"filed in {source.repo.casefold()}", "", 2)
        if source.scope and source.scope.words:  # our threads are picked from those of many components
            yield Feature("shared tracker", "", 2)


def _marks(thread: Thread, tags: list[str], source: Source) -> Iterator[Feature]:
    meanings = [source.category_labels.get(label.casefold()) for label in thread.labels]
    for label, meaning in zip(thread.labels, meanings, strict=True):
        if meaning:
            yield Feature(f"label {meaning}", f"is labelled {quoted(label)}")
    if (meaning := source.category_labels.get(thread.issue_type.casefold())) and meaning not in meanings:
        yield Feature(f"label {meaning}", f"is of the type {quoted(thread.issue_type)}")
    for tag in tags:
        if meaning := source.title_tags.get(tag.casefold()):
            yield Feature(f"tag {meaning}", f"the title is tagged {quoted(tag)}")


def _per_tracker_kind(facts: list[Feature], setting: str) -> list[Feature]:
    """Copy the features under the kind of tracker, since "fails" means one thing for a compiler and another for a
    specification.
    """
    return [Feature(f"{setting} {name}", says, 0.65 * value) for name, says, value in facts]


def _title_and_change_pairs(facts: list[Feature]) -> list[Feature]:
    """Pair the title's features with the change's: "fix" and a respelt word is a typo, but "fix" and a new number is
    not.
    """
    titles = [clue for clue in facts if clue.name.startswith("title ")]
    shapes = [clue for clue in facts if clue.name.startswith(_SHAPE)]
    pairs = [Feature(f"{a.name} & {b.name}", b.says, 0.75 * a.value * b.value) for a in titles for b in shapes]
    if not any(clue.name.removeprefix("title family ") in _TELLING for clue in titles):  # "Update README.md"
        pairs += [Feature(f"untitled & {name}", says, value) for name, says, value in shapes]
    return pairs
