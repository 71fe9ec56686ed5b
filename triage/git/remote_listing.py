"""Look at a repository on its server, without a mirror."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from triage.git.command import Git, MirrorError
from triage.git.listing import list_files
from triage.git.remote import FETCH, NoSuchBranch, Remote, list_remote_refs
from triage.sources import Source

HEADS, TAGS = "refs/heads/", "refs/tags/"


def default_branch(remote: Remote) -> str:
    """Return the branch that the server's HEAD names, or nothing if the repository is empty."""
    with _scratch(remote) as git:
        rows = (line.split() for line in git.lines("ls-remote", "--symref", "origin", "HEAD"))
        return next((row[1].removeprefix(HEADS) for row in rows if row[0] == "ref:" and row[2] == "HEAD"), "")


def require_branch(remote: Remote, seconds: float) -> None:
    """Raise a MirrorError unless the server shows the source's branch within that time."""
    with _scratch(remote) as git:
        git.seconds = seconds
        if not git.lines("ls-remote", "--heads", "origin", HEADS + remote.source.branch):
            raise NoSuchBranch.named(remote.source.branch)


def list_paths_and_tags(url: str, source: Source, token: str) -> tuple[list[str], list[str]]:
    """Return the paths at the tip of the source's branch, and the tags. No history and no file is downloaded."""
    with _scratch(Remote(url, source.model_copy(update={"shallow": True}), token)) as git:
        refs = list_remote_refs(git, "--heads", "--tags")
        if not (tip := refs.get(HEADS + source.branch)):
            raise NoSuchBranch.named(source.branch)
        git.run(*FETCH, "--depth=1", "origin", stdin=[tip])
        return list(list_files(git, tip)), [name.removeprefix(TAGS) for name in refs if name.startswith(TAGS)]


@contextmanager
def _scratch(remote: Remote) -> Iterator[Git]:
    """Yield a git that may reach the server, in an empty repository that is deleted afterwards."""
    try:
        with TemporaryDirectory() as folder:
            Git(Path(folder)).run("init", "--quiet", "--bare", "--template=")
            yield remote.connect(Path(folder))
    except (MirrorError, OSError) as error:
        raise remote.explain(error) from None
