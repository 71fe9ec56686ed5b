import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from triage.models import User

PEOPLE = {"mira": (1, None), "Ola": (2, "active"), "invited": (3, "pending"), "stranger": (4, None)}


class GitHub(BaseHTTPRequestHandler):
    """OAuth as GitHub does it. A code, and the token that it buys, are the person's login."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        good = form["client_secret"] == ["hush"] and form["code"][0] in PEOPLE
        granted = {"access_token": form["code"][0], "token_type": "bearer"}
        self.reply(granted if good else {"error": "bad_verification_code"})

    def do_GET(self):
        login = self.headers["Authorization"].split()[1]
        number, state = PEOPLE[login]
        routes = {"/user": {"id": number, "login": login}, "/user/memberships/orgs/acme": state and {"state": state}}
        self.reply(routes[self.path])

    def reply(self, body):
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def sign_in(client, settings, sources):
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHub)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    settings.GITHUB_API_URL = settings.GITHUB_SERVER_URL = f"http://127.0.0.1:{server.server_port}"
    settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET = "app", "hush"
    settings.GITHUB_USERS, settings.GITHUB_ORGS = ["Mira"], ["acme"]

    def sign_in(code, state=None, after="/account"):
        asked = parse_qs(urlsplit(client.post("/sign-in/github", {"next": after}).url).query)
        return client.get("/sign-in/github/callback", {"code": code, "state": state or asked["state"][0]}).url

    yield sign_in
    server.shutdown()
    server.server_close()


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
