from datetime import timedelta

import pytest

from tests.standin import GitHub


@pytest.fixture
def github(settings, monkeypatch):
    """A GitHub that has every configured source, with no threads yet. The settings point at it, with a token."""
    monkeypatch.setattr("triage.github.rate_limit.BETWEEN_WRITES", timedelta(0))
    with GitHub() as server:
        for name in settings.FILE_SOURCES:
            server.repo(name)
        settings.GITHUB_API_URL = settings.GITHUB_SERVER_URL = server.url
        settings.GITHUB_TOKEN = "any"
        yield server
