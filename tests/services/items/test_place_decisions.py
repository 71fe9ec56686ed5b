"""A decision on a place is about one passage, wherever it goes."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mirrored import PAGE, REPO, Manual
from tests.repos import prose
from tests.support import HIP, fresh, make_item
from triage.locate.moved import _lines_above
from triage.models import Repository
from triage.records import Hunk, Location
from triage.services.database.setup import register_sources
from triage.services.items.decide import Changes, decide
from triage.services.items.recompute import recompute
from triage.sources import Source, Sources

FIRST = Location(repo=HIP, path="docs/a.rst", commit="a" * 40, section="Limits", start_line=10, end_line=50)
SECOND = replace(FIRST, start_line=200, end_line=260)
SQRT = "The square root is corectly rounded on every device that has half precision."
LOG = "The logarithm of a denormal number may be flushed to zero on an embeded profile."
BODY = f"Two typos in the docs:\n\n> {SQRT}\n\nand\n\n> {LOG}"


@pytest.fixture
def choose(maintainer):
    return lambda item, **changes: decide(maintainer, [item], Changes(**changes))


def starts(item):
    return [(place.start_line, place.source) for place in fresh(item).places.all()]


@pytest.mark.usefixtures("sources")
class TestAtOneCommit:
    @pytest.fixture
    def item(self):
        return make_item(1, places=[FIRST, SECOND])

    def test_confirming_and_removing_touch_one_passage(self, item, choose):
        choose(item, add_place=vars(SECOND))
        assert starts(item) == [(200, "person"), (10, "model")]
        choose(item, remove_place=vars(FIRST))
        assert starts(item) == [(200, "person")]
        choose(item, add_place=vars(FIRST))
        choose(item, remove_place=vars(SECOND))
        assert starts(item) == [(10, "person")]

    def test_other_lines_of_the_section_are_another_place(self, item, choose):
        choose(item, add_place=vars(replace(FIRST, start_line=100, end_line=110)))
        assert starts(item) == [(100, "person"), (10, "model"), (200, "model")]

    @pytest.mark.parametrize("lines", [{}, {"start_line": 1, "end_line": 300, "commit": FIRST.commit}])
    def test_removing_the_whole_section_removes_its_passages(self, item, choose, lines):
        choose(item, remove_place={"repo": HIP, "path": FIRST.path, "section": "Limits", **lines})
        assert starts(item) == []

    def test_a_decision_outlasts_the_renaming_of_its_source(self, item, choose, settings):
        choose(item, remove_place=vars(FIRST))
        settings.FILE_SOURCES = Sources(Source(repo="AMD/hip", former_names=[HIP], project="HIP", docs=["/docs/"]))
        register_sources()
        assert Repository.objects.get(id=item.repository_id).source_name == "AMD/hip"
        recompute([item.id])
        assert [(place.repo, place.start_line) for place in item.places.all()] == [("AMD/hip", 200)]


def filler(topic, paragraphs):
    return prose(topic, paragraphs).replace("\n", "\n\n")


def page(*parts, heading="Limits"):
    return f"# {heading}\n\n" + "\n\n".join(parts) + "\n"


PARTS = (filler("queue", 40), SQRT, filler("event", 100), LOG, filler("image", 40))


class TestThroughGit:
    @pytest.fixture
    def manual(self, db, data_dir, settings, tmp_path):
        manual = Manual(settings, tmp_path / "server")
        manual.origin.commit({PAGE: page(*PARTS)})
        return manual

    @pytest.fixture
    def issue(self, manual):
        issue = manual.sync(manual.file_issue(body=BODY))
        assert self.typos(manual, issue) == {SQRT: "model", LOG: "model"}
        return issue

    def typos(self, manual, issue):
        """Who chose the place of each typo that has one."""
        return {typo: place.source for typo in (SQRT, LOG) if (place := self.place_of(manual, issue, typo))}

    def place_of(self, manual, issue, typo):
        for place in fresh(issue).places.filter(repo=REPO):
            lines = manual.origin.git("show", f"{place.commit}:{place.path}").split("\n")
            if typo in lines[place.start_line - 1 : place.end_line]:
                return place
        return None

    @pytest.mark.parametrize(
        "files",
        [
            {PAGE: page(filler("kernel", 101), *PARTS)},  # the first passage lands where the second was
            {PAGE: page(filler("kernel", 101), *PARTS, heading="Accuracy").replace("step 3", "stage 3")},
            {PAGE: None, "docs/limits.md": page(filler("kernel", 20), *PARTS)},
        ],
        ids=["shifted", "edited under a new heading", "renamed"],
    )
    def test_decisions_follow_their_passages(self, manual, issue, choose, files):
        sqrt, log = (self.place_of(manual, issue, typo).location for typo in (SQRT, LOG))
        choose(issue, add_place=vars(sqrt), remove_place=vars(log))
        tip = manual.origin.commit(files)
        assert self.typos(manual, manual.sync(issue)) == {SQRT: "person"}
        assert self.place_of(manual, issue, SQRT).commit == tip

    def test_a_decision_from_an_old_page_or_a_backup_is_followed_too(self, manual, issue, choose):
        log = self.place_of(manual, issue, LOG).location
        manual.origin.commit({PAGE: page(filler("kernel", 101), *PARTS)})
        manual.sync(issue)
        choose(issue, remove_place=vars(log))
        assert self.typos(manual, manual.sync(issue)) == {SQRT: "model"}
        assert not fresh(issue).analysis_due_at

    def test_a_removal_does_not_pass_to_another_passage_when_its_own_is_deleted(self, manual, issue, choose):
        choose(issue, remove_place=vars(self.place_of(manual, issue, LOG).location))
        manual.origin.commit({PAGE: page(*PARTS[:2])})
        assert self.typos(manual, manual.sync(issue)) == {SQRT: "model"}

    def test_an_unknown_commit_means_the_nearest_passage(self, manual, issue, choose):
        choose(issue, remove_place=vars(replace(self.place_of(manual, issue, LOG).location, commit="f" * 40)))
        assert self.typos(manual, manual.sync(issue)) == {SQRT: "model"}
        assert not fresh(issue).analysis_due_at


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=5))
def test_an_unchanged_line_is_followed_exactly(edits):
    old_count, new_count, hunks, kept = 0, 0, [], {}
    for removed, added in edits:
        if removed or added:
            start = old_count + bool(removed)
            hunks.append(Hunk(old_start=start, new_start=0, removed=("",) * removed, added=("",) * added))
        old_count, new_count = old_count + removed + 1, new_count + added + 1
        kept[old_count] = new_count
    for old, new in kept.items():
        assert _lines_above(old - 1, hunks, count_insertion=True) + 1 == new
        assert _lines_above(old, hunks, count_insertion=False) == new
