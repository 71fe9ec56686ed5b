import pytest

from tests.reviews import FLUSH, PAGE, REPO, TEXT, Spec
from tests.support import make_item, missing
from triage.digest import chapters
from triage.digest.scope import DigestScope
from triage.lint.examples.clang import find_clang
from triage.models import Place, Repository
from triage.models.defects import DefectDecision, StoredDefect
from triage.models.digests import Subscription
from triage.services.backup.restore import restore
from triage.services.backup.write import backup
from triage.services.defects.job import lint_docs
from triage.services.docs.mirror_updates import update_mirror
from triage.services.docs.sections import store_sections

DEFECTS = "/api/v1/defects"


@pytest.fixture
def spec(db, data_dir, settings, tmp_path):
    spec = Spec(settings, tmp_path)
    spec.origin.commit({PAGE: TEXT.replace("compleeted", "completed") + "\nAn error has occured in a event.\n"})
    check()
    return spec


def check():
    update_mirror(REPO)
    while lint_docs(REPO):
        pass


def listed(client, **query):
    return client.get(DEFECTS, query).json()["items"]


def wrongs(client, **query):
    return [defect["wrong"] for defect in listed(client, **query)]


def decide(client, decision, **query):
    return client.post(f"/defects/{listed(client, **query)[0]['id']}", {"decision": decision, "back": "/defects"})


def place(item, path=PAGE, section=None):
    Place.objects.get_or_create(item=item, repo=REPO, path=path, section=section, defaults={"rank": 0})
    return item


def defects_of(client, number):
    return client.get(f"/api/v1/items/{REPO}/{number}").json()["defects"]


def test_the_api_lists_the_tips_defects_by_project_repo_path_and_kind(spec, client):
    assert wrongs(client, project="acme", repo=REPO.upper(), path="docs/") == ["occured", "a"]
    assert [(defect["path"], defect["right"]) for defect in listed(client, kind="article")] == [(PAGE, "an")]
    assert wrongs(client, path="doc") == []
    second_page = client.get(client.get(DEFECTS, {"limit": 1}).json()["next"]).json()
    assert (second_page["count"], second_page["items"][0]["wrong"]) == (2, "a")
    assert client.get(DEFECTS, {"repo": "no/such"}).status_code == 422


def test_a_dismissal_outlasts_moved_lines_and_a_backup_until_it_is_taken_back(spec, signed_in):
    decide(signed_in, "dismiss", kind="spelling")
    spec.origin.replace(PAGE, "# API\n", "# API\n\nA new start.\n")
    check()
    saved = backup().decode().splitlines()
    DefectDecision.objects.all().delete()
    restore(saved, {})
    assert (wrongs(signed_in), wrongs(signed_in, dismissed=True)) == (["a"], ["occured"])
    decide(signed_in, "restore", dismissed=True)
    assert wrongs(signed_in) == ["occured", "a"]


def test_an_accepted_word_is_right_wherever_it_comes_later(spec, signed_in):
    assert decide(signed_in, "accept", kind="article").status_code == 400
    decide(signed_in, "accept", kind="spelling")
    spec.origin.commit({"docs/more.md": "Occured is a name of ours.\n"})
    check()
    assert wrongs(signed_in) == ["a"]


def test_only_a_maintainer_decides_and_a_private_source_shows_nothing(spec, client):
    assert decide(client, "dismiss").status_code == 403
    Repository.objects.update(private=True)
    assert listed(client) == []
    assert "occured" not in client.get("/defects").text


def test_a_pull_request_shows_what_it_adds_and_removes_as_of_its_last_push(spec, client):
    place(spec.pull(1, ("occured", "occurred"), (FLUSH, "It is seperate.")))
    assert defects_of(client, 1) is None
    check()
    found = defects_of(client, 1)
    assert [[defect["wrong"] for defect in found[side]] for side in ("added", "removed")] == [["seperate"], ["occured"]]
    assert "It adds 1, removes 1." in client.get(f"/items/{REPO}/1").text
    assert wrongs(client) == ["occured", "a"]
    place(spec.pull(1, ("occured", "occurred")))
    check()
    assert defects_of(client, 1)["added"] == []


def test_an_issue_shows_the_defect_that_it_reports(spec, client):
    place(make_item(2, repo=REPO, title="Typo: occured"))
    place(make_item(3, repo=REPO, title="Events are unclear"))
    assert [defect["wrong"] for defect in defects_of(client, 2)["reported"]] == ["occured"]
    assert defects_of(client, 3)["reported"] == []


def test_an_issue_whose_example_fails_is_confirmed_by_the_compiler(spec, client):
    find_clang() or missing("clang")
    example = "```opencl_c\nkernel void k(global float* a) {\n  a[0] = clamp(a[0]);\n}\n```\n"
    spec.origin.commit({"docs/kernels.md": f"# Kernels\n\n{example}"})
    check()
    store_sections(REPO)
    place(make_item(2, repo=REPO, title="The example is broken"), "docs/kernels.md", "Kernels")
    assert "Confirmed by the compiler" in client.get(f"/items/{REPO}/2").text
    place(make_item(3, "clarification", repo=REPO, title="When do kernels end?"), "docs/kernels.md", "Kernels")
    assert "Confirmed by the compiler" not in client.get(f"/items/{REPO}/3").text


def test_the_digest_has_only_the_defects_that_a_change_brought(spec, maintainer):
    spec.origin.commit({"docs/more.md": "It is seperate.\n"})
    check()
    [found] = chapters.defects(DigestScope.of(Subscription(user=maintainer)))
    assert [line.title for line in found.lines] == ["“seperate” should be “separate”."]


def test_the_page_and_the_map_show_them_as_text(spec, client):
    spec.origin.commit({"docs/more.md": "It is <script> seperate.\n"})
    check()
    store_sections(REPO)
    assert "&lt;script&gt; <del>seperate</del><ins>separate</ins>" in client.get("/defects?kind=spelling").text
    assert "3 defects" in client.get(f"/map/{REPO}/docs").text


def test_a_long_line_is_cut_between_words(spec):
    filler = "Commands finish in order. " * 5
    spec.origin.commit({PAGE: f"{filler}An error has occured here. {filler}\n"})
    check()
    defect = StoredDefect.objects.get(wrong="occured")
    assert defect.before == "…in order. Commands finish in order. Commands finish in order. An error has "
    assert defect.after == " here. Commands finish in order. Commands finish in order. Commands finish in…"
