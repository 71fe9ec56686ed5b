from functools import partial

import pytest

from tests.repos import Origin


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path / "origin")


@pytest.fixture(params=[False, True], ids=["full", "shallow"])
def both_kinds(request, origin):
    """Run a test with each kind of mirror."""
    origin.mirror = partial(origin.mirror, shallow=request.param)
