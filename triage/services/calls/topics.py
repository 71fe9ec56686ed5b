"""The chair's changes to the list of topics. Each is one batch of the log, which one undo takes back."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID, uuid4

from triage.drafts.reply import tidy
from triage.models import Item, User
from triage.models.topics import ProposedTopic, Topic, TopicEdit
from triage.queries.topics import current_outcomes, on_agenda
from triage.services.calls.topic_log import MAX_ITEMS_IN_TOPIC, record
from triage.services.database.locks import writing
from triage.services.items.decide import MAX_NOTE_LENGTH, DecisionError

MAX_TOPICS = 100
Edits = dict[Topic, dict[str, Any]]


def add_topic(
    user: User, project: str, items: Sequence[Item], title: str = "", listed: bool = True
) -> tuple[Topic, UUID]:
    """Put a topic last on the agenda. With `listed` false it is dropped at once, which keeps it from being proposed."""
    if not items and not title.strip():
        raise DecisionError("A topic needs a title or an item.")
    with writing():
        ids = [item.id for item in items]
        proposal = next((each for each in ProposedTopic.objects.filter(project=project) if each.order == ids), None)
        topic = Topic.objects.create(project=project, why=proposal.why if proposal else "")
        values = {
            "title": title or (proposal.title if proposal else ""),
            "items": _names(topic, items),
            "listed": listed,
        }
        if listed:
            values["position"] = _last_position(project)
        elif proposal:
            proposal.delete()
        return topic, record(user, uuid4(), {topic: values})


def edit_topic(
    user: User,
    topic: Topic,
    title: str | None = None,
    items: Sequence[Item] | None = None,
    listed: bool | None = None,
    position: int | None = None,
) -> UUID:
    """Change what is given. `position` counts from 1, and listing a settled or dropped topic brings it back."""
    with writing():
        topic.refresh_from_db()
        values: dict[str, Any] = {} if title is None or title == topic.title else {"title": title}
        if items is not None and [item.id for item in items] != topic.order:
            _refuse_if_settled(topic)
            values["items"] = _names(topic, items)
        if listed is not None and listed != on_agenda(topic.project).contains(topic):
            _refuse_if_settled(topic)
            values["listed"] = listed
            if listed:
                _names(topic, items_of(topic))
                values["position"] = _last_position(topic.project)
        if not (values.get("title", topic.title).strip() or values.get("items", topic.order)):
            raise DecisionError("A topic needs a title or an item.")
        edits = _moved(topic, position) if position is not None else {}
        edits[topic] = values | edits.get(topic, {})
        return record(user, uuid4(), edits)


def merge_topics(user: User, topic: Topic, other: Topic) -> UUID:
    """Give a topic the items of another, and drop that one. Its notes stay with it in the minutes."""
    with writing():
        listed = on_agenda(topic.project).in_bulk([topic.id, other.id])
        if len(listed) != 2:
            raise DecisionError("Merge two different topics of one agenda.")
        topic, other = listed[topic.id], listed[other.id]
        _refuse_if_settled(topic)
        _refuse_if_settled(other)
        names = _names(topic, [*items_of(topic), *items_of(other)], also_in=other)
        titles = [each.title for each in (topic, other) if each.title and (each is topic or not each.order)]
        return record(user, uuid4(), {topic: {"items": names, "title": "; ".join(titles)}, other: {"listed": False}})


def split_off(user: User, topic: Topic, items: Sequence[Item], batch: UUID) -> None:
    """Make a topic of some of this one's items, right after it. Call it inside `writing`."""
    rest = Topic.objects.create(project=topic.project)
    staying = [str(item) for item in items_of(topic) if item not in items]
    later = on_agenda(topic.project).filter(position__gt=topic.position)
    edits: Edits = {each: {"position": each.position + 1} for each in later}
    edits[rest] = {"items": [str(item) for item in items], "listed": True, "position": topic.position + 1}
    record(user, batch, edits | {topic: {"items": staying}})


def add_note(user: User, topic: Topic, text: str, key: UUID | None = None) -> UUID:
    """Add a private note. Notes are only ever added, so that none overwrites another. A repeated `key` adds none."""
    text = tidy(text).strip()
    if not 0 < len(text) <= MAX_NOTE_LENGTH:
        raise DecisionError(f"A note needs some text, of {MAX_NOTE_LENGTH:,} characters at most.")
    with writing():
        sent = TopicEdit.objects.filter(batch=key).first() if key else None
        if sent and (sent.topic, sent.note) == (topic, text):
            return sent.batch
        batch = key if key and not sent else uuid4()
        return TopicEdit.objects.create(topic=topic, user=user, field="note", note=text, batch=batch).batch


def items_of(topic: Topic) -> list[Item]:
    found = Item.objects.present().select_related("repository").in_bulk(topic.order)
    return [found[key] for key in topic.order if key in found]


def _names(topic: Topic, items: Sequence[Item], also_in: Topic | None = None) -> list[str]:
    """Return the items' names, or raise a DecisionError if they cannot be this topic's."""
    distinct = list(dict.fromkeys(items))
    if len(distinct) > MAX_ITEMS_IN_TOPIC:
        raise DecisionError(f"A topic has {MAX_ITEMS_IN_TOPIC} items at most.")
    others = on_agenda(topic.project).exclude(id__in=[each.id for each in (topic, also_in) if each])
    taken = {key for order in others.values_list("order", flat=True) for key in order}
    for item in distinct:
        if item.repository.project != topic.project:
            raise DecisionError(f"{item} belongs to {item.repository.project}, not to {topic.project}.")
        if item.id in taken:
            raise DecisionError(f"{item} is in another topic of this agenda already.")
    return [str(item) for item in distinct]


def _last_position(project: str) -> int:
    positions = list(on_agenda(project).values_list("position", flat=True))
    if len(positions) >= MAX_TOPICS:
        raise DecisionError(f"An agenda has {MAX_TOPICS} topics at most. Drop one first.")
    return max(positions, default=0) + 1


def _moved(topic: Topic, position: int) -> Edits:
    order = [each for each in on_agenda(topic.project) if each != topic]
    order.insert(max(position - 1, 0), topic)
    return {each: {"position": at} for at, each in enumerate(order, 1) if each.position != at}


def _refuse_if_settled(topic: Topic) -> None:
    if current_outcomes(topic.project).filter(topic=topic).exists():
        raise DecisionError("This topic has an outcome. Undo that first.")
