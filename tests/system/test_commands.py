import json
import re

import pytest
import requests

from tests.servers import until
from tests.system.product import GUIDE, SPEC, THREADS

REPORT = {
    "repo": GUIDE,
    "kind": "issue",
    "title": "Typo in the docs",
    "body": "> can recieve one message from the mailbox",
}


def test_up_syncs_serves_and_signs_in_by_its_link(site):
    up = site.up()
    until(lambda: sum(item["analysis"] == "done" for item in site.items()) == sum(THREADS.values()))
    browser = requests.Session()
    assert "Sign out" in browser.get(re.search(r"http\S+/sign-in/\S+", site.log)[0]).text
    assert site.get("/static/base.css").ok
    assert site.env["GITHUB_TOKEN"] not in site.log + site.get("/sources").text
    assert "Cannot listen" in site.run("up", "--port", str(site.port), status=1).stderr
    up.terminate()
    assert (up.wait(), site.listening) == (0, False)


def test_the_server_does_not_outlive_a_killed_up(site):
    site.up().kill()
    until(lambda: not site.listening)


@pytest.mark.parametrize(
    ("variables", "why"),
    [({"GITHUB_TOKEN": "bad"}, "GITHUB_TOKEN"), ({"GITHUB_API_URL": "http://127.0.0.1:9"}, "reach")],
)
def test_without_github_up_starts_and_says_why(make_site, variables, why):
    site = make_site(**variables)
    site.up()
    until(lambda: why in site.get("/").text and why in site.log)


def test_sync_finishes_the_other_sources_and_then_fails(site):
    with (site.folder / "sources.toml").open("a") as sources:
        sources.write('[[source]]\nrepo = "acme/missing"\nproject = "Acme"\n')
    assert "acme/missing" in site.run("sync", status=1).stderr.splitlines()[-1]
    assert len(site.results()) == sum(THREADS.values())


def test_a_missing_mirror_is_only_a_warning(site):
    assert f"Warning: the docs of {SPEC}" in site.run("sync", "--repo", SPEC.upper()).stderr
    assert len(site.results()) == THREADS[SPEC]
    assert "is not a source" in site.run("sync", "--repo", "acme/other", status=1).stderr


def test_analyze_answers_each_line_in_order_and_stores_nothing(site):
    bad = ["{", json.dumps(REPORT | {"kind": "poem"}), json.dumps(REPORT | {"ref": "0" * 40}), "x" * 5_000_000]
    lines = [
        "\ufeff" + json.dumps(REPORT),
        *bad,
        "",
        json.dumps(REPORT | {"repo": SPEC, "kind": "Issue", "body": None}),
    ]
    done = site.run("analyze", text="\r\n".join(lines), status=1)
    first, *errors, last = map(json.loads, done.stdout.splitlines())
    assert (first["category"], first["places"][0]["path"]) == ("syntax_error", "docs/messages.rst")
    for answer, cause in zip(
        errors, ["line 2: Invalid JSON", "line 3: kind", "line 4: ref", "line 5: a line"], strict=True
    ):
        assert answer["error"].startswith(cause)
    assert (last["places"], site.results()) == ([], {})
    assert f"Warning: the docs of {SPEC}" in done.stderr


@pytest.mark.parametrize(
    "name", ["DATABASE_URL", "REDIS_URL", "EMAIL_URL", "GITHUB_TOKEN", "TRIAGE_BASE_URL", "TRIAGE_REQUIRE_SIGN_IN"]
)
def test_a_bad_setting_is_named_but_not_shown(make_site, name):
    (line,) = make_site(**{name: "my secret"}).run("sync", status=1).stderr.splitlines()
    assert line.startswith(name) and "my secret" not in line


def test_links_lead_to_where_up_runs(make_site):
    site = make_site()
    site.up()
    assert "Sign out" in requests.get(site.run("sign_in_link", "mira").stdout.strip()).text
    assert f"{site.url}/" in site.run("digest", "--preview").stdout
    site.env["TRIAGE_BASE_URL"] = "https://triage.example.org"
    assert site.run("sign_in_link", "mira").stdout.startswith("https://triage.example.org/")


def test_sync_names_a_docs_entry_that_matches_no_file(make_site):
    site = make_site()
    sources = site.folder / "sources.toml"
    sources.write_text(sources.read_text().replace('["/docs/"]', '["./docs/", "/Manual/", "!/drafts/"]'))
    (warning,) = re.findall("Warning: .*", site.run("sync", "--repo", GUIDE).stderr)
    assert "/Manual/" in warning and "docs/" not in warning and "drafts" not in warning
    assert site.results()[f"{GUIDE}#4"]["places"][0][0] == "docs/messages.rst"


def test_analyze_names_a_misspelt_key_once(make_site):
    line = json.dumps(REPORT | {"Boddy": "text", "ticket": 7})
    warnings = re.findall("Warning: .*", make_site().run("analyze", text=f"{line}\n{line}").stderr)
    assert warnings == ["Warning: line 1: the key 'Boddy' is skipped. Did you mean body?"]
