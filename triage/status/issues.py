"""The status of an issue. The first rule that fits wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.records import Standing, TextFix, Thread
from triage.status import phrases
from triage.status.conversation import Conversation, names, quote, says, standing, who
from triage.status.phrases import End
from triage.vocabulary import Status

_CLOSED_AS = {"not_planned": "Closed as not planned.", "duplicate": "Closed as a duplicate."}


@dataclass(frozen=True)
class Fix:
    """A pull request that is said to fix an issue."""

    pull: Thread
    standing: Standing
    partial: bool


def judge_closed_issue(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    if reason := _CLOSED_AS.get(talk.thread.state_reason.lower()):
        return standing(Status.CLOSED, reason)
    merged = [fix for fix in fixes if fix.pull.state == "merged"]
    if merged:
        return standing(Status.FIXED, f"Fixed by {_name(merged[-1], talk)}.")
    for post in reversed(talk.posts):
        if (end := phrases.ending(post.body)) and end.kind is not End.CLOSE:
            status = Status.FIXED if end.kind is End.FIXED else Status.CLOSED
            return standing(status, f"Closed {end.kind.value}. {says(post, 'wrote', end.words)}")
    if text_fix:
        return standing(Status.FIXED, _text_changed(text_fix))
    return standing(Status.CLOSED, "Closed, with no sign of a fix.")


def judge_open_issue(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    return (
        talk.labelled(Status.FOR_DISCUSSION, Status.PARKED)
        or _in_progress(talk, fixes)
        or _probably_fixed(talk, fixes, text_fix)
        or talk.labelled()
        or _last_word(talk)
        or _backlog(talk)
    )


def _in_progress(talk: Conversation, fixes: Sequence[Fix]) -> Standing | None:
    for fix in fixes:
        if fix.pull.state == "open":
            return replace(fix.standing, status=Status.FIX_IN_PROGRESS, reason=f"{_name(fix, talk)} would fix this.")
    return None


def _probably_fixed(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing | None:
    for fix in fixes:
        if fix.pull.state == "merged" and not fix.partial:
            return standing(Status.PROBABLY_FIXED, f"Its fix, {_name(fix, talk)}, has merged.", fix.pull.closed_at)
    return text_fix and standing(Status.PROBABLY_FIXED, _text_changed(text_fix), text_fix.committed_at)


def _last_word(talk: Conversation) -> Standing | None:
    if not talk.posts or not talk.by_maintainer(post := talk.posts[-1]):
        return None
    if end := phrases.ending(post.body):
        return standing(Status.CAN_CLOSE, says(post, "wrote", end.words), post.created_at)
    if not talk.by_author(post) and (asked := phrases.request(post.body, talk.thread.author)):
        return standing(Status.NEEDS_INFO, says(post, "asked", asked), post.created_at)
    return None


def _backlog(talk: Conversation) -> Standing:
    thread = talk.thread
    if answers := [post for post in talk.posts if talk.by_maintainer(post)]:
        reason = f"Answered by {who(answers[-1].author)}."
    elif thread.assignees:
        reason = f"Assigned to {names(thread.assignees)}."
    elif talk.from_maintainer:
        reason = "Filed by a maintainer."
    elif thread.labels:
        reason = f"Labelled {quote(thread.labels[0])}."
    else:
        return standing(Status.NEEDS_TRIAGE, "No maintainer has answered.", thread.created_at)
    return standing(Status.CONFIRMED, reason, talk.last_activity)


def _name(fix: Fix, talk: Conversation) -> str:
    return f"#{fix.pull.number}" if fix.pull.repo == talk.thread.repo else str(fix.pull.ref)


def _text_changed(fix: TextFix) -> str:
    return f"The text that it quotes was changed in {fix.commit[:7]}, {quote(fix.subject)}."
