import re

import pytest
from django.test import Client

from tests.support import make_item
from triage.models import Item, User
from triage.models.digests import Subscription
from triage.models.tokens import Token
from triage.services.items.decide import Changes, decide
from triage.services.people import accounts

pytestmark = pytest.mark.usefixtures("sources")
PASSWORD = "plum-tree-lantern"


def is_signed_in(client):
    return client.get("/account").status_code == 200


def as_shown(client, path, form):
    return form | {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(path).text)[1]}


@pytest.fixture
def admin_page(client):
    client.force_login(accounts.first_admin())
    return lambda **form: client.post("/team", form)


def test_the_first_admin_has_no_password_and_a_link_that_works_once(client):
    admin = accounts.first_admin()
    link, other = accounts.sign_in_path(admin), Client()
    client.get(link)
    other.get(link)
    assert (admin.has_usable_password(), is_signed_in(client), is_signed_in(other)) == (False, True, False)
    assert accounts.first_admin() == admin


def test_a_link_opens_no_other_account(client, maintainer):
    token = accounts.sign_in_path(maintainer).rsplit("/", 1)[1]
    client.get(f"/sign-in/{accounts.first_admin().id}/{token}")
    assert not is_signed_in(client)


def test_an_invited_maintainer_chooses_a_password_and_signs_in_with_it(admin_page):
    link = re.search(r"/invitation/[^\"]+", admin_page(action="add", username="Ola").text)[0]
    Client().get(link, follow=True)  # a link preview
    ola = Client()
    ola.post(ola.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert is_signed_in(ola)
    assert "has been used" in Client().get(link).text
    again = Client()
    again.post("/sign-in", {"username": "ola", "password": PASSWORD})
    assert is_signed_in(again)


def test_removing_access_ends_a_session_and_spares_oneself(admin_page, maintainer):
    mira = Client()
    mira.force_login(maintainer)
    admin_page(action="remove", person="mira")
    assert not is_signed_in(mira)
    assert admin_page(action="remove", person="admin").status_code == 404


def test_restoring_access_revives_no_session_or_token(admin_page, maintainer):
    mira, secret = Client(), Token.objects.issue(maintainer, "laptop")
    mira.force_login(maintainer)
    admin_page(action="remove", person="mira")
    admin_page(action="restore", person="mira")
    assert User.objects.get(username="mira").is_active
    assert not is_signed_in(mira)
    assert not Token.objects.find(secret)


def test_somebody_who_signs_in_with_github_gets_no_password_link(admin_page):
    User.objects.create_user("octo", github_id=7)
    assert admin_page(action="invite", person="octo").status_code == 400


def test_only_an_admin_manages_accounts(signed_in):
    assert signed_in.post("/team", {"action": "add", "username": "eve"}).status_code == 403
    assert not User.objects.filter(username="eve").exists()


def test_a_link_expires(client, maintainer, settings):
    link = accounts.sign_in_path(maintainer)
    settings.PASSWORD_RESET_TIMEOUT = -1
    client.get(link)
    assert not is_signed_in(client)


@pytest.mark.parametrize("removed_by", ["the page", "the first release"])
def test_restoring_access_revives_no_digest(admin_page, maintainer, removed_by):
    Subscription.objects.create(user=maintainer, address="mira@example.org")
    if removed_by == "the page":
        admin_page(action="remove", person="mira")
        assert Subscription.objects.get().state == "ended"
    else:
        User.objects.filter(id=maintainer.id).update(is_active=False)
    admin_page(action="restore", person="mira")
    assert not Subscription.objects.live().exists()


@pytest.mark.parametrize(
    ("path", "form", "secret"),
    [
        ("/tokens", {"name": "bot", "access": "read"}, "dtr_"),
        ("/team", {"action": "add", "username": "ola"}, "/invitation/"),
        ("/team", {"action": "invite", "person": "mira"}, "/invitation/"),
    ],
)
def test_reloading_makes_no_second_secret(admin_page, client, maintainer, path, form, secret):
    sent = as_shown(client, path, form)
    assert secret in client.post(path, sent).text
    reloaded = client.post(path, sent, follow=True)
    assert secret not in reloaded.text
    assert (reloaded.redirect_chain, "already" in reloaded.text) == ([(path, 302)], True)
    assert Token.objects.count() == (path == "/tokens")


def test_filling_in_the_form_again_makes_a_second_token(signed_in):
    for _ in range(2):
        signed_in.post("/tokens", as_shown(signed_in, "/tokens", {"name": "bot", "access": "read"}))
    assert Token.objects.count() == 2


def test_a_new_github_login_keeps_what_is_mine(signed_in, maintainer):
    decide(maintainer, [make_item(1)], Changes(owner="mira"))
    signed_in.post("/account", {"profile": "", "github_login": "@Mira2"})
    assert Item.objects.assigned_to("mira2").count() == 1


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/", 302),
        ("/queue", 302),
        ("/items/ROCm/hip/1", 302),
        ("/api/v1/items", 401),
        ("/sign-in", 200),
        ("/healthz", 200),
    ],
)
def test_a_setting_closes_reading(client, settings, path, status):
    make_item(1)
    assert client.get(path).status_code == 200
    settings.REQUIRE_SIGN_IN = True
    assert client.get(path).status_code == status
