from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from triage.models.accounts import User
from triage.models.repositories import Repository, all_repositories
from triage.models.visibility import current_reader
from triage.records import Ref, Thread
from triage.vocabulary import Category

THREAD = TypeAdapter(Thread)
STALE_AFTER = timedelta(days=90)
UNTIL_ACTIVITY = datetime(9000, 1, 1, tzinfo=UTC)
MAX_NUMBER = 2**31 - 1
# One index answers counts and sorts without the table. Grouped by a start of FACETS, it needs no sorting either.
FACETS = ("state", "category", "status", "repository", "kind", "turn", "priority", "doubtful")
_ALSO_FILTERED = (
    "gone",
    "snoozed_until",
    "original",
    "analysis_state",
    "created_at",
    "updated_at",
    "closed_at",
    "waiting_since",
    "id",
)


class ItemQuerySet(models.QuerySet["Item"]):
    def present(self) -> "ItemQuerySet":
        """Keep the items that are still on GitHub, in a source that is still configured."""
        return self.filter(gone="").outside([each for each in all_repositories() if not each.active])

    def outside(self, repositories: list[Repository]) -> "ItemQuerySet":
        """Ask this way round: given `repository IN`, SQLite takes the key's index and reads every row through it."""
        return self.exclude(repository__in=repositories) if repositories else self

    def naming(self, repo: str) -> "ItemQuerySet":
        """Keep the items in whose thread this OWNER/NAME occurs. It reads every thread, so it is slow."""
        return self.filter(facts__thread__icontains=repo)

    def docs(self) -> "ItemQuerySet":
        return self.exclude(category=Category.NOT_DOCS)

    def docs_in_outline(self) -> "ItemQuerySet":
        """Keep the threads whose conversation was left unread, and that then turned out to be about the docs."""
        return self.docs().filter(gone="", analysis_due_at=None, sighting__outline=True)

    def open(self) -> "ItemQuerySet":
        return self.filter(state="open")

    def unfolded(self) -> "ItemQuerySet":
        """Leave out finished backports, which count as their originals. An open one still needs somebody."""
        return self.filter(Q(original=None) | Q(state="open"))

    def awake(self) -> "ItemQuerySet":
        return self.filter(Q(snoozed_until=None) | Q(snoozed_until__lte=timezone.now()))

    def counted(self) -> "ItemQuerySet":
        """Keep the items that the figures on the dashboard and in the digest count."""
        return self.present().docs().unfolded()

    def assigned_to(self, handle: str) -> "ItemQuerySet":
        return self.filter(id__in=Assignment.objects.filter(handle=handle.lower()).values("item"))

    def numbered(self, keys: Iterable[tuple[int, int]]) -> "ItemQuerySet":
        """Keep the items with these pairs of repository key and number."""
        numbers = defaultdict(set)
        for repository, number in keys:
            numbers[repository].add(number)
        wanted = [Q(repository=repository, number__in=some) for repository, some in numbers.items()]
        return self.filter(Q(*wanted, _connector=Q.OR)) if wanted else self.none()

    def find(self, repo: str, number: int) -> "Item | None":
        if not (repository := Repository.objects.named(repo)):
            return None
        return self.select_related("repository").filter(repository=repository, number=number).first()


class VisibleItemManager(models.Manager["Item"]):
    """Leaves out the items that the current reader may not see."""

    def get_queryset(self) -> models.QuerySet["Item"]:
        items, hidden = super().get_queryset(), current_reader().hidden
        return items.exclude(repository__in=hidden) if hidden else items


ItemManager = VisibleItemManager.from_queryset(ItemQuerySet)


class Item(models.Model):
    """An issue or a pull request: what lists filter and sort by. Long text is in `Facts` and `Analysis`."""

    repository = models.ForeignKey(Repository, models.PROTECT, related_name="items", db_index=False)
    number = models.IntegerField()
    kind = models.CharField(max_length=5)
    state = models.CharField(max_length=6)  # open or closed; a merged pull request is closed
    title = models.TextField()
    author = models.TextField(blank=True)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)
    reopened_at = models.DateTimeField(null=True)  # when we saw it: decided statuses from before have lapsed
    turned_at = models.DateTimeField(null=True)  # its `updated_at` when we last saw a push or a change of state
    flagged_at = models.DateTimeField(null=True)  # when we saw it get a label for discussion, while it has one
    gone = models.CharField(max_length=11, blank=True)  # a tombstone is "deleted" or "transferred"
    original = models.ForeignKey("self", models.SET_NULL, null=True, related_name="backports", db_index=False)
    analysis_due_at = models.DateTimeField(null=True)

    # Facts, analysis and decisions taken together. Only `services.settle` writes these.
    analysis_state = models.CharField(max_length=7, default="pending")  # or done, or failed
    category = models.CharField(max_length=20, blank=True)
    category_source = models.CharField(max_length=6, default="model")  # or person
    confidence = models.FloatField(null=True)  # the model's, in its own label
    doubtful = models.BooleanField(default=False)
    status = models.CharField(max_length=20)
    status_source = models.CharField(max_length=6, default="rules")  # or person
    status_reason = models.TextField()
    turn = models.CharField(max_length=20)
    waiting_since = models.DateTimeField(null=True)
    first_response_at = models.DateTimeField(null=True)
    response = models.CharField(max_length=7, default="none")
    priority = models.CharField(max_length=6, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="items")
    assignees = models.JSONField(default=list)  # GitHub's
    duplicate_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="duplicates")
    snoozed_until = models.DateTimeField(null=True)  # UNTIL_ACTIVITY when no date was given
    fixes = models.JSONField(default=list)
    fixed_by = models.JSONField(default=list)
    changed_at = models.DateTimeField(default=timezone.now)

    objects = ItemManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="item_key")]
        indexes = [
            models.Index(fields=[*FACETS, *_ALSO_FILTERED], name="item_facets"),
            models.Index(fields=["waiting_since", "id"], name="item_waiting"),
            models.Index(fields=["created_at"], name="item_created"),
            models.Index(fields=["updated_at"], name="item_updated"),
            models.Index(fields=["closed_at"], name="item_closed"),
            models.Index(fields=["changed_at"], name="item_changed"),
            # Partial, or SQLite would take it for `original IS NULL`, which nearly every item is.
            models.Index(fields=["original"], name="item_original", condition=Q(original__isnull=False)),
            models.Index(
                fields=[*FACETS, *_ALSO_FILTERED], name="item_snoozed", condition=Q(snoozed_until__isnull=False)
            ),
            models.Index(fields=["repository"], name="item_due", condition=Q(analysis_due_at__isnull=False)),
        ]

    def __str__(self) -> str:
        return str(self.ref)

    def get_absolute_url(self) -> str:
        return f"/items/{self.repository.name}/{self.number}"

    @property
    def ref(self) -> Ref:
        return Ref(self.repository.name, self.number)

    @property
    def url(self) -> str:
        return f"{self.repository.url}/{'pull' if self.kind == 'pull' else 'issues'}/{self.number}"

    @cached_property
    def thread(self) -> Thread:
        return replace(THREAD.validate_json(self.facts.thread), repo=self.repository.name)

    @property
    def stale(self) -> bool:
        return self.state == "open" and self.updated_at < timezone.now() - STALE_AFTER

    @property
    def snoozed(self) -> bool:
        return self.snoozed_until is not None and self.snoozed_until > timezone.now()


class Facts(models.Model):
    """All that GitHub said of an item: a `Thread`, as JSON."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="facts")
    thread = models.TextField()


class Assignment(models.Model):
    """An item's owner and its assignees on GitHub, for "what is mine"."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    handle = models.CharField(max_length=150, db_index=True)


def with_repositories(items: Iterable[Item]) -> list[Item]:
    """Give the items their repositories. For many items this is quicker than a join, which makes one for each."""
    rows = list(items)
    repositories = {repository.id: repository for repository in all_repositories()}
    for item in rows:
        item.repository = repositories.get(item.repository_id) or item.repository
    return rows
