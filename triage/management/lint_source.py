"""The part of `doc-triage lint --repo` that needs the settings, which take long to load."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from triage.lint.defects import LintError
from triage.lint.files import Files, mirror_files, mirror_fork_point
from triage.services.docs.mirror_paths import git_url, mirror_folder
from triage.sources import Source, SourcesError


def find_source(name: str) -> Source:
    try:
        sources = settings.FILE_SOURCES
    except (SourcesError, ImproperlyConfigured) as error:
        raise LintError(str(error)) from None
    if name not in sources:
        raise LintError(f"{name} is not in the sources file, which has {', '.join(sources)}.")
    source: Source = sources[name]
    if not source.docs:
        raise LintError(f"{source.repo} has no docs of its own.")
    return source


def from_mirror(source: Source, ref: str, base: str | None, say: Callable[[str], None]) -> tuple[Files, Files | None]:
    """Return the files at `ref`, and those where it left `base`. The mirror is fetched if it lacks either."""
    from triage.git.mirror import Mirror
    from triage.git.remote_listing import default_branch

    mirror = Mirror(mirror_folder(source), git_url(source), source, settings.GITHUB_TOKEN)
    if not all(map(mirror.resolve, filter(None, (ref, base)))):
        if not source.has_branch_key and not mirror.resolve("HEAD") and (branch := default_branch(mirror.remote)):
            return from_mirror(source.model_copy(update={"branch": branch}), ref, base, say)
        say(f"Fetching {source.repo}.")
        mirror.update()
    files = mirror_files(mirror, ref)
    return files, None if base is None else mirror_files(mirror, mirror_fork_point(mirror, base, ref))
