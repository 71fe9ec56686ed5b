"""Builders that the tests share."""

import os
from datetime import timedelta

import pytest
from django.utils import timezone

from triage.models import Analysis, Item, Repository
from triage.models.analysis import LABEL, LOCATION
from triage.records import Label, Post, Thread
from triage.services.items.recompute import recompute
from triage.services.items.store import store_threads

HIP, OPENCL, SYCL = "ROCm/hip", "KhronosGroup/OpenCL-Docs", "KhronosGroup/SYCL-Docs"
NOW = timezone.now().replace(microsecond=0)


def missing(what):
    """Skip for want of a program, except in CI, which installs them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def days_ago(days):
    return NOW - timedelta(days=days)


def post(author, body="", days=1, association="MEMBER", **more):
    return Post(author=author, body=body, created_at=days_ago(days), association=association, **more)


def thread(number, **fields):
    defaults = {"repo": HIP, "kind": "issue", "title": f"Report {number}", "author": "reporter"}
    dates = {"created_at": days_ago(5), "updated_at": days_ago(5)}
    closed = {"closed_at": days_ago(2), "updated_at": days_ago(2)} if fields.get("state", "open") != "open" else {}
    return Thread(number=number, **defaults | dates | closed | fields)


def store(record):
    store_threads(Repository.objects.named(record.repo), [record])
    return Item.objects.find(record.repo, record.number)


def make_item(number, category="syntax_error", places=(), confidence=0.9, doubtful=False, **fields):
    """Store a thread with the given analysis, or with none if the category is None."""
    item = store(thread(number, **fields))
    if category:
        label = Label(category=category, confidence=confidence, reasons=("says 'typo'",), doubtful=doubtful)
        Analysis(
            item=item,
            label_json=LABEL.dump_python(label, mode="json", warnings=False),
            locations_json=[LOCATION.dump_python(place, mode="json") for place in places],
            analyzed_at=timezone.now(),
        ).save()
        Item.objects.filter(id=item.id).update(analysis_due_at=None)
        recompute([item.id])
    return fresh(item)


def fresh(item):
    return Item.objects.select_related("repository").get(id=item.id)
