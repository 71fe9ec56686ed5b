import pytest

from tests.browser import browser, page, signed_in_page  # noqa: F401
from tests.support import HIP
from triage.models import Section


@pytest.fixture
def sections(sources):
    headings = ["Memory", "Memory > Pinned memory", "Memory > Pinned memory > Flags", "Streams"]
    Section.objects.bulk_create(
        Section(
            repo=HIP, commit="c" * 40, path="docs/guide.rst", heading=heading, start_line=at * 10, end_line=at * 10 + 9
        )
        for at, heading in enumerate(headings, 1)
    )
