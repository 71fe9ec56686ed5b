"""An agenda as Markdown, to send round before the call. Whatever came from GitHub or the docs stays text."""

import re
from collections.abc import Iterator
from textwrap import indent, shorten

from django.conf import settings
from django.utils import timezone

from triage.drafts.markdown import literal
from triage.queries.agenda import Agenda, AgendaItem, AgendaList
from triage.queries.minutes import item_link
from triage.queries.planning import CallPlan
from triage.sentences import gist
from triage.vocabulary import Status

MAX_RESOLUTION_LENGTH = 400


def agenda_markdown(agenda: Agenda) -> str:
    lines = [f"# {literal(agenda.project)} agenda, {timezone.localdate()}", ""]
    lines.append(
        f"{'The last call was on' if agenda.last_call else 'Changes since'} {timezone.localdate(agenda.since)}."
    )
    if agenda.gaps:
        lines += ["", literal(" ".join(["This may be incomplete.", *agenda.gaps]))]
    lines += _plan(agenda.plan)
    for part in agenda.parts:
        lines += ["", f"## {part.title} ({part.total})", "", *_part(part)]
    if older := agenda.older_reports.total:
        lines += ["", f"{agenda.older_reports.title}: {older}."]
    return "\n".join(lines) + "\n"


def _plan(plan: CallPlan) -> Iterator[str]:
    if plan.actions:
        yield from ("", f"## Open actions ({len(plan.actions)})", "")
    for action in plan.actions:
        yield f"- {literal(action.title)}, {action.ruling.day}: {literal(action.ruling.verdict)}"
        yield from (f"  - {item_link(item)}" for item in action.items if item.state == "open")
    if plan.topics:
        yield from ("", f"## Topics ({len(plan.topics)})", "")
    for number, topic in enumerate(plan.topics, 1):
        yield f"{number}. {literal(topic.title)}"
        yield from (f"{' ' * len(f'{number}. ')}- {item_link(item)}" for item in topic.items)
    if plan.blocked:
        yield from ("", f"## Blockers ({len(plan.blocked)})", "")
    for blocked in plan.blocked:
        yield f"- {item_link(blocked.item)}"
        yield from (f"  - {literal(blocker.words)}" for blocker in blocked.blockers)


def _part(part: AgendaList) -> Iterator[str]:
    for entry in part.entries:
        yield f"- {item_link(entry.item)}"
        yield from (indent(detail, "  ") for detail in _details(entry, part.brief))
    if part.more:
        yield f"- [and {part.more} more]({settings.BASE_URL}{part.more_url})"
    if not part.total:
        yield "Nothing."


def _details(entry: AgendaItem, brief: bool) -> Iterator[str]:
    yield f"- {entry.change if brief else f'Status: {literal(entry.item.status_reason)}'}"
    if label := entry.flagged_again:
        yield f"- Decided: {Status(entry.item.status).label}. It has been labelled “{literal(label)}” since."
    if post := entry.resolution:
        words = shorten(gist(post.body), MAX_RESOLUTION_LENGTH, placeholder="…")
        yield f"- Last resolution, {timezone.localdate(post.created_at)}: {literal(words)}"
    if place := entry.place:
        link = f"[{literal(place.section or place.path)}]({entry.source_url})"
        yield f"- {'A guess at the passage' if place.weak else 'Passage'}: {link}"
    if entry.excerpt and not brief:
        text = "\n".join(entry.excerpt.text.splitlines())
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
        yield indent(f"{fence}\n{text}\n{fence}", "  ")
