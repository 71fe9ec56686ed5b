"""A sample repository as its files describe it: NAME/ is the first commit, and NAME.toml all that happened since."""

import tomllib
from datetime import datetime, timedelta
from pathlib import Path

from triage.sources import StrictModel

FOLDER = Path(__file__).parent
DaysAgo = int
Files = dict[str, str]


def moment(today: datetime, days_ago: DaysAgo, hour: int, minute: int = 0) -> datetime:
    return today + timedelta(days=-days_ago, hours=hour, minutes=minute % 60)


class FileEdit(StrictModel):
    """A change to one file. Without `old` it writes the whole file, and without `new` as well it removes the file."""

    path: str
    old: str | None = None
    new: str | None = None

    def applied_to(self, files: Files) -> str | None:
        if self.old is None:
            return self.new
        if files[self.path].count(self.old) != 1:
            raise ValueError(f"{self.path} must hold {self.old!r} exactly once")
        return files[self.path].replace(self.old, self.new or "")


class SampleIssue(StrictModel):
    number: int
    title: str
    author: str
    opened: DaysAgo
    closed: DaysAgo | None = None
    body: str = ""
    labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    comments: tuple[tuple[DaysAgo, str, str], ...] = ()


class SamplePull(SampleIssue):
    base: str = "main"
    edits: tuple[FileEdit, ...] = ()
    picks: int | None = None  # the pull request whose commit this one cherry-picks
    merged: DaysAgo | None = None
    draft: bool = False
    reviews: tuple[tuple[DaysAgo, str, str] | tuple[DaysAgo, str, str, str], ...] = ()
    review_requests: tuple[str, ...] = ()


class SampleCommit(StrictModel):
    """A push straight to the main branch."""

    at: DaysAgo
    author: str
    message: str
    edits: tuple[FileEdit, ...]


class SampleRef(StrictModel):
    """A tag, or the start of a branch."""

    name: str
    at: DaysAgo
    branch: str = "main"


class SampleTopic(StrictModel):
    """A topic of the next call or, with an outcome, of the last."""

    items: tuple[int, ...]
    title: str = ""
    outcome: dict[str, str] = {}
    notes: tuple[str, ...] = ()


class SampleCall(StrictModel):
    """The last call, and the topics that it has left."""

    at: DaysAgo
    chair: str
    topic: tuple[SampleTopic, ...]


class Script(StrictModel):
    files: Files
    members: tuple[str, ...]
    branches: tuple[SampleRef, ...] = ()
    tags: tuple[SampleRef, ...] = ()
    commit: tuple[SampleCommit, ...] = ()
    issue: tuple[SampleIssue, ...] = ()
    pull: tuple[SamplePull, ...] = ()
    call: SampleCall | None = None


def load_script(repo: str) -> Script:
    folder = FOLDER / repo.partition("/")[2]
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    return Script(files=files, **tomllib.loads(folder.with_suffix(".toml").read_text(encoding="utf-8")))
