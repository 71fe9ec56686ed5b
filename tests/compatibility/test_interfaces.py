"""A program that follows a release's manual keeps working. Additions are fine."""

import json
import re

import pytest
from django.core.management import load_command_class

from tests.compatibility.clients import Api
from tests.compatibility.fixtures import load_database, recorded, trimmed_to
from tests.compatibility.openapi import breaking_changes
from tests.compatibility.sample import NEW_GLOSSARY_REPORT
from tests.system.product import GUIDE
from triage.sources import load_sources

on_sqlite = pytest.mark.parametrize("database", ["sqlite"])
PARAMETERS = {"owner": "acme", "repo": "guide", "number": 1, "project": "Acme", "key": 1}
QUERIES = {"/map": f"?repo={GUIDE}", "/sections": "?q=messages"}

# A value for each variable, in which the word "kept" must reach the settings.
VALUES = {
    "DATABASE_URL": "postgres://triage@127.0.0.1/kept-database",
    "EMAIL_URL": "smtp+tls://kept-mail:password@127.0.0.1:587",
    "GITHUB_API_URL": "http://127.0.0.1/kept-api",
    "GITHUB_SERVER_URL": "http://127.0.0.1/kept-server",
    "GITHUB_TOKEN": "kept-token",
    "REDIS_URL": "redis://kept-redis@127.0.0.1/0",
    "TRIAGE_ALLOWED_HOSTS": "one.example.org, kept-host.example.org",
    "TRIAGE_BASE_URL": "https://kept-base.example.org",
    "TRIAGE_EMAIL_FROM": "kept-sender@example.org",
    "TRIAGE_GITHUB_CLIENT_ID": "kept-client",
    "TRIAGE_GITHUB_CLIENT_SECRET": "kept-oauth",
    "TRIAGE_GITHUB_ORGS": "kept-org",
    "TRIAGE_GITHUB_USERS": "kept-user",
    "TRIAGE_SECRET_KEY": "kept-key-" + "0123456789" * 5,
    "TRIAGE_WEBHOOK_SECRET": "kept-webhook",
}
TRIED_BY_USE = {"TRIAGE_DATA_DIR", "TRIAGE_SOURCES", "TRIAGE_REQUIRE_SIGN_IN", "TRIAGE_DEMO"}


def test_routes_keep_their_parameters_and_fields(release, client, sources):
    assert breaking_changes(recorded(release, "openapi"), client.get("/api/v1/openapi.json").json()) == []


@pytest.mark.parametrize(
    ("schema", "change", "complaint"),
    [
        ("ItemOut", lambda schema: schema["properties"].pop("title"), "items[].title: lost"),
        ("ItemOut", lambda schema: schema["properties"]["title"].update(type="null"), "title: gained"),
        ("Priority", lambda schema: schema["enum"].pop(), "priority: lost"),
        ("NewView", lambda schema: schema["required"].append("icon"), "body.icon: gained"),
        ("NewView", lambda schema: schema["properties"]["name"].update(maxLength=5), "tighter maxLength"),
    ],
)
def test_a_broken_route_is_noticed(release, schema, change, complaint):
    broken = recorded(release, "openapi")
    change(broken["components"]["schemas"][schema])
    assert complaint in "\n".join(breaking_changes(recorded(release, "openapi"), broken))


@on_sqlite
def test_routes_answer(release, site, redis):
    load_database(release, site)
    site.env |= {"REDIS_URL": redis.url, "TRIAGE_REQUIRE_SIGN_IN": "1"}
    site.up()
    api = Api(site, recorded(release, "sqlite")["tokens"]["writing"])
    assert (site.get("/healthz").status_code, site.get("/api/v1/items").status_code) == (200, 401)
    for path, operations in recorded(release, "openapi")["paths"].items():
        if "get" in operations:
            route = path.removeprefix("/api/v1")
            response = api.request("GET", route.format(**PARAMETERS) + QUERIES.get(route, ""))
            assert response.ok or "No release of" in response.text, route  # the sample has no tag


def test_commands_keep_their_flags(release):
    for name, flags in recorded(release, "interfaces")["flags"].items():
        usage = load_command_class("triage", name).create_parser("doc-triage", name).format_help()
        assert set(flags) <= set(re.findall(r"--[\w-]+", usage)), name


@on_sqlite
def test_commands_work_as_the_manual_said(release, site):
    load_database(release, site)
    site.run("migrate", "--noinput")
    site.run("sync", "--repo", GUIDE, "--full")
    answer = json.loads(site.run("analyze", text=json.dumps(NEW_GLOSSARY_REPORT | {"unknown": 1})).stdout)
    assert {"category", "confidence", "reasons", "places"} <= set(answer)
    assert site.run("digest", "--preview", "--to", "mira@example.org").stdout.startswith("Subject: ")
    assert site.run("create_token", "ravi", "--read-only").stdout.splitlines()[-1].startswith("dtr_")
    assert "/sign-in/" in site.run("sign_in_link", "ravi", "--admin").stdout
    site.run("backup", "today.jsonl")
    site.run("restore", "today.jsonl")

    today = [json.loads(line) for line in (site.folder / "today.jsonl").read_text().splitlines()]
    columns = {(row.get("table"), column) for row in today for column in row}
    released = [json.loads(line) for line in (release / "backup.jsonl").read_text().splitlines()]
    assert {(row.get("table"), column) for row in released for column in row} <= columns


@on_sqlite
def test_variables_are_still_read(release, site):
    names = set(recorded(release, "interfaces")["variables"]) - TRIED_BY_USE
    site.env |= {name: VALUES[name] for name in names}
    settings = site.run("diffsettings").stdout
    assert [name for name in names if re.search(r"kept-\w+", VALUES[name])[0] not in settings] == []


def test_sources_files_mean_the_same(release):
    for name, expected in recorded(release, "interfaces")["sources"].items():
        today = [source.model_dump(mode="json") for source in load_sources(release / name).values()]
        assert trimmed_to(expected, today) == expected
