"""Fill the mirror of a `shallow` source: commits and trees, and only the blobs of docs and of chosen pull requests."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from triage.git.command import OBJECT_ID, Git
from triage.git.listing import ChangedBlobs, blobs_of, find_missing, list_changes, list_doc_changes, list_files
from triage.git.refs import read_refs, write_refs
from triage.git.remote import DOWNLOAD_SECONDS, Remote, fetch_available, fetch_blobs, fetch_objects

OWNERS_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # in the order that GitHub looks
MAILMAP = ".mailmap"
PULLS_PER_REQUEST = 250
MAX_PULL_FILES = 300  # of a larger pull request only the docs are fetched
MAX_PACKS = 50


class PullCommits(NamedTuple):
    number: int
    base: str
    head: str
    is_open: bool = False

    @property
    def refs(self) -> dict[str, str]:
        """The refs that say that the mirror has this pull request, blobs and all."""
        return {f"refs/pull/{self.number}/base": self.base, f"refs/pull/{self.number}/head": self.head}


class BloblessDownload:
    """Fetches into a shallow mirror. Unless `trusted`, it also looks for the blobs of the refs that it has."""

    def __init__(self, remote: Remote, folder: Path, workspace: Path) -> None:
        self._remote, self._folder, self._workspace = remote, folder, workspace
        self._git = Git(folder, seconds=DOWNLOAD_SECONDS)
        self._refs = read_refs(self._git)

    def fetch_history(self, branches_and_tags: Mapping[str, str], trusted: bool) -> None:
        """Fetch these refs with every version of their docs. The pull requests that the mirror has are kept."""
        pulls = {name: commit for name, commit in self._refs.items() if name.startswith("refs/pull/")}
        refs = {**pulls, **branches_and_tags}
        if trusted and refs == self._refs:
            return
        with self._quarantine() as (online, offline):
            fetch_objects(online, find_missing(offline, set(branches_and_tags.values())))
            tip = refs[f"refs/heads/{self._remote.source.branch}"]
            owners = list_files(offline, tip, (*OWNERS_FILES, MAILMAP)).values()
            changes = self._doc_changes(offline, refs.values(), self._refs.values() if trusted else ())
            self._fetch_blobs([*blobs_of(changes), *owners])
        self._save(refs)
        self._git.run("commit-graph", "write", "--reachable", "--changed-paths", "--no-progress")

    def fetch_pulls(self, pulls: Sequence[PullCommits], unavailable: set[str], trusted: bool) -> None:
        """Fetch the commits and changed files of pull requests, and add the commits that the server lacks to the set.

        A closed pull request that needs one of those is not asked for again.
        """
        wanted = []
        for pull in pulls:
            well_formed = OBJECT_ID.fullmatch(pull.base) and OBJECT_ID.fullmatch(pull.head)
            fetched = trusted and pull.refs.items() <= self._refs.items()
            given_up = not pull.is_open and not unavailable.isdisjoint(pull.refs.values())
            if well_formed and not fetched and not given_up:
                wanted.append(pull)
        for start in range(0, len(wanted), PULLS_PER_REQUEST):
            unavailable |= self._fetch_some_pulls(wanted[start : start + PULLS_PER_REQUEST])

    def _fetch_some_pulls(self, pulls: Sequence[PullCommits]) -> set[str]:
        commits = {commit for pull in pulls for commit in (pull.base, pull.head)}
        with self._quarantine() as (online, offline):
            unavailable = fetch_available(online, find_missing(offline, commits))
            served = [pull for pull in pulls if unavailable.isdisjoint(pull.refs.values())]
            changes = self._doc_changes(offline, commits - unavailable, self._refs.values())
            for pull in served:
                changes += _changes_of(offline, pull)
            self._fetch_blobs(blobs_of(changes))
        if served:
            self._save(self._refs | {name: commit for pull in served for name, commit in pull.refs.items()})
        return unavailable

    def _doc_changes(self, git: Git, commits: Iterable[str], known: Iterable[str]) -> list[ChangedBlobs]:
        """Return the changes to docs in the history of `commits` that is not also that of `known`."""
        revisions = [*commits, *(f"^{commit}" for commit in known)]
        return list_doc_changes(git, self._remote.source, revisions)

    def _fetch_blobs(self, blobs: list[str]) -> None:
        fetch_blobs(self._remote.connect(self._folder), find_missing(self._git, blobs))

    def _save(self, refs: dict[str, str]) -> None:
        write_refs(self._folder, refs)
        self._refs = refs
        packs = sorted(self._folder.glob("objects/pack/pack-*.pack"), key=lambda pack: pack.stat().st_size)
        if len(packs) > MAX_PACKS:
            _merge_packs(self._git, packs[:-1])  # `git gc` would rewrite the largest too, which holds all the history

    @contextmanager
    def _quarantine(self) -> Iterator[tuple[Git, Git]]:
        """Yield an online and an offline git that keep new commits aside until the block ends.

        A reader then never sees a commit whose docs have yet to arrive.
        """
        objects = Path(mkdtemp(dir=self._workspace))
        for name in ("info", "pack"):
            (objects / name).mkdir()
        (objects / "info/alternates").write_bytes(bytes(self._folder / "objects"))
        yield self._remote.connect(self._folder, objects), Git(self._folder, seconds=DOWNLOAD_SECONDS, objects=objects)
        for pack in list(objects.glob("pack/pack-*.pack")):
            for file in _files_of(pack):
                file.replace(self._folder / "objects/pack" / file.name)
        shutil.rmtree(objects)


def _changes_of(git: Git, pull: PullCommits) -> list[ChangedBlobs]:
    """Return what a pull request changes, unless that is too much to fetch."""
    fork = git.ask("merge-base", pull.base, pull.head)
    changes = list_changes(git, fork, pull.head) if fork else []
    return changes if len(changes) <= MAX_PULL_FILES else []


def _merge_packs(git: Git, packs: list[Path]) -> None:
    object_ids: list[str] = []
    for pack in packs:
        rows = git.lines("show-index", stdin=pack.with_suffix(".idx").read_bytes())
        object_ids += [row.split()[1] for row in rows]
    prefix = git.folder / "objects/pack/pack"
    name = git.text("pack-objects", "--quiet", "--delta-base-offset", str(prefix), stdin=object_ids)
    merged = Path(f"{prefix}-{name}.pack")
    merged.with_suffix(".promisor").touch()
    for pack in set(packs) - {merged}:
        for file in reversed(_files_of(pack)):
            file.unlink()


def _files_of(pack: Path) -> list[Path]:
    """Return a pack's files with the index last: git sees a pack as long as that exists."""
    return sorted(pack.parent.glob(f"{pack.stem}.*"), key=lambda file: file.suffix == ".idx")
