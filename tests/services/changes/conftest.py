import pytest

from tests.reviews import Spec


@pytest.fixture
def spec(db, data_dir, settings, tmp_path):
    return Spec(settings, tmp_path)
