"""Have a release write its own fixtures: `python -m tests.compatibility.make_fixtures CHECKOUT`."""

import hashlib
import hmac
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import requests

from tests.compatibility import sample
from tests.compatibility.clients import DELETED, ITEMS, Api, Browser, stored_values
from tests.servers import Postgres, Redis, postgres_folder, until
from tests.system.product import GUIDE, Site

HERE = Path(__file__).parent
PLACE = {"repo": GUIDE, "path": "docs/install.rst", "section": "Install", "start_line": 1, "end_line": 4}
DECISIONS = [
    (1, {"category": "syntax_error", "priority": "high", "owner": "mira", "note": "Zoë’s “find”;\nC:\\new 100%"}),
    (2, {"duplicate_of": "#1"}),
    (3, {"status": "for_discussion", "add_place": PLACE}),
    (4, {"snooze": "2999-01-01", "priority": "low"}),
    (4, {"priority": None}),
    (5, {"snooze": "activity"}),
    (7, {"skip_backport": True}),
    (DELETED, {"priority": "urgent"}),
    *((number, {"category": "maintenance"}) for number in sample.GLOSSARY_NUMBERS),
]
PRINT_SOURCES = (
    "import json, pathlib, sys; from triage.sources import load_sources; "
    "print(json.dumps([each.model_dump(mode='json') for each in load_sources(pathlib.Path(sys.argv[1])).values()]))"
)


def main(checkout):
    version = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]
    folder = HERE / version
    folder.mkdir()
    with Postgres() as postgres, Redis() as redis, tempfile.TemporaryDirectory() as scratch:
        for database, url in (("sqlite", ""), ("postgresql", postgres.url)):
            with sample.sample_github(Path(scratch, f"origin-{database}")) as github:
                site = Site(Path(scratch, database), github, DATABASE_URL=url, PYTHONPATH=str(checkout))
                site.env |= {"TRIAGE_WEBHOOK_SECRET": sample.WEBHOOK_SECRET, "PYTHONDONTWRITEBYTECODE": "1"}
                site.program = [sys.executable, checkout / "manage.py"]
                shutil.copy(HERE / "sources.toml", site.folder)
                try:
                    write_json(folder / f"{database}.json", use(site, github, redis))
                    if database == "sqlite":
                        record_interfaces(site, checkout, folder)
                        (folder / "backup.jsonl").write_text(site.run("backup").stdout)
                finally:
                    site.stop()
                (folder / f"{database}.sql").write_text(move_out_weights(dump(site), folder))


def use(site, github, redis):
    """Store one of everything, and return what a later release must find."""
    site.run("sync")
    site.up()
    tokens = make_accounts(site)
    api = Api(site, tokens["writing"])
    decide(api)
    github.delete(GUIDE, DELETED)
    deliver_webhook(site, DELETED)
    until(lambda: api.request("GET", f"{ITEMS}/{DELETED}").status_code == 410)
    until(lambda: [write["outcome"] for write in api.get(f"{ITEMS}/1")["write_back"]] == ["done", "done"])
    store_the_rest(site, api)
    store_patches(api)
    shipped = api.send("POST", "/analyze", sample.NEW_GLOSSARY_REPORT)["category"]
    api.send("POST", "/model/retrain")
    assert until(lambda: api.get("/model")["trainings"])[0]["adopted"]
    assert shipped != api.send("POST", "/analyze", sample.NEW_GLOSSARY_REPORT)["category"] == "maintenance"
    site.run("sync")
    site.stop()

    site.env["REDIS_URL"] = redis.url  # with no worker, so that what follows leaves its jobs pending
    site.up()
    api.send("PATCH", f"{ITEMS}/3", {"category": "clarification"})
    deliver_webhook(site, 6)
    api.send("POST", "/sources/sync", {})
    secret = site.run("shell", "-v0", "-c", "print(Subscription.objects.get(user=None).unsubscribe_secret)").stdout
    return {
        "tokens": tokens,
        "unsubscribe_path": f"/digest/unsubscribe/{secret.strip()}",
        "model": {key: api.get("/model")[key] for key in ("version", "trainings")},
        "values": stored_values(api),
    }


def make_accounts(site):
    """Make an admin with a password and a removed maintainer, and return their tokens."""
    browser = Browser(site)
    browser.follow_sign_in_link("mira", "--admin")
    browser.submit("/account", profile="", github_login="mira-gh")
    browser.submit("/account", password="", new_password1=sample.PASSWORD, new_password2=sample.PASSWORD)
    owners = {"revoked": ["mira"], "writing": ["mira"], "reading": ["mira", "--read-only"], "removed": ["noor"]}
    tokens = {kind: site.run("create_token", *owner).stdout.split()[-1] for kind, owner in owners.items()}
    browser.submit("/tokens", "/tokens/1/revoke")
    Api(site, tokens["removed"]).send("PATCH", f"{ITEMS}/6", {"note": "From somebody who has left"})
    browser.submit("/team", action="remove", person="noor")
    return tokens


def decide(api):
    for number, changes in DECISIONS:
        api.send("PATCH", f"{ITEMS}/{number}", changes)
    api.send("PATCH", f"{ITEMS}/2", {"remove_place": api.get(f"{ITEMS}/2")["places"][0]})
    bulk = api.send("POST", "/decisions", {"items": [f"{GUIDE}#5", f"{GUIDE}#6"], "changes": {"priority": "urgent"}})
    api.send("POST", "/decisions/undo", {"batch": bulk["batch"]})


def store_the_rest(site, api):
    call = api.send("POST", "/agenda/Acme/calls")
    api.send("POST", f"/calls/{call['id']}/undo")
    api.send("POST", "/agenda/Acme/calls")
    api.send("POST", "/views", {"name": "Typos", "query": "project=Acme&category=syntax_error"})
    choices = {"projects": ["Acme"], "categories": ["syntax_error"], "paths": ["docs"], "time_zone": "Europe/Paris"}
    api.send("PUT", "/subscriptions/me", {"address": "mira@example.org", "weekday": "friday", **choices})
    api.send("PUT", "/subscriptions/lists/editors@example.org", {})
    for address in ("mira@example.org", "editors@example.org"):
        site.run("digest", "--to", address)


def store_patches(api):
    """Make an edit, a bundle whose pull request was taken back, a dismissal and an accepted word."""
    lines = {key: PLACE[key] for key in ("repo", "path", "start_line", "end_line")}
    edit = made(api, f"/edits/{api.send('POST', '/edits', lines | {'item': f'{GUIDE}#4'})['id']}")
    api.send("PUT", f"/edits/{edit['id']}", {"text": edit["text"].replace("5000", "“5001”")})
    [defect] = until(lambda: api.get("/defects")["items"])
    [bundle] = api.send("POST", "/bundles", {"edits": [edit["id"]], "defects": [defect["id"]]})["items"]
    route = f"/bundles/{bundle['id']}"
    api.send("PATCH", route, {"message": "Mend Zoë’s port", "author_name": "Mira", "author_email": "mira@example.org"})
    api.send("PATCH", f"/defects/{defect['id']}", {"dismissed": True, "word_accepted": True})
    made(api, route)
    api.send("POST", f"{route}/pull-request", {"digest": api.get(f"{route}/pull-request")["digest"]})
    api.send("DELETE", f"{route}/pull-request")
    made(api, route)


def made(api, route):
    until(lambda: api.get(route)["ready"])
    return api.get(route)


def deliver_webhook(site, number):
    body = json.dumps({"action": "edited", "repository": {"full_name": GUIDE}, "issue": {"number": number}}).encode()
    signature = hmac.digest(sample.WEBHOOK_SECRET.encode(), body, "sha256").hex()
    headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-GitHub-Event": "issues"}
    headers["X-GitHub-Delivery"] = f"delivery-{number}"
    assert requests.post(f"{site.url}/webhook/github", data=body, headers=headers, timeout=60).status_code == 202


def record_interfaces(site, checkout, folder):
    (folder / "openapi.json").write_text(site.get("/api/v1/openapi.json").text + "\n")
    shutil.copy(HERE / "sources.toml", folder)
    shutil.copy(checkout / "triage/sources.toml", folder / "default-sources.toml")
    commands = [file.stem for file in sorted(checkout.glob("triage/management/commands/[a-z]*.py"))]
    settings_code = (checkout / "triage/settings.py").read_text()
    interfaces = {
        "flags": {name: re.findall(r"^  (--[\w-]+)", site.run(name, "--help").stdout, re.M) for name in commands},
        "variables": sorted(set(re.findall(r'env\.\w+\("([A-Z_]+)"', settings_code))),
        "migrations": {
            file.name: hashlib.sha256(file.read_bytes()).hexdigest()
            for file in sorted(checkout.glob("triage/migrations/0*.py"))
        },
        "sources": {
            file.name: json.loads(output(site, sys.executable, "-c", PRINT_SOURCES, file))
            for file in sorted(folder.glob("*.toml"))
        },
    }
    write_json(folder / "interfaces.json", interfaces)


def dump(site):
    if url := site.env["DATABASE_URL"]:
        text = output(site, postgres_folder() / "pg_dump", "--no-owner", url)
        return re.sub(r"^(--|\\(un)?restrict ).*\n\n*", "", text, flags=re.M)
    return output(site, "sqlite3", site.folder / "data/triage.sqlite3", ".dump")


def move_out_weights(sql, folder):
    """Keep the learned model in a file that both dumps share, since it is a megabyte in hexadecimal."""

    def move_out(match):
        weights = bytes.fromhex(match[0])
        name = f"{hashlib.sha256(weights).hexdigest()[:8]}.npz"
        (folder / name).write_bytes(weights)
        return f"<hex of {name}>"

    return re.sub(r"[0-9a-f]{10000,}", move_out, sql)


def output(site, *command):
    return subprocess.run(command, env=site.env, cwd=site.folder, check=True, capture_output=True, text=True).stdout


def write_json(file, value):
    file.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
