"""Play a script into a real git repository, with the refs that GitHub would serve."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from triage.demo.script import FileEdit, Files, SampleCommit, SamplePull, SampleRef, Script, moment
from triage.git.command import Git
from triage.records import ChangedFile

FIRST_COMMIT_DAYS_AGO = 450
OPENING_HOUR, CLOSING_HOUR = 8, 18
_CHANGES = {"A": "added", "D": "removed", "M": "modified"}


@dataclass
class Branch:
    """What git knows of a pull request."""

    base: str
    head: str
    files: tuple[ChangedFile, ...]
    merge: str = ""


def build_origin(folder: Path, script: Script, today: datetime) -> dict[int, Branch]:
    """Create the repository, or move its dates. The same day gives the same commits, and refs move all at once."""
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder)
    git.run("init", "--bare", "--quiet", "--initial-branch=main")
    history = _History(git, script)
    first = [FileEdit(path=path, new=text) for path, text in script.files.items()]
    history.refs["refs/heads/main"] = history.commit(
        [], first, script.members[0], "Add the documentation", moment(today, FIRST_COMMIT_DAYS_AGO, 12)
    )
    for when, happen in sorted(history.events(today), key=lambda event: event[0]):
        happen(when)
    git.run("update-ref", "--stdin", stdin="".join(f"update {r} {sha}\n" for r, sha in history.refs.items()).encode())
    return history.pulls


class _History:
    def __init__(self, git: Git, script: Script) -> None:
        self.git, self.script = git, script
        self.refs: dict[str, str] = {}
        self.trees: dict[str, Files] = {}
        self.pulls: dict[int, Branch] = {}

    def events(self, today: datetime) -> Iterable[tuple[datetime, Callable[[datetime], None]]]:
        for kind, marks in (("heads", self.script.branches), ("tags", self.script.tags)):
            yield from ((moment(today, mark.at, 20), partial(self.mark, kind, mark)) for mark in marks)
        yield from ((moment(today, commit.at, 12), partial(self.push, commit)) for commit in self.script.commit)
        for pull in self.script.pull:
            yield moment(today, pull.opened, OPENING_HOUR, pull.number), partial(self.open, pull)
            if pull.merged:
                yield moment(today, pull.merged, CLOSING_HOUR, pull.number), partial(self.merge, pull)

    def mark(self, kind: str, mark: SampleRef, when: datetime) -> None:
        target = self.refs[f"refs/heads/{mark.branch}"]
        if kind == "tags":
            tagger = _signature(self.script.members[0], when)
            tag = f"object {target}\ntype commit\ntag {mark.name}\ntagger {tagger}\n\n{mark.name}\n"
            target = self.git.text("mktag", stdin=tag.encode())
        self.refs[f"refs/{kind}/{mark.name}"] = target

    def push(self, commit: SampleCommit, when: datetime) -> None:
        tip = self.refs["refs/heads/main"]
        self.refs["refs/heads/main"] = self.commit([tip], commit.edits, commit.author, commit.message, when)

    def open(self, pull: SamplePull, when: datetime) -> None:
        base = self.refs[f"refs/heads/{pull.base}"]
        picked = f"\n\n(cherry picked from commit {self.pulls[pull.picks].head})" if pull.picks else ""
        head = self.commit([base], self.edits(pull), pull.author, pull.title + picked, when)
        self.refs[f"refs/pull/{pull.number}/head"] = head
        self.pulls[pull.number] = Branch(base, head, self.changes(base, head))

    def merge(self, pull: SamplePull, when: datetime) -> None:
        target, branch = f"refs/heads/{pull.base}", self.pulls[pull.number]
        message = f"Merge pull request #{pull.number} from {pull.author}/patch-{pull.number}\n\n{pull.title}"
        parents = [self.refs[target], branch.head]
        self.refs[target] = branch.merge = self.commit(parents, self.edits(pull), self.script.members[0], message, when)

    def edits(self, pull: SamplePull) -> tuple[FileEdit, ...]:
        return next(other.edits for other in self.script.pull if other.number == (pull.picks or pull.number))

    def commit(self, parents: list[str], edits: Iterable[FileEdit], author: str, message: str, when: datetime) -> str:
        files = dict(self.trees[parents[0]]) if parents else {}
        stream = ["commit refs/scratch", "mark :1", f"committer {_signature(author, when)}", _data(message)]
        stream += [f"{word} {parent}" for word, parent in zip(("from", "merge"), parents, strict=False)]
        for edit in edits:
            if (text := edit.applied_to(files)) is None:
                del files[edit.path]
                stream.append(f"D {edit.path}")
            else:
                files[edit.path] = text
                stream += [f"M 100644 inline {edit.path}", _data(text)]
        stream += ["", "get-mark :1", "reset refs/scratch", ""]  # a reset branch is never written
        sha = self.git.text("fast-import", "--quiet", stdin="\n".join(stream).encode())
        self.trees[sha] = files
        return sha

    def changes(self, base: str, head: str) -> tuple[ChangedFile, ...]:
        lines = self.git.lines("diff-tree", "-r", "--raw", "--numstat", base, head)
        raw, counts = lines[: len(lines) // 2], (line.split("\t") for line in lines[len(lines) // 2 :])
        return tuple(
            ChangedFile(path=path, status=_CHANGES[line.split()[4]], additions=int(added), deletions=int(removed))
            for line, (added, removed, path) in zip(raw, counts, strict=True)
        )


def _signature(login: str, when: datetime) -> str:
    return f"{login} <{login}@example.org> {int(when.timestamp())} +0000"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"
