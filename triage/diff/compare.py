"""Compare the old and new versions of some files, word by word."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from triage.diff.align import anchored, gaps
from triage.diff.moves import Unmatched, mark_moves
from triage.diff.passages import passages_of
from triage.diff.records import ChangedPassage, TooLarge
from triage.diff.region import Region
from triage.diff.words import Words
from triage.doctree.document import Document

MAX_COMPARED_CHARACTERS = 6_000_000  # of the sections that differ, in both versions together


def compare(versions: Iterable[tuple[Document, Document]], is_doc: Callable[[str], bool]) -> list[ChangedPassage]:
    """The changed passages of each file, in order. Only docs get callouts. Raises TooLarge."""
    regions, size = [], 0
    for old, new in versions:
        for left, right in _changed_sections(old, new):
            before, after = Words(old, left), Words(new, right)
            size += len(before.text) + len(after.text)
            if size > MAX_COMPARED_CHARACTERS:
                raise TooLarge(f"The sections that it changes have more than {MAX_COMPARED_CHARACTERS:,} characters.")
            regions.append(Region(before, after))
    mark_moves(
        (Unmatched(region.old, left) for region in regions for left, _ in region.unmatched),
        (Unmatched(region.new, right) for region in regions for _, right in region.unmatched),
    )
    return [passage for region in regions for passage in passages_of(region, is_doc(region.new.document.path))]


def _changed_sections(old: Document, new: Document) -> Iterator[tuple[range, range]]:
    """Most of a specification is in sections that are the same to the byte, and those are never split into words."""
    before, after = _section_texts(old), _section_texts(new)
    return (gap for gap in gaps(anchored(before, after, 1), range(len(before)), range(len(after))) if any(gap))


def _section_texts(document: Document) -> list[str]:
    cuts = [document.offsets[section.start_line - 1] for section in document.outline]
    return [document.text[start:end] for start, end in pairwise([*cuts, None])] if document.text else []
