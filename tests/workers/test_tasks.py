from datetime import timedelta

import pytest
from django.utils import timezone

from triage.models import Job
from triage.services.jobs import scheduler
from triage.services.jobs.kinds import Lane
from workers import tasks


@pytest.fixture
def sent(db, data_dir, monkeypatch):
    """The queue of each message that was sent."""
    queues = []
    monkeypatch.setattr(tasks.work, "apply_async", lambda arguments, queue, expires: queues.append(queue))
    return queues


def test_a_tick_sends_one_message_a_lane_however_many_jobs_are_ready(sent):
    tasks.tick()
    assert scheduler.ready(Job.objects.all()).count() > len(Lane)
    assert sent == list(Lane)


@pytest.mark.parametrize(("lane", "name", "count"), [(Lane.GITHUB, "collect", 1), (Lane.GIT, "mirror", 2)])
def test_a_busy_lane_leaves_the_other_processes_to_the_other_lanes(sent, lane, name, count):
    scheduler.schedule()
    running = list(Job.objects.filter(name=name).values_list("id", flat=True)[:count])
    Job.objects.filter(id__in=running).update(leased_until=timezone.now() + timedelta(minutes=5))
    tasks.work(lane.value)
    assert (sent, Job.objects.exclude(tried_at=None).count()) == ([], 0)
