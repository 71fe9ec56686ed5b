"""A call's outcome in words: for the minutes, and as the reply to each of its items."""

from dataclasses import dataclass
from datetime import date

from triage.drafts.markdown import inert
from triage.drafts.reply import CloseReason, Draft, ReplyAction
from triage.records import Kind
from triage.vocabulary import OutcomeKind


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """What was said in public. It holds no notes."""

    kind: OutcomeKind
    day: date
    sentence: str = ""
    owner: str = ""
    owner_login: str = ""  # on GitHub, if it is known
    until: date | str = ""  # a day or a version

    @property
    def verdict(self) -> str:
        """Return it as plain text."""
        return self._verdict(self.owner, long_date(self.until) if isinstance(self.until, date) else self.until)

    def reply(self, kind: Kind, pulls: list[str]) -> Draft:
        """Return the reply to an item. `pulls` names the pull requests of the outcome that its readers may see."""
        owner = f"@{self.owner_login}" if self.owner_login else inert(self.owner)
        verdict = self._verdict(owner, long_date(self.until) if isinstance(self.until, date) else inert(self.until))
        if self.kind == OutcomeKind.MERGE:
            what = "this" if kind == "pull" else " and ".join(pulls) or "the pull request"
            verdict = verdict.replace("Agreed to merge", f"Agreed to merge {what}", 1)
        paragraphs = [
            f"Discussed in the call of {long_date(self.day)}. {verdict}",
            *map(inert, self.sentence.splitlines()),
        ]
        body = "\n\n".join(filter(None, paragraphs))
        if self.kind == OutcomeKind.NO_CHANGE:
            return Draft(body, ReplyAction.CLOSE, CloseReason.NOT_PLANNED if kind == "issue" else None)
        return Draft(body)

    def _verdict(self, owner: str, until: str) -> str:
        match self.kind:
            case OutcomeKind.AGREED:
                return f"Agreed, and {owner} will write the change."
            case OutcomeKind.MERGE:
                return f"Agreed to merge, and {owner} will see to it." if owner else "Agreed to merge."
            case OutcomeKind.NEEDS_INFORMATION:
                return f"More information is needed{f', and {owner} will follow up' if owner else ''}."
            case OutcomeKind.NO_CHANGE:
                return "Agreed to make no change."
            case OutcomeKind.DEFERRED:
                return f"Deferred {'until' if isinstance(self.until, date) else 'to'} {until}."


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
