"""The files of a folder or of a commit, as bytes by path. Each is read when it is asked for."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from triage.git.batch import Batch
from triage.git.command import MAX_FILE_BYTES, Git, TooMuchOutput
from triage.git.listing import EMPTY_TREE, list_files
from triage.lint.defects import LintError

if TYPE_CHECKING:  # a folder is checked without loading what a mirror needs
    from triage.git.mirror import Mirror

Files = Mapping[str, bytes]
NOT_SOURCES = {"node_modules", "_build", "__pycache__", "venv", "site-packages"}
_SHALLOW = " It is a shallow clone, so fetch more of it. In GitHub Actions, raise the checkout's fetch-depth."


class FileTooLarge(LintError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has more than {MAX_FILE_BYTES:,} bytes. Leave it out with --exclude.")


class FolderFiles(Files):
    """What git tracks or would track. A symbolic link is listed and empty, so nothing outside the folder is read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        listed = _ask_git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = listed.split("\0")[:-1] if listed else _walk(folder)
        self._paths = dict.fromkeys(sorted(path for path in paths if os.path.lexists(f"{folder}/{path}")))

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        file = self._folder / path
        try:
            if file.is_symlink() or not file.is_file():
                return b""
            if file.stat().st_size > MAX_FILE_BYTES:
                raise FileTooLarge(path)
            return file.read_bytes()
        except OSError as error:
            raise LintError(f"{file} cannot be read: {error.strerror}.") from None

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class CommitFiles(Files):
    """The files of a commit or a tree. Given a shallow mirror, one that is not a doc is listed and empty."""

    def __init__(self, git: Git, tree: str, mirror: "Mirror | None" = None) -> None:
        self._blobs = list_files(git, tree)
        self._contents = Batch(git, "cat-file", "--batch")
        self._is_kept = mirror.source.is_doc if mirror and mirror.source.shallow else None

    def __getitem__(self, path: str) -> bytes:
        blob = self._blobs[path]
        if self._is_kept and not self._is_kept(path):
            return b""
        try:
            found = self._contents.contents(blob)
        except TooMuchOutput:
            raise FileTooLarge(path) from None
        if found is None:
            raise LintError(f"The repository lacks the contents of {path}.")
        return found.body

    def __contains__(self, path: object) -> bool:
        return path in self._blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self._blobs)

    def __len__(self) -> int:
        return len(self._blobs)


def mirror_files(mirror: "Mirror", ref: str = "HEAD") -> CommitFiles:
    if commit := mirror.resolve(ref):
        return CommitFiles(mirror.git, commit, mirror)
    raise LintError(f"{mirror.source.repo} has no commit {ref[:60]!r}.")


def mirror_fork_point(mirror: "Mirror", base: str, ref: str) -> str:
    """Return the commit at which `ref` left `base`, or `base` itself if they share no history."""
    commits = [commit for commit in map(mirror.resolve, (base, ref)) if commit]
    return (len(commits) == 2 and mirror.git.ask("merge-base", *commits)) or base


def committed_files(folder: Path, ref: str) -> CommitFiles:
    """Return the files that a folder of a git checkout had at a commit."""
    git_folder = _ask_git(folder, "rev-parse", "--absolute-git-dir")
    if git_folder is None:
        raise LintError(f"{folder} is not in a git checkout that git will read, so it has no commit {ref[:60]!r}.")
    commit = _ask_git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        is_shallow = _ask_git(folder, "rev-parse", "--is-shallow-repository") == "true"
        raise LintError(f"The checkout has no commit {ref[:60]!r}.{_SHALLOW if is_shallow else ''}")
    prefix = _ask_git(folder, "rev-parse", "--show-prefix")
    tree = _ask_git(folder, "rev-parse", "--verify", f"{commit}:{prefix}")
    return CommitFiles(Git(Path(git_folder)), tree or EMPTY_TREE)


def fork_point(folder: Path, base: str, ref: str) -> str | None:
    """Return the commit at which `ref` left `base`. A shallow clone may not be able to tell."""
    return _ask_git(folder, "merge-base", "--end-of-options", base, ref)


def _ask_git(folder: Path, *arguments: str) -> str | None:
    """Run git with the user's own settings, which say what is ignored. Return None if it fails."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).removesuffix("\n")


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in NOT_SOURCES and name not in (".git", ".venv", ".tox")]
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in names)
