from dataclasses import replace

import pytest

from tests.locate.samples import MANUAL, docs_of
from tests.support import HIP, OPENCL, make_item
from triage.locate import locate
from triage.models import Section
from triage.models.request_memory import only_reading
from triage.queries.related import related
from triage.records import Location, Thread

pytestmark = pytest.mark.usefixtures("sources")
PLACE = Location(repo=HIP, path="docs/a.md", commit="a" * 40, section="Memory > Pinned", start_line=10, end_line=40)
QUOTING = replace(PLACE, quotes=("Pinned pages are slower to transfer",))


def numbers(relations):
    return [relation.item.number for relation in relations]


def test_pull_requests_collide_only_on_the_same_lines_whatever_their_bases(origin):
    page = "docs/install.md"
    origin.commit(MANUAL | {page: MANUAL[page] + "Then log in.\n"})

    def propose(old, new):
        base = origin.head()
        origin.branch(f"pull-{new}")
        head = origin.replace(page, old, new)
        origin.switch("main")
        return base, head

    first = propose("Reboot", "Restart")
    origin.replace(page, "Run the installer.\n", "Run it.\n")
    origin.replace(page, "Run it.\n\n", "Run it.\n")  # the next line now has the number that the first one changes
    same_text, same_number = propose("afterwards", "twice"), propose("log in", "sign")
    docs = docs_of(origin, repo=HIP)

    def pull(number, commits, **fields):
        found = locate(Thread(repo=HIP, kind="pull", title=""), [docs], diff=docs.mirror.diff(*commits))
        return make_item(number, places=found, kind="pull", **{"base_ref": "main"} | fields)

    item = pull(1, first)
    pull(2, same_text)
    pull(3, same_number)
    pull(4, same_text, state="merged")
    pull(5, same_text, base_ref="release")
    (overlap,) = related(item).overlaps
    assert (overlap.item.number, overlap.reason) == (2, "changes the same line in “Drivers”")


def test_a_duplicate_has_nearly_the_same_title_in_the_same_project():
    item = make_item(1, title="Texture fetching example crashes")
    make_item(2, title="[Docs]: the texture fetching example crashes", state="closed")
    make_item(3, title="Texture fetching example crashes", repo=OPENCL)
    make_item(4, title="Texture fetching example crashes", kind="pull")
    make_item(5, title="Texture fetching is slow")
    assert numbers(related(item).duplicates) == [2]


@pytest.mark.parametrize(
    ("title", "other"),
    [
        ("The `rocm` link is broken", "A broken link in the docs"),
        ("Several spelling mistakes and dead links", "Dead links and several spelling mistakes"),
        (
            "hipMemcpy2D pitch parameter unit, alignment and range",
            "hipMemset2D pitch parameter unit, alignment and range",
        ),
        ("Installer packages unavailable for Ubuntu 22", "Installer packages unavailable for Ubuntu 24"),
    ],
)
def test_the_same_kind_of_fault_in_another_subject_is_no_duplicate(title, other):
    items = make_item(1, places=[PLACE], title=title), make_item(2, places=[PLACE], title=other)
    assert [related(item).duplicates for item in items] == [[], []]


def test_the_same_title_on_another_page_is_no_duplicate():
    item = make_item(1, places=[PLACE], title="The kernel snippet does not compile")
    make_item(2, places=[replace(PLACE, path="docs/b.md", section="Streams")], title=item.title)
    make_item(3, title=item.title)
    assert numbers(related(item).duplicates) == [3]


def test_the_same_quotation_makes_a_duplicate_only_under_a_similar_title():
    item = make_item(1, places=[QUOTING], title="Pinned memory is faster, not slower")
    make_item(2, places=[QUOTING], title="Surely faster")
    make_item(3, places=[QUOTING], title="Pinned memory on Windows")
    found = related(item)
    assert (numbers(found.duplicates), numbers(found.discussions)) == ([2], [3])


def test_in_a_long_section_only_the_same_lines_or_text_are_the_same_passage():
    Section.objects.create(repo=HIP, path=PLACE.path, heading=PLACE.section, start_line=1, end_line=900)
    item = make_item(1, places=[QUOTING], title="One")
    make_item(2, places=[replace(PLACE, start_line=15)])
    make_item(3, places=[replace(QUOTING, commit="b" * 40, start_line=500, end_line=520)])
    make_item(4, places=[replace(PLACE, start_line=500, end_line=520)])
    make_item(5, places=[replace(PLACE, commit="b" * 40)])
    assert numbers(related(item).discussions) == [3, 2]
    Section.objects.update(end_line=60)
    assert sorted(numbers(related(item).discussions)) == [2, 3, 4, 5]


def test_guesses_noise_and_sweeping_changes_are_not_discussions():
    item = make_item(1, places=[PLACE])
    make_item(2, places=[replace(PLACE, weak=True)])
    make_item(3, "not_docs", places=[PLACE])
    make_item(4, places=[PLACE, *(replace(PLACE, path=f"docs/{n}.md") for n in range(9))], kind="pull")
    assert not related(item)


def test_many_relations_take_few_queries(django_assert_max_num_queries):
    items = [make_item(n, places=[QUOTING], kind="pull") for n in range(1, 15)]
    with django_assert_max_num_queries(8), only_reading():
        found = related(items[0])
        assert len({str(relation.item) for relation in (*found.overlaps, *found.discussions)}) == 10


def test_different_kinds_of_fault_on_one_page_are_no_duplicates():
    titles = ["Broken link", "Dead URL", "Typo"]
    first, *_ = [make_item(n, title=f"{fault} in the Windows installation guide") for n, fault in enumerate(titles, 1)]
    assert numbers(related(first).duplicates) == [2]
