"""Record what a call makes of a topic, with all that follows for its items, and take it back."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Annotated, Any
from uuid import UUID, uuid4

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from triage.drafts.outcomes import long_date
from triage.drafts.reply import tidy
from triage.input_text import Storable, one_line
from triage.models import Decision, Item, User
from triage.models.replies import Reply
from triage.models.topics import CallOutcome, OutcomeItem, Topic
from triage.queries.outcomes import is_mergeable
from triage.queries.topics import current_outcomes, on_agenda
from triage.services.calls.topic_log import replay, strike_out
from triage.services.calls.topics import items_of, split_off
from triage.services.database.locks import writing
from triage.services.items import decide as decisions
from triage.services.items.decide import Changes, DecisionError
from triage.services.replies import outbox
from triage.vocabulary import OutcomeKind, Status

MAX_SENTENCE_LENGTH = 2000
GITHUB_LOGIN = re.compile(r"@([A-Za-z0-9][A-Za-z0-9-]{0,38})")
LOOKS_LIKE_A_DAY = re.compile(r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}/\d{1,2}(/\d\d)?")
STATUSES = {  # of an issue, and of a pull request
    OutcomeKind.AGREED: (Status.CONFIRMED, Status.CHANGES_REQUESTED),
    OutcomeKind.MERGE: (Status.FIX_IN_PROGRESS, Status.READY_TO_MERGE),
    OutcomeKind.NEEDS_INFORMATION: (Status.NEEDS_INFO, Status.CHANGES_REQUESTED),
    OutcomeKind.NO_CHANGE: (Status.CAN_CLOSE, Status.PARKED),
    OutcomeKind.DEFERRED: (Status.PARKED, Status.PARKED),
}
Short = Annotated[Storable, Field(max_length=150), AfterValidator(one_line)]


class AlreadySettled(DecisionError):
    """Somebody else was quicker."""


class NewOutcome(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: OutcomeKind
    sentence: Annotated[Storable, Field(max_length=MAX_SENTENCE_LENGTH), AfterValidator(tidy)] = Field(
        "", description="Public: it goes into the minutes and the drafted replies"
    )
    owner: Short = Field("", description="A maintainer's user name, or @LOGIN on GitHub. `agreed` needs one")
    until: Short = Field("", description="A day as YYYY-MM-DD, or a version. `deferred` needs one")


def record_outcome(user: User, topic: Topic, given: NewOutcome, only: Sequence[Item] | None = None) -> CallOutcome:
    """Settle a topic, or `only` some of its items. The others then become the next topic."""
    with writing():
        topic.refresh_from_db()
        values = {"kind": given.kind, "sentence": given.sentence} | _owner(given) | _until(given)
        if earlier := current_outcomes(topic.project).filter(topic=topic).first():
            if earlier.user == user and all(getattr(earlier, name) == value for name, value in values.items()):
                return earlier  # a repeated request
            raise AlreadySettled(f"{earlier.user} has recorded an outcome for this topic. Undo it to record another.")
        if not on_agenda(topic.project).contains(topic):
            raise AlreadySettled("This topic is no longer on the agenda.")
        key, items = uuid4(), items_of(topic)
        chosen = items if only is None else _checked_choice(items, only)
        if given.kind == OutcomeKind.MERGE and not any(map(is_mergeable, chosen)):
            raise DecisionError("There is no pull request to merge among these items.")
        if others := [item for item in items if item not in chosen]:
            split_off(user, topic, others, key)
        outcome = CallOutcome(key=key, topic=topic, project=topic.project, user=user, title=topic.title, **values)
        outcome.batches = [str(batch) for batch in _decide_on(chosen, outcome)]
        outcome.save()
        OutcomeItem.objects.bulk_create(OutcomeItem(outcome=outcome, item=item) for item in chosen)
        replay([topic])
    return outcome


def undo_batch(user: User, batch: UUID) -> list[Reply]:
    """Undo an outcome, a change to the topics or a note. Return the replies that it was too late to stop."""
    with writing():
        if outcome := CallOutcome.objects.in_force().filter(key=batch).first():
            return _undo_outcome(user, outcome)
        if not strike_out(user, batch, uuid4()):
            raise DecisionError("That has been undone already.")
    return []


def set_done(outcome: CallOutcome, done: bool) -> None:
    outcome.done_at = (outcome.done_at or timezone.now()) if done else None
    outcome.save(update_fields=["done_at"])


def _undo_outcome(user: User, outcome: CallOutcome) -> list[Reply]:
    outcome.undone_at = timezone.now()
    outcome.save(update_fields=["undone_at"])
    if made := list(Decision.objects.in_force().filter(batch__in=outcome.batches).select_related("item__repository")):
        decisions.undo(user, made)
    with suppress(DecisionError):  # the items that it left out have their own outcome by now, and stay apart
        strike_out(user, outcome.key, uuid4())
    replay([outcome.topic])
    replies = Reply.objects.filter(item__in=outcome.members.values("item"), created_at__gt=outcome.created_at)
    replies = replies.filter(body__contains=long_date(timezone.localdate(outcome.created_at)))  # about this call
    with suppress(outbox.ThreadChanged):  # there is none, or all have gone
        outbox.cancel(list(replies.waiting()))
    return list(replies.filter(state__in=[Reply.State.WAITING, Reply.State.POSTED]).select_related("item__repository"))


def _checked_choice(items: list[Item], only: Sequence[Item]) -> list[Item]:
    if strangers := [item for item in only if item not in items]:
        raise DecisionError(f"{strangers[0]} is not in this topic.")
    if items and not only:
        raise DecisionError("Choose at least one of the topic's items.")
    return [item for item in items if item in only]


def _decide_on(items: list[Item], outcome: CallOutcome) -> list[UUID]:
    owner = {"owner": outcome.owner.username} if outcome.owner else {}
    return [
        decisions.decide(outcome.user, some, Changes.model_validate({"status": status} | owner), in_call=True)
        for kind, status in zip(("issue", "pull"), STATUSES[OutcomeKind(outcome.kind)], strict=True)
        if (some := [item for item in items if item.kind == kind and item.state == "open"])
    ]


def _owner(given: NewOutcome) -> dict[str, Any]:
    if not given.owner:
        if given.kind == OutcomeKind.AGREED:
            raise DecisionError("Say who writes it.")
        return {}
    accounts, login = User.objects.filter(is_active=True), GITHUB_LOGIN.fullmatch(given.owner)
    by_login = accounts.filter(github_login__iexact=login[1] if login else given.owner).first()
    by_name = accounts.filter(username__iexact=given.owner.removeprefix("@")).first()
    if login and by_name and by_name.github_login:  # that account is somebody else on GitHub
        by_name = None
    if user := (by_login or by_name) if login else (by_name or by_login):
        return {"owner": user}
    if login:
        return {"owner_login": login[1]}
    raise DecisionError(f"No maintainer is called {given.owner}. For somebody without an account, give @LOGIN.")


def _until(given: NewOutcome) -> dict[str, Any]:
    if given.kind != OutcomeKind.DEFERRED:
        return {}
    if not given.until:
        raise DecisionError("Say until when: a day as YYYY-MM-DD, or a version.")
    if not LOOKS_LIKE_A_DAY.fullmatch(given.until):
        return {"until_version": given.until}
    try:
        day = date.fromisoformat(given.until)
    except ValueError:
        raise DecisionError(f"{given.until} is not a day as YYYY-MM-DD.") from None
    if day <= timezone.localdate():
        raise DecisionError("Defer it to a day after today.")
    return {"until_date": day}
