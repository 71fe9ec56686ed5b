"""Start, confirm and end subscriptions to the digest. No address gets one until its holder has confirmed it."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone
from pydantic import AfterValidator, BaseModel, Field, ValidationInfo

from triage.input_text import Storable
from triage.models import User
from triage.models.digests import Digest, Outcome, Subscription, SubscriptionQuerySet, Weekday, new_secret
from triage.models.visibility import reading_as, visible_sources
from triage.queries.doc_paths import resolve_paths
from triage.queries.filters import MAX_PATHS, ProjectName
from triage.services import jobs
from triage.services.database.locks import writing
from triage.sources import AnyCase
from triage.vocabulary import Category

MAX_CONFIRMATIONS_A_DAY = 5
ONE_ADDRESS = "Give one plain mail address, such as name@example.org."


class SubscriptionError(ValueError):
    pass


@cache
def time_zones() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def plain_address(text: str) -> str:
    address = text.strip().lower()
    try:
        validate_email(address)
    except ValidationError:
        address = ""
    if not address or not address.isascii() or '"' in address or "=?" in address:
        raise ValueError(ONE_ADDRESS)
    return address


def _time_zone(name: str) -> str:
    if known := time_zones().get(name.strip().lower()):
        return known
    raise ValueError(f"{name} is not a time zone, such as UTC or Europe/Paris.")


def _docs_categories(categories: list[Category]) -> list[Category]:
    if Category.NOT_DOCS in categories:
        raise ValueError("The digest is about the docs, so it cannot have not_docs.")
    return categories


def _existing_paths(entries: list[str], info: ValidationInfo) -> list[str]:
    resolved = resolve_paths(entries, info.data.get("projects", []))
    if resolved.problems:
        raise ValueError(" ".join(resolved.problems.values()))
    return resolved.paths


MailAddress = Annotated[
    str, Field(max_length=254, json_schema_extra={"format": "email"}), AfterValidator(plain_address)
]
DocsPath = Annotated[Storable, Field(max_length=4000)]  # room for a link, or for a list on one line


class SubscriptionChoices(BaseModel, extra="forbid"):
    """What a digest covers, and when it comes. An empty list means all."""

    projects: Annotated[list[ProjectName], Field(max_length=100), AfterValidator(lambda names: sorted(set(names)))] = []
    categories: Annotated[list[Category], Field(max_length=len(Category)), AfterValidator(_docs_categories)] = []
    paths: Annotated[list[DocsPath], Field(max_length=MAX_PATHS), AfterValidator(_existing_paths)] = []
    weekday: AnyCase[Weekday] = Weekday.MONDAY
    time_zone: Annotated[Storable, Field(max_length=64), AfterValidator(_time_zone)] = "UTC"


class SubscriptionRequest(SubscriptionChoices):
    address: MailAddress


@dataclass(frozen=True)
class ResolvedChoices:
    """A subscription's projects and paths, as far as they exist today and the current reader may see them."""

    projects: list[str]
    paths: list[str]
    unchecked_paths: list[str]
    problems: dict[str, str]  # a choice that matches nothing -> why


def resolve_choices(subscription: Subscription) -> ResolvedChoices:
    """Look the stored choices up again, since folders get renamed and sources removed."""
    projects = [project for project in visible_sources().projects if subscription.follows(project)]
    known = [project.casefold() for project in projects]
    problems = {name: f"{name} is not a project." for name in subscription.projects if name.casefold() not in known}
    if not projects:
        return ResolvedChoices([], [], [], problems)
    found = resolve_paths(subscription.paths, projects if subscription.projects else [])
    return ResolvedChoices(projects, found.paths, found.unchecked, problems | found.problems)


def warnings(subscription: Subscription) -> list[str]:
    """Return what the subscription's owner should know about choices that may bring no mail."""
    choices = resolve_choices(subscription)
    with reading_as(subscription.reader):
        private = [name for name in resolve_choices(subscription).problems if name not in choices.problems]
    return [
        *choices.problems.values(),
        *(f"{name} is not known to be public, and a mailing list gets only what is." for name in private),
        *(f"{path} cannot be checked until its docs have been fetched." for path in choices.unchecked_paths),
    ]


def subscribe(user: User | None, wanted: SubscriptionRequest) -> Subscription:
    """Save a maintainer's subscription or, without a user, a list's. An unconfirmed address is asked again."""
    address = wanted.address
    with writing():
        known = Subscription.objects.filter(user=user) if user else Subscription.objects.lists().filter(address=address)
        subscription = known.first() or Subscription.objects.create(user=user, address=address)
        afresh = subscription.address != address or subscription.ended_at is not None
        if afresh:
            _restart(subscription, address)
        if subscription.state == "unconfirmed" and not _request_confirmation(subscription) and afresh:
            raise SubscriptionError(
                f"You have asked for {MAX_CONFIRMATIONS_A_DAY} confirmations in a day. Try again tomorrow."
            )
        if _changes_selection(subscription, wanted):
            subscription.digests.update(tracked_since={})  # or months of items would match and be called new
        for name, value in wanted.model_dump(mode="json").items():
            setattr(subscription, name, value)
        subscription.save()
        jobs.request("digest")
    return subscription


def confirm(secret: str) -> None:
    """Confirm the subscription that has this secret, and end any other of its address."""
    with writing():
        if waiting := Subscription.objects.live().filter(confirm_secret=secret, confirmed_at=None).first():
            end(Subscription.objects.filter(address=waiting.address).exclude(id=waiting.id))
            waiting.confirmed_at = waiting.started_at = timezone.now()
            waiting.save()


def end(subscriptions: SubscriptionQuerySet) -> None:
    with writing():
        Digest.objects.filter(subscription__in=subscriptions, outcome=Outcome.PENDING).delete()
        subscriptions.filter(ended_at=None).update(ended_at=timezone.now(), error="")


def remove_list(subscription: Subscription) -> None:
    with writing():
        end(Subscription.objects.filter(id=subscription.id))
        subscription.delete()


def _changes_selection(subscription: Subscription, wanted: SubscriptionRequest) -> bool:
    same_categories = set(subscription.categories) == set(wanted.categories)
    return not (same_categories and set(subscription.paths) == set(wanted.paths))


def _restart(subscription: Subscription, address: str) -> None:
    if subscription.address != address:
        subscription.address, subscription.unsubscribe_secret = address, new_secret()
    subscription.confirm_secret, subscription.started_at, subscription.error = new_secret(), timezone.now(), ""
    subscription.confirmed_at = subscription.asked_at = subscription.ended_at = None


def _request_confirmation(subscription: Subscription) -> bool:
    """Queue a request to confirm, or return False if today's limit, which prevents pestering, is reached."""
    if timezone.now() - subscription.asks_since > timedelta(days=1):
        subscription.asks, subscription.asks_since = 0, timezone.now()
    if subscription.asks >= MAX_CONFIRMATIONS_A_DAY:
        return False
    subscription.asks += 1
    subscription.asked_at = None
    return True
