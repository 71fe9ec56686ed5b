"""The status of a pull request. The first rule that fits wins."""

from dataclasses import replace
from datetime import datetime

from triage.records import Post, Standing
from triage.status.conversation import Conversation, names, standing
from triage.vocabulary import Status


def judge_pull(talk: Conversation) -> Standing:
    pull = talk.thread
    if pull.state == "merged":
        return standing(Status.MERGED, f"Merged into {pull.base_ref}." if pull.base_ref else "Merged.")
    if pull.state == "closed":
        return standing(Status.CLOSED, "Closed without merging.")
    found = talk.labelled() or _authors_turn(talk) or _approved(talk) or _needs_review(talk)
    if move := talk.source.moved_to:
        folder = f", under {move.prefix}" if move.prefix else ""
        return replace(found, reason=f"{found.reason} These docs now live in {move.repo}{folder}.")
    return found


def _verdicts(talk: Conversation, verdict: str) -> list[Post]:
    """The reviews that still stand: a reviewer's later verdict replaces an earlier one, and a comment does not."""
    latest = {post.author: post for post in talk.posts if post.verdict not in ("", "COMMENTED", "PENDING")}
    return [post for post in latest.values() if post.verdict == verdict and not talk.by_author(post)]


def _authors_last_move(talk: Conversation) -> datetime:
    replies = [post.created_at for post in talk.posts if talk.by_author(post)]
    return max(talk.thread.created_at, talk.thread.pushed_at or talk.thread.created_at, *replies)


def _authors_turn(talk: Conversation) -> Standing | None:
    pull, moved = talk.thread, _authors_last_move(talk)
    if pull.draft:
        return standing(Status.DRAFT, "Marked as a draft.", moved)
    if asked := [post for post in _verdicts(talk, "CHANGES_REQUESTED") if post.created_at > moved]:
        reason = f"Changes requested by {names(post.author for post in asked)}."
        return standing(Status.CHANGES_REQUESTED, reason, asked[0].created_at)
    if pull.conflicts or pull.checks_failing:
        return standing(Status.CHANGES_REQUESTED, "It has conflicts." if pull.conflicts else "Its checks fail.", moved)
    return None


def _approved(talk: Conversation) -> Standing | None:
    approvals = _verdicts(talk, "APPROVED")
    if not approvals or _verdicts(talk, "CHANGES_REQUESTED"):
        return None
    reason = f"Approved by {names(post.author for post in approvals)}."
    if talk.source.gate:
        reason += f" It waits for {talk.source.gate}."
    return standing(Status.READY_TO_MERGE, reason, approvals[-1].created_at)


def _needs_review(talk: Conversation) -> Standing:
    return standing(Status.NEEDS_REVIEW, "Nobody has approved it yet.", _authors_last_move(talk))
