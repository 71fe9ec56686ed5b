"""Background jobs: their kinds, their scheduler, and the runner that needs no Celery."""

from triage.services.jobs.scheduler import Again, JobError, request, request_sync

__all__ = ["Again", "JobError", "request", "request_sync"]
