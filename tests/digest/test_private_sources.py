"""A private repository reaches only maintainers, and what is gone reaches nobody."""

import re
from dataclasses import replace

import pytest
from django.test import Client

from tests.support import HIP, OPENCL, store
from triage.digest.delivery import send_due, send_now
from triage.models import Job, Passage, Repository, Section, User
from triage.models.analysis import passage_key
from triage.models.defects import StoredDefect
from triage.models.digests import Digest
from triage.models.releases import MissingBackport
from triage.records import Location, Post
from triage.services.items.store import mark_gone
from triage.services.jobs import JobError

SECRETS = re.compile("secret|opencl", re.IGNORECASE)
PLACE = Location(repo=OPENCL, path="secret/a.adoc", section="Secret", commit="a" * 40, start_line=1, quotes=("teh",))


def make_private(private=True):
    Repository.objects.filter(name=OPENCL).update(private=private)
    Job.objects.update(due_at=None)  # no sync is under way, for which a digest would wait


@pytest.fixture
def issue(world):
    """A public issue, beside all the ways in which OpenCL's repository can get into a digest."""
    Section.objects.create(repo=OPENCL, path=PLACE.path, start_line=1, end_line=2)
    Passage.objects.create(key=passage_key(PLACE), text="teh secret words")
    for _ in range(7):
        world.item(title="Secret issue", repo=OPENCL, places=[PLACE], category="clarification")
    issue = world.item(title="Public issue", places=[PLACE])
    closed = world.item(title="Public and fixed", state="closed", places=[PLACE])
    world.item(title="Public too", places=[PLACE])
    body = f"Fixes {HIP}#{issue.number}, fixes {HIP}#{closed.number}"
    fix = world.item(title="Secret fix", repo=OPENCL, kind="pull", state="merged", body=body)
    MissingBackport.objects.create(item=fix, branch="secret-branch", merged_at=world.now)
    return issue


def whole(mail):
    return f"{mail['Subject']} {mail.text} {mail.html}"


def past_digest(client):
    digest = Digest.objects.get()
    pages = [client.get(url).text.partition("<main")[2] for url in ("/digest/past", digest.get_absolute_url())]
    return " ".join([*pages, *(client.get(f"/api/v1/digests{end}").text for end in ("", f"/{digest.id}"))])


@pytest.mark.parametrize("private", [True, None])
def test_only_a_maintainers_own_mail_has_a_private_repository(world, issue, maintainer, next_monday, smtp, private):
    make_private(private)
    world.subscriber(), world.subscriber("mira@example.org", user=maintainer)
    mails = {mail["To"]: whole(mail) for mail in next_monday()}
    send_now("guest@example.org")

    assert "Secret issue" in mails["mira@example.org"]
    for text in (mails["team@example.org"], whole(smtp.take()[0])):
        assert "Public issue" in text
        assert "4 new" in text
        assert not SECRETS.search(text)


def test_the_preview_has_a_private_repository_only_after_signing_in(issue, signed_in):
    make_private()
    for url in ("/digest", "/api/v1/digests/preview"):
        assert "Secret issue" in signed_in.get(url).text
        assert not SECRETS.search(Client().get(url).text.rpartition("<main")[2])
    assert Client().get("/digest?project=OpenCL").status_code == 404


@pytest.mark.parametrize("choices", [{"projects": ["OpenCL"]}, {"paths": ["secret"]}])
def test_a_list_of_private_choices_is_told_without_their_names(world, issue, signed_in, next_monday, choices):
    make_private()
    world.subscriber(**choices)
    (mail,) = next_monday()
    assert "not in the public docs" in mail.text
    assert not re.search("Public issue|Report", mail.text)
    assert not SECRETS.search(whole(mail))
    User.objects.update(is_staff=True)
    assert "is not known to be public" in signed_in.get("/digest/lists").text


def test_a_digest_that_waits_for_the_mail_server_follows_a_change(world, issue, smtp, no_smtp):
    world.subscriber()
    world.at("2027-03-08 07:00")
    with pytest.raises(JobError):
        send_due()
    make_private()
    no_smtp()
    send_due()
    assert not SECRETS.search(whole(smtp.take()[0]))


def test_a_list_loses_nothing_while_it_is_unknown_whether_a_repository_is_public(world, next_monday):
    world.subscriber(projects=["OpenCL"])
    world.item(title="Held back", repo=OPENCL)
    make_private(None)
    assert next_monday() == []
    make_private(False)
    assert "Held back" in next_monday()[0].text


def test_a_list_waits_for_the_sync_that_will_say_whether_a_repository_is_public(world, smtp, next_monday):
    world.subscriber()
    make_private(None)
    Job.objects.update_or_create(name="collect", key=OPENCL, defaults={"due_at": world.now})
    assert next_monday() == []
    make_private(False)
    send_due()
    assert len(smtp.take()) == 1


def test_a_past_digest_follows_a_repository_that_turns_private(world, issue, signed_in, next_monday):
    world.subscriber()
    next_monday()
    assert "12 new" in past_digest(Client())
    make_private()

    shown = past_digest(Client())
    assert "Public issue" in shown
    assert "HIP and SYCL docs (in part)" in shown
    assert not SECRETS.search(shown)
    assert not re.search(r"\d new|\d more", shown)
    assert "Secret issue" in past_digest(signed_in)


def test_a_past_digest_that_never_had_the_private_repository_is_whole(world, issue, next_monday):
    make_private()
    world.subscriber()
    next_monday()
    assert "4 new" in past_digest(Client())


def test_a_past_digest_drops_a_passage_of_private_docs_that_it_did_not_cover(world, issue, next_monday):
    world.subscriber(projects=["HIP"])
    assert "teh secret words" in next_monday()[0].text
    make_private()
    assert not SECRETS.search(past_digest(Client()))


def test_a_past_digest_drops_a_removed_source_for_everybody(world, issue, signed_in, next_monday):
    world.subscriber()
    next_monday()
    Repository.objects.filter(name=OPENCL).update(active=False)
    assert not SECRETS.search(past_digest(signed_in))


@pytest.mark.parametrize("fate", ["deleted", "transferred"])
def test_a_past_digest_drops_an_issue_that_is_gone(world, signed_in, next_monday, fate):
    world.subscriber()
    gone = world.item(title="Regretted", places=[replace(PLACE, repo=HIP)])
    next_monday()
    mark_gone(gone.repository, [gone.number], fate)
    shown = past_digest(signed_in)
    assert "Report 1001" in shown
    assert "Regretted" not in shown
    assert "1 more" not in shown


def test_a_past_digest_survives_a_renamed_repository(world, next_monday):
    world.subscriber()
    next_monday()
    Repository.objects.filter(name=HIP).update(name="ROCm/renamed")
    assert "Report 1000" in past_digest(Client())


def test_a_past_digest_shows_a_defect_for_as_long_as_its_docs_are_public(world, next_monday):
    world.subscriber()
    where = {"repo": OPENCL, "path": "a.adoc", "line": 1, "column": 1}
    StoredDefect.objects.create(**where, kind="spelling", message="Secret slip", found_at=world.now, is_new=True)
    next_monday()
    shown = past_digest(Client())
    assert "Secret slip" in shown
    assert "(in part)" not in shown
    make_private()
    assert not SECRETS.search(past_digest(Client()))


def test_a_past_digest_stops_quoting_a_comment_that_is_hidden(world, next_monday):
    world.subscriber()
    comment = Post(author="reporter", created_at=world.now, body="This is fixed now, closing, you fools.")
    item = world.item(comments=(comment,))
    next_monday()
    assert "you fools" in past_digest(Client())
    store(replace(item.thread, comments=(replace(comment, hidden="abuse"),)))
    assert "you fools" not in past_digest(Client())
