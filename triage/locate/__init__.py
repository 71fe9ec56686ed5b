"""Where in the docs a thread belongs, and why."""

from collections.abc import Sequence

from triage.doctree import Docs
from triage.locate.issues import locate_issue
from triage.locate.pulls import locate_pull
from triage.records import Diff, Location, Thread

VERSION = 6  # raise it when a change should locate stored items again


def locate(thread: Thread, docs: Sequence[Docs], *, diff: Diff | None = None, ref: str | None = None) -> list[Location]:
    """Return a thread's places in the docs, best first.

    `docs` starts with the thread's own docs, and `ref` is a commit to search instead of the tip.
    """
    if thread.kind == "issue":
        return locate_issue(thread, docs, ref)
    own = (home for home in docs if thread.repo.lower() in map(str.lower, home.source.names))
    return [location for home in own for location in locate_pull(thread, home, diff)]
