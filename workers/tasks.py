"""Celery's tasks, and what its workers and beat do as they start."""

import sys

from celery import shared_task
from celery.signals import beat_init, worker_init
from django.conf import settings
from django.db import connection

from triage import environment
from triage.services.database.schema import NewerDatabaseError
from triage.services.database.setup import prepare
from triage.services.jobs import scheduler
from triage.services.jobs.kinds import MAX_RUNNING, Lane

STALE_SECONDS = 10  # by then a later tick has sent the same message


@worker_init.connect
def prepare_worker(**signal: object) -> None:
    try:
        prepare()
    except Exception as error:  # Celery would log it and go on, with a database that does not fit the code
        sys.exit(f"The worker cannot start. {error}")
    connection.close()  # the processes that are forked next must not share it


@beat_init.connect
def check_database(**signal: object) -> None:
    try:
        connection.ensure_connection()
    except NewerDatabaseError as error:
        sys.exit(str(error))
    connection.close()


@shared_task
def tick() -> None:
    """Request the periodic jobs, and send a message for each lane that has one ready.

    One is enough, since each step sends the next. One for each job would bury busy workers in stale messages.
    """
    (settings.DATA_DIR / "last-tick").touch()  # beat's health check
    scheduler.schedule()
    keys = scheduler.all_keys()
    for lane in Lane:
        if scheduler.ready(scheduler.in_lane(lane, keys)).exists():
            _wake(lane)


@shared_task
def work(lane: str) -> None:
    """Run one step of a job in the lane."""
    settings.BASE_URL = environment.base_url(settings.DATA_DIR)  # `up` may have started after this worker
    jobs = scheduler.in_lane(Lane(lane), scheduler.all_keys())
    if lane in MAX_RUNNING and sum(job.running for job in jobs) >= MAX_RUNNING[Lane(lane)]:
        return  # a running step wakes the lane when it ends
    if scheduler.run_next(jobs):
        _wake(Lane(lane))


def _wake(lane: Lane) -> None:
    work.apply_async((lane.value,), queue=lane.value, expires=STALE_SECONDS)
