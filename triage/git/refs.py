"""A mirror's refs, which are all kept in git's `packed-refs` file.

`git fetch` would write a file for each ref. On a case-insensitive file system `sycl-2020` and `SYCL-2020/final` cannot
both be paths, so we fetch objects by their ids and write the names ourselves.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from triage.git.command import Git

# A name or an id, and none of git's other ways to spell a revision: options, ranges, searches and reflogs.
PLAIN_REF = re.compile(r"(?!-|.*\.\.|.*@\{)[^\x00-\x20\x7f~^:?*\[\\]{1,255}")


def parse_refs(lines: list[str]) -> dict[str, str]:
    """Return the object id of each ref, from lines that hold an id, a tab and a name."""
    rows = (line.partition("\t") for line in lines)
    return {name: object_id for object_id, _, name in rows if PLAIN_REF.fullmatch(name)}


def read_refs(git: Git) -> dict[str, str]:
    return parse_refs(git.lines("for-each-ref", "--format=%(objectname)%09%(refname)"))


def write_refs(folder: Path, refs: Mapping[str, str]) -> None:
    """Replace all of a repository's refs at once."""
    lines = [f"{object_id} {name}\n" for name, object_id in sorted(refs.items())]
    draft = folder / "packed-refs.new"
    with draft.open("wb") as file:
        file.write("".join(["# pack-refs with: sorted \n", *lines]).encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "packed-refs")
    for loose in folder.glob("refs/**/*"):
        if loose.is_file():  # it would outrank the packed ref of its name
            loose.unlink()
