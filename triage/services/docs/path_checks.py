"""Check a source's settings against its mirror."""

from triage.git.history import former_paths
from triage.git.mirror import MirrorError
from triage.services.docs.mirror_cache import mirror_of
from triage.sources import Source


def unmatched_docs_warning(source: Source) -> str:
    """Return a warning about the entries of `docs` that match no file, today or in the past, or else nothing."""
    mirror = mirror_of(source)
    if not source.docs or not mirror.exists:
        return ""
    try:
        tip = mirror.tip()
        unmatched = source.unmatched_docs(mirror.files(tip))
        if unmatched:
            unmatched = source.unmatched_docs({*mirror.files(tip), *former_paths(mirror, tip)})
    except MirrorError:  # the mirror's own job reports that
        return ""
    if not unmatched:
        return ""
    return f"No file on the branch {source.branch} matches {', '.join(unmatched)}. Check the source's `docs`."
