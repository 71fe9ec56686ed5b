"""The pull requests and commits that seem to fix an issue without naming it. All of it can be recomputed."""

from django.db import models
from pydantic import TypeAdapter

from triage.models.items import Item
from triage.models.repositories import Repository
from triage.models.visibility import present_items, visible_repositories
from triage.records import EditedPassage

EDITED_PASSAGE: TypeAdapter[EditedPassage | None] = TypeAdapter(EditedPassage | None)
MIN_CONFIDENT = 0.8


class Review(models.TextChoices):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    LINKED = "linked"  # a thread names it as the fix, so there is nothing to review


class LikelyFixQuerySet(models.QuerySet["LikelyFix"]):
    def standing(self) -> "LikelyFixQuerySet":
        """All but the pull requests that are gone or were closed without merging."""
        return self.filter(models.Q(pull=None) | models.Q(pull__gone="") & ~models.Q(pull__status="closed"))

    def visible(self) -> "LikelyFixQuerySet":
        """The standing ones that the reader may see."""
        return self.standing().filter(repository__in=visible_repositories())

    def to_review(self) -> "LikelyFixQuerySet":
        """The confident ones on which nobody has decided."""
        confident = models.Q(review=Review.PENDING, confidence__gte=MIN_CONFIDENT)
        return self.visible().filter(confident, present_items("issue", only_open=True))


class LikelyFix(models.Model):
    """A pull request or a bare commit that may fix an issue. Its `review` follows from the log of decisions."""

    issue = models.ForeignKey(Item, models.CASCADE, related_name="likely_fixes")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)  # the fix's
    pull = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    commit = models.CharField(max_length=64, blank=True)  # for a pull request, the one that merged it
    title = models.TextField()
    merged_at = models.DateTimeField(null=True)
    confidence = models.FloatField()
    reason = models.TextField()
    passage_json = models.JSONField(null=True)
    context = models.JSONField(null=True)  # a `PassageContext`; without one, the passage is shown as source
    review = models.CharField(max_length=8, choices=Review, default=Review.PENDING)

    objects = LikelyFixQuerySet.as_manager()

    class Meta:
        ordering = ["-confidence", "id"]
        indexes = [
            models.Index(fields=["review", "confidence", "issue", "pull", "repository", "merged_at"], name="fix_review")
        ]

    def __str__(self) -> str:
        """Return its name, as decisions hold it."""
        return f"{self.repository.name}#{self.pull.number}" if self.pull else f"{self.repository.name}@{self.commit}"

    @property
    def passage(self) -> EditedPassage | None:
        return EDITED_PASSAGE.validate_python(self.passage_json)

    @property
    def confident(self) -> bool:
        return self.confidence >= MIN_CONFIDENT


class StoredFingerprint(models.Model):
    """A `match.Fingerprint` of an issue that wants a fix, of an open or merged pull request, or of a bare commit."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    item = models.OneToOneField(Item, models.CASCADE, null=True, related_name="+")
    is_fix = models.BooleanField()
    commit = models.CharField(max_length=64, blank=True)
    secondary = models.BooleanField(default=False)
    unmatched = models.BooleanField(default=False)  # a fix that is new or changed since issues were last ranked
    opened = models.FloatField()
    merged = models.FloatField(null=True)
    summary = models.BinaryField()
    details = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "is_fix", "opened"], name="fingerprint_side"),
            models.Index(fields=["repository"], name="fingerprint_unmatched", condition=models.Q(unmatched=True)),
        ]


class MatchRequest(models.Model):
    """Work for the `match` job. A repeated request replaces the row, so that the job never deletes one unread."""

    class Step(models.TextChoices):
        FINGERPRINT = "fingerprint"
        RANK = "rank"

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    step = models.CharField(max_length=11, choices=Step)

    class Meta:
        indexes = [models.Index(fields=["repository", "step"], name="match_request_step")]


class MatchState(models.Model):
    """Under which rules a repository was matched, and up to which tip its bare commits are fingerprinted."""

    repository = models.OneToOneField(Repository, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.CharField(max_length=64, blank=True)
    tip = models.CharField(max_length=64, blank=True)
