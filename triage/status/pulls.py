"""The status of a pull request. The first rule that fits wins."""

import re
from dataclasses import replace
from datetime import datetime

from triage.prose import gist
from triage.records import Post, Standing
from triage.status import phrases
from triage.status.conversation import Conversation, names, quote, says, standing
from triage.status.phrases import End
from triage.vocabulary import Status

_UNREADY = r"wip|work in progress|do not merge|don't merge|dnm"
_DRAFT_TITLE = re.compile(rf"^\s*(?:(?:{_UNREADY})\b|draft:)|[\[(](?:{_UNREADY}|draft)[\])]", re.IGNORECASE)


def judge_pull(talk: Conversation) -> Standing:
    pull = talk.thread
    if pull.state == "merged":
        return standing(Status.MERGED, f"Merged into {pull.base_ref}." if pull.base_ref else "Merged.")
    if pull.state == "closed":
        return standing(Status.CLOSED, "Closed without merging.", _closing_words(talk))
    found = talk.labelled() or _authors_turn(talk) or _approved(talk) or _needs_review(talk)
    return replace(found, reason=" ".join(filter(None, (found.reason, talk.unread, _moved(talk)))))


def _closing_words(talk: Conversation) -> str:
    for post in talk.visible_comments[-1:]:
        if (end := phrases.ending(post.body)) and end.kind is not End.CHANGED:
            return says(post, "wrote", end.words)
    return ""


def _moved(talk: Conversation) -> str:
    move, files = talk.source.moved_to, talk.thread.files
    if not move or (files and talk.source.docs and not any(talk.source.is_doc(file.path) for file in files)):
        return ""
    return f"These docs now live in {move.repo}{f', under {move.prefix}' if move.prefix else ''}."


def _verdicts(talk: Conversation, verdict: str) -> list[Post]:
    """The reviews that still stand: a reviewer's later verdict replaces an earlier one, and a comment does not."""
    latest = {post.author: post for post in talk.posts if post.verdict not in ("", "COMMENTED", "PENDING")}
    standing_reviews = [post for post in latest.values() if post.verdict == verdict and not talk.by_author(post)]
    return sorted(standing_reviews, key=lambda post: post.created_at)


def _objections(talk: Conversation) -> list[Post]:
    """When GitHub calls it approved, the remaining requests are from people whose reviews do not count."""
    return [] if talk.thread.review_decision == "APPROVED" else _verdicts(talk, "CHANGES_REQUESTED")


def _authors_last_move(talk: Conversation) -> datetime:
    pull = talk.thread
    return max(
        pull.created_at, pull.pushed_at or pull.created_at, *(p.created_at for p in talk.posts if talk.by_author(p))
    )


def _authors_turn(talk: Conversation) -> Standing | None:
    pull, moved = talk.thread, _authors_last_move(talk)
    if pull.draft:
        return standing(Status.DRAFT, "Marked as a draft.", since=moved)
    if tag := _DRAFT_TITLE.search(pull.title):
        return standing(Status.DRAFT, f"Its title says {quote(tag[0].strip(' [](:)'))}.", since=moved)
    if unanswered := [post for post in _objections(talk) if post.created_at >= moved]:
        words = gist(unanswered[-1].body)
        reason = (
            f"Changes requested by {names(post.author for post in unanswered)}{f': {quote(words)}' if words else '.'}"
        )
        return standing(Status.CHANGES_REQUESTED, reason, since=unanswered[0].created_at)
    for post in reversed(talk.after(moved)):
        if post.verdict == "APPROVED":
            break
        if asked := talk.request_in(post):
            return standing(Status.CHANGES_REQUESTED, says(post, "asked", asked), since=post.created_at)
    faults = ["It conflicts with its base branch."] * pull.conflicts + ["Its checks fail."] * pull.checks_failing
    return standing(Status.CHANGES_REQUESTED, *faults, since=moved) if faults else None


def _approved(talk: Conversation) -> Standing | None:
    pull, approvals = talk.thread, _verdicts(talk, "APPROVED")
    if pull.review_decision == "REVIEW_REQUIRED":  # anybody can approve, but a bystander's approval is no step forward
        approvals = [post for post in approvals if talk.by_maintainer(post)]
    if _objections(talk) or not (approvals or pull.review_decision == "APPROVED"):
        return None
    return standing(
        Status.READY_TO_MERGE,
        f"Approved by {names(post.author for post in approvals)}." if approvals else "Approved.",
        _reviews_left(talk),
        f"It waits for {talk.source.gate}." if talk.source.gate else "",
        since=max([pull.pushed_at or pull.created_at, *(post.created_at for post in approvals)]),
    )


def _reviews_left(talk: Conversation) -> str:
    asked = talk.thread.review_requests
    if talk.thread.review_decision == "REVIEW_REQUIRED":
        return f"GitHub requires another review{f', asked of {names(asked)}' if asked else ', such as a code owner’s'}."
    return f"Still asked to review: {names(asked)}." if asked else ""


def _needs_review(talk: Conversation) -> Standing:
    reviewers = [post.author for post in talk.posts if post.verdict and not talk.by_author(post)]
    if objections := _objections(talk):
        reason = f"The author has responded to the changes requested by {names(post.author for post in objections)}."
    elif reviewers:
        reason = f"Reviewed by {names(reviewers)}, but no maintainer’s approval stands."
    else:
        reason = "Open for review." if "reviews" in talk.thread.unread else "Nobody has reviewed it."
    asked = f"It waits for {names(talk.thread.review_requests)}." if talk.thread.review_requests else ""
    return standing(Status.NEEDS_REVIEW, reason, asked, since=_authors_last_move(talk))
