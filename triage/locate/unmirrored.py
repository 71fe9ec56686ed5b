"""Without a mirror, only the files that an issue links to or names can be told."""

import posixpath
from collections.abc import Iterable, Iterator

from triage.locate.issue_parts import Report
from triage.locate.published_links import DOXYGEN_PAGE, page_of
from triage.locate.source_links import file_link_candidates, named_files
from triage.records import Location
from triage.sources import Source


def named_locations(reports: Iterable[Report], source: Source) -> list[Location]:
    found: dict[str, Location] = {}
    for report in reports:
        for path, reason, weak in _candidates(report, source):
            if _is_doc_file(path, source) and (path not in found or found[path].weak > weak):
                found[path] = Location(repo=source.repo, path=path, reason=reason, weak=weak)
    return list(found.values())


def _candidates(report: Report, source: Source) -> Iterator[tuple[str, str, bool]]:
    """Yield the paths that the report links to or names, each with its reason and whether it is a guess."""
    published = source.published
    for link in report.links:
        paths = [file.path for file in file_link_candidates(link, source) if _is_doc_file(file.path, source)]
        yield from ((path, f"links to {posixpath.basename(path)}", False) for path in paths[:1])
        if published and (page := page_of(link, source)):
            name = posixpath.basename(page)
            if name in published.pages:
                yield published.pages[name], f"links to {name}, which is built from this file and others", True
            elif published.suffix and page.endswith(".html") and not DOXYGEN_PAGE.match(name):
                path = published.root + page.removesuffix(".html") + published.suffix
                yield path, f"links to {name}, which is probably built from this file", True
    for name in named_files(report):
        yield name, f"names {name}", "/" not in name
        if published and published.root and "/" not in name and name.endswith((".md", ".rst")):
            yield published.root + name, f"names {name}, which may be this file", True


def _is_doc_file(path: str, source: Source) -> bool:
    plain_path = posixpath.normpath(path) == path and not path.startswith(("/", "../"))
    return plain_path and bool(posixpath.splitext(path)[1][1:]) and source.is_doc(path)
