"""The status of a pull request. The first rule that fits wins."""

import re
from datetime import datetime

from triage.records import Post, Standing
from triage.sentences import gist
from triage.status import speech_acts
from triage.status.conversation import Conversation, names, quote, says, standing, with_remarks
from triage.vocabulary import Status

_UNREADY = r"wip|work in progress|do not merge|don't merge|dnm"
_DRAFT_TITLE = re.compile(rf"^\s*(?:(?:{_UNREADY})\b|draft:)|[\[(](?:{_UNREADY}|draft)[\])]", re.IGNORECASE)


def judge_pull(conversation: Conversation) -> Standing:
    pull = conversation.thread
    if pull.state == "merged":
        return standing(Status.MERGED, f"Merged into {pull.base_ref}." if pull.base_ref else "Merged.")
    if pull.state == "closed":
        return standing(Status.CLOSED, "Closed without merging.", _closing_words(conversation))
    found = (
        conversation.labelled() or _authors_turn(conversation) or _approved(conversation) or _needs_review(conversation)
    )
    return with_remarks(found, conversation.unread, _docs_moved_remark(conversation))


def _closing_words(conversation: Conversation) -> str:
    for post in conversation.visible_comments[-1:]:
        if end := speech_acts.ending(post.body):
            return says(post, "wrote", end.words)
    return ""


def _docs_moved_remark(conversation: Conversation) -> str:
    source, files = conversation.source, conversation.thread.files
    changes_no_docs = files and source.docs and not any(source.is_doc(file.path) for file in files)
    if not (move := source.moved_to) or changes_no_docs:
        return ""
    return f"These docs now live in {move.repo}{f', under {move.prefix}' if move.prefix else ''}."


def _current_reviews(conversation: Conversation, verdict: str) -> list[Post]:
    """Return the reviews with this verdict that still count. A later verdict replaces one, and a comment does not."""
    latest = {post.author: post for post in conversation.posts if post.verdict not in ("", "COMMENTED", "PENDING")}
    standing_reviews = [
        post for post in latest.values() if post.verdict == verdict and not conversation.by_author(post)
    ]
    return sorted(standing_reviews, key=lambda post: post.created_at)


def _requests_for_changes(conversation: Conversation) -> list[Post]:
    """Return the requests for changes. Once GitHub says approved, any left are from people who cannot block it."""
    if conversation.thread.review_decision == "APPROVED":
        return []
    return _current_reviews(conversation, "CHANGES_REQUESTED")


def _authors_last_activity(conversation: Conversation) -> datetime:
    pull = conversation.thread
    return max(
        pull.created_at,
        pull.pushed_at or pull.created_at,
        *(p.created_at for p in conversation.posts if conversation.by_author(p)),
    )


def _authors_turn(conversation: Conversation) -> Standing | None:
    pull, moved = conversation.thread, _authors_last_activity(conversation)
    if pull.draft:
        return standing(Status.DRAFT, "Marked as a draft.", since=moved)
    if tag := _DRAFT_TITLE.search(pull.title):
        return standing(Status.DRAFT, f"Its title says {quote(tag[0].strip(' [](:)'))}.", since=moved)
    if unanswered := [post for post in _requests_for_changes(conversation) if post.created_at >= moved]:
        words = gist(unanswered[-1].body)
        reason = (
            f"Changes requested by {names(post.author for post in unanswered)}{f': {quote(words)}' if words else '.'}"
        )
        return standing(Status.CHANGES_REQUESTED, reason, since=unanswered[0].created_at)
    for post in reversed(conversation.after(moved)):
        if post.verdict == "APPROVED":
            break
        if asked := conversation.request_in(post):
            return standing(Status.CHANGES_REQUESTED, says(post, "asked", asked), since=post.created_at)
    faults = ["It conflicts with its base branch."] * pull.conflicts + ["Its checks fail."] * pull.checks_failing
    return standing(Status.CHANGES_REQUESTED, *faults, since=moved) if faults else None


def _approved(conversation: Conversation) -> Standing | None:
    pull, approvals = conversation.thread, _current_reviews(conversation, "APPROVED")
    if pull.review_decision == "REVIEW_REQUIRED":  # anybody can approve, but a bystander's approval is no step forward
        approvals = [post for post in approvals if conversation.by_maintainer(post)]
    if _requests_for_changes(conversation) or not (approvals or pull.review_decision == "APPROVED"):
        return None
    return standing(
        Status.READY_TO_MERGE,
        f"Approved by {names(post.author for post in approvals)}." if approvals else "Approved.",
        _reviews_left(conversation),
        f"It waits for {conversation.source.gate}." if conversation.source.gate else "",
        since=max([pull.pushed_at or pull.created_at, *(post.created_at for post in approvals)]),
    )


def _reviews_left(conversation: Conversation) -> str:
    asked = conversation.thread.review_requests
    if conversation.thread.review_decision == "REVIEW_REQUIRED":
        return f"GitHub requires another review{f', asked of {names(asked)}' if asked else ', such as a code owner’s'}."
    return f"Still asked to review: {names(asked)}." if asked else ""


def _needs_review(conversation: Conversation) -> Standing:
    reviewers = [post.author for post in conversation.posts if post.verdict and not conversation.by_author(post)]
    if objections := _requests_for_changes(conversation):
        reason = f"The author has responded to the changes requested by {names(post.author for post in objections)}."
    elif reviewers:
        reason = f"Reviewed by {names(reviewers)}, but no maintainer’s approval stands."
    else:
        reason = "Open for review." if "reviews" in conversation.thread.unread else "Nobody has reviewed it."
    asked = f"It waits for {names(conversation.thread.review_requests)}." if conversation.thread.review_requests else ""
    return standing(Status.NEEDS_REVIEW, reason, asked, since=_authors_last_activity(conversation))
