import secrets
from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.models.accounts import User
from triage.models.items import Item
from triage.models.visibility import Reader
from triage.vocabulary import Term


def new_secret() -> str:
    """Return a secret to store. A signed one would not outlive the site's secret key."""
    return secrets.token_hex(16)


class Weekday(Term):
    MONDAY = "monday"
    TUESDAY = "tuesday"
    WEDNESDAY = "wednesday"
    THURSDAY = "thursday"
    FRIDAY = "friday"
    SATURDAY = "saturday"
    SUNDAY = "sunday"


class Outcome(Term):
    PENDING = "pending"
    SENT = "sent"
    SAVED = "saved"
    QUIET = "quiet"
    REFUSED = "refused"


class EventKind(Term):
    OPENED = "opened"
    CLOSED = "closed"
    FIXED = "fixed"


class SubscriptionQuerySet(models.QuerySet["Subscription"]):
    def lists(self) -> "SubscriptionQuerySet":
        return self.filter(user=None).order_by("address")

    def live(self) -> "SubscriptionQuerySet":
        return self.filter(Q(user=None) | Q(user__is_active=True), ended_at=None)

    def receiving(self) -> "SubscriptionQuerySet":
        """Return those that get digests. Without a mail server nothing is mailed, so none needs confirming."""
        return self.live().exclude(confirmed_at=None) if settings.EMAIL_CONFIGURED else self.live()

    def at(self, address: str) -> "Subscription":
        """Return the address's subscription, or else an unsaved one to everything that is public."""
        return self.receiving().filter(address=address).first() or Subscription(address=address)

    def for_preview(self, reader: User | None, project: str | None) -> "Subscription":
        """Return the reader's subscription, or an unsaved one if they have none or ask for a project."""
        own = self.live().filter(user=reader).first() if reader and not project else None
        return own or Subscription(user=reader, projects=[project] if project else [])


class Subscription(models.Model):
    """A maintainer's subscription or, without a user, a mailing list's. An empty choice means all."""

    user = models.OneToOneField(User, models.CASCADE, null=True, related_name="subscription")
    address = models.CharField(max_length=254)
    projects = models.JSONField(default=list)
    categories = models.JSONField(default=list)
    paths = models.JSONField(default=list)
    weekday = models.CharField(max_length=9, default=Weekday.MONDAY.value)
    time_zone = models.CharField(max_length=64, default="UTC")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    unsubscribe_secret = models.CharField(max_length=32, unique=True, default=new_secret)

    confirm_secret = models.CharField(max_length=32, unique=True, default=new_secret)
    confirmed_at = models.DateTimeField(null=True)
    asked_at = models.DateTimeField(null=True)  # when the request to confirm went out; null while it is owed
    asks = models.IntegerField(default=0)  # such requests since `asks_since`
    asks_since = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)  # why the last mail did not go out

    objects = SubscriptionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["address"], condition=Q(user=None), name="list_address")]

    @property
    def state(self) -> str:
        if self.ended_at:
            return "ended"
        return "active" if self.confirmed_at or not settings.EMAIL_CONFIGURED else "unconfirmed"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def reader(self) -> Reader:
        """A maintainer sees what they would on the dashboard. A list or a stranger sees only what is public."""
        return Reader(signed_in=self.user_id is not None)

    def written_digests(self, now: datetime) -> "DigestQuerySet":
        """Return the digests whose news the subscriber has had, oldest first."""
        written = Digest.objects.filter(subscription=self, written_at__range=(self.started_at, now))
        return written.exclude(outcome=Outcome.REFUSED).order_by("written_at")

    def follows(self, project: str) -> bool:
        return not self.projects or project.casefold() in map(str.casefold, self.projects)


class DigestQuerySet(models.QuerySet["Digest"]):
    def past(self, reader: User | None) -> "DigestQuerySet":
        """Return those that went to a mailing list or to this reader."""
        return self.filter(Q(user=None) | Q(user=reader), outcome__in=[Outcome.SENT, Outcome.SAVED])


class Digest(models.Model):
    """A subscription's mail for one week or, without a subscription, one that was sent by hand."""

    subscription = models.ForeignKey(Subscription, models.SET_NULL, null=True, related_name="digests")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="digests")
    due_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=7, default=Outcome.PENDING.value)
    written_at = models.DateTimeField(null=True)
    read_until = models.JSONField(default=dict)  # by source: how current its data was
    tracked_since = models.JSONField(default=dict)  # by source: since when `ReportedEvent` has all that was reported
    subject = models.TextField(blank=True)
    contents = models.JSONField(null=True)  # a `digest.contents.Contents`, which has no address and no secret

    objects = DigestQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subscription", "due_at"], name="digest_week")]

    def get_absolute_url(self) -> str:
        return f"/digest/past/{self.id}"


class ReportedEvent(models.Model):
    """A digest said that an item was opened, closed or fixed, so that the subscriber's later ones do not."""

    digest = models.ForeignKey(Digest, models.CASCADE, related_name="reported", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=6)
    happened_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "item", "kind"], name="reported_once")]
