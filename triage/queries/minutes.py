"""A call's minutes, and searching them. Their Markdown is public, so it holds no notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from urllib.parse import quote

from django.db.models import Q, QuerySet
from django.utils import timezone

from triage.drafts.markdown import literal
from triage.drafts.outcomes import long_date
from triage.models import Item
from triage.models.calls import Call
from triage.models.topics import CallOutcomeQuerySet, OutcomeItem, Topic, TopicEdit
from triage.models.visibility import present_items, visible_sources
from triage.queries.named_items import answering_to
from triage.queries.outcomes import ShownOutcome, outcomes, title_of, with_items
from triage.queries.topics import topic_notes

MAX_SEARCH_WORDS = 10


@dataclass(frozen=True)
class Minutes:
    """What was recorded up to a call's being marked as held, since the call before. Without a call, up to now."""

    project: str
    call: Call | None
    known_outcomes: list[ShownOutcome] | None = None

    @property
    def url(self) -> str:
        return f"/calls/{self.call.id}/minutes" if self.call else f"/minutes/{quote(self.project)}?running"

    @cached_property
    def outcomes(self) -> list[ShownOutcome]:
        if self.known_outcomes is not None:
            return self.known_outcomes
        return with_items(outcomes().filter(self._in_time, project=self.project))

    @property
    def day(self) -> date:
        """The day of its last outcome, since a call may be marked as held days later."""
        if self.outcomes:
            return self.outcomes[-1].ruling.day
        return timezone.localdate(self.call.held_at if self.call else None)

    @cached_property
    def notes(self) -> list[tuple[str, list[TopicEdit]]]:
        """The private notes, by their topic's title."""
        by_topic: dict[Topic, list[TopicEdit]] = defaultdict(list)
        for note in topic_notes().filter(self._in_time, topic__project=self.project).select_related("topic"):
            by_topic[note.topic].append(note)
        items = Item.objects.present().in_bulk([key for topic in by_topic for key in topic.order])
        return [
            (title_of(topic.title, [items[key] for key in topic.order if key in items]), notes)
            for topic, notes in by_topic.items()
        ]

    @property
    def markdown(self) -> str:
        lines = [f"# {literal(self.project)} call of {long_date(self.day)}"]
        for shown in self.outcomes:
            lines += ["", f"## {literal(shown.title)}", "", *self._outcome(shown)]
        if actions := [shown for shown in self.outcomes if shown.outcome.owner_name]:
            lines += ["", "## Actions", ""]
            lines += [f"- {literal(shown.outcome.owner_name)}: {literal(shown.title)}" for shown in actions]
        if not self.outcomes:
            lines += ["", "No outcome was recorded."]
        return "\n".join(lines) + "\n"

    def _outcome(self, shown: ShownOutcome) -> Iterator[str]:
        ruling = shown.ruling
        yield f"**{literal(ruling.verdict)}**" + (f" Recorded on {long_date(ruling.day)}." * (ruling.day != self.day))
        for line in filter(None, map(literal, ruling.sentence.splitlines())):
            yield from ("", line)
        if shown.items:
            yield ""
            yield from (f"- {item_link(item)}" for item in shown.items)

    @cached_property
    def _in_time(self) -> Q:
        calls = held_calls(self.project)
        before = (calls.filter(held_at__lt=self.call.held_at) if self.call else calls).first()
        bounds = {"created_at__gt": before, "created_at__lte": self.call}
        return Q(**{lookup: call.held_at for lookup, call in bounds.items() if call})


def minutes_of(project: str, calls: Sequence[Call]) -> list[Minutes]:
    """Return the minutes of consecutive calls, newest first, with all of their outcomes read at once."""
    if not calls:
        return []
    before = held_calls(project).filter(held_at__lt=calls[-1].held_at).first()
    found = outcomes().filter(project=project, created_at__lte=calls[0].held_at)
    by_call = defaultdict(list)
    for shown in with_items(found.filter(created_at__gt=before.held_at) if before else found):
        by_call[next(call for call in reversed(calls) if shown.outcome.created_at <= call.held_at)].append(shown)
    return [Minutes(project, call, by_call[call]) for call in calls]


def item_link(item: Item) -> str:
    return f"[{literal(item.repository.name)}#{item.number}]({item.url}) {literal(item.title)}"


def held_calls(project: str | None = None) -> QuerySet[Call]:
    """Return the calls that the reader may see and that stand, newest first."""
    calls = Call.objects.filter(undone_at=None, project__in=visible_sources().projects).select_related("user")
    return (calls.filter(project=project) if project else calls).order_by("-held_at", "-id")


def minutes_at(project: str, moment: datetime) -> Minutes:
    return Minutes(project, held_calls(project).filter(held_at__gte=moment).last())


def with_minutes(project: str, notes: Iterable[TopicEdit]) -> list[tuple[TopicEdit, Minutes]]:
    """Pair each note with its `minutes_at`, reading the calls once."""
    calls = list(held_calls(project).reverse())
    return [
        (note, Minutes(project, next((call for call in calls if call.held_at >= note.created_at), None)))
        for note in notes
    ]


def search_outcomes(project: str, query: str) -> CallOutcomeQuerySet:
    """Return those that have every word in their title, sentence, owner or items, or in their topic's notes."""
    found = outcomes().filter(project=project)
    for word in query.split()[:MAX_SEARCH_WORDS]:
        items = answering_to(word)
        named = Q() if items is None else Q(item__in=items)
        members = OutcomeItem.objects.filter(Q(item__title__icontains=word) | named, present_items())
        columns = ("title", "sentence", "kind", "owner__username", "owner_login", "until_version")
        found = found.filter(
            Q(*(Q(**{f"{column}__icontains": word}) for column in columns), _connector=Q.OR)
            | Q(id__in=members.values("outcome"))
            | Q(topic__in=search_notes(project, word).values("topic"))
        )
    return found


def search_notes(project: str, query: str) -> QuerySet[TopicEdit]:
    notes = topic_notes().filter(topic__project=project)
    return notes.filter(*(Q(note__icontains=word) for word in query.split()[:MAX_SEARCH_WORDS]))
