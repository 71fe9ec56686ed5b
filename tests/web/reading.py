"""Reading pages as a person does, and a small queue with something of everything."""

import html
import re
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from tests.support import HIP, OPENCL, SYCL, days_ago, make_item, post
from triage.models import Item, Job, Repository, Section
from triage.models.github import Collection
from triage.records import Location
from triage.services.items.decide import Changes, decide

MEMORY = "docs/how-to/memory.rst"


def words(response):
    text = re.sub(r"<(head|template)>.*?</\1>", "", response.text, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", text)).split())


def figures(response):
    """Each link to the queue that shows a number: its address, and the number."""
    links = re.findall(r'<a [^>]*href="(/queue[^"]*)"[^>]*>(.*?)</a>', response.text, re.S)
    shown = ((url, re.match(r"[\d,]+", re.sub(r"<title>.*?</title>|<[^>]*>", "", text))) for url, text in links)
    return {(html.unescape(url), int(number[0].replace(",", ""))) for url, number in shown if number}


def listed(client, url):
    return client.get(url, headers={"HX-Request": "true"}).context["total"]


def place(section, path=MEMORY, **more):
    return Location(repo=HIP, path=path, section=section, **more)


def at_tip(path, *headings):
    for index, heading in enumerate(headings):
        lines = {"start_line": 10 * index + 1, "end_line": 10 * index + 10}
        Section.objects.create(repo=HIP, commit="a" * 40, path=path, heading=heading, **lines)


def job(name="collect", key=HIP, **fields):
    return Job.objects.update_or_create(name=name, key=key, defaults=fields)[0]


def synced(repos=None, **ago):
    """As if these sources had been read that long ago, by a worker that is still there."""
    for repo in repos or settings.FILE_SOURCES:
        at = timezone.now() - timedelta(**ago)
        Collection.objects.update_or_create(repository=Repository.objects.named(repo), defaults={"current_at": at})
        job(key=repo, tried_at=timezone.now(), succeeded_at=at, due_at=None)


def fill(maintainer):
    at_tip(MEMORY, "Memory", "Memory > Pinned", "Memory > Managed")
    at_tip("docs/index.rst", "Welcome")
    pinned, managed = place("Memory > Pinned"), place("Memory > Managed")
    approved = (post("lee", verdict="APPROVED"),)
    make_item(1, places=[pinned, pinned, managed])
    make_item(2, "clarification", [pinned], created_at=days_ago(400), comments=(post("lee", "Agreed.", 395),))
    make_item(3, "semantic_error", [place("Memory > Managed", weak=True)], doubtful=True, created_at=days_ago(40))
    make_item(4, "not_docs", [pinned], doubtful=True)
    make_item(5, "not_docs")
    make_item(6, places=[pinned], kind="pull", reviews=approved, assignees=("Mira-GH",))
    make_item(7, places=[pinned], state="closed", created_at=days_ago(20))
    make_item(8, None, repo=OPENCL, unread=("comments",))
    make_item(9, repo=SYCL, kind="pull", state="merged", created_at=days_ago(1.2), reviews=approved)
    make_item(10, places=[place(None, "docs/old/gone.md"), place("Old name")], created_at=days_ago(1200))
    decide(maintainer, [make_item(11, places=[pinned])], Changes(snooze="activity"))
    decide(maintainer, [make_item(12, repo=OPENCL, created_at=days_ago(100))], Changes(status="can_close"))
    backport = make_item(13, repo=SYCL, kind="pull", state="merged")
    Item.objects.filter(id=backport.id).update(original=Item.objects.find(SYCL, 9))
    Item.objects.filter(id=make_item(14, places=[pinned]).id).update(gone="deleted")
    synced()
