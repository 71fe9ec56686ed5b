import pytest

from tests.repos import Origin


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path / "origin")
