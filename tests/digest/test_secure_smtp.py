"""EMAIL_URL against a server that wants TLS and a login."""

import shutil
import ssl
import subprocess

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import EmailMultiAlternatives

from tests.digest.conftest import Mailbox, unused_port
from tests.support import missing
from triage import environment
from triage.digest.transport import MailUnavailable, send_or_save

LOGIN = "me%40example.org:p%40ss%2Fword"
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def log_in(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"me@example.org", b"p@ss/word"), handled=False)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        missing("openssl")
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert"
    named = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{make} {named}".split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    return context


@pytest.fixture
def read(monkeypatch):
    def read(url):
        monkeypatch.setenv("EMAIL_URL", url)
        return environment.email("EMAIL_URL")

    return read


@pytest.fixture
def send(tls, read, settings):
    def send(scheme, login=LOGIN):
        starttls = {"tls_context": tls, "require_starttls": True, "auth_required": True}
        security = starttls if scheme == "smtp+tls" else {"ssl_context": tls, "auth_require_tls": False}
        server = Controller(Mailbox(), "127.0.0.1", unused_port(), authenticator=log_in, **security)
        for name, value in (read(f"{scheme}://{login}@127.0.0.1:{server.port}") | {"EMAIL_CONFIGURED": True}).items():
            setattr(settings, name, value)
        server.start()
        try:
            send_or_save(
                EmailMultiAlternatives("Hello", "Hello", to=["a@example.org"], alternatives=[("Hello", "text/html")])
            )
        finally:
            server.stop()
        return server.handler.recipients()

    return send


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_mail_goes_out_over_tls_with_a_login(send, scheme):
    assert send(scheme) == ["a@example.org"]


def test_a_wrong_password_gets_the_servers_reply(send):
    with pytest.raises(MailUnavailable, match="535"):
        send("smtp+tls", "me:wrong")


def test_a_certificate_that_is_not_trusted_stops_the_mail(send, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(MailUnavailable, match="certificate verify failed"):
        send("smtp+tls")


@pytest.mark.parametrize("scheme", ["smtp", "smtps", "smtp+tls", "smtp+ssl"])
def test_port_465_is_tls_from_the_first_byte(read, scheme):
    config = read(f"{scheme}://mail.example.org:465")
    assert (config["EMAIL_USE_SSL"], config["EMAIL_USE_TLS"]) == (True, False)


@pytest.mark.parametrize("url", ["smtp://", "smtp+tls://me:p%C3%A4ss@mail.example.org"])
def test_an_address_that_cannot_work_stops_the_start(read, url):
    with pytest.raises(ImproperlyConfigured, match="EMAIL_URL must be"):
        read(url)
