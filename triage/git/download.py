"""Make a mirror, bring it up to date, or replace a damaged one."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from triage.git.blobless import MAX_PACKS, BloblessDownload, PullCommits
from triage.git.command import Git, MirrorError
from triage.git.integrity import Receipt, is_sound
from triage.git.refs import read_refs, write_refs
from triage.git.remote import DOWNLOAD_SECONDS, NoSuchBranch, Remote, fetch_objects, list_remote_refs
from triage.sources import Source

# A pull request may go into any branch, and an issue may link to a line at any tag or commit.
FULL_MIRROR_REFS = re.compile(r"refs/(heads/.+|tags/.+|pull/\d+/head)")
LEFTOVERS = ("**/*.lock", "packed-refs.new", "gc.pid", "objects/pack/tmp_*", "objects/pack/*.keep")


class Download:
    def __init__(self, folder: Path, url: str, source: Source, token: str) -> None:
        self.folder, self.source = folder.absolute(), source
        self.remote = Remote(url, source, token)

    def run(self, pulls: Sequence[PullCommits] = ()) -> None:
        if not self.remote.url:
            raise MirrorError(f"The mirror of {self.source.repo} has no address to update from.")
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.folder}.lock", timeout=DOWNLOAD_SECONDS), self._workspace() as workspace:
                self._update(workspace, pulls)
        except Timeout:
            raise MirrorError(f"Another process is still downloading {self.source.repo}.") from None
        except (MirrorError, OSError) as error:
            raise self.remote.explain(error) from None

    def delete(self) -> None:
        """Delete the mirror, unless a download is writing to it."""
        with suppress(Timeout, OSError), FileLock(f"{self.folder}.lock", timeout=0):
            shutil.rmtree(self.folder)

    def _update(self, workspace: Path, pulls: Sequence[PullCommits]) -> None:
        fresh = workspace / "new"
        Git(fresh).run("init", "--quiet", "--bare", "--template=")
        refs = self._needed_refs(self.remote.connect(fresh))
        receipt = Receipt(self.folder, self.source)
        if receipt.is_valid or self._can_be_kept():
            self._remove_leftovers()
            self._fetch(self.folder, workspace, refs, receipt.is_valid)
        else:
            self._fetch(fresh, workspace, refs, trusted=False)
            with suppress(FileNotFoundError):
                self.folder.rename(workspace / "old")
            fresh.rename(self.folder)
        if self.source.shallow:
            download = BloblessDownload(self.remote, self.folder, workspace)
            download.fetch_pulls(pulls, receipt.unavailable, receipt.is_valid)
        receipt.save()

    def _needed_refs(self, git: Git) -> dict[str, str]:
        """Return those of the server's refs that the source needs."""
        source = self.source
        docs_branch = f"refs/heads/{source.branch}"
        listed = list_remote_refs(git, "--heads", "--tags") if source.shallow else list_remote_refs(git)
        if docs_branch not in listed:
            raise NoSuchBranch.named(source.branch)
        if not source.shallow:
            return {name: target for name, target in listed.items() if FULL_MIRROR_REFS.fullmatch(name)}
        branches = {docs_branch, *(f"refs/heads/{branch}" for branch in source.release_branches)}
        tags = f"refs/tags/{source.release_tags or ''}"
        return {name: target for name, target in listed.items() if name in branches or fnmatchcase(name, tags)}

    def _fetch(self, folder: Path, workspace: Path, refs: dict[str, str], trusted: bool) -> None:
        if self.source.shallow:
            BloblessDownload(self.remote, folder, workspace).fetch_history(refs, trusted)
            return
        git = Git(folder, {"gc.autoDetach": "false", "gc.autoPackLimit": str(MAX_PACKS)}, seconds=DOWNLOAD_SECONDS)
        known = read_refs(git)
        if trusted and known == refs:
            return
        fetch_objects(self.remote.connect(folder), set(refs.values()) - set(known.values()))
        write_refs(folder, refs)
        git.run("gc", "--auto", "--quiet")
        git.run("commit-graph", "write", "--reachable", "--no-progress")

    def _can_be_kept(self) -> bool:
        """Return whether the mirror is sound, and of the kind that the source asks for."""
        blobless = any(self.folder.glob("objects/pack/*.promisor"))
        if blobless != self.source.shallow or lacks_history(self.folder):
            return False
        return is_sound(Git(self.folder, seconds=DOWNLOAD_SECONDS), blobless)

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        """Yield a new folder each time, because the git of a killed process may still be writing to the last one."""
        root = Path(f"{self.folder}.incoming")
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(exist_ok=True)
        try:
            yield Path(mkdtemp(dir=root))
        finally:
            shutil.rmtree(root, ignore_errors=True)

    def _remove_leftovers(self) -> None:
        """Remove what a killed git leaves behind, which would stop every later one."""
        for pattern in LEFTOVERS:
            for path in self.folder.glob(pattern):
                path.unlink(missing_ok=True)


def lacks_history(folder: Path) -> bool:
    """Return whether a repository was fetched with `--depth`, as the first release did for a shallow source."""
    return (folder / "shallow").exists()
