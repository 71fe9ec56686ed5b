import pytest

from tests.browser import browser, page, signed_in_page  # noqa: F401
from tests.support import HIP, days_ago, make_item, post
from triage.models import Passage, Section, User
from triage.models.analysis import passage_key
from triage.records import Location

PLACE = Location(
    repo=HIP, path="docs/guide.rst", commit="c" * 40, section="Streams", start_line=40, end_line=79, quotes=("teh",)
)
GUESS = Location(repo=HIP, path="docs/other.rst", weak=True)


@pytest.fixture
def sections(sources):
    headings = ["Memory", "Memory > Pinned memory", "Memory > Pinned memory > Flags", "Streams"]
    Section.objects.bulk_create(
        Section(
            repo=HIP, commit="c" * 40, path="docs/guide.rst", heading=heading, start_line=at * 10, end_line=at * 10 + 9
        )
        for at, heading in enumerate(headings, 1)
    )


@pytest.fixture
def items(sections):
    """In the order of the queue."""
    Passage.objects.create(key=passage_key(PLACE), text="A line\n" * 20 + "teh end\n" + "A line\n" * 19)
    body = "See `hipMalloc` and [this](https://example.org).\n\n> A quotation\n\n```\ncode\n```"
    talk = (post("ana", "Thanks", association="NONE"),)
    return [
        make_item(number, places=[PLACE, GUESS], body=body, comments=talk, created_at=days_ago(5 + number))
        for number in range(1, 6)
    ]


@pytest.fixture
def jonas(db):
    """A colleague."""
    return User.objects.create_user("jonas")


@pytest.fixture
def queue_page(signed_in_page, items):  # noqa: F811
    """The queue, once it has fetched all of the items."""
    signed_in_page.goto("/queue")
    fetched = "() => performance.getEntriesByType('resource').filter(({name}) => name.includes('/items/')).length"
    signed_in_page.wait_for_function(f"() => ({fetched})() >= {len(items)}")
    return signed_in_page
