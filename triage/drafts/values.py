"""The values of a template's placeholders, as Markdown. All that other people wrote is made inert."""

import re
from collections.abc import Sequence

from triage.drafts.evidence import Evidence, Link, NamedFix
from triage.drafts.markdown import inert, link
from triage.drafts.unanswered import Silence
from triage.records import Thread
from triage.status import Conversation
from triage.vocabulary import is_bot

MAX_FIXES = 3
MIN_DESCRIPTION_LENGTH = 30
_LOGIN = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)
_LINK_OR_FILE = re.compile(r"https?://|\w\.(?:md|rst|a(?:scii)?doc|txt|h|html|pdf)\b|\b(?:section|table|page) \d", re.I)
_QUOTATION = re.compile(r'^>|[`"“]|<img', re.MULTILINE)


def placeholder_values(evidence: Evidence) -> dict[str, str]:
    thread, merged = evidence.thread, [fix for fix in evidence.fixes if fix.merged]
    silence = Silence.of(Conversation(thread, evidence.source))
    asked_at = silence.request.created_at if silence.request else None
    return {
        "reporter": _mention(evidence),
        "fix": _listed(merged, thread),
        "fix_title": inert(merged[0].title) if merged else "",
        "open_fix": _listed([fix for fix in evidence.fixes if not fix.merged], thread),
        "release": inert(evidence.release),
        "unreleased": "not in a release yet" if evidence.unreleased else "",
        "published": _link(evidence.published),
        "passage": _link(evidence.passage),
        "original": _reference(*evidence.original, thread) if evidence.original else "",
        "missing": _missing(evidence),
        "question": inert(silence.question),
        "asked_on": f"{asked_at.day} {asked_at:%B %Y}" if asked_at and silence.question else "",
        "new_home": _link(evidence.new_home),
    }


def cites_nothing(thread: Thread) -> bool:
    """Return whether a report neither names a page nor quotes anything."""
    text = f"{thread.title}\n{thread.body}"
    return not (_LINK_OR_FILE.search(text) or _QUOTATION.search(text))


def _mention(evidence: Evidence) -> str:
    author = evidence.thread.author or ""
    somebody_else = author.lower() != evidence.sender.lower() and not is_bot(author, evidence.source)
    return f"@{author}" if somebody_else and _LOGIN.fullmatch(author) else ""


def _missing(evidence: Evidence) -> str:
    thread = evidence.thread
    lacks = []
    if not (evidence.passage or _LINK_OR_FILE.search(thread.body)):
        lacks.append("a link to the page")
    if len(thread.body.strip()) < MIN_DESCRIPTION_LENGTH:
        lacks.append("a few words on what is wrong")
    elif not _QUOTATION.search(thread.body):
        lacks.append("the sentence or example that you mean")
    return " and ".join(lacks) or "a little more detail on what you expected the docs to say"


def _listed(fixes: Sequence[NamedFix], thread: Thread) -> str:
    if not fixes:
        return ""
    *others, last = (_fix_name(fix, thread) for fix in fixes[:MAX_FIXES])
    return f"{', '.join(others)} and {last}" if others else last


def _fix_name(fix: NamedFix, thread: Thread) -> str:
    """GitHub makes a link of each of these forms."""
    if fix.number:
        return _reference(fix.repo, fix.number, thread)
    return fix.commit[:10] if fix.repo == thread.repo else f"{fix.repo}@{fix.commit[:10]}"


def _reference(repo: str, number: int, thread: Thread) -> str:
    return f"#{number}" if repo == thread.repo else f"{repo}#{number}"


def _link(target: Link | None) -> str:
    return link(target.text, target.url) if target else ""
