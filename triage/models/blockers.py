"""What open items wait for outside the docs. It is found again from their threads."""

from django.conf import settings
from django.db import models

from triage.models.items import Item
from triage.models.visibility import current_reader, present_items
from triage.records import Ref
from triage.vocabulary import BlockerKind


class BlockerQuerySet(models.QuerySet["Blocker"]):
    def visible(self) -> "BlockerQuerySet":
        """Leave out what ended before its item was opened, which cannot be what the item waits for."""
        rows = self.filter(present_items(only_open=True)).exclude(ended_at__lt=models.F("item__created_at"))
        for repository in current_reader().hidden:
            for name in (repository.name, *repository.aliases):
                rows = rows.exclude(link__istartswith=f"{name}#")
        return rows


class Blocker(models.Model):
    """A label or a link by which an item waits for a conformance test, an implementation or ratification."""

    class Progress(models.TextChoices):
        WAITING = "waiting"
        LANDED = "landed"
        ABANDONED = "abandoned"  # closed without merging, or as not planned
        UNKNOWN = "unknown"

    item = models.ForeignKey(Item, models.CASCADE, related_name="blockers")
    kind = models.CharField(max_length=20)
    label = models.TextField(blank=True)
    link = models.TextField(blank=True)  # OWNER/NAME#NUMBER
    state = models.CharField(max_length=9, choices=Progress)
    ended_at = models.DateTimeField(null=True)  # for a label, when we saw that it was gone
    checked_at = models.DateTimeField(null=True)  # when GitHub was last asked about the link

    objects = BlockerQuerySet.as_manager()

    class Meta:
        ordering = ["kind", "id"]

    @property
    def url(self) -> str:
        ref = Ref.parse(self.link) if self.link else None
        return f"{settings.GITHUB_SERVER_URL}/{ref.repo}/issues/{ref.number}" if ref else ""

    @property
    def words(self) -> str:
        what = BlockerKind(self.kind).label
        if self.label:
            gone = self.state == self.Progress.LANDED
            return f"{what}: the label “{self.label}” is gone" if gone else f"{what}: labelled “{self.label}”"
        ends = {"waiting": "is open", "landed": "has landed", "abandoned": "was given up", "unknown": "is not checked"}
        return f"{what}: {self.link} {ends[self.state]}"
