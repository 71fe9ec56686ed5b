import pytest

from tests.services.github.conftest import DOCS
from tests.services.patches.conftest import QUEUES
from tests.standin import Fault
from triage.models.patches import Bundle, Submission
from triage.services.backup.restore import restore
from triage.services.backup.write import backup


@pytest.fixture
def route(shop):
    return shop.pick(items=[f"{DOCS}#1"])


def state(shop, route):
    return shop.call("get", route)["pull_request"]["state"]


def test_it_is_opened_as_previewed_and_only_when_sent(shop, route):
    shop.open_pull_requests(steps=2)
    assert shop.github.writes == []
    preview = shop.call("get", f"{route}/pull-request")
    assert shop.send(route) == shop.send(route)
    shop.open_pull_requests()
    [pull], branch = shop.pulls(), Submission.objects.get().branch
    assert (pull["title"], pull["body"], pull["head"]) == (preview["title"], preview["body"], f"docs-robot:{branch}")
    assert pull["body"].endswith(f"Fixes {DOCS}#1\n\nSent on behalf of @mira-gh.") and state(shop, route) == "posted"
    logged = shop.origin.git("log", "--format=%ae %B", f"main..{branch}")
    assert logged == f"mira@example.org {preview['message']}".strip()
    assert logged.endswith("Signed-off-by: Mira Lund <mira@example.org>")
    shop.apply(shop.call("get", f"{route}/patch"))
    assert shop.origin.git("diff", branch) == ""


def test_a_fix_is_in_one_pull_request_until_that_is_closed(shop, route, signed_in):
    [doubled] = [defect["id"] for defect in shop.call("get", "/defects?kind=doubled")["items"]]
    shop.pick(defects=[doubled])
    assert "Picked" in signed_in.get("/defects").text
    shop.send(route)
    shop.open_pull_requests()
    page = signed_in.get("/defects")
    assert "Sent" in page.text and doubled not in page.context["to_pick"]
    second = shop.call("get", shop.pick(items=[f"{DOCS}#1"], defects=[doubled]))
    assert not second["diff"] and all("has sent it already" in pick["left_out"] for pick in second["picks"])
    shop.github.upsert(DOCS, Submission.objects.get().number, state="closed")
    shop.sync()
    assert shop.send(shop.pick(items=[f"{DOCS}#1"]))["state"] == "waiting"


def test_the_same_edit_is_not_sent_twice(shop):
    shop.send(shop.pick(edits=[shop.edit("An event", "A marker")["id"]]))
    twin = shop.pick(edits=[shop.edit("An event", "A marker", lines=(11, 11))["id"]])
    assert "same patch already" in shop.send(twin, status=409)["error"]


def test_a_typed_message_cannot_close_an_issue_that_was_taken_out(shop, route):
    shop.pick(edits=[shop.edit("An event", "A marker")["id"]])
    shop.call("patch", route, {"message": f"Mend\n\nFixes {DOCS}#1", "unpick": [f"item:{DOCS}#1"]})
    shop.run()
    assert "would close" in shop.api.call("get", f"{route}/pull-request").json()["error"]
    shop.call("patch", route, {"message": "Mend\n\nCo-authored-by: Noor <noor@example.org>"})
    assert "<noor@example.org>\nSigned-off-by: Mira" in shop.call("get", f"{route}/pull-request")["message"]


def test_a_restored_patch_that_was_sent_shows_what_was_sent(shop, route):
    sent = shop.call("get", route)
    shop.send(route)
    shop.open_pull_requests()
    shop.apply(shop.call("get", f"{route}/patch"))
    shop.origin.commit({})
    shop.sync()
    saved = backup().decode().splitlines()
    Submission.objects.all().delete()
    Bundle.objects.all().delete()
    restore(saved, {})
    shop.run()
    [restored] = shop.call("get", "/bundles")["items"]
    assert [restored[key] for key in ("diff", "commit", "picks")] == [sent["diff"], sent["commit"], sent["picks"]]


@pytest.mark.parametrize("path", ["/git/refs", "/pulls"])
def test_a_lost_answer_opens_no_second(shop, route, path):
    shop.github.faults = [Fault("drop", path=path, verb="POST")]
    shop.send(route)
    shop.open_pull_requests()
    assert (shop.github.struck["drop"], len(shop.pulls()), state(shop, route)) == (1, 1, "posted")


def test_nothing_goes_without_the_opt_in_in_a_dry_run_unseen_or_once_taken_back(shop, route):
    shop.configure(pull_requests=False)
    shop.call("post", f"{route}/pull-request", {"digest": ""}, status=403)
    shop.configure(mode="dry_run")
    assert shop.send(route)["state"] == "dry_run"
    shop.configure()
    digest = shop.call("get", f"{route}/pull-request")["digest"]
    shop.call("patch", route, {"message": "Other words"})
    shop.call("post", f"{route}/pull-request", {"digest": digest}, status=409)
    shop.send(route)
    assert shop.call("delete", f"{route}/pull-request")["state"] == "cancelled"
    shop.open_pull_requests(steps=3)
    assert shop.github.writes == []


def test_it_is_held_if_a_file_has_changed_and_after_a_restore(shop, route):
    shop.send(route)
    saved = backup().decode().splitlines()
    Submission.objects.all().delete()
    restore(saved, {})
    shop.open_pull_requests(steps=3)
    assert state(shop, route) == "held"
    shop.call("delete", f"{route}/pull-request")
    shop.run()
    shop.send(route)
    shop.origin.commit({"docs/queues.md": f"{QUEUES}\nMore.\n"})
    shop.run("mirror")
    shop.open_pull_requests(steps=3)
    assert "docs/queues.md has changed" in shop.call("get", route)["pull_request"]["error"]
    assert shop.github.writes == []


def test_a_token_that_may_not_write_fails_with_advice(shop, route, settings):
    settings.GITHUB_TOKEN = "readonly"
    shop.send(route)
    shop.open_pull_requests(steps=3)
    assert "classic token" in shop.call("get", route)["pull_request"]["error"] and state(shop, route) == "failed"
