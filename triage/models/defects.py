"""The defects that lint found, which are rebuilt from git, and what people have decided about them, which is not."""

from django.db import models
from django.db.models import Exists, OuterRef, Q, Value
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item
from triage.models.visibility import visible_places


class DefectDecision(models.Model):
    """A line of an append-only log: a defect is dismissed or a word accepted, or that is taken back."""

    class Subject(models.TextChoices):
        DEFECT = "defect"
        WORD = "word"

    repo = models.CharField(max_length=200)  # as the sources file names it
    subject = models.CharField(max_length=6, choices=Subject)
    key = models.CharField(max_length=200, db_index=True)  # a defect's fingerprint, or a word in lower case
    holds = models.BooleanField()
    user = models.ForeignKey(User, models.PROTECT, related_name="defect_decisions")
    created_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def keys_in_force(cls, repo: str, subject: Subject) -> set[str]:
        log = cls.objects.filter(repo=repo, subject=subject).order_by("created_at").values_list("key", "holds")
        return {key for key, holds in dict(log).items() if holds}


def _is_decided(subject: DefectDecision.Subject, column: str) -> Exists:
    same = DefectDecision.objects.filter(repo=OuterRef("repo"), subject=subject)
    later = same.filter(key=OuterRef("key"), created_at__gt=OuterRef("created_at"))
    return Exists(same.filter(~Exists(later), key=OuterRef(column), holds=True))


class StoredDefectQuerySet(models.QuerySet["StoredDefect"]):
    def visible(self) -> "StoredDefectQuerySet":
        return self.filter(visible_places())

    def with_decisions(self) -> "StoredDefectQuerySet":
        columns = {
            "dismissed": _is_decided(DefectDecision.Subject.DEFECT, "fingerprint"),
            "word_accepted": _is_decided(DefectDecision.Subject.WORD, "word"),
        }
        return self.annotate(**columns)

    def set_aside(self, is_set_aside: bool = True) -> "StoredDefectQuerySet":
        """Keep those that are dismissed or whose word is accepted, or else the others."""
        if is_set_aside:
            return self.with_decisions().filter(Q(dismissed=True) | Q(word_accepted=True))
        dismissed = _is_decided(DefectDecision.Subject.DEFECT, "fingerprint")
        others = self.filter(~dismissed, ~_is_decided(DefectDecision.Subject.WORD, "word"))
        return others.annotate(**dict.fromkeys(("dismissed", "word_accepted"), Value(False)))


class StoredDefect(models.Model):
    """A defect at the tip of a source's docs, or one that an open pull request adds or removes."""

    repo = models.CharField(max_length=200)  # as the sources file names it
    pull = models.ForeignKey(Item, models.CASCADE, null=True, related_name="defects")
    is_removed = models.BooleanField(default=False)  # by the pull request
    path = models.TextField()
    line = models.IntegerField()
    column = models.IntegerField()
    kind = models.CharField(max_length=10)
    message = models.TextField()
    wrong = models.TextField()
    right = models.TextField(null=True)
    fingerprint = models.CharField(max_length=20)
    word = models.CharField(max_length=200, blank=True)  # `wrong` in lower case, if it can be accepted as a word
    before = models.TextField(blank=True)  # the text on either side of `wrong`
    after = models.TextField(blank=True)
    found_at = models.DateTimeField()
    is_new = models.BooleanField(default=False)  # it came with a change to the docs, and not with the first check

    objects = StoredDefectQuerySet.as_manager()

    dismissed: bool  # these two come from `with_decisions`
    word_accepted: bool

    class Meta:
        indexes = [models.Index(fields=["repo", "pull", "path"], name="defect_place")]

    @property
    def set_aside_by(self) -> tuple[bool, bool]:
        return self.dismissed, self.word_accepted


class LintPass(models.Model):
    """That the tip of a source's docs, or an open pull request, has been checked."""

    repo = models.CharField(max_length=200)  # as the sources file names it
    pull = models.OneToOneField(Item, models.CASCADE, null=True, related_name="lint_pass")
    commit = models.CharField(max_length=64)
    base = models.CharField(max_length=64, blank=True)  # of a pull request
    setup = models.CharField(max_length=16)  # stands for the checks' version, the source's docs and the compiler
    compiled = models.BooleanField()
    error = models.TextField(blank=True)  # why it could not be checked
    checked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo"], condition=Q(pull=None), name="lint_pass_of_tip")]
