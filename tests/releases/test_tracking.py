from dataclasses import replace

import pytest

from tests.pulls import KEYS, PAGE, Project
from tests.repos import prose
from triage.git.blobless import PullCommits
from triage.git.commits import picked_pulls
from triage.releases.cherry_picks import PullSummary
from triage.releases.tracking import Releases

pytestmark = [pytest.mark.usefixtures("both_kinds"), pytest.mark.slow]


@pytest.fixture
def project(origin):
    return Project(origin)


def traced(project):
    mirror, threads = project.origin.mirror(**KEYS), project.threads.values()
    if mirror.source.shallow:
        mirror.update([PullCommits(thread.number, thread.base_sha, thread.head_sha) for thread in threads])
    return Releases(mirror, map(PullSummary.of, threads))


def journey(project, number):
    releases = traced(project)
    found = releases.journey(releases.pulls[number])
    return found.tag.name if found.tag else found.state, *found.lacking


@pytest.mark.parametrize("merge_sha_known", [True, False])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_fix_is_released_in_the_first_tag_that_holds_it(project, how, merge_sha_known):
    project.propose(1, step=1)
    project.release("v1.1")
    project.merge(1, how)
    if not merge_sha_known:
        project.threads[1] = replace(project.threads[1], merge_sha="")
    project.origin.replace(PAGE, "stage 1 ", "phase 1 ")
    project.origin.git("tag", "nightly")
    assert journey(project, 1) == ("unreleased", "stable")
    project.release("v1.9")
    project.origin.git("tag", "v1.10")
    project.release("v2.0")
    assert journey(project, 1) == ("v1.9", "stable")


@pytest.mark.parametrize(
    "pick",
    [
        lambda commit: {"body": "Backport of #1", "new": "a resolved conflict "},
        lambda commit: {"body": f"(cherry picked from commit {commit[:10]})", "new": "a resolved conflict "},
        lambda commit: {"message": "Reword\n\nCherry pick #1 from main", "new": "a resolved conflict "},
        lambda commit: {"message": f"Reword\n\n(cherry picked from commit {commit})", "new": "a resolved conflict "},
        lambda commit: {"message": "The same by hand", "new": "stage  1 ", "by": "Bo"},
    ],
    ids=["body names the pull", "body names the commit", "commit names the pull", "commit names the commit", "equal"],
)
def test_a_pick_is_tied_to_its_original_and_releases_it(project, pick):
    project.fix(2, step=2)
    project.propose(3, step=1, base="stable", **pick(project.fix(1, step=1)))
    assert traced(project).picks.originals == {3: [1]}
    assert journey(project, 1) == ("unreleased", "stable")
    project.merge(3)
    assert traced(project).picks.originals == {3: [1]}
    assert journey(project, 1) == ("unreleased",)
    project.release("v1.1", "stable")
    assert [journey(project, number) for number in (1, 2, 3)] == [("v1.1",), ("unreleased", "stable"), ("v1.1",)]


def test_a_pick_needs_no_pull_request(project):
    commit = project.fix(1, step=1, how="squash")
    project.fix(2, step=2)
    project.origin.switch("stable")
    project.origin.record("cherry-pick", "-x", commit)
    project.origin.replace(PAGE, "step 2 ", "stage 2 ", "By hand", by="Bo")
    project.origin.replace(PAGE, "stage", "phase", "Later work")
    assert [journey(project, number) for number in (1, 2)] == [("unreleased",)] * 2


def test_a_change_of_the_release_branchs_own_is_no_pick(project):
    project.fix(1, step=1)
    project.propose(2, step=2)
    project.fix(3, step=3, base="stable", body="Unlike #1, this is needed only here.")
    project.fix(4, step=2, base="stable", body="Backport #2")
    assert traced(project).picks.originals == {}
    assert journey(project, 3) == ("unreleased",)


def test_a_reverted_pick_is_missing_again(project):
    project.fix(1, step=1)
    merge = project.fix(2, step=1, base="stable", message="Reword\n\nCherry pick #1 from main")
    revert = project.origin.record("revert", "--mainline=1", merge)
    project.release("v1.1", "stable")
    assert journey(project, 1) == ("unreleased", "stable")
    project.origin.record("revert", revert)
    project.release("v1.2", "stable")
    assert journey(project, 1) == ("v1.2",)


def test_a_reverted_fix_is_neither_released_nor_missing(project):
    project.origin.record("revert", "--mainline=1", project.fix(1, step=1))
    project.release("v1.1")
    assert journey(project, 1) == ("unknown",)


def test_a_fix_to_a_page_that_the_branch_lacks_is_not_missing(project):
    project.origin.commit({"docs/next.md": prose("future")})
    project.fix(1, step=1, path="docs/next.md")
    assert journey(project, 1) == ("unreleased",)


def test_a_release_cut_from_a_copy_of_the_history_is_known_by_its_text(project):
    origin, line = project.origin, "The queue guide explains step 4 of the queue work in 28 words.\n"
    project.fix(1, step=1)
    base, began = origin.head(), origin.now
    deletion = origin.replace(PAGE, line, "")
    copied = (origin.folder / PAGE).read_text()
    project.fix(2, step=2)
    project.fix(3, step=3)
    origin.replace(PAGE, "stage 3 ", "phase 3 ")
    origin.branch("product", "v1.0")
    origin.commit({PAGE: None, "docs/guide/a.md": copied}, "Import the docs")
    project.release("v1.1", "product")
    assert [journey(project, number)[0] for number in (1, 2, 3)] == ["v1.1", "unreleased", "unknown"]
    assert (
        traced(project).journey(PullSummary(9, True, began, "main", base, deletion, deletion, (), ())).tag.name
        == "v1.1"
    )


def test_a_pull_request_whose_commits_are_unknown_is_not_judged(project):
    project.propose(1, step=1)
    project.threads[1] = replace(project.threads[1], state="merged", head_sha="f" * 40, merge_sha="--all")
    assert journey(project, 1) == ("unknown",)


@pytest.mark.parametrize(
    ("message", "numbers"),
    [
        ("Cherry pick #12 from main", [12]),
        ("CHERRY-PICK of PR #12, #13 and #14\r\n", [12, 13, 14]),
        ("[stable] Backport: #7", [7]),
        ("Fixes #12. We may backport it later, as with #13.", []),
        ("backport " * 7000, []),
    ],
    ids=range(5),
)
def test_messages_name_what_they_pick(message, numbers):
    assert picked_pulls(message) == numbers


def test_in_a_monorepo_an_imported_commit_with_the_same_number_releases_nothing(project):
    project.origin.replace(PAGE, "step 9 ", "stage 9 ", "A change in another repository (#1)")
    project.release("v1.1")
    project.fix(1, step=1, how="squash")
    releases = Releases(project.origin.mirror(shallow=True, **KEYS), map(PullSummary.of, project.threads.values()))
    assert releases.journey(releases.pulls[1]).tag is None
