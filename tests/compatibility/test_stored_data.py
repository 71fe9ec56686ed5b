"""What users stored with a release opens whole in today's code."""

import hashlib

import requests

from tests.compatibility.clients import ITEMS, Api, Browser, stored_values
from tests.compatibility.fixtures import load_database, recorded, trimmed_to
from tests.compatibility.sample import NEW_GLOSSARY_REPORT, PASSWORD
from tests.servers import until
from tests.system.product import GUIDE, ROOT


def assert_everything_is_there(site, expected):
    apis = {kind: Api(site, token) for kind, token in expected["tokens"].items()}
    assert trimmed_to(expected["values"], stored_values(apis["writing"])) == expected["values"]

    reads = {kind: api.request("GET", "/views").status_code for kind, api in apis.items()}
    assert reads == {"writing": 200, "reading": 200, "revoked": 401, "removed": 401}
    assert apis["reading"].request("PATCH", f"{ITEMS}/6", {"priority": "low"}).status_code == 403
    assert apis["writing"].send("PATCH", f"{ITEMS}/6", {"priority": "low"})["priority"] == "low"
    assert [item["number"] for item in apis["reading"].get("/items?q=misspells")["items"]] == [2]

    browser = Browser(site)
    browser.submit("/sign-in", username="mira", password=PASSWORD)
    assert "mira-gh" in browser.open("/account").text
    assert "noor" in browser.open("/team").text
    for page in ("/", "/queue", f"{ITEMS}/1", "/agenda/Acme", "/digest/past/1", "/model", "/sources"):
        assert browser.open(page).status_code == 200, page

    requests.post(site.url + expected["unsubscribe_path"], data={"List-Unsubscribe": "One-Click"}).raise_for_status()
    states = {each["address"]: each["state"] for each in apis["writing"].get("/subscriptions")["items"]}
    assert states == {"mira@example.org": "active", "editors@example.org": "ended"}


def test_a_database_opens_whole(release, database, site, redis):
    expected = recorded(release, database)
    load_database(release, site)
    site.env["REDIS_URL"] = redis.url  # with no worker, so that no job changes or mends anything
    site.up()
    api = Api(site, expected["tokens"]["writing"])
    trainings = expected["model"]["trainings"]
    assert trimmed_to(trainings, api.get("/model")["trainings"]) == trainings
    assert_everything_is_there(site, expected)


def test_a_backup_restores_whole(release, site, redis):
    site.run("restore", release / "backup.jsonl")
    site.env["REDIS_URL"] = redis.url
    site.up()
    assert_everything_is_there(site, recorded(release, "sqlite"))


def test_pending_jobs_run_and_lose_nothing(release, database, site, hub):
    expected = recorded(release, database)
    load_database(release, site)
    pending = pending_jobs(site)
    assert {"write_back", "refresh", "collect", "mirror"} <= {name for name, _ in pending}
    site.up()
    api = Api(site, expected["tokens"]["writing"])
    until(lambda: [write["outcome"] for write in api.get(f"{ITEMS}/3")["write_back"]] == ["done"])
    assert list(hub.repo(GUIDE).threads[3]["labels"]) == ["unclear"]
    until(lambda: not {due_at for _, due_at in pending} & {due_at for _, due_at in pending_jobs(site)})
    assert site.sql("SELECT name, error FROM triage_job WHERE error <> ''") == []
    assert len(hub.writes) == 1  # what the release had written is not written again
    decisions = expected["values"]["decisions"]
    assert trimmed_to(decisions, stored_values(api)["decisions"]) == decisions
    until(lambda: api.send("POST", "/analyze", NEW_GLOSSARY_REPORT)["category"] == "maintenance")  # learned again
    assert "Traceback" not in site.log


def pending_jobs(site):
    return set(site.sql("SELECT name, due_at FROM triage_job WHERE due_at IS NOT NULL"))


def test_released_migrations_are_never_edited(release):
    for name, digest in recorded(release, "interfaces")["migrations"].items():
        assert hashlib.sha256((ROOT / "triage/migrations" / name).read_bytes()).hexdigest() == digest, name
