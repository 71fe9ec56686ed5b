from datetime import datetime
from typing import Literal

from django.http import HttpRequest
from django.utils import timezone
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE, maintainer_of, user_of
from triage.api.item_lookup import Key
from triage.api.paging import Paged, Paging, paginate
from triage.digest.archive import DigestArchive
from triage.digest.compose import compose
from triage.digest.contents import Contents
from triage.digest.schedule import next_time
from triage.digest.scope import DigestScope
from triage.models import User
from triage.models.digests import Digest, Subscription, Weekday
from triage.queries.filters import ProjectName
from triage.queries.ordering import Order
from triage.services.people import subscriptions
from triage.services.people.subscriptions import (
    MailAddress,
    SubscriptionChoices,
    SubscriptionError,
    SubscriptionRequest,
)
from triage.vocabulary import Category

router = Router(tags=["Digest"])


class SubscriptionOut(BaseModel):
    address: str
    user: str | None = Field(description="Null for a mailing list")
    state: Literal["active", "unconfirmed", "ended"]
    projects: list[str]
    categories: list[Category]
    paths: list[str]
    weekday: Weekday
    time_zone: str
    next_at: datetime | None
    error: str | None = Field(description="Why the last mail did not go out")
    warnings: list[str] = Field(description="Projects and paths that match nothing, or that cannot be checked yet")


class Subscriptions(BaseModel):
    items: list[SubscriptionOut]


class PastDigest(BaseModel):
    id: int
    subject: str
    written_at: datetime
    outcome: Literal["sent", "saved"]


class PastDigests(Paged):
    items: list[PastDigest]


@router.get("/subscriptions", response=Subscriptions, auth=PRIVATE)
def list_subscriptions(request: HttpRequest) -> Subscriptions:
    """Yours and, for an admin, those of the mailing lists."""
    user = maintainer_of(request)
    found = [*Subscription.objects.filter(user=user), *(Subscription.objects.lists() if user.is_staff else ())]
    return Subscriptions(items=[_shown(subscription) for subscription in found])


@router.put("/subscriptions/me", response=SubscriptionOut)
def subscribe(request: HttpRequest, wanted: SubscriptionRequest) -> SubscriptionOut:
    """Subscribe yourself. A new address is mailed a link, and gets no digest until its holder confirms by it."""
    return _subscribed(maintainer_of(request), wanted)


@router.delete("/subscriptions/me", response={204: None})
def unsubscribe(request: HttpRequest) -> None:
    subscriptions.end(Subscription.objects.filter(user=maintainer_of(request)))


@router.put("/subscriptions/lists/{address}", response=SubscriptionOut)
def subscribe_mailing_list(
    request: HttpRequest, address: Path[MailAddress], choices: SubscriptionChoices
) -> SubscriptionOut:
    """Subscribe a mailing list, as an admin. The list is mailed a link, by which any member confirms."""
    _require_admin(request)
    return _subscribed(None, SubscriptionRequest(address=address, **dict(choices)))


@router.delete("/subscriptions/lists/{address}", response={204: None})
def remove_mailing_list(request: HttpRequest, address: Path[MailAddress]) -> None:
    _require_admin(request)
    if not (subscription := Subscription.objects.lists().filter(address=address).first()):
        raise HttpError(404, f"{address} is not a subscribed mailing list.")
    subscriptions.remove_list(subscription)


@router.get("/digests/preview", response=Contents)
def preview_digest(request: HttpRequest, project: Query[ProjectName | None] = None) -> Contents:
    """A subscriber's next digest, or else the last seven days. Its URLs are paths of the dashboard."""
    return compose(DigestScope.of(Subscription.objects.for_preview(user_of(request), project)))


@router.get("/digests", response=PastDigests)
def list_digests(request: HttpRequest, paging: Query[Paging]) -> PastDigests:
    """List the past digests that went to you or to a mailing list, newest first."""
    digests = Digest.objects.past(user_of(request))
    page = paginate(request, digests, paging, Order("written_at", descending=True))
    archive = DigestArchive()
    items = [PastDigest.model_validate(vars(row) | {"subject": archive.subject(row)}) for row in page.rows]
    return PastDigests(count=page.count, next=page.next, items=items)


@router.get("/digests/{key}", response=Contents)
def get_digest(request: HttpRequest, key: Path[Key]) -> Contents:
    if digest := Digest.objects.past(user_of(request)).filter(id=key).first():
        return DigestArchive().contents(digest)
    raise HttpError(404, f"No digest {key} went to you or to a mailing list.")


def _require_admin(request: HttpRequest) -> None:
    if not maintainer_of(request).is_staff:
        raise HttpError(403, "Only an admin manages mailing lists.")


def _subscribed(user: User | None, wanted: SubscriptionRequest) -> SubscriptionOut:
    try:
        return _shown(subscriptions.subscribe(user, wanted))
    except SubscriptionError as error:
        raise HttpError(409, str(error)) from None


def _shown(subscription: Subscription) -> SubscriptionOut:
    more = {
        "user": subscription.user and subscription.user.username,
        "state": subscription.state,
        "next_at": next_time(subscription, timezone.now()) if subscription.state == "active" else None,
        "error": subscription.error or None,
        "warnings": subscriptions.warnings(subscription),
    }
    return SubscriptionOut.model_validate(vars(subscription) | more)
