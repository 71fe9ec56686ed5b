from celery import shared_task

from triage.services import jobs
from triage.services.catalogue import Lane

STALE_SECONDS = 10  # by then a later tick has sent the same word


@shared_task
def tick() -> None:
    jobs.schedule()
    for lane in Lane:
        for _ in jobs.ready(jobs.in_lane(lane)):
            _wake(lane)


@shared_task
def work(lane: str) -> None:
    if jobs.run_next(jobs.in_lane(Lane(lane))):
        _wake(Lane(lane))


def _wake(lane: Lane) -> None:
    work.apply_async([lane.value], queue=lane.value, expires=STALE_SECONDS)
