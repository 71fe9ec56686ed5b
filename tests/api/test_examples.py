"""The example bodies on the API's page."""

import pytest

from tests.support import HIP, make_item
from triage.api.examples import example_bodies
from triage.api.urls import api
from triage.models import Section
from triage.models.replies import Reply

ADDRESS = {"owner": "ROCm", "repo": "hip", "number": 1, "project": "OpenCL", "name": "thanks", "login": "ana"}


@pytest.fixture
def site(sources, maintainer):
    maintainer.is_staff = True
    maintainer.save()
    make_item(1)
    Section.objects.create(repo=HIP, commit="a" * 40, path="docs/a.rst", heading="A", start_line=1, end_line=9)


def test_no_example_is_refused_as_invalid(site, writer):
    paths, answers = api.get_openapi_schema()["paths"], {}
    for _ in range(2):
        writer.call("post", "/agenda/OpenCL/topics", example_bodies()["add_topic"])
    topic = writer.read("/agenda/OpenCL/topics")["items"][0]["id"]
    values = ADDRESS | {"topic": topic, "id": 1, "outcome": 1, "defect_id": 1, "address": "list@example.org"}
    for path, method in [(each, verb) for each in paths for verb in paths[each]]:
        if body := paths[path][method].get("requestBody"):
            names = values | ({"owner": "acme", "repo": "widgets"} if "/sources/" in path else {})
            example = body["content"]["application/json"]["example"]
            answer = writer.call(method, path.removeprefix("/api/v1").format(**names), example)
            answers[paths[path][method]["operationId"]] = answer.status_code, answer.content
    assert set(answers) == set(example_bodies())
    assert {name: answer for name, answer in answers.items() if answer[0] in (400, 422, 500)} == {}
    assert not Reply.objects.exists()
