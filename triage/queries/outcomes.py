"""What calls have decided: about items and passages, what is left to do, and the replies that say so."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, prefetch_related_objects
from django.utils import timezone

from triage.drafts.outcomes import Ruling
from triage.drafts.reply import Draft
from triage.models import Item, Place, User
from triage.models.decisions import latest
from triage.models.items import with_repositories
from triage.models.replies import Reply
from triage.models.topics import CallOutcome, CallOutcomeQuerySet, OutcomeItem
from triage.models.visibility import visible_places
from triage.queries.redaction import redact
from triage.status import last_resolution
from triage.vocabulary import OutcomeKind, Status

MAX_EARLIER = 10
MAX_ACTIONS = 200
MAX_REPLY_AGE = timedelta(days=30)
MAX_PULL_PLACES = 3  # a call that merges a sweeping change has not argued each passage of it
NO_TITLE = "Items that are no longer on GitHub"
# The places that an item is about, as opposed to guesses and runners-up.
MAIN_PLACES = Q(weak=False, section__isnull=False) & (
    Q(rank=0) | Q(source="person") | Q(item__kind="pull", rank__lt=MAX_PULL_PLACES)
)


@dataclass(frozen=True)
class ShownOutcome:
    outcome: CallOutcome
    items: list[Item]

    @property
    def title(self) -> str:
        return title_of(self.outcome.title, self.items)

    @cached_property
    def ruling(self) -> Ruling:
        outcome = self.outcome
        return Ruling(
            kind=OutcomeKind(outcome.kind),
            day=timezone.localdate(outcome.created_at),
            sentence=outcome.sentence,
            owner=outcome.owner_name,
            owner_login=outcome.owner.github_login if outcome.owner else outcome.owner_login,
            until=outcome.until_date or outcome.until_version,
        )

    @property
    def url(self) -> str:
        return f"/outcomes/{self.outcome.id}"


def title_of(given: str, items: list[Item]) -> str:
    return given or (items[0].title if items else NO_TITLE)


def outcomes() -> CallOutcomeQuerySet:
    """Return those in force that the reader may see, oldest first."""
    return CallOutcome.objects.visible().in_force().select_related("owner", "user")


def with_items(some: Iterable[CallOutcome]) -> list[ShownOutcome]:
    if not (rows := list(some)):
        return []
    members = list(OutcomeItem.objects.filter(outcome__in=rows).values_list("outcome", "item"))
    present = Item.objects.present().filter(id__in={item for _, item in members})
    items, by_outcome = {item.id: item for item in redact(with_repositories(present))}, defaultdict(list)
    for outcome, item in members:
        if item in items:
            by_outcome[outcome].append(items[item])
    return [ShownOutcome(row, by_outcome[row.id]) for row in rows]


def open_actions(project: str) -> list[ShownOutcome]:
    return with_items(outcomes().open_actions().filter(project=project)[:MAX_ACTIONS])


def actions_of(user: User) -> CallOutcomeQuerySet:
    return outcomes().open_actions().filter(owner=user)


def decided_about(items: Collection[Item]) -> list[ShownOutcome]:
    """Return what calls decided on these items, or on others about the same passages, newest first."""
    keys = [item.id for item in items]
    places = Place.objects.filter(MAIN_PLACES, visible_places(), item__in=keys).values_list("repo", "path", "section")
    about = Q(item__in=keys)
    if sections := set(places):
        same = Q(*(Q(repo=repo, path=path, section=section) for repo, path, section in sections), _connector=Q.OR)
        about |= Q(Exists(Place.objects.filter(MAIN_PLACES, same, item=OuterRef("item"))))
    if not (decided := set(OutcomeItem.objects.filter(about).values_list("outcome", flat=True))):
        return []
    return with_items(outcomes().filter(id__in=decided).reverse()[:MAX_EARLIER])


def decided_in_file(repo: str, path: str) -> list[tuple[str, ShownOutcome]]:
    """Return what calls decided about a file, each with its section, newest first."""
    places = Place.objects.filter(MAIN_PLACES, visible_places(), repo=repo, path=path)
    sections = dict(places.filter(item__in=OutcomeItem.objects.values("item")).reverse().values_list("item", "section"))
    found = outcomes().filter(id__in=OutcomeItem.objects.filter(item__in=sections).values("outcome"))
    return [
        (section, shown)
        for shown in with_items(found.reverse()[:MAX_ACTIONS])
        for section in dict.fromkeys(sections.get(item.id) for item in shown.items)
        if section
    ]


def unanswered(some: Iterable[ShownOutcome]) -> list[Item]:
    """Return the outcomes' items whose threads have yet to be told of them."""
    members = [(item, shown.outcome) for shown in some for item in shown.items]
    untold = _untold_outcomes([item for item, _ in members])
    return [item for item, outcome in members if untold.get(item.id) == outcome]


def call_reply(item: Item) -> Draft | None:
    """Return the reply that tells the item's thread what a call decided, unless it has been told."""
    if not (outcome := _untold_outcomes([item]).get(item.id)):
        return None
    [shown] = with_items([outcome])
    pulls = [each for each in shown.items if is_mergeable(each) and each.repository_id == item.repository_id]
    elsewhere = outcome.members.exclude(item__repository=item.repository_id)
    may_tell_of_private_item = elsewhere.exclude(item__repository__private=False).exists()
    ruling = replace(shown.ruling, sentence="") if may_tell_of_private_item else shown.ruling
    return ruling.reply(item.thread.kind, [f"#{pull.number}" for pull in pulls])


def is_mergeable(item: Item) -> bool:
    """Return whether the item is a pull request that has not been abandoned."""
    return item.kind == "pull" and item.status != Status.CLOSED


def _untold_outcomes(items: list[Item]) -> dict[int, CallOutcome]:
    """Return each item's latest outcome by its key, if that is recent and its thread has not been told."""
    if not (decided := [item for item in items if item.status_source == "person"]):  # others are closed, or moved on
        return {}
    recent = outcomes().filter(items__in=decided, created_at__gt=timezone.now() - MAX_REPLY_AGE)
    with_items: Iterable[Any] = recent.annotate(item_id=F("items"))
    last: dict[int, CallOutcome] = {outcome.item_id: outcome for outcome in with_items}
    decided = [item for item in decided if item.id in last]
    prefetch_related_objects(decided, "decisions", "replies", "facts")
    return {item.id: last[item.id] for item in decided if _is_untold(item, last[item.id])}


def _is_untold(item: Item, outcome: CallOutcome) -> bool:
    status = latest(item.decisions.all()).get("status")
    if not status or str(status.batch) not in outcome.batches:
        return False
    sent = [reply for reply in item.replies.all() if reply.state in (Reply.State.WAITING, Reply.State.POSTED)]
    if any(reply.created_at > outcome.created_at for reply in sent):
        return False
    pasted = last_resolution(item.thread, item.repository.source)
    return not (pasted and pasted.created_at >= outcome.created_at.replace(microsecond=0))
