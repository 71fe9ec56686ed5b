"""Evidence: links to files on GitHub, and files named in the text."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from triage.doctree.document import PARSERS
from triage.doctree.index import Span
from triage.git.history import former_paths
from triage.locate.anchors import anchor_spans
from triage.locate.clues import Aim, Clue, Search
from triage.locate.issue_parts import Report, ReportLink
from triage.locate.linked_lines import lines_today
from triage.sources import Source

MAX_NAMES = 20
MAX_NAMESAKES = 5
_FILE_LINK = re.compile(r"[^/]+/([^/]+/[^/]+)/(?:blob|blame|edit|tree|raw)/(.+)")
_RAW_LINK = re.compile(r"raw\.githubusercontent\.com/([^/]+/[^/]+)/(?:refs/heads/)?(.+)")
_IN_ANY_PROJECT = re.compile(r"readme(?:\.\w+)?|cmakelists\.txt|makefile|main\.\w+", re.IGNORECASE)
_LINES = re.compile(r"L(\d{1,7})(?:C\d+)?(?:-L(\d{1,7}))?")
_FILE_NAME = re.compile(r"(?<![\w./-])/?((?:[\w.-]++/)*+[\w-]++(?:\.[A-Za-z]\w{0,8}+)++|README|INSTALL)")


class FileLink(NamedTuple):
    ref: str
    path: str


def file_link_candidates(link: ReportLink, source: Source) -> list[FileLink]:
    """Return each way to split a link into a ref and a path, likeliest first. A branch's name may hold slashes."""
    match = _RAW_LINK.match(link.address) or _FILE_LINK.match(link.address)
    if not match or match[1].lower() not in map(str.lower, source.names):
        return []
    parts = match[2].split("/")
    cuts = [FileLink("/".join(parts[:cut]), "/".join(parts[cut:])) for cut in range(1, min(len(parts), 4))]
    return sorted(cuts, key=lambda cut: cut.ref != source.branch)


def named_files(report: Report) -> list[str]:
    return list(dict.fromkeys(match[1] for match in _FILE_NAME.finditer(report.text)))[:MAX_NAMES]


def link_clues(report: Report, search: Search) -> Iterator[Clue]:
    for link in report.links:
        for file in file_link_candidates(link, search.docs.source):
            if paths := search.today(file.path):
                yield from _link_clues(link, file, paths, search)
                break


def name_clues(report: Report, search: Search) -> Iterator[Clue]:
    for name in named_files(report):
        paths = _ending_in(name, list(search.tree.documents))
        if not paths and search.docs.mirror and posixpath.splitext(name)[1] in PARSERS:
            former = _ending_in(name, sorted(former_paths(search.docs.mirror, search.tree.commit)))
            paths = [path for old in former[:MAX_NAMESAKES] for path in search.today(old)]
        if 0 < len(paths) <= MAX_NAMESAKES:
            spans = [search.index.whole(path) for path in dict.fromkeys(paths)]
            in_passing = bool(_IN_ANY_PROJECT.fullmatch(name)) and name not in report.title
            yield Clue(f"names {name}", spans, may_be_theirs=in_passing)


def _link_clues(link: ReportLink, file: FileLink, paths: list[str], search: Search) -> Iterator[Clue]:
    name = posixpath.basename(file.path)
    yield Clue(f"links to {name}", [search.index.whole(path) for path in paths], aim=None if link.quoted else "page")
    part: Aim = None if link.quoted else "part"
    if lines := _LINES.match(link.fragment):
        first, last = int(lines[1]), int(lines[2] or lines[1])
        pinned = _pinned_commit(file.ref, search)
        commit = pinned or search.commit_when_filed()  # a link to a branch means its lines on that day
        if span := lines_today(Span(file.path, first, max(first, last)), commit, search):
            yield Clue(f"links to line {first} of {name}", [span], 10 if pinned else 1, part)
    elif link.fragment and (spans := anchor_spans(link.fragment, paths, search)):
        yield Clue(f"links to #{link.fragment}", spans, aim=part)


def _pinned_commit(ref: str, search: Search) -> str | None:
    """Return the commit that a hash or a tag stands for, if the mirror has it."""
    assert search.docs.mirror
    return search.docs.mirror.resolve(ref if re.fullmatch(r"[0-9a-f]{7,40}", ref) else f"refs/tags/{ref}")


def _ending_in(name: str, paths: list[str]) -> list[str]:
    tail = f"/{name.lower()}"
    fits = [path for path in paths if f"/{path.lower()}".endswith((tail, f"{tail}.md", f"{tail}.rst", f"{tail}.adoc"))]
    return [path for path in fits if "/" not in path] or fits
