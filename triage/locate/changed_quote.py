"""Notice that the text which an issue quotes was there when it was filed, and has been changed since."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from triage import caches
from triage.doctree import Docs
from triage.doctree.versions import is_picture
from triage.git.blame import LastChange, read_log
from triage.git.grep import files_containing
from triage.git.history import commit_at
from triage.git.listing import list_changes
from triage.git.mirror import Mirror
from triage.locate.criticized_quotes import faulted_quotations
from triage.locate.fuzzy_search import Text, Wording, WordingMatch
from triage.plain_text import plain
from triage.records import FileDiff, Hunk, TextFix, Thread

MAX_QUOTES = 30
MIN_QUOTE_LETTERS = 12
MAX_MOVES = 5
MAX_CHANGED_WORDS = 1000  # a commit that changes more restyles the docs, and carries their faults along
SUBJECT_LETTERS = 6  # words that share so long a beginning are about the same thing
MAX_LINES_SHOWN = 30
GREP_WORDS = 3
MIN_EDIT_SIMILARITY = 60  # RapidFuzz's ratio, of a passage before and after a correction


def find_text_fix(thread: Thread, docs: Sequence[Docs]) -> TextFix | None:
    """Return the commit that changed the most of the text that the issue quotes, if any did."""
    wordings = _quoted_wordings(thread)
    mirrors = [home.mirror for home in docs if home.mirror and home.mirrored]
    fixes = [
        (fix, len(wording.text))
        for mirror in (mirrors if wordings else ())
        for wording, fix in _fixes(mirror, thread, wordings)
        if _fits_title(fix, thread.title)
    ]
    weights: Counter[str] = Counter()
    for fix, length in fixes:
        weights[fix.commit] += length
    return max(fixes, key=lambda pair: (weights[pair[0].commit], pair[1]))[0] if fixes else None


def _quoted_wordings(thread: Thread) -> list[Wording]:
    long_enough = [each for each in faulted_quotations(thread) if len(plain(each.text)) >= MIN_QUOTE_LETTERS]
    del long_enough[MAX_QUOTES:]
    code = [Wording(text, literal=True) for text, kind in long_enough if kind == "code" and " " in text]
    return [*dict.fromkeys(Wording(text) for text, _ in long_enough), *code]


def _fits_title(fix: TextFix, title: str) -> bool:
    """Return False for a question on another subject than the commit, since it cites text without faulting it."""
    asked, changed = (
        {word[:SUBJECT_LETTERS] for word in plain(text).split() if len(word) >= SUBJECT_LETTERS}
        for text in (title, fix.subject)
    )
    return not title.rstrip().endswith("?") or bool(asked & changed)


def _fixes(mirror: Mirror, thread: Thread, wordings: list[Wording]) -> Iterator[tuple[Wording, TextFix]]:
    then, tip = commit_at(mirror, thread.created_at), mirror.tip()
    if then is None or then == tip:
        return
    today = _docs_at_tip(mirror, tip)
    absent = [wording for wording in wordings if not any(map(wording.is_in, today))]
    old = _changed_docs(mirror, then, tip) if absent else {}
    for quoted in absent:
        matches = [(found, path) for path, text in old.items() if (found := quoted.find(text))]
        if not matches:
            continue
        found, path = max(matches, key=lambda match: match[0].similarity)
        if any(map(found.wording.is_in, today)):
            continue
        removal = _removing_commit(mirror, found.wording, path, then, tip)
        fix = _describe(mirror, found.wording, *removal) if removal else None
        if fix and not _moved_out_of_docs(mirror, found.wording, fix, then):
            yield found.wording, fix


def _moved_out_of_docs(mirror: Mirror, wording: Wording, fix: TextFix, filed: str) -> bool:
    """Return whether the wording lives on outside the docs, however many commits it took to get there.

    A copy that was there when the issue was filed, say in a test, does not undo a correction of the docs. It counts
    only if the docs lost the text and got nothing in its place.
    """
    if mirror.source.shallow:
        return _may_have_moved(mirror, fix)
    copies = _copies_outside_docs(mirror, wording, mirror.tip())
    return bool(copies - _copies_outside_docs(mirror, wording, filed) if fix.after else copies)


def _may_have_moved(mirror: Mirror, fix: TextFix) -> bool:
    """Judge without the other files' text: the commit wrote outside the docs, and left nothing alike in them."""
    changes = list_changes(mirror.git, f"{fix.commit}^", fix.commit)
    wrote_elsewhere = any(change.new and not mirror.source.is_doc(change.path) for change in changes)
    return wrote_elsewhere and fuzz.ratio(plain(fix.before), plain(fix.after)) < MIN_EDIT_SIMILARITY


def _copies_outside_docs(mirror: Mirror, wording: Wording, commit: str) -> set[str]:
    """Return the files other than docs that have the wording at the commit. A shallow mirror has none to search."""
    if mirror.source.shallow:
        return set()
    words = sorted(filter(str.isascii, plain(wording.text).split()), key=len, reverse=True)
    others = [path for path in mirror.files(commit) if not mirror.source.is_doc(path) and not is_picture(path)]
    candidates = files_containing(mirror, commit, others, words[:GREP_WORDS])
    return {path for path in candidates if wording.is_in(_read(mirror, commit, path))}


def _removing_commit(
    mirror: Mirror, wording: Wording, path: str, start: str, tip: str
) -> tuple[LastChange, str] | None:
    """Return the commit that removed the wording and the file that last had it, following it through moves."""
    for _ in range(MAX_MOVES):
        log = read_log(mirror.git, "--first-parent", "--reverse", f"{start}..{tip}", "--", path)
        index = bisect_left(log, True, key=lambda entry: not wording.is_in(_read(mirror, entry[0].commit, path)))
        if index == len(log):
            return None
        change = log[index][0]
        moved_to = _destination(mirror, wording, change)
        if moved_to is None:
            return change, path
        start, path = change.commit, moved_to
    return None


def _destination(mirror: Mirror, wording: Wording, change: LastChange) -> str | None:
    """Return the file that the commit moved the wording to, if any."""
    written = _changed_docs(mirror, change.commit, change.parents[0])
    if in_docs := next((path for path, text in written.items() if wording.is_in(text)), None):
        return in_docs
    before, after = (_copies_outside_docs(mirror, wording, commit) for commit in (change.parents[0], change.commit))
    return min(after - before, default=None)


def _describe(mirror: Mirror, wording: Wording, change: LastChange, path: str) -> TextFix | None:
    """Return the commit as a fix, unless it is a rewrite."""
    whole = mirror.diff(change.parents[0], change.commit)
    files = whole.files if whole else ()
    old = _read(mirror, change.parents[0], path)
    diff, found = next((diff for diff in files if diff.old_path == path), None), wording.find(old)
    relevant = [each for each in files if each is diff or mirror.source.is_doc(each.old_path)]
    if not diff or not found or _words_changed(relevant) > MAX_CHANGED_WORDS:
        return None
    before, after = _before_and_after(old.source.split("\n"), diff.hunks, found)
    if before == after:
        return None
    return TextFix(
        repo=mirror.source.repo,
        commit=change.commit,
        subject=change.subject,
        committed_at=change.at,
        path=diff.file.path,
        before=before,
        after=after,
    )


def _words_changed(files: list[FileDiff]) -> int:
    """Count the words that were added or removed, leaving out those that were only reflowed or moved."""
    words: Counter[str] = Counter()
    for hunk in (hunk for diff in files for hunk in diff.hunks):
        words.update(re.findall(r"\w+", " ".join(hunk.added)))
        words.subtract(re.findall(r"\w+", " ".join(hunk.removed)))
    return sum(map(abs, words.values()))


def _before_and_after(lines: list[str], hunks: Sequence[Hunk], found: WordingMatch) -> tuple[str, str]:
    """Return the quoted lines before and after, widened to the whole of each hunk that touches them."""
    start, end = found.first_line - 1, found.last_line
    spans = ((hunk.old_start - bool(hunk.removed), hunk) for hunk in hunks)
    touching = [
        (at, at + len(hunk.removed), hunk.added) for at, hunk in spans if at < end and at + len(hunk.removed) > start
    ]
    if touching:
        start, end = min(start, touching[0][0]), max(end, touching[-1][1])
    after = lines[start:end]
    for first, last, added in reversed(touching):
        after[first - start : last - start] = added
    skipped = max(found.first_line - 1 - start - MAX_LINES_SHOWN // 2, 0)
    return _excerpt(lines[start:end], skipped), _excerpt(after, min(skipped, max(len(after) - MAX_LINES_SHOWN, 0)))


def _excerpt(lines: list[str], skipped: int) -> str:
    shown = lines[skipped : skipped + MAX_LINES_SHOWN]
    if skipped:
        shown.insert(0, "…")
    if len(lines) > skipped + MAX_LINES_SHOWN:
        shown.append("…")
    return "\n".join(shown).strip("\n")


def _read(mirror: Mirror, commit: str, path: str) -> Text:
    return Text(mirror.text(commit, path))


@caches.large
@lru_cache(2)
def _docs_at_tip(mirror: Mirror, tip: str) -> list[Text]:
    return list(_changed_docs(mirror, tip, None).values())


def _changed_docs(mirror: Mirror, commit: str, other: str | None) -> dict[str, Text]:
    """Return the docs at a commit that differ from those at the other one, or all of them."""
    same = mirror.files(other) if other else {}
    return {
        path: Text(mirror.read(blob))
        for path, blob in mirror.files(commit).items()
        if same.get(path) != blob and not is_picture(path) and mirror.source.is_doc(path)
    }
