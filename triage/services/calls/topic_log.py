"""The log of the topics' edits: adding to it, undoing, and bringing the topics in line with it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any
from uuid import UUID

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from triage.input_text import Storable, one_line
from triage.models import Item, Repository, User
from triage.models.topics import Topic, TopicEdit
from triage.records import Ref
from triage.services import jobs
from triage.services.items.decide import DecisionError
from triage.services.items.decision_fields import Name

MAX_ITEMS_IN_TOPIC = 50
MAX_TITLE_LENGTH = 200
Title = Annotated[Storable, Field(max_length=MAX_TITLE_LENGTH), AfterValidator(one_line)]


class TopicChanges(BaseModel):
    """What a line of the log may say. Items are named, since a name means the same in any database."""

    model_config = ConfigDict(extra="forbid")

    title: Title = ""
    items: list[Annotated[Name, AfterValidator(lambda name: str(Ref.parse(name)))]] = Field(
        [], max_length=MAX_ITEMS_IN_TOPIC
    )
    listed: bool = True
    position: int = Field(0, ge=0, le=1_000_000)


def record(user: User, batch: UUID, changes: Mapping[Topic, Mapping[str, Any]]) -> UUID:
    """Append to the log, and update the topics. Call it inside `writing`."""
    TopicEdit.objects.bulk_create(
        TopicEdit(topic=topic, user=user, field=field, value=value, batch=batch)
        for topic, values in changes.items()
        for field, value in TopicChanges(**values).model_dump(include=set(values)).items()
    )
    replay(changes)
    return batch


def strike_out(user: User, batch: UUID, undo_batch: UUID) -> int:
    """Undo a batch's edits that are in force, and return how many. Call it inside `writing`."""
    edits = list(TopicEdit.objects.in_force().filter(batch=batch).select_related("topic"))
    for edit in edits:
        if edit.field in ("listed", "items") and edit.topic.outcomes.in_force().filter(created_at__gt=edit.created_at):
            raise DecisionError("The topic has been given an outcome since. Undo that first.")
    TopicEdit.objects.bulk_create(
        TopicEdit(topic=edit.topic, user=user, field="undo", undoes=edit, batch=undo_batch) for edit in edits
    )
    replay({edit.topic for edit in edits if edit.field != "note"})
    return len(edits)


def replay(topics: Iterable[Topic]) -> None:
    """Set each topic's columns from its edits and outcomes, and have the proposals follow."""
    repositories, projects = Repository.objects.by_name(), set()
    for topic in topics:
        last = {edit.field: edit for edit in topic.edits.in_force().exclude(field="note")}
        values = TopicChanges(**{field: edit.value for field, edit in last.items()})
        outcome = topic.outcomes.in_force().last()
        if outcome and "listed" in last and last["listed"].created_at > outcome.created_at:
            outcome = None
        topic.title, topic.position, topic.listed = values.title, values.position, "listed" in last and values.listed
        topic.settled_at, topic.returns_on = (outcome.created_at, outcome.until_date) if outcome else (None, None)
        topic.changed_at = max(
            filter(None, [topic.settled_at, *(each.created_at for each in last.values())]), default=timezone.now()
        )
        topic.order = _ids_of(values.items, repositories)
        topic.save()
        topic.items.set(topic.order)
        projects.add(topic.project)
    for repository in Repository.objects.active().filter(project__in=projects):
        jobs.request("topics", repository.source_name)


def _ids_of(names: list[str], repositories: dict[str, Repository]) -> list[int]:
    refs = [Ref.parse(name) for name in names]
    keys = [(repositories[ref.repo.lower()].id, ref.number) for ref in refs if ref.repo.lower() in repositories]
    ids = {(item.repository_id, item.number): item.id for item in Item.objects.numbered(keys)}
    return [ids[key] for key in keys if key in ids]
