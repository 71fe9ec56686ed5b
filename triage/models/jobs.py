from django.db import models
from django.utils import timezone


class Job(models.Model):
    """The state of one job for one source. The queue is this table, so a lost broker loses no work."""

    name = models.CharField(max_length=30)
    key = models.CharField(max_length=200, blank=True)  # the source's name, for a job that has one
    due_at = models.DateTimeField(null=True)
    background = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    progress = models.TextField(blank=True)
    error = models.TextField(blank=True)
    failures = models.IntegerField(default=0)  # in a row
    tried_at = models.DateTimeField(null=True)
    succeeded_at = models.DateTimeField(null=True)  # when it last had nothing left to do

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "key"], name="job_key")]

    def __str__(self) -> str:
        return f"{self.name} {self.key}".strip()

    @property
    def running(self) -> bool:
        return self.leased_until is not None and self.leased_until > timezone.now()
