"""Clues from which files a pull request changes, and by how much."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum

from triage.classify.feature_types import FACTS, Clues, Feature, OnTopic, count_features, counted
from triage.records import ChangedFile, Diff, Hunk
from triage.sources import Source

MAX_FILES = 300


class Role(StrEnum):
    PROSE = "documentation"
    LISTING = "synopses or examples"
    REGISTRY = "the API registry"
    HEADER = "public headers"
    LOG = "release notes or credits"
    IMAGE = "images"
    TOOLING = "build or CI files"
    DOC_TOOLING = "the docs' build files"
    TEST = "tests"
    CODE = "code"


_LOG = re.compile(r"change_?log|release[^/]*\.(?:md|rst|txt)$|acknowledg|licen[sc]e|copying|copyright|version[^/]*$")
_TOOLING = re.compile(
    r"(?:^|/)(?:\.|makefile|cmakelists|dockerfile|jenkinsfile|gemfile|doxyfile|codeowners|requirements\.|conf\.py"
    r"|scripts/|packaging/|config/|sphinx/)|\.(?:ya?ml|toml|cmake|in|css|js|rb|rnc|sty|sh|cfg|json)$"
)
_PROSE = re.compile(r"\.(?:md|rst|adoc|asciidoc|txt|tex|dox|html)$|(?:^|/)readme$")
_COMMENT = re.compile(r"\s*(?:/\*|\*|//|@|$)|.*(?:///<|//!<|/\*\*<)")
_IMAGE = re.compile(r"\.(?:png|svg|jpe?g|gif|pdf|drawio)$")
_TEST = re.compile(r"(?:^|/)(?:unit)?tests?[/_-]")
_DOC_FOLDER = re.compile(r"(?:^|/)(?:docs?/|\.readthedocs|\.wordlist|\.spellcheck|\.markdownlint)")


def role_of(path: str, source: Source) -> Role:
    if source.scope and source.scope.paths and not source.scope.covers(path):
        return Role.CODE  # even if it is documentation: it is not ours
    lower = path.lower()
    among_docs = source.docs_only or bool(_DOC_FOLDER.search(lower))
    if _IMAGE.search(lower):
        return Role.IMAGE
    if _TOOLING.search(lower):
        return Role.DOC_TOOLING if among_docs else Role.TOOLING
    if _LOG.search(lower.rpartition("/")[2]) and (_PROSE.search(lower) or "." not in lower):
        return Role.LOG
    if _PROSE.search(lower):
        return Role.PROSE
    if among_docs:
        return Role.REGISTRY if lower.endswith(".xml") else Role.LISTING
    if source.is_doc(path):
        return Role.HEADER
    return Role.TEST if _TEST.search(lower) else Role.CODE


def only_comments(hunk: Hunk) -> bool:
    return all(_COMMENT.match(line[:300]) for line in (*hunk.removed[:200], *hunk.added[:200]))


def file_clues(files: Sequence[ChangedFile], source: Source, diff: Diff | None) -> Clues:
    files = files[:MAX_FILES]
    roles = {file.path: role_of(file.path, source) for file in files}
    for change in diff.files if diff else ():
        if roles.get(change.file.path) is Role.HEADER and change.hunks and all(map(only_comments, change.hunks)):
            roles[change.file.path] = Role.PROSE
    return {"paths": list(_path_terms(files)), FACTS: [*_roles(files, roles), *_sizes(files)]}


def _path_terms(files: Sequence[ChangedFile]) -> Iterator[Feature]:
    for file in files[:30]:
        for part in re.findall(r"[a-z]{2,}", file.path.lower()):
            yield Feature(part, f"changes {file.path}")
        yield Feature(f"/{file.path.lower().rpartition('/')[2]}", f"changes {file.path}")


def _roles(files: Sequence[ChangedFile], roles: dict[str, Role]) -> Iterator[Feature]:
    by_role = defaultdict(list)
    for file in files:
        by_role[roles[file.path]].append(file)
    for role, ours in by_role.items():
        says = f"changes {'only ' if len(by_role) == 1 else ''}{role}"
        says = OnTopic(says) if role is Role.PROSE else says
        yield Feature(f"touches {role.name}", says, 0.7)
        yield Feature(f"share {role.name}", says, _weight(ours) / _weight(files))
        for status in ("added", "removed", "renamed"):
            if some := [file for file in ours if file.status == status]:
                verb = {"added": "adds", "removed": "removes", "renamed": "renames"}[status]
                yield Feature(
                    f"{status} {role.name}", f"{verb} {some[0].path}", (_weight(some) / _weight(files)) ** 0.5
                )
    if by_role.keys() & {Role.CODE, Role.TEST, Role.TOOLING}:
        yield Feature("beyond docs", "changes files outside the docs")
    else:
        yield Feature("within docs", OnTopic("changes nothing outside the docs"))


def _weight(files: Sequence[ChangedFile]) -> float:
    return float(sum((1 + max(0, file.additions + file.deletions)) ** 0.5 for file in files))


def _sizes(files: Sequence[ChangedFile]) -> Iterator[Feature]:
    added = sum(max(0, file.additions) for file in files)
    removed = sum(max(0, file.deletions) for file in files)
    if not added + removed:
        return
    says = f"adds {counted(added, 'line')} and removes {removed:,}"
    yield from count_features("files", len(files), f"changes {counted(len(files), 'file')}")
    yield from count_features("lines", added + removed, says)
    yield Feature(f"added share {round(4 * added / (added + removed))}", says, 0.7)
    if added == removed:
        yield Feature("line for line", says, 0.7)
