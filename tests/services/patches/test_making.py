from tests.services.github.conftest import DOCS
from tests.services.patches.conftest import PIPES, QUEUES
from triage.models import Repository
from triage.models.defects import LintPass, StoredDefect
from triage.models.patches import Bundle, PassageEdit
from triage.models.topics import CallOutcome, Topic
from triage.services.backup.restore import restore
from triage.services.backup.write import backup

PATCH = f"/items/{DOCS}/1/patch"


def test_an_issues_patch_mends_every_place_and_goes_when_the_docs_are_mended(shop, anyone):
    patch = anyone.call("get", PATCH).content
    assert [row["item"] for row in anyone.read("/patches")["items"]] == [f"{DOCS}#1"]
    assert "+A packet is submitted once." in shop.call("get", f"/items/{DOCS}/1/brief").decode()
    Repository.objects.update(private=True)
    assert anyone.call("get", PATCH).status_code == 404 and anyone.read("/patches")["count"] == 0
    assert shop.apply(patch) == [text.replace("submited", "submitted") for text in (QUEUES, PIPES)]
    shop.origin.commit({})
    shop.sync()
    shop.call("get", PATCH, status=404)


def test_a_patch_that_does_only_part_says_so_and_does_not_close_its_issue(shop, anyone):
    body = f"{shop.site.item(1).thread.body} Also, `<b>flushed` should be `drained`."
    shop.github.upsert(DOCS, 1, body=body)
    shop.sync()
    assert "<del>&lt;b&gt;flushed</del>" in anyone.get(f"/items/{DOCS}/1").text
    assert "only part of what the report asks" in shop.call("get", f"/items/{DOCS}/1/brief").decode()
    assert shop.call("get", shop.pick(items=[f"{DOCS}#1"]))["message"].endswith(f"\n\nSee {DOCS}#1\n")


def test_an_edit_is_linted_follows_its_passage_and_outlives_a_change_to_it(shop):
    edit = shop.edit("ends when", "ends and and is freed when")
    assert [defect["kind"] for defect in edit["added_defects"]] == ["doubled"]
    shop.origin.commit({"docs/queues.md": f"A new start.\n\n{QUEUES}"})
    shop.sync()
    assert "An event ends and and is freed" in shop.apply(shop.call("get", f"/edits/{edit['id']}/patch"))[0]
    shop.origin.commit({"docs/queues.md": QUEUES.replace("An event", "A marker")})
    shop.sync()
    late = shop.call("get", f"/edits/{edit['id']}")
    assert (late["diff"], late["text"]) == ("", edit["text"]) and "have been changed since" in late["problem"]


def test_picks_make_one_patch_with_a_message_and_come_back_from_a_backup(shop):
    defects = [defect["id"] for defect in shop.call("get", "/defects")["items"]]
    route = shop.pick(items=[f"{DOCS}#1"], edits=[shop.edit("An event", "A marker")["id"]], defects=defects)
    assert [pick["left_out"] for pick in shop.call("get", route)["picks"]] == [None] * 5
    assert shop.call("get", route)["message"].endswith(f"\n\nFixes {DOCS}#1\n")
    shop.call("patch", route, {"message": "Mend the queues\r\n"})
    saved = backup().decode().splitlines()
    Bundle.objects.all().delete()
    for model in (PassageEdit, StoredDefect, LintPass):
        model.objects.all().delete()
    restore(saved, {})
    shop.run()
    patch = shop.call("get", f"/bundles/{Bundle.objects.get().id}/patch")
    mended = QUEUES.replace("submited", "submitted").replace("An event", "A marker").replace("the the", "the")
    assert patch.startswith(b"Mend the queues\n---\n") and shop.apply(patch)[0] == mended


def test_an_issue_whose_words_an_edit_has_changed_is_left_out_and_not_closed(shop):
    edit = shop.edit("submited", "handed", lines=(7, 7))
    bundle = shop.call("get", shop.pick(items=[f"{DOCS}#1"], edits=[edit["id"]]))
    assert [bool(pick["left_out"]) for pick in bundle["picks"]] == [True, False]
    assert "Fixes" not in bundle["message"] and "pipes.md" not in bundle["diff"]


def test_the_pages_lead_from_a_passage_to_a_pull_request(shop, signed_in):
    item = shop.site.item(1)
    assert "+A packet is submitted once." in signed_in.get(item.get_absolute_url()).text
    editor = signed_in.post("/patches/edits", {"place": item.places.first().id}).url
    assert "Reading the passage" in signed_in.get(editor).text
    shop.run()
    typed = PassageEdit.objects.get().text.replace("submited", "<script>sent").replace("\n", "\r\n")
    bundle = signed_in.post(editor, {"text": typed, "pick": ""}).url
    shop.run()
    for page in (editor, bundle):
        assert "&lt;script&gt;sent" in signed_in.get(page).text and "<script>sent" not in signed_in.get(page).text
    form = {"message": "Say sent", "author_name": "Mira", "author_email": "mira", "preview": ""}
    refused = signed_in.post(bundle, form)
    assert refused.status_code == 400 and "Say sent" in refused.text
    preview = signed_in.post(bundle, form | {"author_email": "mira@example.org"}, follow=True)
    assert "Signed-off-by: Mira &lt;mira@example.org&gt;" in preview.text
    sent = signed_in.post(f"{bundle}/pull-request", {"digest": preview.context["preview"].digest}, follow=True)
    assert "On its way" in sent.text and "Events" in signed_in.get("/patches?q=events").text


def test_an_edit_for_an_issue_begins_with_what_its_call_agreed(shop, maintainer):
    about = {"project": "Acme", "user": maintainer, "kind": "agreed", "sentence": 'Replace "before" with "after".'}
    CallOutcome.objects.create(topic=Topic.objects.create(project="Acme"), **about).items.add(shop.site.item(1))
    where = {"repo": DOCS, "path": "docs/queues.md", "start_line": 7, "end_line": 7, "item": f"{DOCS}#1"}
    route = f"/edits/{shop.call('post', '/edits', where, 202)['id']}"
    shop.run()
    assert "+The flush call returns after any command" in shop.call("get", route)["diff"]
    assert "A call agreed" in shop.call("get", f"/items/{DOCS}/1/brief").decode()


def test_a_bundle_follows_its_issues_and_what_is_set_aside(shop):
    [doubled] = shop.call("get", "/defects?kind=doubled")["items"]
    route = shop.pick(items=[f"{DOCS}#1"], defects=[doubled["id"]])
    shop.origin.commit({"docs/queues.md": f"A new start.\n\n{QUEUES}"})
    for name in ("mirror", "picks"):  # before the analysis has moved the issue's place
        shop.run(name)
    shop.sync()
    assert [pick["left_out"] for pick in shop.call("get", route)["picks"]] == [None, None]
    shop.call("patch", f"/defects/{doubled['id']}", {"dismissed": True})
    shop.run()
    assert "set aside" in shop.call("get", route)["picks"][1]["left_out"]
    shop.github.upsert(DOCS, 1, state="closed")
    shop.sync()
    assert "is closed" in shop.call("get", route)["picks"][0]["left_out"]


def test_an_accepted_word_is_no_defect_of_an_edit(shop):
    assert shop.edit("An event", "A submited event")["added_defects"]
    shop.call(
        "patch", f"/defects/{shop.call('get', '/defects?kind=spelling')['items'][0]['id']}", {"word_accepted": True}
    )
    assert shop.edit("submited event", "submited marker")["added_defects"] == []


def test_a_commit_has_the_projects_prefix_and_calls_an_edit_no_error(shop):
    shop.site.configure({"repo": DOCS, "docs": ["/docs/"], "commit_prefix": "[Doc]"})
    route = shop.pick(edits=[shop.edit("An event", "A marker")["id"]])
    assert shop.call("get", route)["message"].startswith("[Doc] Revise queues.md\n\n- docs/queues.md: reword line 11")
    assert "subject with `[Doc]`" in shop.call("get", f"/items/{DOCS}/1/brief").decode()


def test_an_issues_edit_is_resumed_after_its_lines_move_and_takes_up_a_later_agreement(shop, signed_in, maintainer):
    def press_edit():
        shop.run("passages")
        return signed_in.post("/patches/edits", {"place": shop.site.item(1).places.first().id}).url

    editor = press_edit()
    shop.origin.commit({"docs/queues.md": f"# First\n\nA new start.\n\n{QUEUES}"})
    shop.sync()
    about = {"project": "Acme", "user": maintainer, "kind": "agreed", "sentence": 'Replace "before" with "after".'}
    CallOutcome.objects.create(topic=Topic.objects.create(project="Acme"), **about).items.add(shop.site.item(1))
    assert press_edit() == editor and "returns after any" in PassageEdit.objects.get().text


def test_a_defects_lines_can_be_edited(shop, signed_in):
    [doubled] = shop.call("get", "/defects?kind=doubled")["items"]
    editor = signed_in.post("/patches/edits", {"defect": doubled["id"]}).url
    shop.run()
    assert "when the the work does." in signed_in.get(editor).text


def test_a_message_that_was_not_touched_goes_on_following_the_picks(shop, signed_in):
    shown = shop.call("get", shop.pick(items=[f"{DOCS}#1"]))
    route = shop.pick(edits=[shop.edit("An event", "A marker")["id"]])
    signed_in.post(f"/patches/{shown['id']}", {"message": shown["message"], "made_message": shown["message"]})
    assert "reword line 11" in shop.call("get", route)["message"]
