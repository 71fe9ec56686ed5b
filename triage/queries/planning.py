"""What the chair works with: the actions left from earlier calls, the topics, and what could become one."""

from dataclasses import dataclass
from functools import cached_property

from triage.queries import blockers, outcomes, topics
from triage.queries.blockers import BlockedItem
from triage.queries.outcomes import ShownOutcome
from triage.queries.topics import ShownProposal, ShownTopic


@dataclass(frozen=True)
class CallPlan:
    project: str

    @cached_property
    def topics(self) -> list[ShownTopic]:
        return topics.agenda_topics(self.project)

    @cached_property
    def taken(self) -> set[int]:
        return {item.id for topic in self.topics for item in topic.items}

    @cached_property
    def proposals(self) -> list[ShownProposal]:
        return topics.proposals(self.project)

    @cached_property
    def actions(self) -> list[ShownOutcome]:
        """Those of earlier calls. This call's stand with their topics."""
        settled = {topic.outcome.outcome.id for topic in self.topics if topic.outcome}
        return [action for action in outcomes.open_actions(self.project) if action.outcome.id not in settled]

    @cached_property
    def deferred(self) -> list[ShownOutcome]:
        return topics.deferred(self.project)

    @cached_property
    def blocked(self) -> list[BlockedItem]:
        return blockers.blocked_items(self.project)

    @property
    def settled(self) -> int:
        return sum(bool(topic.outcome) for topic in self.topics)
