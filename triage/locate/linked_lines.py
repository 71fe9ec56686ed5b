"""Where the lines that a report links to have gone since."""

from collections import Counter

from triage.doctree.document import Document
from triage.doctree.index import Span
from triage.git.history import MIN_DISTINCT_LENGTH, carry
from triage.locate.clues import Search

LANDMARK_REACH = 10  # lines


def lines_today(linked: Span, commit: str, search: Search) -> Span | None:
    """Return where an earlier commit's lines are now or, if a diff loses track of them, their section."""
    old = search.docs.document(commit, linked.path)
    if not old or not 1 <= linked.start <= old.length:
        return None
    landmark = _landmark(old, linked)
    carried = _carried(linked, landmark or linked.start, commit, search)
    if carried and landmark and _stands_in(old.lines(landmark, landmark), carried, search):
        return carried
    section = _section_today(old, min(landmark or linked.start, linked.end), search)
    return carried if carried and (not section or carried.meets(section)) else section


def _landmark(old: Document, linked: Span) -> int | None:
    """Return the first line of a range, or just after it, that its file has only once.

    A diff pairs a line such as `/**` with any other like it, so that one cannot be followed.
    """
    lines = [line.strip() for line in old.text.split("\n")]
    counts = Counter(lines)
    last = max(linked.end, min(linked.end + LANDMARK_REACH, old.outline[old.index_at(linked.end)].end_line))
    onwards = enumerate(lines[linked.start - 1 : last], linked.start)
    return next((number for number, line in onwards if counts[line] == 1 and len(line) >= MIN_DISTINCT_LENGTH), None)


def _carried(linked: Span, landmark: int, commit: str, search: Search) -> Span | None:
    assert search.docs.mirror
    found = carry(search.docs.mirror, linked.path, landmark, commit, search.tree.commit)
    if not found or found[0] not in search.tree.documents:
        return None
    path, shift, length = found[0], found[1] - landmark, search.tree.documents[found[0]].length
    return Span(path, min(max(linked.start + shift, 1), length), min(max(linked.end + shift, 1), length))


def _stands_in(line: str, span: Span, search: Search) -> bool:
    """Tell whether the span has the line unchanged, and nothing else in its file does."""
    document = search.tree.documents[span.path]
    near = document.lines(span.start, span.end + LANDMARK_REACH)
    return line.strip() in near and document.text.count(line.strip()) == 1


def _section_today(old: Document, line: int, search: Search) -> Span | None:
    """Return the one section that has the title of this line's, or None."""
    title = old.outline[old.index_at(line)].title
    sections = (section for path in search.today(old.path) for section in search.tree.documents[path].outline)
    same = [section for section in sections if section.title == title]
    return search.index.under(same[0].path, same[0].start_line) if len(same) == 1 else None
