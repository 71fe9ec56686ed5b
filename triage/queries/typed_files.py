"""Read a file as people paste it: a path, `path:line`, a path on a disk, or a link to GitHub."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from triage.sources import Source

_LINES = re.compile(r"(?::|#L)(?P<first>[0-9]{1,9})(?:[C:][0-9]+)?(?:[-–]L?(?P<last>[0-9]{1,9})(?:C[0-9]+)?)?:?\Z")
_LINK = re.compile(
    r"(?:https?://[^/]++|(?:www\.)?github\.com)/(?:map/)?(?P<repo>[^/]++/[^/?#]++)"
    r"(?P<view>/(?:blob|tree|edit|blame|raw)(?=/))?(?P<rest>[^?#]*+)"
)
MAX_BRANCH_STEPS = 3  # a branch's name may hold slashes


class TypedFile(NamedTuple):
    path: str
    lines: tuple[int, int] | None = None
    repo: str = ""  # as a link names it
    begins_with_branch: bool = False

    @classmethod
    def parse(cls, text: str) -> "TypedFile":
        text, lines = text.strip().strip("\"'`<>").replace("\\", "/"), None
        if found := _LINES.search(text):
            first, last = sorted((int(found["first"]), int(found["last"] or found["first"])))
            text, lines = text[: found.start()], (first, last) if first else None
        if link := _LINK.match(text):
            return cls(_normalized(unquote(link["rest"])), lines, link["repo"], bool(link["view"]))
        return cls(_normalized(text), lines)

    def paths_in(self, source: Source) -> list[str]:
        """Return the paths of the source's repository that it may mean, the likeliest first.

        A fork and a clone have the source's name without its owner. A link to any other repository means none.
        """
        names, steps = {name.partition("/")[2].casefold() for name in source.names}, self.path.split("/")
        if not self.repo:
            starts = [0, *(index for index, step in enumerate(steps, 1) if step.casefold() in names)]
        elif self.repo.partition("/")[2].casefold() not in names:
            starts = []
        elif not self.begins_with_branch:
            starts = [0]
        elif self.path.startswith(f"{source.branch}/"):
            starts = [len(source.branch.split("/"))]
        else:
            starts = list(range(1, MAX_BRANCH_STEPS + 1))
        return ["/".join(steps[start:]) for start in starts if steps[start:]]


def _normalized(path: str) -> str:
    return posixpath.normpath(f"/{path}").strip("/")
