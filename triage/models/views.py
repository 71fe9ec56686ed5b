from django.db import models

from triage.models.accounts import User


class SavedView(models.Model):
    """A maintainer's name for an address of the queue."""

    user = models.ForeignKey(User, models.CASCADE, related_name="views")
    name = models.CharField(max_length=60)
    query = models.TextField(blank=True)  # the queue's query string

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="view_name")]

    def get_absolute_url(self) -> str:
        return f"/queue?{self.query}".removesuffix("?")
