"""The status of an issue. The first rule that fits wins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from triage.records import Standing, TextFix, Thread
from triage.status import phrases
from triage.status.conversation import Conversation, names, quote, says, standing, who
from triage.status.phrases import End
from triage.vocabulary import Status

_CLOSED_AS = {"not_planned": "Closed as not planned.", "duplicate": End.DUPLICATE.value}
_NO_FIX = (End.DUPLICATE, End.STALE, End.REFUSED)
_PULL_IS = {
    Status.DRAFT: "is a draft",
    Status.CHANGES_REQUESTED: "waits for its author",
    Status.NEEDS_REVIEW: "needs a review",
    Status.READY_TO_MERGE: "is ready to merge",
    Status.FOR_DISCUSSION: "is up for discussion",
    Status.PARKED: "is parked",
}
# GitHub does not say who put a label on, and these are the ones that issue forms and bots do.
_AUTOMATIC_LABEL = re.compile(r"\b(?:bug|enhancement|feature|question|docs?|documentation|\w*triage\w*|stale|new)\b")


@dataclass(frozen=True)
class Fix:
    """A pull request that is said to fix an issue."""

    pull: Thread
    standing: Standing
    partial: bool


def judge_closed_issue(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    """GitHub's "completed" is only the default of its button, so a fix needs other evidence."""
    whole, partial = _merged(fixes, partial=False), _merged(fixes, partial=True)
    end, words = _closing_words(talk)
    if closed_as := _CLOSED_AS.get(talk.thread.state_reason.lower()):
        return standing(Status.CLOSED, closed_as, words if end in _NO_FIX else "")
    if whole:
        return standing(Status.FIXED, f"Fixed by {_name(whole, talk)}.")
    if end in _NO_FIX:
        return standing(Status.CLOSED, end.value, words)
    if partial:
        return standing(Status.FIXED, f"Closed, and {_name(partial, talk)} fixed at least a part of it.")
    if end in (End.FIXED, End.CHANGED):
        return standing(Status.FIXED, end.value, words)
    if text_fix and not _disputed(talk, text_fix.committed_at):
        return standing(Status.FIXED, _text_changed(text_fix))
    return standing(Status.CLOSED, end.value, words, talk.unread)


def judge_open_issue(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    if not talk.deferred and (linked := _in_progress(talk, fixes) or _probably_fixed(talk, fixes, text_fix)):
        return linked
    found = talk.deferred or talk.labelled() or _last_word(talk) or _backlog(talk)
    return replace(found, reason=" ".join(filter(None, (found.reason, _aside(talk, fixes), talk.unread))))


def _closing_words(talk: Conversation) -> tuple[End, str]:
    """The latest comment that says why the issue ended, or else the one that only closes it."""
    closing = ""
    for post in reversed(talk.visible_comments):
        end = phrases.ending(post.body)
        if talk.by_bot(post):
            if end and end.kind is End.STALE and post is talk.visible_comments[-1]:
                return end.kind, says(post, "wrote", end.words)
        elif end and end.kind is not End.CLOSE:
            return end.kind, says(post, "wrote", end.words)
        elif end:
            closing = closing or says(post, "wrote", end.words)
        elif phrases.objection(post.body):
            break
    return End.CLOSE, closing


def _in_progress(talk: Conversation, fixes: Sequence[Fix]) -> Standing | None:
    open_ones = [fix for fix in fixes if fix.pull.state == "open"]
    if _merged(fixes, partial=False):
        open_ones = [fix for fix in open_ones if fix.pull.base_ref not in talk.source.release_branches]
    if not open_ones:
        return None
    fix = min(open_ones, key=lambda fix: (fix.partial, fix.standing.status is not Status.READY_TO_MERGE))
    reason = f"{_name(fix, talk)} would fix {'a part of ' * fix.partial}this, and {_PULL_IS[fix.standing.status]}."
    return replace(fix.standing, status=Status.FIX_IN_PROGRESS, reason=reason)


def _probably_fixed(talk: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing | None:
    if fix := _merged(fixes, partial=False):
        reason, since = f"Its fix, {_name(fix, talk)}, has merged.", fix.pull.closed_at or fix.pull.updated_at
    elif text_fix and not _merged(fixes, partial=True):
        reason, since = _text_changed(text_fix), text_fix.committed_at
    else:
        return None
    return None if _disputed(talk, since) else standing(Status.PROBABLY_FIXED, reason, since=since)


def _disputed(talk: Conversation, fixed_at: datetime) -> bool:
    """Return whether the issue was reopened, or somebody has said since the fix that it is still wrong."""
    return talk.reopened or any(phrases.objection(post.body) for post in talk.after(fixed_at))


def _last_word(talk: Conversation) -> Standing | None:
    """A request holds until the reporter or a maintainer speaks, and an ending while only thanks follow it."""
    parties = [post for post in talk.posts if talk.by_maintainer(post) or talk.by_author(post)]
    if parties and (asked := talk.request_in(parties[-1])):
        return standing(Status.NEEDS_INFO, says(parties[-1], "asked", asked), since=parties[-1].created_at)
    for post in [] if talk.reopened else reversed(talk.posts):
        end = phrases.ending(post.body)
        if end and end.kind is not End.CHANGED and post in parties:
            return standing(Status.CAN_CLOSE, says(post, "wrote", end.words), since=post.created_at)
        if not phrases.is_thanks(post.body):
            break
    return None


def _backlog(talk: Conversation) -> Standing:
    thread, source = talk.thread, talk.source
    answers = [post for post in talk.posts if talk.by_maintainer(post)]
    from_forms = (*source.category_labels, *(source.scope.labels if source.scope else ()))
    labels = [x for x in thread.labels if x.casefold() not in from_forms and not _AUTOMATIC_LABEL.search(x.casefold())]
    if answers and talk.by_author(last := talk.posts[-1]) and not talk.from_maintainer:
        reason = f"{who(answers[-1].author, first=True)} answered, and then {says(last, 'replied', first=False)}"
    elif answers:
        reason = says(answers[-1], "wrote" if talk.by_author(answers[-1]) else "answered")
    elif thread.assignees:
        reason = f"Assigned to {names(thread.assignees)}."
    elif talk.from_maintainer:
        reason = "Filed by a maintainer."
    elif thread.milestone:
        reason = f"Planned for {quote(thread.milestone)}."
    elif labels:
        reason = f"Labelled {quote(labels[0])}."
    else:
        return standing(Status.NEEDS_TRIAGE, _unanswered(talk), since=thread.created_at)
    return standing(Status.CONFIRMED, reason, since=talk.waiting_since)


def _unanswered(talk: Conversation) -> str:
    if talk.unread:
        return "An outside report."
    if others := [post.author for post in talk.posts if not talk.by_author(post)]:
        return f"No known maintainer has answered, only {names(others)}."
    return "Nobody has answered."


def _aside(talk: Conversation, fixes: Sequence[Fix]) -> str:
    """A linked pull request that did not decide the status."""
    if fix := next((fix for fix in fixes if fix.pull.state == "open"), None):
        return f"{_name(fix, talk)} is open for it."
    if fix := _merged(fixes, partial=False):
        doubt = "the issue was reopened" if talk.reopened else "a later comment disputes it"
        return f"Its fix, {_name(fix, talk)}, has merged{'' if talk.deferred else f', but {doubt}'}."
    if fix := _merged(fixes, partial=True):
        return f"{_name(fix, talk)} has merged, but does not claim to fix all of it."
    return f"{_name(fixes[-1], talk)} was closed without merging." if fixes else ""


def _merged(fixes: Sequence[Fix], partial: bool) -> Fix | None:
    merged = [fix for fix in fixes if fix.pull.state == "merged" and fix.partial == partial]
    return min(merged, key=lambda fix: fix.pull.closed_at or fix.pull.updated_at, default=None)


def _name(fix: Fix, talk: Conversation) -> str:
    return f"#{fix.pull.number}" if fix.pull.repo == talk.thread.repo else str(fix.pull.ref)


def _text_changed(fix: TextFix) -> str:
    return f"The text that it quotes was changed in {fix.commit[:7]}, {quote(fix.subject)}."
