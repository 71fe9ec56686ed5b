"""`doctor`, as a process, on installations that are sound and on ones that are not."""

import re
import select
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.servers import Postgres, free_port
from tests.standin import Fault, GitHub
from tests.support import missing
from tests.system.product import GUIDE, SPEC

pytestmark = pytest.mark.slow


def doctor(site, status):
    """Return each check's level and words by its name."""
    done = site.run("doctor", status=status)
    assert "Traceback" not in done.stderr
    assert not re.search("token-of-the-tests|s3cret", done.stdout + done.stderr)
    return {name: f"{level} {words}" for level, name, words in re.findall(r"(?m)^(\w+) +(.+?): (.*)$", done.stdout)}


def test_a_sound_installation_passes_before_its_first_start(make_site, hub, origin, redis):
    hub.serve_git(SPEC, origin / ".git")
    site = make_site(REDIS_URL=redis.url)
    found = doctor(site, 0)
    assert list(found) == ["git", "data folder", "database", "redis", "mail", "github", GUIDE, SPEC]
    assert found["github"] == "ok The token works, and 5,000 of the hour's 5,000 are left."
    assert found[GUIDE] == "ok The API reads it. Git reads its branch main."
    assert not (site.folder / "data/triage.sqlite3").exists()


def test_everything_that_is_broken_is_named_in_one_run(make_site):
    nowhere = f"127.0.0.1:{free_port()}"
    site = make_site(
        GITHUB_TOKEN="bad",
        DATABASE_URL=f"postgres://triage:s3cret@{nowhere}/triage",
        REDIS_URL=f"redis://:s3cret@{nowhere}/0",
        EMAIL_URL=f"smtp://user:s3cret@{nowhere}",
    )
    found = doctor(site, 1)
    advice = {"database": "DATABASE_URL", "redis": "REDIS_URL", "mail": "EMAIL_URL", "github": "GITHUB_TOKEN"}
    for name, words in (advice | {SPEC: "no such repository"}).items():
        assert found[name].startswith("FAIL") and words in found[name]


def test_a_damaged_database_and_a_refusing_organization(make_site, hub):
    site = make_site()
    (site.folder / "data").mkdir()
    (site.folder / "data/triage.sqlite3").write_bytes(b"not a database" * 100)
    hub.refusing.add(GUIDE.partition("/")[0])
    found = doctor(site, 1)
    assert re.match("FAIL .*file is not a database.*snapshot", found["database"])
    assert found[GUIDE].startswith("warn Its organization refuses the token")


def test_graphql_is_tried_too(make_site, hub):
    hub.faults = [Fault("html", every=1, path="/graphql")]
    assert re.match("FAIL .*did not answer in JSON. Check any proxy", doctor(make_site(), 1)["github"])


def test_postgresql_is_not_migrated_by_it(make_site, needs_postgres):
    with Postgres() as postgres:
        site = make_site(DATABASE_URL=postgres.url)
        assert doctor(site, 1)["database"].startswith("warn It is empty")
        site.run("migrate")
        found = doctor(site, 1)
    assert found["database"].startswith("ok PostgreSQL") and found["workers"].startswith("warn None is running")


class Tunnel(BaseHTTPRequestHandler):
    """A proxy that leads only to the test's GitHub."""

    def do_CONNECT(self):
        self.server.agents.add(self.headers.get("User-Agent", "client").partition("/")[0])
        with socket.create_connection(self.server.github) as remote, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            other = {self.connection: remote, remote: self.connection}
            while (ready := select.select(other, [], [], 20)[0]) and (data := ready[0].recv(1 << 16)):
                other[ready[0]].sendall(data)

    def log_message(self, *_):
        pass


def test_git_and_the_client_follow_a_proxy_and_one_certificate_variable(make_site, origin, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    options = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=tests",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    openssl = shutil.which("openssl") or missing("OpenSSL")
    subprocess.run([openssl, *options, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with GitHub(tls=context) as github, ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as proxy:
        for name in (GUIDE, SPEC):
            github.serve_git(name, origin / ".git")
        proxy.github, proxy.agents = ("127.0.0.1", int(github.url.rpartition(":")[2])), set()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        site = make_site(GITHUB_API_URL=github.url, GITHUB_SERVER_URL=github.url)
        site.env = {name: value for name, value in site.env.items() if not re.search("(?i)proxy|_CA|SSL_", name)}
        site.env |= {"HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_port}", "GIT_SSL_CAINFO": ""}
        assert "REQUESTS_CA_BUNDLE" in doctor(site, 1)["github"]
        site.env["REQUESTS_CA_BUNDLE"] = str(certificate)
        assert doctor(site, 0)[GUIDE].startswith("ok")
        proxy.shutdown()
    assert proxy.agents == {"git", "client"}
