import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import call_command
from django.db.models import F
from django.test import Client
from django.utils import timezone

from triage.models import User
from triage.models.digests import Subscription
from triage.models.tokens import Token
from triage.services.jobs import JobError
from triage.services.people import accounts
from triage.services.people.github_access import check_access

IDS = {"mira": 1, "Ola": 2, "invited": 3, "stranger": 4, "bot": 5}


class GitHub(BaseHTTPRequestHandler):
    """OAuth as GitHub does it. A code is the person's login, and buys the token `secret-LOGIN`."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        good = form["client_secret"] == ["hush"] and form["code"][0] in IDS
        granted = {"access_token": f"secret-{form['code'][0]}", "token_type": "bearer"}
        self.reply(granted if good else {"error": "bad_verification_code"})

    def do_GET(self):
        caller, members = self.headers["Authorization"].split()[1].removeprefix("secret-"), self.server.members
        if status := self.server.failures.get(caller):
            return self.reply({"message": "No"}, status)
        if self.path == "/user":
            return self.reply({"id": IDS[caller], "login": caller})
        login = caller if self.path == "/user/memberships/orgs/acme" else self.path.split("/orgs/acme/memberships/")[1]
        if login in members and (login == caller or caller in members):
            return self.reply({"state": members[login], "user": {"id": IDS[login]}})
        return self.reply({"message": "Not Found"}, 404)

    def reply(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def hub(settings, sources):
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHub)
    server.members, server.failures = {"Ola": "active", "invited": "pending"}, {}
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    settings.GITHUB_API_URL = settings.GITHUB_SERVER_URL = f"http://127.0.0.1:{server.server_port}"
    settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET = "app", "hush"
    settings.GITHUB_USERS, settings.GITHUB_ORGS = ["mira"], ["acme"]
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def sign_in(client, hub):
    def sign_in(code, state=None, after="/account"):
        asked = parse_qs(urlsplit(client.post("/sign-in/github", {"next": after}).url).query)
        return client.get("/sign-in/github/callback", {"code": code, "state": state or asked["state"][0]}).url

    return sign_in


class Credentials:
    """A person's session, API token and digest."""

    def __init__(self, login):
        self.user, self.browser = User.objects.get(github_login=login), Client()
        self.browser.force_login(self.user)
        self.secret = Token.objects.issue(self.user, "script")
        Subscription.objects.create(user=self.user, address=f"{login}@example.org")

    @property
    def token_works(self):
        return Client().get("/api/v1/views", headers={"Authorization": f"Bearer {self.secret}"}).status_code == 200

    @property
    def working(self):
        session_works = self.browser.get("/account").status_code == 200
        return [session_works, self.token_works, Subscription.objects.live().filter(user=self.user).exists()]


def let_days_pass(days):
    User.objects.update(github_member_until=F("github_member_until") - timedelta(days=days))


def stored_by_the_first_release(login):
    User.objects.create_user(login, github_id=IDS[login], github_login=login, last_login=timezone.now())
    return Credentials(login)


@pytest.mark.parametrize("login", ["mira", "Ola"])
def test_listed_people_and_members_get_in(sign_in, client, login):
    assert sign_in(login) == "/account"
    assert f"You are {login}, a maintainer" in client.get("/account").text


@pytest.mark.parametrize(
    ("code", "state"), [("stranger", None), ("invited", None), ("spent", None), ("mira", "forged")]
)
def test_nobody_else_does(sign_in, code, state):
    assert sign_in(code, state) == "/sign-in"
    assert not User.objects.exists()


def test_a_login_never_opens_the_local_account_of_the_same_name(sign_in, maintainer):
    sign_in("mira")
    assert User.objects.get(github_id=1).username == "mira.2"


def test_removed_access_stays_removed(sign_in):
    User.objects.create_user("ola", github_id=2, is_active=False)
    assert sign_in("Ola") == "/sign-in"


def test_the_way_back_stays_on_this_site(sign_in):
    assert sign_in("mira", after="//example.org/") == "/"


def test_an_organization_that_hides_its_members_is_named_as_the_cause(sign_in, hub, client, monkeypatch):
    answer = GitHub.do_GET
    monkeypatch.setattr(GitHub, "do_GET", lambda self: answer(self) if self.path == "/user" else self.reply({}, 403))
    assert "must approve this one" in client.get(sign_in("Ola")).text


@pytest.mark.parametrize("organizations", [[], ["acme"]])
def test_being_taken_off_the_list_stops_access_at_once_and_for_good(sign_in, settings, organizations):
    settings.GITHUB_ORGS = organizations
    sign_in("mira")
    mira = Credentials("mira")
    check_access()
    assert all(mira.working)
    settings.GITHUB_USERS = ["somebody-else"]
    assert mira.working[:2] == [False, False]
    check_access()
    settings.GITHUB_USERS = ["mira"]
    assert (sign_in("mira"), any(mira.working)) == ("/account", False)


def test_a_member_who_is_taken_off_the_list_stays(sign_in, hub, settings):
    hub.members["mira"] = "active"
    sign_in("mira")
    mira = Credentials("mira")
    check_access()
    settings.GITHUB_USERS = []
    check_access()
    assert all(mira.working)


def test_a_private_member_stays_until_they_leave_with_no_token_of_the_sites(sign_in, hub):
    sign_in("Ola")
    ola = Credentials("Ola")
    let_days_pass(30)
    check_access()
    assert all(ola.working)
    del hub.members["Ola"]
    check_access()
    assert not any(ola.working)
    assert User.objects.get().github_token == ""
    hub.members["Ola"] = "active"
    assert (sign_in("Ola"), any(ola.working)) == ("/account", False)


@pytest.mark.parametrize("status", [401, 403])
def test_hiding_ones_membership_suspends_access_until_the_next_sign_in(sign_in, hub, status):
    sign_in("Ola")
    ola = Credentials("Ola")
    hub.failures["Ola"] = status
    check_access()
    assert ola.working[:2] == [False, False]
    hub.failures.clear()
    sign_in("Ola")
    assert ola.working == [False, True, True]


@pytest.mark.parametrize("status", [500, 429])
def test_access_outlasts_an_outage_for_a_day_and_comes_back_after_it(sign_in, hub, status):
    sign_in("Ola")
    ola = Credentials("Ola")
    hub.failures["Ola"] = status
    with pytest.raises(JobError, match="could not be checked"):
        check_access()
    assert all(ola.working)
    let_days_pass(1)
    assert not ola.token_works
    hub.failures.clear()
    check_access()
    assert all(ola.working)


def test_the_persons_token_is_neither_readable_nor_backed_up(sign_in, tmp_path):
    sign_in("Ola")
    call_command("backup", tmp_path / "backup")
    assert "secret-Ola" not in str(list(User.objects.values()))
    assert User.objects.get().github_token not in (tmp_path / "backup").read_text()


@pytest.mark.parametrize("site_token", ["", "secret-stranger"])
def test_an_account_without_a_token_has_a_week_to_sign_in(sign_in, settings, site_token):
    settings.GITHUB_TOKEN = site_token
    ola = stored_by_the_first_release("Ola")
    assert all(ola.working)
    for days, works in [(0, True), (6, True), (1, False)]:
        let_days_pass(days)
        check_access()
        assert ola.token_works == works
    sign_in("Ola")
    assert ola.token_works


def test_the_token_of_a_fellow_member_answers_for_accounts_without_one(hub, settings):
    settings.GITHUB_TOKEN, hub.members["bot"] = "secret-bot", "active"
    ola, stranger = stored_by_the_first_release("Ola"), stored_by_the_first_release("stranger")
    check_access()
    assert not stranger.token_works
    let_days_pass(30)
    check_access()
    assert all(ola.working)


def test_an_unlisted_account_of_the_first_release_has_no_access(hub, settings):
    settings.GITHUB_ORGS = []
    assert stored_by_the_first_release("stranger").working[:2] == [False, False]


def test_switching_github_off_suspends_its_accounts_until_an_admin_restores_them(sign_in, settings, client):
    sign_in("mira")
    mira = Credentials("mira")
    settings.GITHUB_CLIENT_ID, settings.GITHUB_USERS, settings.GITHUB_ORGS = "", [], []
    check_access()
    assert not mira.token_works
    assert "GitHub has not confirmed" in Client().get(accounts.sign_in_path(User.objects.get()), follow=True).text
    client.force_login(accounts.first_admin())
    assert 'value="restore"' in client.get("/team").text
    client.post("/team", {"action": "restore", "person": "mira"})
    assert mira.token_works
