"""Check a mirror for damage, and remember that it was sound."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from triage.git.command import Git, GitRefused
from triage.sources import Source

RECEIPT = "triage-receipt.json"


class Receipt:
    """A record that the mirror was sound. It holds until its files or the source's `docs` change."""

    def __init__(self, folder: Path, source: Source) -> None:
        self._folder, self._source, self._path = folder, source, folder / RECEIPT
        try:
            stored = json.loads(self._path.read_bytes())
            self.is_valid: bool = stored["fingerprint"] == self._fingerprint()
            is_of_today = self.is_valid and stored["day"] == _today()
            self.unavailable: set[str] = set(stored["unavailable"] if is_of_today else ())  # commits the server lacks
        except (OSError, ValueError, LookupError, TypeError):
            self.is_valid, self.unavailable = False, set()

    def save(self) -> None:
        stored = {"fingerprint": self._fingerprint(), "day": _today(), "unavailable": sorted(self.unavailable)}
        self._path.write_text(json.dumps(stored))

    def _fingerprint(self) -> str:
        paths = sorted(path for path in self._folder.rglob("*") if path != self._path)
        files = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
        return hashlib.sha256(repr((self._source.docs, self._source.shallow, files)).encode()).hexdigest()


@contextmanager
def keeping_pack_times(folder: Path) -> Iterator[None]:
    """Keep the receipt valid while git writes objects elsewhere. It touches each pack that already has one of them."""
    before = {}
    with suppress(OSError):  # an update may be replacing the packs
        before = {pack: pack.stat() for pack in folder.glob("objects/pack/*.pack")}
    try:
        yield
    finally:
        for pack, was in before.items():
            with suppress(OSError):
                os.utime(pack, ns=(was.st_atime_ns, was.st_mtime_ns))


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def is_sound(git: Git, blobless: bool) -> bool:
    """Return whether the packs match their checksums, and hold all the history of the refs."""
    packs = list(git.folder.glob("objects/pack/pack-*.pack"))
    indexes = [*git.folder.glob("objects/pack/pack-*.idx"), *git.folder.glob("objects/info/commit-graph")]
    try:
        if not packs or not _match_their_checksums([*packs, *indexes]):
            return False
        if blobless:  # a commit's trees are in its pack, but the commit graph would stand in for a lost one
            git.run("-c", "core.commitGraph=false", "rev-list", "--quiet", "--all")
        else:
            git.run("rev-list", "--quiet", "--objects", "--all")
    except (GitRefused, OSError):
        return False
    return True


def _match_their_checksums(paths: Iterable[Path]) -> bool:
    """Return whether each file ends in the SHA-1 of the rest, as packs, indexes and commit graphs do."""
    for path in paths:
        digest = hashlib.sha1(usedforsecurity=False)
        left = path.stat().st_size - digest.digest_size
        with path.open("rb") as file:
            while left > 0 and (chunk := file.read(min(left, 1 << 20))):
                digest.update(chunk)
                left -= len(chunk)
            if file.read() != digest.digest():
                return False
    return True
