import hashlib
from dataclasses import fields

from django.db import models
from django.db.models.functions import Length
from pydantic import TypeAdapter

from triage.models.items import Item
from triage.models.repositories import Repository
from triage.records import Label, Location, TextFix

LABEL: TypeAdapter[Label | None] = TypeAdapter(Label | None)
LOCATION = TypeAdapter(Location)
FOLLOWED = TypeAdapter(dict[str, Location | None])
TEXT_FIX: TypeAdapter[TextFix | None] = TypeAdapter(TextFix | None)


class Analysis(models.Model):
    """What the classifier and the locator said of an item, whatever people have decided since."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="analysis")
    label_json = models.JSONField(null=True)
    locations_json = models.JSONField(default=list)
    text_fix_json = models.JSONField(null=True)
    followed_json = models.JSONField(default=dict)
    error = models.TextField(blank=True)  # which steps failed; their results are from an earlier analysis
    failures = models.IntegerField(default=0)  # in a row
    retry_at = models.DateTimeField(null=True, db_index=True)
    lacked_git = models.BooleanField(default=False, db_index=True)  # a mirror or a commit was missing
    analyzed_at = models.DateTimeField()

    @property
    def label(self) -> Label | None:
        return LABEL.validate_python(self.label_json)

    @property
    def locations(self) -> list[Location]:
        return [LOCATION.validate_python(location) for location in self.locations_json]

    @property
    def text_fix(self) -> TextFix | None:
        return TEXT_FIX.validate_python(self.text_fix_json)

    @property
    def followed(self) -> dict[str, Location | None]:
        """Where each passage that somebody decided on is today, by its `lines_key`. None if it has been deleted."""
        return FOLLOWED.validate_python(self.followed_json)


def lines_key(location: Location) -> str:
    """Return a key for the lines at their commit that outlasts a source's renaming. Empty if either is unknown."""
    if not (location.commit and location.start_line):
        return ""
    return f"{location.commit}:{location.path}:{location.start_line}-{location.end_line}"


def passage_key(location: Location) -> str:
    """Return the key of the `Passage` that holds these lines. It is empty when only a file is known."""
    lines = (location.repo, location.commit, location.path, location.start_line, location.end_line)
    return hashlib.sha256(repr(lines).encode()).hexdigest()[:32] if location.commit and location.start_line else ""


def text_fix_key(fix: TextFix) -> str:
    """Return the key of the `Passage` that holds the text before a fix."""
    return hashlib.sha256(repr((fix.repo, fix.commit, fix.path, fix.before)).encode()).hexdigest()[:32]


class Place(models.Model):
    """An item's effective places, best first: those that people chose, then the locator's that nobody removed."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="places", db_index=False)
    rank = models.IntegerField()
    source = models.CharField(max_length=6, default="model")  # or person
    repo = models.CharField(max_length=200)  # as the sources file names it
    path = models.TextField()
    commit = models.CharField(max_length=64, null=True)
    section = models.TextField(null=True)
    anchor = models.TextField(null=True)
    start_line = models.IntegerField(null=True)
    end_line = models.IntegerField(null=True)
    reason = models.TextField()
    quotes = models.JSONField(default=list)
    weak = models.BooleanField(default=False)
    passage_key = models.CharField(max_length=32, blank=True)

    class Meta:
        ordering = ["rank"]
        indexes = [
            models.Index(fields=["item", "rank", "weak", "repo", "path"], name="place_item"),
            models.Index(
                fields=["path", "repo", "weak", "item"],
                opclasses=["text_pattern_ops", "text_ops", "bool_ops", "int8_ops"],  # PostgreSQL's way to a folder
                name="place_path",
            ),
            # A heading may be too long for an index of PostgreSQL's. Its length narrows a file down nearly as well.
            models.Index(Length("section"), "path", "repo", name="place_section"),
        ]

    @property
    def location(self) -> Location:
        return LOCATION.validate_python({field.name: getattr(self, field.name) for field in fields(Location)})


class FixLink(models.Model):
    """One thread's claim that a pull request fixes an issue. The other end need not be stored yet."""

    claimed_by = models.ForeignKey(Item, models.CASCADE, related_name="claims")
    issue_repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    issue_number = models.IntegerField(db_index=True)
    pull_repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    pull_number = models.IntegerField(db_index=True)
    partial = models.BooleanField()

    @property
    def issue_key(self) -> tuple[int, int]:
        return self.issue_repository_id, self.issue_number

    @property
    def pull_key(self) -> tuple[int, int]:
        return self.pull_repository_id, self.pull_number
