"""Make a mirror, bring it up to date, or replace a damaged one."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from triage.doctree.git import Git, GitRefused, MirrorError, decode
from triage.sources import Source

DOWNLOAD_SECONDS = 1200
STALL_SECONDS = 60
BLOBS_A_BATCH = 1000
MOST_PACKS = 50
OWNERS_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # in the order that GitHub looks
FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+refs/pull/*/head:refs/pull/*/head")
# git asks this only when the server wants a password. printf is built into the shell, so no process shows the token.
TOKEN_HELPER = r"""!f() { printf 'username=x-access-token\npassword=%s\n' "$TRIAGE_GIT_TOKEN"; }; f"""
REFUSALS = {
    "the server wants a token that may read it. Check GITHUB_TOKEN": (
        "authentication failed",
        "could not read username",
        "error: 401",
        "error: 403",
    ),
    "the server has no such repository": ("not found", "does not appear to be a git repository"),
}
EXPLANATIONS = REFUSALS | {
    "the server cannot be reached": ("could not resolve", "failed to connect", "timed out", "too slow"),
    "the disk is full": ("no space left",),
}


class NotServed(MirrorError):
    """The server answered, and has no such repository or branch for us. Asking again soon would not help."""


class Download:
    def __init__(self, folder: Path, url: str, source: Source, token: str) -> None:
        self.folder, self.url, self.source, self._token = folder.absolute(), url, source, token
        self.branch = f"refs/heads/{source.branch}"

    def run(self) -> None:
        if not self.url:
            raise MirrorError(f"The mirror of {self.source.repo} has no address to update from.")
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.folder}.lock", timeout=DOWNLOAD_SECONDS):
                self._update()
        except Timeout:
            raise MirrorError(f"Another process is still downloading {self.source.repo}.") from None
        except (MirrorError, OSError) as error:
            why = self._explain(str(error))
            fault = NotServed if why in REFUSALS or isinstance(error, NotServed) else MirrorError
            raise fault(f"Could not download {self.source.repo}: {why}.") from None

    def _update(self) -> None:
        with self._workspace() as workspace:
            fresh = self._git(workspace / "new")
            fresh.run("init", "--quiet", "--bare", "--template=")
            listed = (line.partition("\t") for line in fresh.lines("ls-remote", "--heads", "origin"))
            tip = next((commit for commit, _, name in listed if name == self.branch), None)
            if tip is None:
                raise NotServed(f"it has no branch {self.source.branch}. Check `branch` in the sources file")
            if self._is_sound():
                self._remove_leftovers()
                self._fetch(self._git(self.folder), tip)
                return
            self._fetch(fresh, tip)
            with suppress(FileNotFoundError):
                self.folder.rename(workspace / "old")
            fresh.folder.rename(self.folder)

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        """A new folder each time, because the git of a killed process may still be writing to the last one."""
        root = Path(f"{self.folder}.incoming")
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(exist_ok=True)
        try:
            yield Path(mkdtemp(dir=root))
        finally:
            shutil.rmtree(root, ignore_errors=True)

    def _git(self, folder: Path) -> Git:
        settings = {
            "remote.origin.url": self.url,
            "fetch.unpackLimit": "1",  # keep every object in a pack, where a checksum covers it
            "gc.autoDetach": "false",
            "gc.autoPackLimit": str(MOST_PACKS),
            "http.lowSpeedLimit": "100",
            "http.lowSpeedTime": str(STALL_SECONDS),
        }
        if self.source.shallow:  # and never on disk, so that no later read knows where to fetch a missing blob
            settings |= {"remote.origin.promisor": "true", "remote.origin.partialCloneFilter": "blob:none"}
        address = urlsplit(self.url)
        if self._token and address.netloc:
            settings[f"credential.{address.scheme}://{address.netloc}.helper"] = TOKEN_HELPER
        environment = {"GIT_ALLOW_PROTOCOL": "https:http:file", "TRIAGE_GIT_TOKEN": self._token}
        return Git(folder, settings, environment, DOWNLOAD_SECONDS)

    def _fetch(self, git: Git, tip: str) -> None:
        if self.source.shallow:
            self._fetch_tip(git, tip)
            return
        git.run(*FETCH, "--prune", "origin", *EVERYTHING)
        git.run("gc", "--auto", "--quiet")
        git.run("pack-refs", "--all")
        git.run("commit-graph", "write", "--reachable", "--no-progress")

    def _fetch_tip(self, git: Git, tip: str) -> None:
        """The branch moves last, so that a reader never sees a commit whose docs have yet to arrive."""
        local = Git(git.folder)
        if local.ask("rev-parse", "--quiet", "--verify", "refs/incoming") != tip:
            git.run(*FETCH, "--depth=1", "--filter=blob:none", "origin", f"+{self.branch}:refs/incoming")
        wanted = {blob for path, blob in list_files(local, "refs/incoming") if self._is_wanted(path)}
        answers = local.lines("cat-file", "--batch-check", stdin="\n".join(sorted(wanted)).encode())
        missing = [answer.split()[0] for answer in answers if answer.endswith(" missing")]
        for start in range(0, len(missing), BLOBS_A_BATCH):
            batch = "\n".join(missing[start : start + BLOBS_A_BATCH]).encode()
            fetch = ("-c", "fetch.negotiationAlgorithm=noop", *FETCH, "--filter=blob:none", "--stdin", "origin")
            git.run(*fetch, stdin=batch)
        git.run("update-ref", self.branch, "refs/incoming")

    def _is_wanted(self, path: str) -> bool:
        return path in OWNERS_FILES or self.source.is_doc(path)

    def _is_sound(self) -> bool:
        packs = list(self.folder.glob("objects/pack/pack-*.pack"))
        if not packs or (self.folder / "shallow").exists() != self.source.shallow:
            return False
        if self.source.shallow and len(packs) > MOST_PACKS:  # starting again is how it sheds old snapshots
            return False
        summed = [*packs, *self.folder.glob("objects/pack/pack-*.idx"), *self.folder.glob("objects/info/commit-graph")]
        only = ["--filter=blob:none", "--missing=allow-any"] if self.source.shallow else []
        try:
            if not all(map(_matches_its_checksum, summed)):
                return False
            git = Git(self.folder, seconds=DOWNLOAD_SECONDS)
            git.run("rev-list", "--quiet", "--objects", "--all", *only)
            if self.source.shallow:
                git.run("ls-tree", "-r", "-d", self.branch)
        except (GitRefused, OSError):
            return False
        return True

    def _remove_leftovers(self) -> None:
        """What a killed git leaves behind would stop every later one."""
        for pattern in ("**/*.lock", "packed-refs.new", "gc.pid", "objects/pack/tmp_*", "objects/pack/*.keep"):
            for path in self.folder.glob(pattern):
                path.unlink(missing_ok=True)

    def _explain(self, said: str) -> str:
        plain = (words for words, signs in EXPLANATIONS.items() if any(sign in said.lower() for sign in signs))
        explanation = next(plain, said.rstrip("."))
        return explanation.replace(self._token, "***") if len(self._token) > 7 else explanation


def list_files(git: Git, commit: str) -> Iterator[tuple[str, str]]:
    """The path and blob id of every file and link; a submodule has no blob."""
    for entry in decode(git.run("ls-tree", "-r", "-z", commit)).split("\0"):
        header, _, path = entry.partition("\t")
        if " blob " in header:
            yield path, header.rpartition(" ")[2]


def _matches_its_checksum(path: Path) -> bool:
    """Packs, their indexes and the commit graph all end in the SHA-1 of what comes before."""
    digest = hashlib.sha1(usedforsecurity=False)
    left = path.stat().st_size - digest.digest_size
    with path.open("rb") as file:
        while left > 0 and (chunk := file.read(min(left, 1 << 20))):
            digest.update(chunk)
            left -= len(chunk)
        return file.read() == digest.digest()
