"""The demo's `collect` step: the sample in place of GitHub. All that follows is the real pipeline."""

from datetime import datetime

from django.conf import settings
from django.utils import timezone

from triage.demo.origin import build_origin
from triage.demo.script import SampleIssue, load_script
from triage.demo.threads import sample_thread
from triage.models import Repository
from triage.records import Thread
from triage.services import jobs
from triage.services.calls.demo_call import hold_sample_call
from triage.services.items.store import store_threads
from triage.services.replies.demo_posting import replied_to


def collect_sample(source_name: str) -> None:
    repository, script = Repository.objects.get(source_name=source_name), load_script(source_name)
    Repository.objects.filter(id=repository.id).update(private=False)
    today = _midnight(timezone.now())
    branches = build_origin(settings.DATA_DIR / "origin" / f"{source_name}.git", script, today)
    snoozed = {item.number: item for item in repository.items.all() if item.snoozed}

    def dated(entry: SampleIssue) -> Thread:
        """A snoozed thread keeps its dates, since a comment that moved past the snooze would end it."""
        thread = sample_thread(source_name, script, entry, branches, today)
        if item := snoozed.get(entry.number):
            return sample_thread(source_name, script, entry, branches, today - (thread.created_at - item.created_at))
        return thread

    changed = replied_to(repository)
    if store_threads(repository, [dated(each) for each in (*script.issue, *script.pull) if each.number not in changed]):
        jobs.request("mirror", source_name)
    if script.call:
        hold_sample_call(repository, script.call, today)


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)
