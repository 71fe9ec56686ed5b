from django.db import models
from pydantic import TypeAdapter

from triage.models.items import Item
from triage.records import FilePatch

FILE_PATCHES = TypeAdapter(list[FilePatch])


class ApiDiff(models.Model):
    """What GitHub's API gave as the changed lines of a pull request whose commits git could not fetch."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="api_diff")
    head_sha = models.CharField(max_length=64)  # the pull request's, when it was asked for
    patches_json = models.JSONField(default=list)
    error = models.TextField(blank=True)
    tries_left = models.IntegerField(default=0)  # after an error that may pass
    asked_at = models.DateTimeField(db_index=True)

    @property
    def patches(self) -> list[FilePatch]:
        return FILE_PATCHES.validate_python(self.patches_json)
