"""An item's drafted reply, and the other templates that suit it, in the team's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.drafts.choose import choose
from triage.drafts.evidence import Evidence
from triage.drafts.reply import CloseReason, Draft, ReplyAction
from triage.drafts.templates import BUILT_IN, DraftTemplate
from triage.drafts.values import placeholder_values
from triage.models import Item, User
from triage.models.replies import ReplyTemplate
from triage.models.request_memory import once_a_request
from triage.queries.outcomes import call_reply
from triage.queries.reply_evidence import evidence_for


@dataclass(frozen=True)
class Drafts:
    evidence: Evidence
    chosen: Draft | None
    by_title: dict[str, Draft]  # saved replies first


@once_a_request
def wordings() -> dict[str, DraftTemplate]:
    """Return every template by its name: the team's saved replies, then the built-in ones as the team has them."""
    saved, built_in = {}, dict(BUILT_IN)
    for row in ReplyTemplate.objects.all():
        draft = Draft(row.body, ReplyAction(row.action), CloseReason(row.close_reason) if row.close_reason else None)
        if row.name in BUILT_IN:
            built_in[row.name] = replace(BUILT_IN[row.name], draft=draft)
        else:
            saved[row.name] = DraftTemplate(row.name, row.name, draft)
    return saved | built_in


def drafts_for(item: Item, sender: User | None) -> Drafts:
    return drafts_of([item], sender)[0]


def drafts_of(items: Sequence[Item], sender: User | None) -> list[Drafts]:
    return [_drafts(item, evidence) for item, evidence in zip(items, evidence_for(items, sender), strict=True)]


def _drafts(item: Item, evidence: Evidence) -> Drafts:
    templates = wordings()
    values, name = placeholder_values(evidence), choose(evidence)

    def filled(wording: DraftTemplate) -> Draft:
        draft = wording.fill(values)
        return replace(draft, close_reason=None) if item.kind == "pull" else draft

    suitable = [each for each in templates.values() if each.suits(evidence.thread, values)]
    chosen = call_reply(item) or (filled(templates[name]) if name else None)
    return Drafts(evidence, chosen if chosen and chosen.body else None, {each.title: filled(each) for each in suitable})


def draft_reply(item: Item, sender: User | None) -> Draft | None:
    """Return the reply that the item's next step calls for, or None if there is none or it is on its way."""
    if item.state != "open" or (sender and item.replies.waiting().exists()):
        return None
    return drafts_for(item, sender).chosen
