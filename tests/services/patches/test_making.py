from tests.services.github.conftest import DOCS
from tests.services.patches.conftest import PIPES, QUEUES
from triage.models import Repository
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


def test_an_edit_is_linted_follows_its_passage_and_outlives_a_change_to_it(shop):
    edit = shop.edit("ends when", "ends and and is freed when")
    assert [defect["kind"] for defect in edit["added_defects"]] == ["doubled"]
    shop.origin.commit({"docs/queues.md": f"A new start.\n\n{QUEUES}"})
    shop.sync()
    assert "An event ends and and is freed" in shop.apply(shop.call("get", f"/edits/{edit['id']}/patch"))[0]
    shop.origin.commit({"docs/queues.md": QUEUES.replace("An event", "A marker")})
    shop.sync()
    late = shop.call("get", f"/edits/{edit['id']}")
    assert (late["diff"], late["text"]) == ("", edit["text"]) and "has been changed since" in late["problem"]


def test_picks_make_one_patch_with_a_message_and_come_back_from_a_backup(shop):
    defects = [defect["id"] for defect in shop.call("get", "/defects")["items"]]
    route = shop.pick(items=[f"{DOCS}#1"], edits=[shop.edit("An event", "A marker")["id"]], defects=defects)
    assert [pick["left_out"] for pick in shop.call("get", route)["picks"]] == [None] * 5
    assert shop.call("get", route)["message"].endswith(f"\n\nFixes {DOCS}#1\n")
    shop.call("patch", route, {"message": "Mend the queues\r\n"})
    saved = backup().decode().splitlines()
    Bundle.objects.all().delete()
    PassageEdit.objects.all().delete()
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
