"""Each source's mirror and docs, kept open for the life of the process."""

from django.conf import settings

from triage.doctree import Docs
from triage.doctree.mirror import Mirror
from triage.sources import Source

_opened: dict[tuple[str, bool], Docs] = {}


def mirror_of(source: Source) -> Mirror:
    origin = str(settings.DATA_DIR / "origin") if settings.DEMO else settings.GITHUB_SERVER_URL
    folder = settings.DATA_DIR / "mirrors" / f"{source.repo.lower()}.git"
    return Mirror(folder, f"{origin}/{source.repo}.git", source, settings.GITHUB_TOKEN)


def docs_of(source: Source) -> Docs:
    """Not for more than one thread: the jobs that use it share the analysis lane."""
    mirror = mirror_of(source)
    key = str(mirror.folder), mirror.exists
    if key not in _opened or _opened[key].source != source:
        _opened[key] = Docs(source, mirror if mirror.exists else None)
    return _opened[key]


def docs_for(source: Source) -> list[Docs]:
    return [docs_of(home) for home in settings.SOURCES.docs_for(source)]
