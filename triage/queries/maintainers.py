"""Who counts as a maintainer of each GitHub owner's sources, and why."""

from collections import defaultdict
from dataclasses import dataclass

from triage.models.maintainers import MERGED, MaintainerCorrection, MaintainerEvidence
from triage.models.visibility import visible_sources
from triage.records import Ref
from triage.sources import Source
from triage.sources.maintainers import is_maintainer
from triage.vocabulary import is_bot

# The plainest evidence first.
EVIDENCE_WORDS = {
    "OWNER": "Shown as the owner in",
    "MEMBER": "Shown as a member in",
    "COLLABORATOR": "Shown as a collaborator in",
    MERGED: "Merged",
}


@dataclass(frozen=True)
class MaintainerReason:
    words: str
    item: Ref | None = None  # the thread that shows it

    def __str__(self) -> str:
        return f"{self.words} {self.item or ''}".strip()


@dataclass(frozen=True)
class Maintainer:
    owner: str
    login: str
    counts: bool
    reasons: list[MaintainerReason]
    correction: MaintainerCorrection | None


def maintainers_by_owner() -> dict[str, list[Maintainer]]:
    """Return everybody with evidence or a correction, under each owner's name as its first source spells it."""
    sources = visible_sources()
    groups = [sources.of_owner(owner) for owner in dict.fromkeys(source.owner for source in sources.values())]
    return {group[0].repo.partition("/")[0]: _maintainers_of(group) for group in groups}


def _maintainers_of(sources: list[Source]) -> list[Maintainer]:
    rows = MaintainerEvidence.objects.filter(repository__source_name__in=[source.repo for source in sources])
    evidence: dict[str, dict[str, Ref]] = defaultdict(dict)
    for login, kind, repo, number in rows.order_by("id").values_list("login", "kind", "repository__name", "number"):
        evidence[login].setdefault(kind, Ref(repo, number))
    corrections = MaintainerCorrection.in_force(sources[0].owner)
    logins = {*evidence, *corrections, *(login for source in sources for login in source.maintainers)}
    return [
        _describe(login, evidence[login], corrections.get(login), sources)
        for login in sorted(logins)
        if not all(is_bot(login, source) for source in sources)
    ]


def _describe(
    login: str, evidence: dict[str, Ref], correction: MaintainerCorrection | None, sources: list[Source]
) -> Maintainer:
    reasons = [MaintainerReason(words, evidence[kind]) for kind, words in EVIDENCE_WORDS.items() if kind in evidence]
    reasons += [MaintainerReason(f"Listed for {source.repo}") for source in sources if login in source.maintainers]
    counts = any(is_maintainer(login, kind, source) for source in sources for kind in evidence or ["NONE"])
    return Maintainer(sources[0].repo.partition("/")[0], login, counts, reasons, correction)
