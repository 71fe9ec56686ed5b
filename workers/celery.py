"""The runner for a team: `celery -A workers worker` and `celery -A workers beat`.

A message only says that a lane has work. The work itself is in the database, so Redis may lose messages or repeat them.
"""

from celery import Celery
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from kombu import Queue

from triage.services.jobs.kinds import MAX_STEP_TIME, Lane

TICK_SECONDS = 2

if not settings.REDIS_URL:
    raise ImproperlyConfigured("Celery needs REDIS_URL. Without it, `doc-triage up` runs the jobs itself.")

app = Celery("doc-triage", broker=settings.REDIS_URL, include=["workers.tasks"])
app.conf.update(
    task_queues=[Queue(lane.value, routing_key=lane.value) for lane in Lane],
    task_default_queue=Lane.QUICK.value,
    task_ignore_result=True,
    task_soft_time_limit=MAX_STEP_TIME.total_seconds() - 60,
    task_time_limit=MAX_STEP_TIME.total_seconds(),
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="celery.beat:Scheduler",  # it keeps no file: the jobs' own times are in the database
    beat_schedule={"tick": {"task": "workers.tasks.tick", "schedule": TICK_SECONDS, "options": {"expires": 30}}},
)
