"""Schemathesis over every route: no server error, and no answer that the schema does not describe."""

import os
from collections import defaultdict
from unittest import mock

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pydantic_core import from_json, to_json
from schemathesis.specs.openapi import checks

from tests.support import HIP, make_item, post
from triage.api.core import SiteSchema
from triage.api.urls import api
from triage.digest.delivery import send_now
from triage.models import Section, User
from triage.models.tokens import Token
from triage.records import Location
from triage.services.items.decide import Changes, decide

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", 12))  # a route; raise it for a long run
with mock.patch("triage.api.core.example_bodies", lambda: defaultdict(dict)):  # they would need a database
    DOCUMENT = from_json(to_json(api.get_openapi_schema()))
ROUTES = [(method.upper(), path) for path, methods in DOCUMENT["paths"].items() for method in methods]
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# Random names find nothing, so half of the requests get these, and reach the code behind the lookup.
REAL = {"owner": "ROCm", "repo": "hip", "number": 1, "project": "HIP", "address": "docs@example.org"}


@pytest.fixture(scope="module")
def schema():
    loaded = schemathesis.openapi.from_dict(DOCUMENT)
    loaded.app = WSGIHandler()
    return loaded


@pytest.fixture
def secret(sources):
    """An admin's token, to a site with something in it. As in Django's client, requests keep the transaction."""
    admin = User.objects.create_user("admin", is_staff=True)
    place = Location(repo=HIP, path="docs/a.rst", commit="a" * 40, section="A", start_line=1, end_line=2)
    Section.objects.create(repo=HIP, commit=place.commit, path=place.path, heading="A", start_line=1, end_line=2)
    issue = make_item(1, places=[place], comments=(post("noor", "Thanks."),))
    make_item(2, kind="pull", state="merged", body="Fixes #1", places=[place])
    make_item(3, category=None, author=None)
    decide(admin, [issue], Changes(note="A note", owner="admin", status="for_discussion"))
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield Token.objects.issue(admin, "tests")
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_route_keeps_to_the_schema(schema, secret, method, path):
    if "/digests" in path:
        send_now("docs@example.org")
    operation = schema[path][method]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, st.booleans())
    def check(case, real):
        if real and case.path_parameters:
            case.path_parameters |= {name: REAL[name] for name in REAL.keys() & case.path_parameters.keys()}
        case.call_and_validate(headers={"Authorization": f"Bearer {secret}"}, checks=CHECKS)

    check()


def test_no_two_schemas_or_routes_share_a_name(monkeypatch, sources):
    """Ninja would let the later one replace the earlier without a word."""
    seen, add = {}, SiteSchema.add_schema_definitions

    def add_checked(self, definitions):
        for name, definition in definitions.items():
            keys = list(definition.get("properties", definition.get("enum", ())))
            assert seen.setdefault(name, keys) == keys, name
        add(self, definitions)

    monkeypatch.setattr(SiteSchema, "add_schema_definitions", add_checked)
    assert len(SiteSchema(api, api.get_root_path({})).all_operation_ids) == len(ROUTES)


def test_the_schema_offers_the_sites_projects():
    parameters = {each["name"]: each["schema"] for each in DOCUMENT["paths"]["/api/v1/items"]["get"]["parameters"]}
    assert parameters["project"]["items"]["enum"] == ["HIP", "OpenCL", "SYCL"]


def test_the_schema_and_its_page_are_served_from_here(client, db):
    assert client.get("/api/v1/openapi.json").json()["paths"].keys() == DOCUMENT["paths"].keys()
    page = client.get("/api/v1/", follow=True).text
    assert "/static/ninja/swagger-ui-bundle.js" in page
    assert "//" not in page
