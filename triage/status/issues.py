"""The status of an issue. The first rule that fits wins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from triage.records import Standing, TextFix, Thread
from triage.status import speech_acts
from triage.status.conversation import Conversation, names, quote, says, standing, who, with_remarks
from triage.status.last_word import last_word
from triage.status.model import Act
from triage.vocabulary import Status

_ENDED_BY = {
    Act.DUPLICATE: "Closed as a duplicate.",
    Act.STALE: "Closed for lack of activity.",
    Act.REFUSES: "Closed without a change.",
    Act.FIXED: "Closed as fixed.",
    Act.WORKS: "Closed as solved.",
    Act.SETTLES: "Closed as answered.",
    Act.CLOSES: "Closed, with no sign of a fix.",
}
_CLOSED_AS = {"not_planned": "Closed as not planned.", "duplicate": _ENDED_BY[Act.DUPLICATE]}
_NO_FIX = (Act.DUPLICATE, Act.STALE, Act.REFUSES)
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


def judge_closed_issue(conversation: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    """Return `fixed` or `closed`. GitHub's "completed" is only its button's default, so it is no evidence of a fix."""
    whole, partial = _first_merged(fixes, partial=False), _first_merged(fixes, partial=True)
    if text_fix and _disputed(conversation, text_fix.committed_at):
        text_fix = None
    end, words = _closing_words(conversation, since=text_fix.committed_at if text_fix else None)
    if closed_as := _CLOSED_AS.get(conversation.thread.state_reason.lower()):
        return standing(Status.CLOSED, closed_as, words if end in _NO_FIX else "")
    if whole:
        return standing(Status.FIXED, f"Fixed by {_pull_name(whole, conversation)}.")
    if end in _NO_FIX:
        return standing(Status.CLOSED, _ENDED_BY[end], words)
    if partial:
        return standing(Status.FIXED, f"Closed, and {_pull_name(partial, conversation)} fixed at least a part of it.")
    if end is Act.FIXED:
        return standing(Status.FIXED, _ENDED_BY[end], words)
    if text_fix:
        return standing(Status.FIXED, _text_changed(text_fix))
    return standing(Status.CLOSED, _ENDED_BY[end], words, conversation.unread)


def judge_open_issue(conversation: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing:
    linked = _in_progress(conversation, fixes) or _probably_fixed(conversation, fixes, text_fix)
    if linked and not conversation.deferred:
        return linked
    found = (
        conversation.deferred
        or conversation.labelled()
        or last_word(conversation)
        or _confirmed_or_needs_triage(conversation)
    )
    return with_remarks(found, _linked_pull_remark(conversation, fixes), conversation.unread)


def _closing_words(conversation: Conversation, since: datetime | None) -> tuple[Act, str]:
    """Return how the issue ended, from the latest comment that says why, or else one that only closes it."""
    closing = ""
    for post in reversed(conversation.visible_comments):
        if since and post.created_at < since:  # a refusal from before the fix is out of date
            break
        end = speech_acts.ending(post.body, min_chance=speech_acts.MIN_EXPECTED_ENDING_CHANCE)
        if conversation.by_bot(post):
            if end and end.act is Act.STALE and post is conversation.visible_comments[-1]:
                return end.act, says(post, "wrote", end.words)
        elif end and end.act is not Act.CLOSES:
            return end.act, says(post, "wrote", end.words)
        elif end:
            closing = closing or says(post, "wrote", end.words)
        elif speech_acts.words_that(Act.OBJECTS, post.body):
            break
    return Act.CLOSES, closing


def _in_progress(conversation: Conversation, fixes: Sequence[Fix]) -> Standing | None:
    open_ones = [fix for fix in fixes if fix.pull.state == "open"]
    if _first_merged(fixes, partial=False):
        open_ones = [fix for fix in open_ones if fix.pull.base_ref not in conversation.source.release_branches]
    if not open_ones:
        return None
    fix = min(open_ones, key=lambda fix: (fix.partial, fix.standing.status is not Status.READY_TO_MERGE))
    what = "a part of this" if fix.partial else "this"
    reason = f"{_pull_name(fix, conversation)} would fix {what}, and {_PULL_IS[fix.standing.status]}."
    return replace(fix.standing, status=Status.FIX_IN_PROGRESS, reason=reason)


def _probably_fixed(conversation: Conversation, fixes: Sequence[Fix], text_fix: TextFix | None) -> Standing | None:
    if fix := _first_merged(fixes, partial=False):
        reason = f"Its fix, {_pull_name(fix, conversation)}, has merged."
        since = fix.pull.closed_at or fix.pull.updated_at
    elif text_fix and not _first_merged(fixes, partial=True):
        reason, since = _text_changed(text_fix), text_fix.committed_at
    else:
        return None
    return None if _disputed(conversation, since) else standing(Status.PROBABLY_FIXED, reason, since=since)


def _disputed(conversation: Conversation, fixed_at: datetime) -> bool:
    """Return whether the issue was reopened, or somebody has said since the fix that it is still wrong."""
    return conversation.reopened or any(
        speech_acts.words_that(Act.OBJECTS, post.body) for post in conversation.after(fixed_at)
    )


def _confirmed_or_needs_triage(conversation: Conversation) -> Standing:
    thread, source = conversation.thread, conversation.source
    answers = [post for post in conversation.posts if conversation.by_maintainer(post)]
    from_forms = (*source.category_labels, *(source.scope.labels if source.scope else ()))
    labels = [x for x in thread.labels if x.casefold() not in from_forms and not _AUTOMATIC_LABEL.search(x.casefold())]
    if answers and conversation.by_author(last := conversation.posts[-1]) and not conversation.from_maintainer:
        reason = f"{who(answers[-1].author, first=True)} answered, and then {says(last, 'replied', first=False)}"
    elif answers:
        reason = says(answers[-1], "wrote" if conversation.by_author(answers[-1]) else "answered")
    elif thread.assignees:
        reason = f"Assigned to {names(thread.assignees)}."
    elif conversation.from_maintainer:
        reason = "Filed by a maintainer."
    elif thread.milestone:
        reason = f"Planned for {quote(thread.milestone)}."
    elif labels:
        reason = f"Labelled {quote(labels[0])}."
    else:
        return standing(Status.NEEDS_TRIAGE, _unanswered(conversation), since=thread.created_at)
    return standing(Status.CONFIRMED, reason, since=conversation.waiting_since)


def _unanswered(conversation: Conversation) -> str:
    if conversation.unread:
        return "An outside report."
    if others := [post.author for post in conversation.posts if not conversation.by_author(post)]:
        return f"No known maintainer has answered, only {names(others)}."
    return "Nobody has answered."


def _linked_pull_remark(conversation: Conversation, fixes: Sequence[Fix]) -> str:
    """Return a sentence on a linked pull request that did not decide the status."""
    if fix := next((fix for fix in fixes if fix.pull.state == "open"), None):
        return f"{_pull_name(fix, conversation)} is open for it."
    if fix := _first_merged(fixes, partial=False):
        doubt = "the issue was reopened" if conversation.reopened else "a later comment disputes it"
        merged = f"Its fix, {_pull_name(fix, conversation)}, has merged"
        return f"{merged}." if conversation.deferred else f"{merged}, but {doubt}."
    if fix := _first_merged(fixes, partial=True):
        return f"{_pull_name(fix, conversation)} has merged, but does not claim to fix all of it."
    return f"{_pull_name(fixes[-1], conversation)} was closed without merging." if fixes else ""


def _first_merged(fixes: Sequence[Fix], partial: bool) -> Fix | None:
    merged = [fix for fix in fixes if fix.pull.state == "merged" and fix.partial == partial]
    return min(merged, key=lambda fix: fix.pull.closed_at or fix.pull.updated_at, default=None)


def _pull_name(fix: Fix, conversation: Conversation) -> str:
    return f"#{fix.pull.number}" if fix.pull.repo == conversation.thread.repo else str(fix.pull.ref)


def _text_changed(fix: TextFix) -> str:
    if fix.accepted:
        return f"Its fix is the commit {fix.repo}@{fix.commit[:7]}, {quote(fix.subject)}."
    return f"The text that it quotes was changed in {fix.commit[:7]}, {quote(fix.subject)}."
