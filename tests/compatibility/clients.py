"""Talk to a running site as its users do, and read back what they have stored."""

import json
import re
from urllib.parse import urlsplit

import requests

from tests.compatibility.sample import THREADS
from tests.system.product import GUIDE

ITEMS = f"/items/{GUIDE}"
DELETED = 8
ITEM_FIELDS = ["title", "body", "comments", "priority", "owner", "duplicate_of", "snooze", "notes", "write_back"]
MADE_FIELDS = ["id", "ready", "commit", "diff", "problem", "added_defects"]


class Api:
    def __init__(self, site, token):
        self.site = site
        self.url, self.headers = f"{site.url}/api/v1", {"Authorization": f"Bearer {token}"}

    def request(self, method, path, body=None):
        return requests.request(method, self.url + path, json=body, headers=self.headers, timeout=60)

    def send(self, method, path, body=None):
        response = self.request(method, path, body)
        assert response.ok, f"{method} {path}: {response.text}"
        return response.json() if response.content else None

    def get(self, path):
        return self.send("GET", path)


class Browser(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site = site

    def open(self, path):
        return self.get(self.site.url + path, timeout=60)

    def follow_sign_in_link(self, *arguments):
        self.open(urlsplit(self.site.run("sign_in_link", *arguments).stdout.strip()).path)

    def submit(self, page, action=None, /, **fields):
        """Fill in a form of the page, beside the hidden fields that it comes with."""
        hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', self.open(page).text))
        response = self.post(self.site.url + (action or page), data=hidden | fields, timeout=60)
        response.raise_for_status()
        return response


def stored_values(api):
    """Return all that people have made, less what depends on today's date, the analysis or a row's id."""
    calls, decisions = api.get("/agenda/Acme/calls")["items"], api.get("/decisions?limit=100")["items"]
    return {
        "items": {str(number): _decided(api.get(f"{ITEMS}/{number}")) for number in THREADS if number != DELETED},
        "deleted item": api.request("GET", f"{ITEMS}/{DELETED}").status_code,
        "decisions": [_without(decision, "id", "undoes") for decision in decisions],
        "calls": [_without(call, "id") for call in calls],
        "edits": [_without(edit, *MADE_FIELDS) for edit in api.get("/edits")["items"]],
        "bundles": [_without(bundle, *MADE_FIELDS) for bundle in api.get("/bundles")["items"]],
        "defect decisions": _defect_decisions(api.site),
        "views": [_without(view, "id") for view in api.get("/views")["items"]],
        "subscriptions": [_without(each, "next_at") for each in api.get("/subscriptions")["items"]],
        "digests": [
            _without(digest, "id") | {"contents": api.get(f"/digests/{digest['id']}")}
            for digest in api.get("/digests")["items"]
        ],
    }


def _defect_decisions(site):
    """The API shows them only beside their defects, which a job has to find again after a restore."""
    rows = map(json.loads, site.run("backup").stdout.splitlines())
    return [_without(row, "id", "user") for row in rows if row.get("table") == "defect_decision"]


def _decided(item):
    values = {field: item[field] for field in ITEM_FIELDS}
    values |= {field: item[field] for field in ("category", "status") if item[f"{field}_source"] == "person"}
    values["notes"] = [_without(note, "id") for note in item["notes"]]
    values["places"] = [_without(place, "passage", "quotes") for place in item["places"] if place["source"] == "person"]
    return values


def _without(row, *keys):
    return {key: value for key, value in row.items() if key not in keys}
