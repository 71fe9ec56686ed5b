"""A corpus folder's labelled examples and the labelled commits, with their diffs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from triage.classify.corpus import CorpusError, Example, read_corpus
from triage.classify.labelled_commits import VULKAN, labelled_commits
from triage.git.mirror import Mirror, MirrorError
from triage.models.sources import all_sources
from triage.records import Diff, Thread
from triage.services.docs import mirror_cache


def load_examples(folder: Path, clones: Sequence[str]) -> list[Example]:
    """Read a corpus folder's examples with their diffs, from `clones` (OWNER/NAME=GIT_DIR) or else the mirrors."""

    def diff_of(thread: Thread) -> Diff | None:
        mirror = mirrors[all_sources()[thread.repo].repo]
        if mirror.source.shallow or not (thread.base_sha and thread.head_sha):
            return None
        if not mirror.exists:  # going on would quietly give another model
            raise CorpusError(
                f"The diffs of {thread.repo} are needed. Run `sync`, or give --clone {thread.repo}=GIT_DIR."
            )
        return mirror.diff(thread.base_sha, thread.head_sha)

    with _open_mirrors(clones) as mirrors:
        return read_corpus(folder, all_sources(), diff_of)


def load_commits(clones: Sequence[str]) -> list[Example]:
    """Read the labelled commits that `clones`, or else the mirrors, have."""
    with _open_mirrors(clones) as mirrors:
        return list(labelled_commits(mirrors))


@contextmanager
def _open_mirrors(clones: Sequence[str]) -> Iterator[dict[str, Mirror]]:
    mirrors = {source.repo: mirror_cache.mirror_of(source) for source in all_sources().values()}
    for clone in clones:
        repo, _, path = clone.partition("=")
        source = VULKAN if repo.lower() == VULKAN.repo.lower() else all_sources().get(repo)
        if not (path and source):
            raise CorpusError(f"--clone {clone}: give OWNER/NAME=GIT_DIR, for a repository of the sources file")
        mirrors[source.repo] = Mirror(Path(path), "", source)
    try:
        yield mirrors
    except MirrorError as error:
        raise CorpusError(str(error)) from None
    finally:
        for mirror in mirrors.values():
            mirror.close()
