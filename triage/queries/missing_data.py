"""Why a list may be incomplete. An empty list is good news only if there is no such reason."""

from collections.abc import Collection, Iterator

from django.utils import timezone

from triage.queries.health import MirrorCondition, SourceHealth, SourceState, health


def thread_gaps(repos: Collection[str]) -> list[str]:
    """Return a sentence for each of these sources whose issues and pull requests are not current."""
    return [gap for source in health().sources if source.source.repo in repos for gap in _in_threads(source)]


def release_gaps(repos: Collection[str]) -> list[str]:
    """Return the same, and also what keeps git's branches and tags from being current."""
    sources = [source for source in health().sources if source.source.repo in repos]
    return [gap for source in sources for gap in (*_in_git(source), *_in_threads(source), *_in_history(source))]


def _in_threads(source: SourceHealth) -> Iterator[str]:
    if not source.current_at:
        yield f"{source.source.repo} has not been read from GitHub in full yet."
    elif source.state in (SourceState.FAILING, SourceState.OUT_OF_DATE):
        read = timezone.localtime(source.current_at)
        yield f"{source.source.repo} was last read from GitHub on {read:%Y-%m-%d at %H:%M %Z}."


def _in_git(source: SourceHealth) -> Iterator[str]:
    if source.mirror_state in (MirrorCondition.BEHIND, MirrorCondition.MISSING):
        yield f"The mirror of {source.source.repo} is failing, so its latest commits and tags are not known."
    elif "releases" in source.jobs and source.jobs["releases"].error:
        yield f"The last check of the branches and tags of {source.source.repo} failed."


def _in_history(source: SourceHealth) -> Iterator[str]:
    jobs = [job for name, job in source.jobs.items() if name in ("collect", "analyze", "releases")]
    if source.current_at and any(not job.succeeded_at or (job.progress and job.background) for job in jobs):
        yield f"The history of {source.source.repo} is still being read."
