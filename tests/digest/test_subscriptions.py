import re

import pytest
from django.test import Client

from triage.digest.delivery import send_due
from triage.models import User
from triage.models.digests import Digest, Subscription
from triage.services.jobs import JobError
from triage.services.people.subscriptions import MAX_CONFIRMATIONS_A_DAY

MINE, LISTS = "/digest/subscription", "/digest/lists"
FORM = {"address": "mira@example.org", "weekday": "monday", "time_zone": "UTC"}


@pytest.fixture
def stranger():
    return Client(enforce_csrf_checks=True)


def confirmation_link(smtp):
    send_due()
    (mail,) = smtp.take()
    return re.search(r"http\S+/confirm/\w+", mail.text)[0]


def test_an_address_gets_digests_only_once_its_holder_has_confirmed(signed_in, stranger, smtp, next_monday):
    signed_in.post(MINE, FORM)
    link = confirmation_link(smtp)
    assert link.rpartition("/")[2] not in signed_in.get(MINE).text

    assert "Confirm" in stranger.get(link).text
    assert next_monday() == []

    assert "Subscribed" in stranger.post(link).text
    assert [mail["To"] for mail in next_monday()] == ["mira@example.org"]


def test_a_new_address_must_be_confirmed_by_a_new_link(signed_in, stranger, smtp, next_monday):
    signed_in.post(MINE, FORM)
    own_link = confirmation_link(smtp)
    stranger.post(own_link)

    signed_in.post(MINE, FORM | {"address": "stranger@example.org"})

    assert confirmation_link(smtp) != own_link
    assert stranger.post(own_link).status_code == 404
    assert next_monday() == []


def test_new_choices_need_no_confirmation(signed_in, maintainer, world, smtp):
    world.subscriber("mira@example.org", user=maintainer)
    choices = {"projects": ["SYCL"], "categories": ["clarification"], "paths": "/adoc/\r\n\r\nadoc\r\nsource/a.rst"}
    signed_in.post(MINE, FORM | choices | {"address": "Mira@Example.org", "time_zone": "Asia/Tokyo"})

    send_due()
    assert smtp.take() == []
    saved = Subscription.objects.get()
    assert (saved.state, saved.projects, saved.paths) == ("active", ["SYCL"], ["adoc", "source/a.rst"])
    assert "Monday 8 March, 07:00 (Asia/Tokyo)" in signed_in.get(MINE).text


def test_the_form_keeps_the_chosen_time_zone(signed_in):
    page = signed_in.post(MINE, FORM | {"time_zone": "Asia/Tokyo"}, follow=True).text
    assert "<option selected>Asia/Tokyo</option>" in page


def test_requests_to_confirm_cannot_pester_anybody(signed_in, world, smtp):
    for attempt in range(3 * MAX_CONFIRMATIONS_A_DAY):
        response = signed_in.post(MINE, FORM | {"address": f"stranger{attempt // 2}@example.org"})
        send_due()
    assert len(smtp.take()) == MAX_CONFIRMATIONS_A_DAY
    assert "Try again tomorrow" in response.text


def test_a_request_to_confirm_is_tried_again(signed_in, world, smtp, no_smtp):
    signed_in.post(MINE, FORM)
    with pytest.raises(JobError):
        send_due()
    assert "Connection refused" in signed_in.get(MINE).text
    no_smtp()
    assert confirmation_link(smtp)


def test_a_subscription_from_before_the_mail_server_is_asked_to_confirm(signed_in, world, smtp, settings, next_monday):
    settings.EMAIL_CONFIGURED = False
    signed_in.post(MINE, FORM)
    assert "saved as a file" in signed_in.get(MINE).text
    settings.EMAIL_CONFIGURED = True
    assert [mail["Subject"] for mail in next_monday()] == ["Confirm the weekly docs digest"]


def test_one_click_unsubscribes_but_a_scanner_does_not(world, maintainer, stranger, next_monday, settings):
    settings.REQUIRE_SIGN_IN = True
    subscription = world.subscriber(user=maintainer)
    (mail,) = next_monday()
    link = mail["List-Unsubscribe"].strip(" <>")
    assert mail["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert link in mail.text
    assert link in mail.html

    assert stranger.get(link).status_code == stranger.head(link).status_code == 200
    assert len(next_monday()) == 1

    settings.SECRET_KEY = "another"
    assert [stranger.post(link, {"List-Unsubscribe": "One-Click"}).status_code for _ in range(2)] == [200, 200]
    assert stranger.post(f"/digest/confirm/{subscription.confirm_secret}").status_code == 404
    assert next_monday() == []


def test_a_wrong_link_changes_nothing(world, stranger):
    world.subscriber()
    assert stranger.post("/digest/unsubscribe/guess").status_code == 404
    assert Subscription.objects.get().state == "active"


def test_whoever_unsubscribed_must_confirm_again(signed_in, maintainer, world, smtp):
    world.subscriber("mira@example.org", user=maintainer)
    signed_in.post(MINE, {"end": ""})
    assert Subscription.objects.get().state == "ended"
    signed_in.post(MINE, FORM)
    assert Subscription.objects.get().state == "unconfirmed"


def test_an_address_has_one_subscription(signed_in, stranger, world, smtp, next_monday):
    world.subscriber("mira@example.org")
    signed_in.post(MINE, FORM)
    stranger.post(confirmation_link(smtp))
    assert len(next_monday()) == 1


def test_only_an_admin_manages_mailing_lists(signed_in, stranger, smtp, next_monday):
    form = FORM | {"address": "list@example.org"}
    assert stranger.get(LISTS).status_code == 302
    assert signed_in.post(LISTS, form).status_code == 403

    User.objects.update(is_staff=True)
    signed_in.post(LISTS, form)
    stranger.post(confirmation_link(smtp))
    (mail,) = next_monday()
    assert "Unsubscribe the whole list" in mail.text
    assert mail["List-Unsubscribe"] and "List-Unsubscribe-Post" not in mail

    signed_in.post(f"{LISTS}/{Subscription.objects.get().id}", {"end": ""})
    assert next_monday() == []


@pytest.mark.parametrize(
    "fault", [{"address": '"a,b"@example.org'}, {"time_zone": "Mars/Base"}, {"paths": "a" * 201}, {"projects": "CUDA"}]
)
def test_a_bad_form_comes_back_with_its_fault(signed_in, world, fault):
    response = signed_in.post(MINE, FORM | fault)
    assert (response.status_code, list(response.context["form"].errors)) == (400, list(fault))
    assert not Subscription.objects.exists()


def test_the_preview_is_a_subscribers_own_and_invites_the_others(signed_in, maintainer, world):
    assert "Subscribe</a>" in signed_in.get("/digest").text
    world.subscriber(user=maintainer, projects=["SYCL"])
    page = signed_in.get("/digest").text
    assert "Subscribe</a>" not in page
    assert "<h1>SYCL docs</h1>" in page
    assert "<h1>HIP docs</h1>" in signed_in.get("/digest?project=hip").text
    unknown = signed_in.get("/digest?project=cuda")
    assert (unknown.status_code, "cuda is not a project" in unknown.text) == (404, True)


def test_past_digests_show_no_address_no_secret_and_nobody_elses(signed_in, maintainer, stranger, world, next_monday):
    team, own = world.subscriber(), world.subscriber("mira@example.org", user=maintainer)
    next_monday()
    public, private = (Digest.objects.get(subscription=each).get_absolute_url() for each in (team, own))

    assert stranger.get(private).status_code == 404
    assert private not in stranger.get("/digest/past").text
    assert "Report 1000" in stranger.get(public).text
    assert "Report 1000" in signed_in.get(private).text
    pages = ["/digest", "/digest/past", public, "/api/v1/digests", public.replace("/digest/past", "/api/v1/digests")]
    for page in pages:
        response = stranger.get(page)
        assert response.status_code == 200
        assert not re.search(f"example.org|unsubscribe/|{team.unsubscribe_secret}", response.text)
