import pytest

from tests.repos import Origin, prose
from tests.reviews import FLUSH, PAGE, REPO, TEXT, WAIT, Spec
from tests.support import make_item
from triage.models import Repository
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import update_mirror
from triage.sources import Source

TYPO = ("compleeted", "completed")
NEW_HOME = "acme/monorepo"


def read(client, number=1):
    return client.get(f"/api/v1/items/{REPO}/{number}").json()


def wordings(client):
    return [
        (each["repo"], each["still_needed"], each["made"], each["paths"]) for each in read(client)["merge"]["wordings"]
    ]


def test_the_answer_follows_the_tip(spec, client):
    spec.pull(1, TYPO)
    spec.sync()
    assert read(client)["applies"] == "clean"
    spec.origin.replace(PAGE, "compleeted", "finished")
    spec.sync()
    assert read(client)["applies"] == "conflict"
    spec.origin.replace(PAGE, "finished", "completed")
    spec.sync()
    assert (read(client)["applies"], read(client)["merge"]["superseded"]) == ("already_applied", True)


def test_a_superseded_pull_request_gets_a_closing_reply_that_names_the_other(spec, client):
    spec.pull(1, TYPO)
    spec.pull(2, ("must", "may"), state="merged")
    spec.pull(3, TYPO, state="merged")
    spec.pull(4, ("may", "can"), state="merged")
    spec.sync()
    item = read(client)
    assert (item["merge"]["applied_by"], item["draft_reply"]["action"]) == (f"{REPO}#3", "close")
    assert "It came with #3." in item["draft_reply"]["body"]


def test_an_empty_pull_request_is_not_called_superseded(spec, client):
    spec.pull(1)
    spec.sync()
    assert (read(client)["applies"], read(client)["draft_reply"]["action"]) == ("already_applied", "comment")


def test_a_conflict_names_its_section_and_the_pull_request_that_caused_it(spec, client):
    item = spec.pull(1, TYPO, ("must", "may"))
    spec.pull(2, ("step 3 of the order", "part 3 of the order"), state="merged")
    culprit = spec.pull(3, ("blocks the host", "stalls the host"), state="merged")
    spec.pull(4, ("step 9 of the order", "part 9 of the order"), state="merged")
    spec.sync()
    (conflict,) = read(client)["merge"]["conflicts"]
    assert (conflict["path"], conflict["sections"], conflict["caused_by"]) == (PAGE, ["API > Events"], f"{REPO}#3")
    assert wordings(client) == [(REPO, 2, 0, [PAGE])]
    page = client.get(item.get_absolute_url()).text
    assert "“Events”" in page and culprit.get_absolute_url() in page


def test_the_cause_is_sought_inside_a_merged_branch(spec, client):
    spec.pull(1, TYPO)
    spec.origin.branch("staging")
    cause = spec.origin.replace(PAGE, "blocks the host", "stalls the host")
    spec.origin.replace(PAGE, "must", "may")
    spec.origin.switch("main")
    spec.origin.merge("staging", "Merge staging")
    spec.sync()
    assert read(client)["merge"]["conflicts"][0]["commit"] == cause


def test_a_conflict_whose_words_are_already_there_is_superseded(spec, client):
    spec.pull(1, TYPO)
    spec.origin.replace(PAGE, WAIT, WAIT.replace(*TYPO).replace(" each", "\neach"))
    spec.sync()
    assert (read(client)["applies"], read(client)["merge"]["superseded"]) == ("conflict", True)


def test_a_removal_is_not_called_made_when_the_words_were_only_reworded(spec, client):
    spec.origin.replace(PAGE, FLUSH, f"{FLUSH} It never blocks the caller.")
    spec.pull(1, (" It never blocks the caller.", ""))
    spec.origin.replace(PAGE, "It never blocks the caller.", "It blocks no caller.")
    spec.sync()
    assert (read(client)["applies"], read(client)["merge"]["superseded"]) == ("conflict", False)


def test_one_edit_that_is_still_needed_keeps_it_from_being_superseded(spec, client):
    spec.pull(1, TYPO, (FLUSH, f"{FLUSH} It never blocks."))
    spec.origin.replace(PAGE, WAIT, WAIT.replace(*TYPO).replace(" each", "\neach"))
    spec.sync()
    assert (read(client)["merge"]["superseded"], wordings(client)) == (False, [(REPO, 1, 1, [PAGE])])
    assert "Could you please rebase it?" in read(client)["draft_reply"]["body"]


def test_words_are_followed_into_another_file_and_markup(spec, client):
    spec.pull(1, TYPO)
    moved = f"Events\n======\n\n{prose('marker')}\n{WAIT.replace('list', '``list``')}\n"
    spec.origin.commit({PAGE: None, "docs/events.rst": moved})
    spec.sync()
    assert read(client)["merge"]["conflicts"][0]["removed"]
    assert wordings(client) == [(REPO, 1, 0, ["docs/events.rst"])]


def test_words_are_followed_into_the_repository_that_the_docs_moved_to(db, data_dir, settings, tmp_path, client):
    new_home = Source(repo=NEW_HOME, project="Acme", docs=["/spec/docs/"], shallow=True)
    spec = Spec(settings, tmp_path, new_home, moved_to={"repo": NEW_HOME, "prefix": "spec/"})
    there, path = Origin(tmp_path / f"{NEW_HOME}.git"), f"spec/{PAGE}"
    there.commit({path: TEXT})
    item = spec.pull(1, TYPO)
    update_mirror(NEW_HOME)
    spec.sync()
    assert (read(client)["applies"], wordings(client)) == ("clean", [(NEW_HOME, 1, 0, [path])])
    there.replace(path, *TYPO)
    update_mirror(NEW_HOME)
    spec.sync()
    assert read(client)["merge"]["superseded"]

    Repository.objects.filter(source_name=NEW_HOME).update(private=True)
    assert (read(client)["merge"]["superseded"], wordings(client)) == (False, [])
    assert NEW_HOME not in client.get(item.get_absolute_url()).text


def test_it_is_tried_against_the_branch_that_it_asks_for(spec, client):
    spec.origin.git("branch", "release")
    spec.origin.replace(PAGE, *TYPO)
    spec.pull(1, TYPO, start="release", base_ref="release")
    spec.sync()
    assert (read(client)["applies"], read(client)["merge"]["branch"]) == ("clean", "release")


@pytest.mark.parametrize("head", ["", "f" * 40])
def test_without_its_commits_it_is_unknown(spec, client, head):
    make_item(1, repo=REPO, kind="pull", base_sha=spec.origin.head(), head_sha=head)
    spec.sync()
    assert (read(client)["applies"], read(client)["merge"]["reason"]) == (
        "unknown",
        "Its commits are not in the mirror.",
    )


def test_merging_writes_nothing_to_the_mirror(spec):
    source = spec.pull(1, TYPO).repository.source
    spec.origin.replace(PAGE, "compleeted", "finished")
    update_mirror(REPO)
    objects = mirror_of(source).folder / "objects"
    before = set(objects.rglob("*"))
    spec.sync()
    assert set(objects.rglob("*")) == before
