import pytest

from tests.standin import GitHub


@pytest.fixture
def github(settings):
    """A GitHub that has every configured source, with no threads yet. The settings point at it, with a token."""
    with GitHub() as server:
        for name in settings.FILE_SOURCES:
            server.repo(name)
        settings.GITHUB_API_URL = settings.GITHUB_SERVER_URL = server.url
        settings.GITHUB_TOKEN = "any"
        yield server
