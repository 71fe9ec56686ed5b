"""The topics of a project's next call, and those that are proposed for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from triage.models import Item, User
from triage.models.calls import last_call
from triage.models.items import with_repositories
from triage.models.topics import CallOutcome, OutcomeItem, ProposedTopic, Topic, TopicEdit
from triage.models.visibility import current_reader, present_items
from triage.queries.outcomes import ShownOutcome, outcomes, title_of, with_items
from triage.queries.redaction import redact

MAX_PROPOSALS = 30
MAX_DEFERRED = 100
UNDO_IS_OFFERED_FOR = timedelta(hours=12)


@dataclass(frozen=True)
class ShownTopic:
    topic: Topic
    items: list[Item]
    outcome: ShownOutcome | None  # that this call has given it

    @property
    def title(self) -> str:
        return title_of(self.topic.title, self.items)

    @property
    def is_back(self) -> bool:
        """Whether it is on the agenda because the day to which it was deferred has come."""
        return bool(self.topic.returns_on and not self.outcome)


@dataclass(frozen=True)
class ShownProposal:
    proposal: ProposedTopic
    items: list[Item]

    @property
    def title(self) -> str:
        return title_of(self.proposal.title, self.items)


def since_last_call(project: str, column: str) -> Q:
    call = last_call(project)
    return Q(**{f"{column}__gt": call.held_at}) if call else Q(**{f"{column}__isnull": False})


def on_agenda(project: str) -> QuerySet[Topic]:
    """Return the topics in order: those that are unsettled or due again, and those that this call has settled."""
    current = Q(settled_at=None) | since_last_call(project, "settled_at") | Q(returns_on__lte=timezone.localdate())
    topics: QuerySet[Topic] = Topic.objects.visible().filter(current, project=project, listed=True)
    return topics.order_by("position", "id")


def current_outcomes(project: str) -> QuerySet[CallOutcome]:
    """Return the outcomes of the call that has not been marked as held yet."""
    return outcomes().filter(since_last_call(project, "created_at"), project=project)


def agenda_topics(project: str) -> list[ShownTopic]:
    topics = list(on_agenda(project))
    items = _present(key for topic in topics for key in topic.order)
    settled = {shown.outcome.topic_id: shown for shown in with_items(current_outcomes(project))}
    return [
        ShownTopic(topic, [items[key] for key in topic.order if key in items], settled.get(topic.id))
        for topic in topics
    ]


def proposals(project: str) -> list[ShownProposal]:
    """Return them best first, but for those that a topic or a closing has overtaken since the job ran."""
    rows = list(ProposedTopic.objects.visible().filter(project=project).order_by("rank"))
    taken = {key for order in on_agenda(project).values_list("order", flat=True) for key in order}
    items = _present(key for row in rows for key in row.order)
    free = {key for key, item in items.items() if item.state == "open" and key not in taken}
    return [ShownProposal(row, [items[key] for key in row.order]) for row in rows if free.issuperset(row.order)]


def deferred(project: str) -> list[ShownOutcome]:
    """Return the outcomes of the topics that wait for a day or a version, and still have an open item or had none."""
    waiting = Topic.objects.filter(project=project, listed=True).exclude(id__in=on_agenda(project).values("id"))
    found = outcomes().filter(kind="deferred", topic__in=waiting, created_at=F("topic__settled_at"))
    members = OutcomeItem.objects.filter(outcome=OuterRef("id"))
    is_live = Exists(members.filter(present_items(only_open=True))) | ~Exists(members.filter(present_items()))
    return with_items(found.filter(is_live).reverse()[:MAX_DEFERRED])


def topic_notes() -> QuerySet[TopicEdit]:
    notes = TopicEdit.objects.in_force().filter(field="note").select_related("user")
    return notes if current_reader().signed_in else notes.none()


def last_edit(user: User, project: str) -> UUID | None:
    """Return the batch of the person's latest change to the list of topics that can still be undone."""
    edits = TopicEdit.objects.in_force().filter(
        since_last_call(project, "created_at"), user=user, topic__project=project
    )
    recent = edits.filter(created_at__gt=timezone.now() - UNDO_IS_OFFERED_FOR).exclude(field="note")
    return recent.exclude(batch__in=CallOutcome.objects.values("key")).values_list("batch", flat=True).last()


def _present(keys: Iterable[int]) -> dict[int, Item]:
    found = Item.objects.present().filter(id__in=set(keys))
    return {item.id: item for item in redact(with_repositories(found))}
