import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.repos import Origin
from triage.management import lint
from triage.sources import Source, Sources


@pytest.fixture
def origin(tmp_path):
    origin = Origin(tmp_path / "server/acme/manual.git")
    origin.commit({"docs/a.md": "It has occured.\n", "notes.md": "It is seperate.\n", ".gitignore": "/built/\n"})
    return origin


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = lint.main([*map(str, arguments), "--no-compile"])
        return status, *capsys.readouterr()

    return run


def test_text_names_each_place_from_the_current_folder(run, origin, monkeypatch):
    monkeypatch.chdir(origin.folder)
    assert run("docs") == (1, "docs/a.md:1:8: spelling: “occured” should be “occurred”.\n", "1 defect in 1 file.\n")
    assert run("docs", "--accept", "occured")[:2] == (0, "")


def test_json_is_a_line_for_each_defect(run, origin):
    _, out, _ = run(origin.folder, "--path", "./docs/", "--format", "json")
    expected = {
        "repo": None,
        "path": "docs/a.md",
        "line": 1,
        "kind": "spelling",
        "wrong": "occured",
        "right": "occurred",
    }
    assert json.loads(out).items() >= expected.items()


def test_sarif_has_the_place_the_fix_and_a_fingerprint(run, origin):
    [result] = json.loads(run(origin.folder, "--exclude", "/*.md", "--format", "sarif")[1])["runs"][0]["results"]
    region = {"startLine": 1, "startColumn": 8, "endLine": 1, "endColumn": 15}
    assert result["locations"][0]["physicalLocation"] == {"artifactLocation": {"uri": "docs/a.md"}, "region": region}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "occurred"}
    assert result["partialFingerprints"]["docTriage/v1"].endswith(":1")


def test_a_file_name_cannot_start_a_workflow_command(run, tmp_path):
    (tmp_path / "a,b\n::stop.md").write_text("It has occured.")
    [line] = run(tmp_path, "--format", "github")[1].splitlines()
    assert line.startswith("::error file=a%2Cb%0A%3A%3Astop.md,line=1,col=8,")


def test_the_patch_leaves_the_folder_clean(run, origin):
    subprocess.run(["git", "apply"], cwd=origin.folder, input=run(origin.folder, "--format", "patch")[1].encode())
    assert run(origin.folder)[0] == 0


def test_what_git_ignores_and_what_a_link_leads_to_are_not_read(run, origin, tmp_path):
    (origin.folder / "built").mkdir()
    for file in (origin.folder / "built/b.md", tmp_path / "outside.md"):
        file.write_text("We recieve it.")
    (origin.folder / "link.md").symlink_to(tmp_path / "outside.md")
    assert "recieve" not in run(origin.folder)[1]


def test_base_reports_what_the_branch_added_since_it_left(run, origin):
    origin.branch("topic")
    origin.commit({"docs/b.md": "We recieve it.\n"})
    origin.switch("main")
    origin.commit({"docs/a.md": "It has occurred.\n"})
    origin.switch("topic")
    for folder in (origin.folder, origin.folder / "docs"):
        status, out, err = run(folder, "--base", "main")
        assert (status, out.count("\n"), "recieve" in out) == (1, 1, True)
        assert err == "The change adds 1 defect and removes 0.\n"
    assert run(origin.folder, "--base", "topic")[0] == 0


def test_a_mirror_is_made_on_demand_and_read_with_its_sources_settings(run, origin, settings, tmp_path):
    settings.FILE_SOURCES = Sources(Source(repo="acme/manual", project="Acme", docs=("/docs/",)))
    settings.DATA_DIR, settings.GITHUB_SERVER_URL = tmp_path / "data", (tmp_path / "server").as_uri()
    first = origin.head()
    [defect] = map(json.loads, run("--repo", "ACME/manual", "--format", "json")[1].splitlines())
    assert (defect["repo"], defect["path"]) == ("acme/manual", "docs/a.md")
    fixed = origin.commit({"docs/a.md": "It has occurred.\n"})
    assert run("--repo", "acme/manual", "--ref", fixed, "--base", first)[0::2] == (
        0,
        "Fetching acme/manual.\nThe change adds 0 defects and removes 1.\n",
    )
    assert run(origin.folder, "--repo", "acme/manual")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nowhere"], "is not a folder"),
        (["--base", "nothing"], "has no commit 'nothing'"),
        (["--path", "other"], "no docs at other"),
        (["--exclude", "*.md"], "no docs here"),
        (["--repo", "no/such"], "not in the sources file"),
        (["--headers", "nowhere"], "no folder of headers"),
    ],
)
def test_it_exits_with_2_when_it_could_not_check(run, origin, monkeypatch, arguments, reason):
    monkeypatch.chdir(origin.folder)
    status, out, err = run(*arguments)
    assert (status, out) == (2, "") and reason in err


def test_it_says_when_clang_is_missing(origin, monkeypatch, capsys):
    monkeypatch.setattr(lint, "find_clang", lambda: None)
    lint.main([str(origin.folder)])
    assert "clang is not installed" in capsys.readouterr().err


@pytest.mark.slow
def test_a_folder_needs_no_database_and_no_data_folder(origin, tmp_path):
    environment = os.environ | {"DATABASE_URL": "broken", "TRIAGE_DATA_DIR": str(tmp_path / "data")}
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "lint", origin.folder]
    assert subprocess.run(command, env=environment, capture_output=True).returncode == 1
    assert not (tmp_path / "data").exists()


def test_a_huge_page_is_refused_and_a_huge_data_file_is_passed_over(run, origin):
    (origin.folder / "data.txt").write_bytes(b"1 " * 2_000_001)
    assert run(origin.folder)[0] == 1
    (origin.folder / "data.txt").rename(origin.folder / "data.md")
    status, _, err = run(origin.folder)
    assert status == 2 and "data.md has more than 4,000,000 bytes" in err


def test_the_repositorys_own_file_accepts_words_and_excludes_files(run, origin):
    (origin.folder / ".doc-triage.toml").write_bytes(b'\xef\xbb\xbfaccept = ["Occured"]\r\nexclude = ["/notes.md"]\r\n')
    assert run(origin.folder)[:2] == (0, "")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("accept = [", "not valid TOML"),
        ('accept = "occured"', "must be a list of strings"),
        ("words = []", "has the key “words”"),
        ('exclude = ["!"]', "not as in .gitignore"),
    ],
)
def test_a_fault_in_the_repositorys_own_file_is_named(run, origin, text, reason):
    (origin.folder / ".doc-triage.toml").write_text(text)
    status, _, err = run(origin.folder)
    assert status == 2 and reason in err


def test_a_shallow_clone_is_told_what_it_lacks(run, origin, tmp_path):
    origin.commit({"docs/b.md": "We recieve it.\n"})
    for depth in "12":
        subprocess.run(["git", "clone", "-q", "--depth", depth, origin.folder.as_uri(), tmp_path / depth], check=True)
    status, _, err = run(tmp_path / "1", "--base", "HEAD^")
    assert status == 2 and "fetch-depth" in err
    assert run(tmp_path / "2", "--base", "HEAD^")[2] == "The change adds 1 defect and removes 0.\n"


def test_a_fault_of_our_own_is_not_taken_for_defects(run, origin, monkeypatch):
    monkeypatch.setattr(lint, "find_defects", lambda *_: 1 / 0)
    assert run(origin.folder)[0] == 2


def test_a_path_may_be_given_as_the_shell_completes_it(run, origin, monkeypatch):
    monkeypatch.chdir(origin.folder)
    for path in ("a.md", "docs/a.md", origin.folder / "docs/a.md"):
        assert run("docs", "--path", path)[2] == "1 defect in 1 file.\n"


def test_a_file_that_is_not_utf_8_gets_no_all_clear(run, tmp_path):
    (tmp_path / "a.md").write_text("It has occured.", encoding="utf-16")
    assert "a.md was not checked" in run(tmp_path)[2]
