"""Check a source's settings against its mirror."""

from triage.git.listing import doc_pathspecs
from triage.git.mirror import Mirror, MirrorError
from triage.services.docs.mirror_cache import mirror_of
from triage.sources import Source


def unmatched_docs_warning(source: Source) -> str:
    """Return a warning about the entries of `docs` that match no file, or else nothing."""
    mirror = mirror_of(source)
    if not source.docs or not mirror.exists:
        return ""
    try:
        files = mirror.files(mirror.tip())
        unmatched = source.unmatched_docs(files)
        if any(map(source.is_doc, files)):  # or else the branch may be the wrong one
            unmatched = [entry for entry in unmatched if not _was_ever_committed(mirror, entry)]
    except MirrorError:  # the mirror's own job reports that
        return ""
    if not unmatched:
        return ""
    return f"No file on the branch {source.branch} matches {', '.join(unmatched)}. Check the source's `docs`."


def _was_ever_committed(mirror: Mirror, entry: str) -> bool:
    """Return whether the entry matches a file of an older commit, another branch or a pull request."""
    pathspecs = doc_pathspecs(mirror.source.model_copy(update={"docs": (entry,)}))
    return bool(mirror.git.with_pathspec_magic().text("rev-list", "--all", "--max-count=1", "--", *pathspecs))
