"""Background jobs: their kinds, their scheduler, and the runner that needs no Celery."""

from triage.services.jobs.scheduler import JobError, RunAgain, request, request_sync

__all__ = ["JobError", "RunAgain", "request", "request_sync"]
