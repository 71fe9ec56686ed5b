import pytest

from tests.support import HIP, make_item
from triage.models import Section, User
from triage.models.digests import Subscription

ME, LIST = "/subscriptions/me", "/subscriptions/lists/docs@example.org"


def test_a_maintainer_subscribes_reads_and_unsubscribes(writer, anyone, settings):
    settings.EMAIL_CONFIGURED = True
    choices = {"address": "Mira@example.org", "projects": ["sycl"], "weekday": "Friday", "time_zone": "europe/paris"}

    made = writer.call("put", ME, choices)

    expected = {
        "address": "mira@example.org",
        "projects": ["SYCL"],
        "time_zone": "Europe/Paris",
        "state": "unconfirmed",
    }
    assert expected.items() <= made.json().items()
    assert Subscription.objects.get().confirm_secret not in made.text
    assert writer.read("/subscriptions")["items"] == [made.json()]
    assert anyone.call("get", "/subscriptions").status_code == 401
    assert writer.call("delete", ME).status_code == 204
    assert writer.read("/subscriptions")["items"][0]["state"] == "ended"


@pytest.mark.parametrize(
    "fault",
    [{"address": "mira"}, {"time_zone": "../UTC"}, {"categories": ["not_docs"]}, {"confirmed_at": "2020-01-01"}],
)
def test_a_bad_choice_is_named(writer, fault):
    assert list(writer.call("put", ME, {"address": "mira@example.org"} | fault).json()["fields"]) == list(fault)


def test_a_path_is_understood_or_refused_with_the_nearest(writer):
    Section.objects.create(repo=HIP, path="docs/how-to/memory.rst", start_line=1, end_line=2)
    User.objects.update(is_staff=True)
    for route, body in ((ME, {"address": "mira@example.org", "projects": ["HIP"]}), (LIST, {"projects": ["HIP"]})):
        refused = writer.call("put", route, body | {"paths": ["docs/howto"]})
        assert refused.status_code == 422
        assert refused.json()["fields"]["paths"].endswith("The nearest is docs/how-to.")

        saved = writer.call("put", route, body | {"paths": ["./Docs/how-to/, projects/hip/docs"]}).json()
        assert saved["paths"] == ["docs/how-to", "projects/hip/docs"]
        assert saved["warnings"] == ["projects/hip/docs cannot be checked until its docs have been fetched."]


def test_mailing_lists_are_for_admins(writer):
    Subscription.objects.create(address="old@example.org")
    assert writer.call("put", LIST, {}).status_code == writer.call("delete", LIST).status_code == 403
    assert writer.read("/subscriptions")["items"] == []

    User.objects.update(is_staff=True)
    assert writer.call("put", LIST, {"projects": ["HIP"]}).json()["user"] is None
    assert len(writer.read("/subscriptions")["items"]) == 2
    assert [writer.call("delete", LIST).status_code for _ in range(2)] == [204, 404]


def test_the_preview_is_the_readers_own(writer, anyone):
    make_item(1)
    writer.call("put", ME, {"address": "mira@example.org", "projects": ["SYCL"]})
    assert writer.read("/digests/preview")["chapters"] == []
    assert anyone.read("/digests/preview")["chapters"][0]["title"] == "New"
    assert writer.read("/digests/preview", project="hip")["scope"] == "HIP"
