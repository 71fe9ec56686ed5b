from celery import shared_task
from celery.signals import worker_init
from django.conf import settings
from django.db import connection

from triage.services import jobs
from triage.services.catalogue import Lane
from triage.services.setup import prepare

STALE_SECONDS = 10  # by then a later tick has sent the same word


@worker_init.connect
def get_ready(**signal: object) -> None:
    prepare()
    connection.close()  # the processes that are forked next must not share it


@shared_task
def tick() -> None:
    (settings.DATA_DIR / "last-tick").touch()  # beat's health check
    jobs.schedule()
    for lane in Lane:
        for _ in jobs.ready(jobs.in_lane(lane, jobs.all_keys())):
            _wake(lane)


@shared_task
def work(lane: str) -> None:
    if jobs.run_next(jobs.in_lane(Lane(lane), jobs.all_keys())):
        _wake(Lane(lane))


def _wake(lane: Lane) -> None:
    work.apply_async((lane.value,), queue=lane.value, expires=STALE_SECONDS)
