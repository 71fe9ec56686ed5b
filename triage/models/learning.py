from django.db import models
from django.utils import timezone


class TrainingQuerySet(models.QuerySet["Training"]):
    def in_use(self, shipped_version: str) -> "Training | None":
        """Return the learned model that is in use. One that was learned on top of an earlier release's model is not."""
        return self.filter(base=shipped_version, weights__isnull=False).defer("weights", "held_out").first()


class Training(models.Model):
    """One attempt to learn from decisions. Workers share the model through this table; it can be learned again."""

    created_at = models.DateTimeField(default=timezone.now)
    base = models.CharField(max_length=40)  # the shipped model's version
    stamp = models.CharField(max_length=64)  # of the base and the decisions, so that nothing is tried twice
    version = models.CharField(max_length=40)
    decisions = models.IntegerField()
    right_before = models.IntegerField()  # of those decisions, each held out: by the model then in use,
    right_after = models.IntegerField()  # and by this one
    objection = models.TextField(blank=True)  # why it was not adopted
    left_out = models.TextField(blank=True)  # which decisions it took for a slip, in words
    retired_because = models.TextField(blank=True)  # why it went out of use with no successor

    # Only the model in use keeps these.
    weights = models.BinaryField(null=True)
    learned_from = models.JSONField(default=dict)  # item id -> the category that was decided
    held_out = models.JSONField(default=dict)  # item id -> the label that it gave without having learned that item

    objects = TrainingQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    @property
    def adopted(self) -> bool:
        return not self.objection
