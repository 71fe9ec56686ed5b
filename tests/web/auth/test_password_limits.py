"""Limits on guessing passwords, the counters behind them, and whose address counts."""

import os
import runpy
import time
from multiprocessing import get_context

import pytest
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

import triage.settings
from triage.api import limits
from triage.services.people import accounts, rate_counters
from triage.services.people.client_address import client_address
from triage.web.auth.password_limits import MAX_GUESSES, MAX_GUESSES_AT_NAME, MAX_GUESSES_FROM_ADDRESS, WINDOW_SECONDS

PASSWORD = "plum-tree-lantern"
HTTPS, HTTP = {"TRIAGE_BASE_URL": "https://triage.example.org"}, {"TRIAGE_BASE_URL": "http://triage.example.org"}


@pytest.fixture
def mira(maintainer, sources):
    maintainer.set_password(PASSWORD)
    maintainer.save()
    return maintainer


@pytest.fixture
def configure(settings, monkeypatch):
    """Apply the security settings that these variables give."""

    def configure(variables):
        monkeypatch.setattr(os, "environ", os.environ | variables)
        for name, value in runpy.run_path(triage.settings.__file__).items():
            if name.startswith("SECURE_HSTS") or name in ("TRUSTED_PROXIES", "MAX_PROXY_HOPS"):
                setattr(settings, name, value)

    return configure


def attempt(address, password="guess", name="mira", browser=None):
    response = (browser or Client()).post("/sign-in", {"username": name, "password": password}, REMOTE_ADDR=address)
    if response.status_code == 302:
        return "in"
    return "locked" if "Too many attempts" in response.text else "wrong"


def test_a_stranger_is_stopped_and_the_maintainer_is_not(mira, monkeypatch):
    tries = [attempt("192.0.2.1") for _ in range(MAX_GUESSES_AT_NAME + 1)]
    assert tries.count("wrong") == MAX_GUESSES
    cache.clear()
    assert (attempt("192.0.2.1", PASSWORD, "MIRA"), attempt("192.0.2.2", PASSWORD)) == ("locked", "in")
    later = time.time() + WINDOW_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert attempt("192.0.2.1") == "wrong"


def test_guesses_from_many_addresses_spare_a_known_browser_and_a_known_address(mira):
    browser = Client()
    browser.get(accounts.sign_in_path(mira), REMOTE_ADDR="198.51.100.1")
    browser.post("/sign-out")
    tries = [attempt(f"192.0.2.{number % 4}") for number in range(40)] + [attempt("192.0.2.99")]
    assert tries.count("wrong") == MAX_GUESSES_AT_NAME
    assert (attempt("198.51.100.1", PASSWORD), attempt("192.0.2.1", PASSWORD, browser=browser)) == ("in", "in")


def test_a_known_browser_is_limited_too_and_speaks_for_no_other_name(mira):
    browser, ola = Client(), accounts.named("ola")
    browser.get(accounts.sign_in_path(ola))
    browser.cookies[f"session-browser-{mira.id}"] = browser.cookies[f"session-browser-{ola.id}"].value
    assert [attempt("192.0.2.1") for _ in range(MAX_GUESSES)][-1] == "wrong"
    assert attempt("192.0.2.1", browser=browser) == "locked"
    tries = [attempt(f"192.0.2.{number}", name="ola", browser=browser) for number in range(MAX_GUESSES + 1)]
    assert tries[-2:] == ["wrong", "locked"]


def test_one_address_cannot_try_name_after_name(mira):
    tries = [attempt("192.0.2.1", name=f"name{number}") for number in range(MAX_GUESSES_FROM_ADDRESS + 1)]
    assert tries[-2:] == ["wrong", "locked"]


def test_right_passwords_do_not_count(mira):
    assert {attempt("192.0.2.1", PASSWORD) for _ in range(MAX_GUESSES + 1)} == {"in"}


def count_fifty(results):
    results.put(sum(not rate_counters.increment(rate_counters.Counter("shared", 70, 600)) for _ in range(50)))


def test_processes_share_one_count(data_dir):
    fork = get_context("fork")
    results = fork.SimpleQueue()
    processes = [fork.Process(target=count_fifty, args=[results]) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        assert process.exitcode == 0
    assert sum(results.get() for _ in processes) == 70


@pytest.mark.parametrize(
    ("variables", "peer", "forwarded", "expected"),
    [
        ({}, "127.0.0.1", "192.0.2.1", "127.0.0.1"),
        ({}, "172.18.0.1", "192.0.2.1", "172.18.0.1"),
        (HTTP, "10.0.0.5", "192.0.2.1", "10.0.0.5"),
        (HTTP, "127.0.0.1", "192.0.2.1", "192.0.2.1"),
        (HTTPS, "172.18.0.1", "198.51.100.7, 192.0.2.1", "192.0.2.1"),
        (HTTPS, "::ffff:127.0.0.1", "198.51.100.7, 10.0.0.5", "10.0.0.5"),
        (HTTPS, "203.0.113.9", "192.0.2.1", "203.0.113.9"),
        (HTTPS, "127.0.0.1", "192.0.2.1:5000", "192.0.2.1"),
        (HTTPS, "127.0.0.1", "[2001:db8::5]:5000", "2001:db8::/64"),
        (HTTPS, "127.0.0.1", "unknown", "127.0.0.1"),
        (HTTPS | {"TRIAGE_TRUSTED_PROXIES": "203.0.113.0/24"}, "127.0.0.1", "192.0.2.1", "127.0.0.1"),
        ({"TRIAGE_TRUSTED_PROXIES": "203.0.113.0/24, ::1"}, "::1", "10.0.0.5, 192.0.2.1, 203.0.113.9", "192.0.2.1"),
    ],
)
def test_only_a_proxy_is_believed(configure, rf, variables, peer, forwarded, expected):
    configure(variables)
    assert client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == expected


def test_whatever_a_caller_claims_the_proxys_word_counts(configure, rf):
    configure(HTTPS)

    @given(st.text() | st.text("0123456789abcdef.:[]%, "))
    def check(claim):
        assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=f"{claim}, 192.0.2.1")) == "192.0.2.1"
        assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=claim))

    check()


def test_a_bad_proxy_stops_the_start(configure):
    with pytest.raises(ImproperlyConfigured, match="TRIAGE_TRUSTED_PROXIES: 'nginx'"):
        configure({"TRIAGE_TRUSTED_PROXIES": "nginx"})


@pytest.mark.parametrize(("variables", "statuses"), [(HTTPS, [200, 429, 200]), ({}, [200, 429, 429])])
def test_api_callers_have_their_own_limits_only_behind_a_proxy(
    configure, client, sources, monkeypatch, variables, statuses
):
    configure(variables)
    monkeypatch.setattr(limits.REQUESTS, "limit", 1)
    callers = ["192.0.2.1", "192.0.2.1", "192.0.2.2"]
    assert [client.get("/api/v1/items", HTTP_X_FORWARDED_FOR=caller).status_code for caller in callers] == statuses


def test_hsts_is_for_this_host_alone(configure, client, sources):
    configure(HTTPS)
    assert client.get("/sign-in", secure=True)["Strict-Transport-Security"] == "max-age=31536000"
