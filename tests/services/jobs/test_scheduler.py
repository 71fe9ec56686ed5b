import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import HIP, OPENCL
from triage.models import Job
from triage.services import jobs
from triage.services.jobs import scheduler
from triage.services.jobs.kinds import JOBS, Lane

pytestmark = pytest.mark.usefixtures("sources")


@pytest.fixture
def run(monkeypatch):
    """Run the next job with the given function as its step."""

    def run(step):
        monkeypatch.setattr(scheduler, "import_string", lambda name: step)
        return scheduler.run_next(Job.objects.all())

    return run


def raising(error):
    def step(key):
        raise error

    return step


def test_every_job_names_a_step_that_exists():
    assert all(callable(scheduler.load_step(name)) for name in JOBS)


def test_a_finished_job_rests_until_its_period_has_passed(run):
    scheduler.schedule()
    while run(lambda *key: None):
        pass
    scheduler.schedule()
    assert not Job.objects.exclude(due_at=None).exists()
    Job.objects.update(tried_at=timezone.now() - timedelta(minutes=6))
    scheduler.schedule()
    due = set(Job.objects.exclude(due_at=None).values_list("name", flat=True))
    assert "analyze" in due and "learn" not in due


def test_a_running_job_is_not_taken_again_until_its_lease_expires(run):
    jobs.request("analyze", HIP)
    taken = []

    def step(key):
        taken.append(scheduler.ready(Job.objects.all()).exists())
        Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        taken.append(scheduler.ready(Job.objects.all()).exists())

    run(step)
    assert taken == [False, True]


def test_a_request_during_a_step_is_not_lost(run):
    jobs.request("analyze", HIP)
    run(lambda key: jobs.request("analyze", key))
    assert run(lambda key: None)
    assert not run(lambda key: None)


def test_background_work_yields(run):
    jobs.request("analyze", HIP)
    run(lambda key: jobs.RunAgain(background=True))
    jobs.request("analyze", OPENCL)
    order = []
    while run(order.append):
        pass
    assert order == [OPENCL, HIP]


def test_a_failing_job_says_why_and_holds_up_no_other(run):
    jobs.request("analyze", HIP)
    jobs.request("analyze", OPENCL)
    later = timezone.now() + timedelta(hours=1)
    run(raising(jobs.JobError("The limit is spent.", later)))
    assert run(lambda key: None)
    assert Job.objects.values_list("error", "due_at", "succeeded_at").get(key=HIP) == (
        "The limit is spent.",
        later,
        None,
    )


def test_an_unexpected_errors_text_stays_off_the_page(run):
    jobs.request("analyze", HIP)
    run(raising(KeyError("secret")))
    job = Job.objects.get()
    assert (job.error, job.failures) == ("An unexpected error (KeyError). The log has the details.", 1)
    assert job.due_at and not job.running


def test_a_restart_does_not_wait_out_an_old_failure(run):
    jobs.request("collect", HIP)
    run(raising(jobs.JobError("The token is wrong.", timezone.now() + timedelta(hours=1))))
    scheduler.retry_failed()
    assert run(lambda key: None)
    assert Job.objects.get().error == ""


def test_threads_import_steps_one_at_a_time(monkeypatch):
    both_inside = threading.Barrier(2)

    def meet_the_other_thread(name):
        with pytest.raises(threading.BrokenBarrierError):
            both_inside.wait(timeout=0.2)

    monkeypatch.setattr(scheduler, "import_string", meet_the_other_thread)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(scheduler.load_step, ["mirror", "sections"]))


def test_later_work_waits_for_the_analysis_of_every_source():
    jobs.request("lint", HIP)
    jobs.request("analyze", OPENCL)

    def runnable():
        return [job.name for job in scheduler.in_lane(Lane.ANALYSIS, scheduler.all_keys()).order_by("id")]

    assert runnable() == ["analyze"]
    Job.objects.filter(name="analyze").update(due_at=timezone.now() + timedelta(minutes=1))
    assert runnable() == ["lint", "analyze"]


def test_the_analysis_lane_finishes_a_job_before_it_turns_to_another(run):
    jobs.request("lint", HIP)
    run(lambda key: jobs.request("lint", OPENCL) or jobs.RunAgain())
    order = []
    while run(order.append):
        pass
    assert order == [HIP, OPENCL]


def test_a_short_job_does_not_wait_for_the_end_of_a_long_one(run):
    jobs.request("lint", HIP)
    run(lambda key: jobs.RunAgain())
    jobs.request("maintainers", OPENCL)
    order = []
    while run(order.append):
        pass
    assert order == [OPENCL, HIP]


def test_a_worker_shares_a_backlog_only_when_no_source_is_left(run):
    jobs.request("backlog", HIP)
    run(lambda key: jobs.RunAgain(background=True))
    jobs.request("analyze", OPENCL)
    order = []
    run(lambda key: order.append(key) or jobs.RunAgain(background=True))
    while run(order.append):
        pass
    assert order == [OPENCL, OPENCL, HIP]
