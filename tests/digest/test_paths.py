"""The files and folders of a subscription, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HIP, OPENCL, SYCL
from triage.models import Section
from triage.models.digests import Subscription
from triage.queries.doc_paths import resolve_paths
from triage.records import Location

MINE, FORM = "/digest/subscription", {"address": "mira@example.org", "weekday": "monday", "time_zone": "UTC"}
PLACE = Location(repo=HIP, path="docs/how-to/memory.rst")
FILES = {
    HIP: [PLACE.path, "docs/install/a, b.rst", "README.md"],
    OPENCL: ["api/runtime.asciidoc"],
    SYCL: ["adoc/chapters/glossary.adoc"],
}


def mirror(repo, *paths):
    Section.objects.bulk_create(Section(repo=repo, path=path, start_line=1, end_line=2) for path in paths)


@pytest.fixture(autouse=True)
def docs(world):
    for repo, paths in FILES.items():
        mirror(repo, *paths)


@pytest.mark.parametrize(
    "typed",
    [
        "./docs/how-to/",
        "/docs//how-to",
        ".\\docs\\how-to\\",
        "Docs/HOW-TO",
        '\ufeff"docs/how-to"',
        "docs/how-to/**",
        "docs/how-to,",
        "rocm/hip/docs/how-to",
        "https://github.com/ROCm/hip/tree/docs/develop/docs/how-to",
        "https://github.com/ROCm/hip/tree/release/6.2/docs/how%2Dto?tab=readme#top",
        "github.com/ROCm-Developer-Tools/HIP/tree/0123abc/docs/how-to",
        "http://localhost:8000/map/ROCm/hip/docs/how-to",
    ],
)
def test_a_folder_is_understood_however_it_is_typed(signed_in, typed):
    signed_in.post(MINE, FORM | {"paths": typed})
    assert Subscription.objects.get().paths == ["docs/how-to"]


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("docs/how-to, adoc;readme.md", ["docs/how-to", "adoc", "README.md"]),
        ("docs/how-to adoc", ["docs/how-to", "adoc"]),
        ("docs/install/a, b.rst", ["docs/install/a, b.rst"]),
        ("\r\n" * 30 + "adoc", ["adoc"]),
    ],
)
def test_a_list_is_understood(signed_in, typed, paths):
    signed_in.post(MINE, FORM | {"paths": typed})
    assert Subscription.objects.get().paths == paths


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"paths": "adoc, docs/howto"}, "docs/howto is not a file or folder of the docs. The nearest is docs/how-to."),
        ({"paths": "chapters"}, "The nearest is adoc/chapters."),
        ({"paths": "sycl/docs"}, "The nearest is sycl/doc."),
        ({"paths": "adoc", "projects": "HIP"}, "adoc is in the docs of a project that is not chosen."),
        ({"paths": "docs/how-to/*.rst"}, "is a pattern"),
        ({"paths": "https://github.com/ROCm/hip"}, "is a whole repository"),
        ({"paths": "https://github.com/ROCm/hip/issues/1"}, "is not a link to a file or folder"),
        ({"paths": "https://github.com/acme/other/tree/main/docs"}, "acme/other is not a source"),
        ({"paths": ",".join(f"source/{n}" for n in range(21))}, "20 files or folders at most"),
    ],
)
def test_a_path_that_does_not_exist_is_refused_with_its_cause(signed_in, choices, message):
    response = signed_in.post(MINE, FORM | choices)
    assert response.status_code == 400
    assert message in response.context["form"].errors["paths"][0]
    assert not Subscription.objects.exists()


def test_a_path_without_a_mirror_is_accepted_and_checked_once_there_is_one(signed_in):
    page = signed_in.post(MINE, FORM | {"paths": "sycl/doc/desing"}, follow=True).text
    assert "sycl/doc/desing cannot be checked until its docs have been fetched." in page
    mirror("intel/llvm", "sycl/doc/design/graph.md")
    assert "The nearest is sycl/doc/design." in signed_in.get(MINE).text


@pytest.mark.parametrize(
    "stored", ["./docs", "docs/how-to, adoc", "Docs\\How-To", "https://github.com/ROCm/hip/tree/develop/docs"]
)
def test_a_path_that_was_stored_as_typed_works(world, next_monday, stored):
    world.subscriber(paths=[stored])
    world.item(title="In the folder", places=[PLACE])
    (mail,) = next_monday()
    assert "In the folder" in mail.text
    assert mail["Subject"].endswith(": 1 new")


@pytest.mark.parametrize(
    ("choices", "message"),
    [({"paths": ["docs/howto"]}, "The nearest is docs/how-to."), ({"projects": ["CUDA"]}, "CUDA is not a project.")],
)
def test_the_owner_of_a_choice_that_matches_nothing_is_told_once(
    world, maintainer, signed_in, next_monday, choices, message
):
    world.subscriber(user=maintainer, **choices)
    (mail,) = next_monday()
    assert mail["Subject"].endswith("no news (check the subscription)")
    assert all(message in text for text in (mail.text, mail.html, signed_in.get(MINE).text))
    assert next_monday() == []


@given(st.text('./\\,; *%#?"adocs:htp', max_size=30) | st.text(max_size=30).filter(str.isprintable))
def test_what_is_accepted_means_the_same_when_it_is_read_again(typed):
    for text in (typed, f"https://github.com/ROCm/hip/tree/{typed}"):
        paths = resolve_paths([text], []).paths
        again = resolve_paths(paths, [])
        assert (again.paths, again.problems) == (paths, {})
