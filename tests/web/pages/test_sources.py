import re
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from tests.support import HIP, OPENCL
from tests.web.reading import job, synced, words
from triage.models import Job
from triage.models.github import Allowance
from triage.queries.health import health

pytestmark = pytest.mark.usefixtures("sources")


def ago(**span):
    return timezone.now() - timedelta(**span)


def banner(client):
    text = re.search(r'<div id="health">(.*?)</div>', client.get("/map").text, re.S)[1]
    return " ".join(re.sub(r"<[^>]*>", "", text).split())


class TestBanner:
    def test_current_data_needs_none(self, client):
        synced(minutes=40)
        assert banner(client) == ""

    def test_old_data_is_named_with_its_age_and_cause(self, client):
        synced()
        synced([HIP], hours=5)
        job(error="Cannot reach GitHub.", failures=9, due_at=ago(minutes=-1))
        assert "ROCm/hip is not up to date. The data is from 5h ago. Cannot reach GitHub." in banner(client)
        assert [each.source.repo for each in health().out_of_date] == [HIP]

    def test_an_error_that_has_cost_nothing_yet_is_only_on_the_sources_page(self, client):
        synced(minutes=1)
        job(error="History waits.", failures=9, due_at=ago(minutes=-4))
        assert banner(client) == ""
        assert "History waits." in words(client.get("/sources"))

    def test_a_first_sync_is_no_alarm_even_if_a_request_fails(self, client):
        synced([OPENCL])
        job(error="GitHub is having trouble.", failures=1, due_at=ago(seconds=-1))
        assert "The first sync is running" in banner(client)

    def test_a_source_that_cannot_be_read_at_all_is_missing(self, client):
        synced([OPENCL])
        job(error="GitHub has no such repository.", failures=1, due_at=ago(minutes=-5))
        assert "ROCm/hip is not up to date. Data is missing. GitHub has no such repository." in banner(client)

    def test_a_stopped_worker_is_noticed(self, client):
        synced(minutes=10)
        Job.objects.update(tried_at=ago(minutes=10))
        assert "so only the sync command brings new data. The data is from 10min ago." in banner(client)


@pytest.mark.parametrize(
    ("seconds_ago", "running"),
    [
        ({"due_at": 1}, True),
        ({"due_at": 120}, False),
        ({"tried_at": 280}, True),
        ({"tried_at": 280, "due_at": 1}, True),
        ({"tried_at": 280, "due_at": 120}, False),
        ({"tried_at": 900, "due_at": 800, "leased_until": -10}, True),
        ({"tried_at": 900, "due_at": 800, "leased_until": 700}, False),
    ],
)
def test_a_worker_is_known_by_its_work(seconds_ago, running):
    job(**{column: ago(seconds=seconds) for column, seconds in seconds_ago.items()})
    assert health().worker_running is running


def test_the_page_tells_the_state_of_each_source(client):
    synced(minutes=3)
    job("mirror", error="git cannot reach the host.", due_at=ago(minutes=-5))
    job("mirror", OPENCL, succeeded_at=ago(minutes=7))
    job("analyze", OPENCL, progress="12 items to analyse", due_at=ago(seconds=1))
    job("digest", "", error="The mail server refuses.")
    Allowance(Allowance.current().holder, remaining=17, limit=60, resets_at=ago(minutes=-20)).save()
    page = words(client.get("/sources"))
    for told in (
        "17 leftof 60 an hour",
        "Last success3min ago",
        "Docs mirrorMissing",
        "Mirror: git cannot reach the host.",
        "Fetched 7min ago",
        "12 items to analyse",
        "Write-backOff",
        "The mail server refuses.",
    ):
        assert told in page


class TestSyncNow:
    def due(self):
        return {str(job) for job in Job.objects.exclude(due_at=None)}

    def test_a_maintainer_makes_one_source_due(self, signed_in):
        assert signed_in.post("/sources/sync", {"repo": "rocm/HIP"}).url == "/sources"
        assert self.due() == {f"collect {HIP}", f"mirror {HIP}"}

    def test_or_all_of_them(self, signed_in, settings):
        signed_in.post("/sources/sync")
        assert {f"collect {repo}" for repo in settings.FILE_SOURCES} <= self.due()

    def test_without_a_worker_it_promises_nothing(self, signed_in):
        assert "once a worker runs" in words(signed_in.post("/sources/sync", follow=True))

    def test_a_visitor_cannot(self, client):
        assert "Sync now" not in words(client.get("/sources"))
        assert client.post("/sources/sync").status_code == 403
        assert self.due() == set()

    def test_an_unknown_source_is_refused(self, signed_in):
        assert signed_in.post("/sources/sync", {"repo": "some/other"}).status_code == 404


class TestMonitoring:
    def test_the_product_can_serve_without_data_or_a_sign_in(self, client, settings):
        settings.REQUIRE_SIGN_IN = True
        assert client.get("/healthz").status_code == 200

    @pytest.mark.parametrize("route", ["/healthz", "/healthz/sources"])
    def test_but_not_without_its_database(self, client, route):
        def away(*arguments):
            raise OperationalError("connection refused")

        with connection.execute_wrapper(away):
            answer = client.get(route)
        assert (answer.status_code, answer.json()["ok"]) == (503, False)

    def test_each_source_has_its_age_and_an_old_one_is_an_alarm(self, client):
        synced(minutes=10)
        answer = client.get("/healthz/sources")
        assert answer.status_code == 200
        assert answer.json()["sources"][0] == {
            "repo": HIP,
            "state": "up_to_date",
            "age_seconds": pytest.approx(600, abs=30),
        }
        synced([HIP], hours=3)
        assert client.get("/healthz/sources").status_code == 503

    def test_a_private_dashboard_names_no_repository(self, client, settings):
        settings.REQUIRE_SIGN_IN = True
        synced()
        answer = client.get("/healthz/sources")
        assert answer.status_code == 200
        assert HIP not in answer.text
