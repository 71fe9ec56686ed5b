"""The topics of a project's next call, those that are proposed, and their notes."""

from datetime import date, datetime
from typing import Annotated
from uuid import UUID

from django.http import HttpRequest
from ninja import Body, Path, Router
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, Field

from triage.api.access import PRIVATE, maintainer_of
from triage.api.agenda import AgendaPath
from triage.api.item_lookup import Key, referred_to
from triage.api.outcomes import CallOutcomeOut, outcome_out
from triage.models import Item
from triage.models.topics import CallOutcome, Topic, TopicEdit
from triage.queries import topics as queries
from triage.queries.outcomes import with_items
from triage.services.calls import topics
from triage.services.calls.outcomes import NewOutcome, record_outcome, undo_batch
from triage.services.calls.topic_log import MAX_ITEMS_IN_TOPIC, Title
from triage.services.items.decision_fields import Name, Note

router = Router(tags=["Agenda"])
References = Annotated[list[Name], Field(max_length=MAX_ITEMS_IN_TOPIC, description="OWNER/NAME#NUMBER, or URLs")]


class TopicOut(BaseModel):
    id: int
    title: str
    why: str | None = Field(description="Why it was proposed")
    items: list[str]
    returns_on: date | None = Field(description="The day to which it was deferred")
    outcome: CallOutcomeOut | None = Field(description="Of the call that has not been marked as held yet")


class ProposedTopicOut(BaseModel):
    title: str
    why: str
    items: list[str] = Field(description="To take it or drop it, POST these as a topic")


class TopicList(BaseModel):
    items: list[TopicOut] = Field(description="In the chair's order")
    proposed: list[ProposedTopicOut] = Field(description="Best first")


class TopicChanged(BaseModel):
    batch: UUID = Field(description="For POST /topics/undo")
    topic: TopicOut


class NewTopic(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Title = Field("", description="Public. By default the first item's")
    items: References = []
    listed: bool = Field(True, description="False drops it at once, so that it is no longer proposed")


class TopicPatch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Title | None = None
    items: References | None = None
    listed: bool | None = Field(None, description="False drops it. True brings back one that is dropped or settled")
    position: int | None = Field(None, ge=1, le=topics.MAX_TOPICS)


class TopicMerge(BaseModel):
    topic: Key = Field(description="The topic whose items this one takes")


class OutcomeIn(NewOutcome):
    items: References | None = Field(None, description="By default all. The others become the next topic")


class TopicNoteIn(BaseModel):
    text: Note
    key: UUID | None = Field(None, description="A repeated request with the same key adds no second note")


class TopicNoteOut(BaseModel):
    batch: UUID
    user: str
    text: str
    created_at: datetime


class TopicNotes(BaseModel):
    items: list[TopicNoteOut]


class TopicUndo(BaseModel):
    batch: UUID = Field(description="Of a change to the topics, a note or an outcome")


class TopicUndone(BaseModel):
    already_told: list[str] = Field(
        description="The items to which a reply had gone, which must be corrected on GitHub"
    )


@router.get("/agenda/{project}/topics", response=TopicList)
def list_topics(request: HttpRequest, address: Path[AgendaPath]) -> TopicList:
    """The next call's topics, and those that are proposed for it."""
    proposed = [
        ProposedTopicOut(title=each.title, why=each.proposal.why, items=[str(item) for item in each.items])
        for each in queries.proposals(address.project)
    ]
    return TopicList(items=[_out(each) for each in queries.agenda_topics(address.project)], proposed=proposed)


@router.post("/agenda/{project}/topics", response=TopicChanged)
def add_topic(request: HttpRequest, address: Path[AgendaPath], new: Body[NewTopic]) -> TopicChanged:
    """It becomes the last topic."""
    topic, batch = topics.add_topic(maintainer_of(request), address.project, _items(new.items), new.title, new.listed)
    return _changed(topic, batch)


@router.post("/topics/undo", response=TopicUndone)
def undo_on_topics(request: HttpRequest, undo: Body[TopicUndo]) -> TopicUndone:
    """Undoing an outcome also undoes its decisions, and cancels its replies that are still waiting."""
    if not (TopicEdit.objects.filter(batch=undo.batch).exists() or CallOutcome.objects.filter(key=undo.batch).exists()):
        raise HttpError(404, f"There is no batch {undo.batch}.")
    return TopicUndone(
        already_told=sorted({str(reply.item) for reply in undo_batch(maintainer_of(request), undo.batch)})
    )


@router.patch("/topics/{topic}", response=TopicChanged)
def change_topic(request: HttpRequest, topic: Path[Key], patch: Body[TopicPatch]) -> TopicChanged:
    """Only the keys that are given change."""
    found, items = _topic(topic), None if patch.items is None else _items(patch.items)
    return _changed(
        found, topics.edit_topic(maintainer_of(request), found, patch.title, items, patch.listed, patch.position)
    )


@router.post("/topics/{topic}/merge", response=TopicChanged)
def merge_topics(request: HttpRequest, topic: Path[Key], merge: Body[TopicMerge]) -> TopicChanged:
    """The other topic is dropped."""
    found = _topic(topic)
    return _changed(found, topics.merge_topics(maintainer_of(request), found, _topic(merge.topic)))


@router.post("/topics/{topic}/outcome", response=CallOutcomeOut)
def settle_topic(request: HttpRequest, topic: Path[Key], given: Body[OutcomeIn]) -> CallOutcomeOut:
    """Sets the items' status and owner, and makes each one's `draft_reply`. A topic that has an outcome gives 409."""
    only = None if given.items is None else _items(given.items)
    return outcome_out(with_items([record_outcome(maintainer_of(request), _topic(topic), given, only)])[0])


@router.get("/topics/{topic}/notes", response=TopicNotes, auth=PRIVATE)
def list_topic_notes(request: HttpRequest, topic: Path[Key]) -> TopicNotes:
    """For maintainers only, oldest first."""
    return _notes(_topic(topic))


@router.post("/topics/{topic}/notes", response=TopicNotes)
def add_topic_note(request: HttpRequest, topic: Path[Key], note: Body[TopicNoteIn]) -> TopicNotes:
    """Answers with all of the topic's notes."""
    found = _topic(topic)
    topics.add_note(maintainer_of(request), found, note.text, note.key)
    return _notes(found)


def _topic(key: int) -> Topic:
    topic: Topic | None = Topic.objects.visible().filter(id=key).first()
    if not topic:
        raise HttpError(404, f"There is no topic {key}.")
    return topic


def _items(references: list[str]) -> list[Item]:
    """Return them in the order in which they were named."""
    return [item for reference in references for item in referred_to([reference], "items")]


def _changed(topic: Topic, batch: UUID) -> TopicChanged:
    topic.refresh_from_db()
    settled = with_items(queries.current_outcomes(topic.project).filter(topic=topic))
    shown = queries.ShownTopic(topic, topics.items_of(topic), settled[0] if settled else None)
    return TopicChanged(batch=batch, topic=_out(shown))


def _out(shown: queries.ShownTopic) -> TopicOut:
    return TopicOut(
        id=shown.topic.id,
        title=shown.title,
        why=shown.topic.why or None,
        items=[str(item) for item in shown.items],
        returns_on=shown.topic.returns_on,
        outcome=shown.outcome and outcome_out(shown.outcome),
    )


def _notes(topic: Topic) -> TopicNotes:
    return TopicNotes(
        items=[
            TopicNoteOut(batch=note.batch, user=note.user.username, text=note.note, created_at=note.created_at)
            for note in queries.topic_notes().filter(topic=topic)
        ]
    )
