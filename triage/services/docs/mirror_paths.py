"""Where a source's mirror is kept, and where it is fetched from. This needs the settings, and no database."""

from pathlib import Path

from django.conf import settings

from triage.sources import Source


def git_url(source: Source) -> str:
    origin = str(settings.DATA_DIR / "origin") if settings.DEMO else settings.GITHUB_SERVER_URL
    return f"{origin}/{source.repo}.git"


def mirror_folder(source: Source) -> Path:
    return settings.DATA_DIR / "mirrors" / f"{source.repo.lower()}.git"
