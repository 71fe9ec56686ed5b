"""Why people count as maintainers. Merges and corrections hold for all sources of a GitHub owner."""

from django.db import models
from django.utils import timezone

from triage.models.repositories import Repository

MERGED = "MERGED"


class MaintainerEvidence(models.Model):
    """A thread that a person merged, or in which GitHub calls them an owner, a member or a collaborator."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    login = models.CharField(max_length=100)  # in lower case
    kind = models.CharField(max_length=12)  # MERGED, or the association
    number = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "login", "kind"], name="evidence_key")]


class MaintainerCorrection(models.Model):
    """An admin's word on a person. The rows are a log, in which the latest counts."""

    owner = models.CharField(max_length=100)  # of repositories on GitHub, in lower case
    login = models.CharField(max_length=100)  # in lower case
    is_maintainer = models.BooleanField(null=True)  # None leaves it to the evidence again
    made_by = models.CharField(max_length=150)
    made_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def in_force(cls, owner: str) -> dict[str, "MaintainerCorrection"]:
        latest = {row.login: row for row in cls.objects.filter(owner=owner).order_by("made_at", "id")}
        return {login: row for login, row in latest.items() if row.is_maintainer is not None}


class MaintainerScan(models.Model):
    """How far the `maintainers` job has come with a repository."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="+")
    read_until = models.DateTimeField(null=True)  # items that changed before then have been searched for evidence
    applied_json = models.JSONField(default=dict)  # the `KnownPeople` that its items' statuses follow
