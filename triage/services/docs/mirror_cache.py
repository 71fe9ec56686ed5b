"""Each source's mirror and docs, kept open for the life of the process."""

from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from triage import caches
from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.models.sources import all_sources
from triage.services.docs.mirror_paths import git_url, mirror_folder
from triage.sources import Source

_mirrors: dict[tuple[Path, str, str], Mirror] = {}
_docs: dict[tuple[Mirror, bool], Docs] = {}


def close_mirrors(but_for: Sequence[Docs] = ()) -> None:
    """End the gits that serve reads, whose caches grow to about 60 MB for a mirror. The next read starts them again."""
    for mirror in set(_mirrors.values()) - {docs.mirror for docs in but_for}:
        mirror.close()


caches.on_empty(_docs.clear)
caches.on_empty(close_mirrors)


def mirror_of(source: Source) -> Mirror:
    folder, url = mirror_folder(source), git_url(source)
    key = folder, url, settings.GITHUB_TOKEN
    if key not in _mirrors or _mirrors[key].source != source:
        _mirrors[key] = Mirror(folder, url, source, settings.GITHUB_TOKEN)
    return _mirrors[key]


def docs_of(source: Source) -> Docs:
    """Return the source's cached docs. They are not thread-safe, so only the analysis lane may use them."""
    mirror = mirror_of(source)
    key = mirror, mirror.exists
    if key not in _docs:
        _docs[key] = Docs(source, mirror if key[1] else None)
    return _docs[key]


def docs_for(source: Source) -> list[Docs]:
    return [docs_of(home) for home in all_sources().docs_for(source)]
