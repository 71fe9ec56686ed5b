import re

import pytest
from django.core.management import CommandError, call_command

from tests.support import make_item
from triage.api.urls import api
from triage.models import User
from triage.models.tokens import Token

ITEM, CHANGE = "/items/ROCm/hip/1", {"priority": "high"}


def routes():
    paths = api.get_openapi_schema()["paths"]
    return [(method, re.sub(r"{\w+}", "1", path.removeprefix("/api/v1"))) for path in paths for method in paths[path]]


def test_every_write_takes_a_writing_token(anyone, read_only):
    writes = [(method, route) for method, route in routes() if method != "get" and route != "/analyze"]
    assert {anyone.call(*write, {}).status_code for write in writes} == {401}
    assert {read_only.call(*write, {}).status_code for write in writes} == {403}


def test_a_closed_site_answers_no_route_without_a_token(anyone, read_only, settings):
    settings.REQUIRE_SIGN_IN = True
    assert {anyone.call(*route).status_code for route in routes()} == {401}
    assert read_only.numbers() == []


def test_a_session_reads_but_never_writes(anyone, maintainer, settings):
    settings.REQUIRE_SIGN_IN = True
    make_item(1)
    anyone.force_login(maintainer)
    assert anyone.read(ITEM)["notes"] == []
    assert anyone.call("patch", ITEM, CHANGE).status_code == 401


@pytest.mark.parametrize("header", ["Bearer wrong", "Bearer", "Bearer é"])
def test_a_wrong_token_is_refused_even_for_reading(anyone, header):
    response = anyone.get("/api/v1/items", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_dies_with_its_account(writer, maintainer):
    assert writer.numbers() == []
    User.objects.filter(id=maintainer.id).update(is_active=False)
    assert writer.call("get", "/items").status_code == 401


def test_a_token_outlives_the_secret_key(writer, settings):
    settings.SECRET_KEY = "another"
    assert writer.numbers() == []


@pytest.fixture
def create_token(sources, capsys, monkeypatch):
    monkeypatch.setattr("triage.management.base.prepare", lambda: None)

    def run(*arguments):
        call_command("create_token", *arguments)
        return capsys.readouterr().out.splitlines()[-1]

    return run


def test_the_command_makes_the_maintainer_once_and_stores_no_secret(create_token, api_for):
    make_item(1)
    writing, reading = create_token("Noor"), create_token("noor", "--read-only")

    assert api_for(writing).call("patch", ITEM, CHANGE).status_code == 200
    assert api_for(reading).call("patch", ITEM, CHANGE).status_code == 403
    assert not User.objects.get().has_usable_password()
    assert writing[4:20] not in str(list(Token.objects.values()))


@pytest.mark.parametrize("name", ["", "two words", "x" * 151])
def test_the_command_refuses_a_bad_name(create_token, name):
    with pytest.raises(CommandError, match="NAME: "):
        create_token(name)


def test_the_page_shows_a_token_once_and_revokes_it(signed_in, api_for):
    made = signed_in.post("/tokens", {"name": "<i>bot</i>", "access": "read"})
    (secret,) = re.findall(r"dtr_\w+", made.text)
    assert "no-store" in made["Cache-Control"]
    assert api_for(secret).numbers() == []

    page = signed_in.get("/tokens").text
    assert secret not in page
    assert "&lt;i&gt;bot" in page

    signed_in.post(f"/tokens/{Token.objects.get().id}/revoke")
    assert api_for(secret).call("get", "/items").status_code == 401


def test_only_an_admin_sees_and_revokes_the_tokens_of_others(client, token, sources):
    revoke, other = f"/tokens/{Token.objects.get().id}/revoke", User.objects.create_user("noor")
    assert (client.get("/tokens").status_code, client.post(revoke).status_code) == (302, 403)
    client.force_login(other)
    assert revoke not in client.get("/tokens").text
    assert client.post(revoke).status_code == 404

    User.objects.filter(id=other.id).update(is_staff=True)
    assert revoke in client.get("/tokens").text
    client.post(revoke)
    assert Token.objects.find(token) is None
