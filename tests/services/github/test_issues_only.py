"""ROCm/TheRock as the default sources have it: HIP's documentation issues, and no pull requests."""

import pytest

from triage.models import Item
from triage.queries.health import health, lacks_history
from triage.services.analysis.job import analyze_due
from triage.sources import load_sources

THE_ROCK = "ROCm/TheRock"
ABOUT_HIP_DOCS = [
    (
        "[Documentation]: hipMallocAsync page names the wrong pool attribute",
        "The HIP documentation says hipMemPoolAttrReleaseLimit, but the header has hipMemPoolAttrReleaseThreshold.",
    ),
    (
        "Dead link in the install guide",
        "The prerequisites link on https://rocm.docs.amd.com/projects/HIP/en/latest/install/install.html is 404.",
    ),
]
ABOUT_OTHER_THINGS = [
    ("[Issue]: hipcc crashes when building for gfx1151", "The nightly build fails with a segmentation fault in clang."),
    ("[Documentation]: RELEASES.md lacks the new wheels", "The table of packages does not list gfx120X yet."),
    ("[Documentation]: rocBLAS guide has a typo", "It says 'matirx'.\n\nHIP version: 7.1.0"),
    ("CI: Windows runners run out of disk", "The job stops while it builds the hip-tests artifact."),
]


@pytest.fixture
def tracker(site, github):
    site.configure(load_sources()[THE_ROCK].model_dump(exclude_unset=True))
    for number, (title, body) in enumerate([*ABOUT_HIP_DOCS, *ABOUT_OTHER_THINGS], 1):
        github.upsert(THE_ROCK, number, title=title, body=body)
    github.upsert(THE_ROCK, 20, kind="pull", title="Fix a typo in the HIP docs")
    github.upsert(THE_ROCK, 21, kind="pull", state="merged")


@pytest.mark.parametrize("token", ["any", ""])
def test_no_pull_request_is_stored_and_passes_stay_cheap(site, github, tracker, settings, token):
    settings.GITHUB_TOKEN = token
    first, idle = site.run(), site.run()
    github.upsert(THE_ROCK, 22, kind="pull")
    assert len(site.run()) == len(idle)
    assert not [request for request in first if request.endswith("/pulls")]
    assert sorted(Item.objects.values_list("number", flat=True)) == [1, 2, 3, 4, 5, 6]
    assert health().sources[0].state == "up_to_date" and not lacks_history()


def test_only_the_issues_about_hips_docs_count(site, tracker, settings):
    site.run()
    settings.FILE_SOURCES = load_sources()
    analyze_due(THE_ROCK)
    assert sorted(Item.objects.counted().values_list("number", flat=True)) == [1, 2]
