"""Which template suits a thread. The first rule that fits wins."""

from triage.drafts.evidence import Evidence
from triage.drafts.reply import keys_in
from triage.drafts.unanswered import Silence
from triage.drafts.values import cites_nothing
from triage.status import Act, Conversation, conclusion
from triage.vocabulary import UNDECIDED_STATUSES, Category, Status

_ERRORS = (Category.SYNTAX_ERROR, Category.SEMANTIC_ERROR)
_ENDINGS = {
    Act.DUPLICATE: "duplicate",
    Act.STALE: "silent",
    Act.REFUSES: "declined",
    Act.FIXED: "already_fixed",
}
_WITHOUT_FIX = ("duplicate", "silent", "declined")


def choose(evidence: Evidence) -> str | None:
    """Return the name of a built-in template, or None if there is nothing to say."""
    if evidence.thread.state != "open":
        return None
    if evidence.is_duplicate:
        return "duplicate"
    conversation = Conversation(evidence.thread, evidence.source)
    if evidence.thread.kind == "pull":
        return _for_pull(evidence, conversation)
    return _closing(evidence, conversation) or _for_open_issue(evidence, conversation)


def _closing(evidence: Evidence, conversation: Conversation) -> str | None:
    merged = [fix for fix in evidence.fixes if fix.merged]
    ending = _ending(conversation) if evidence.status == Status.CAN_CLOSE else None
    if ending in _WITHOUT_FIX:  # a merged pull request may have done only a part, or been disputed
        return ending
    if merged and evidence.status in (Status.PROBABLY_FIXED, Status.CAN_CLOSE):
        return "fixed" if merged[0].certain else "probably_fixed"
    if merged and not merged[0].certain and evidence.status in UNDECIDED_STATUSES:
        return "probably_fixed"
    return "already_fixed" if evidence.status == Status.PROBABLY_FIXED else ending


def _ending(conversation: Conversation) -> str:
    """Return the template for the post that ended the conversation."""
    found = conclusion(conversation)
    if not found:
        return "concluded" if conversation.visible_comments else "closing"
    by_reporter = conversation.by_author(found.post) and not conversation.from_maintainer
    if by_reporter and found.act not in (Act.DUPLICATE, Act.STALE):
        return "sorted_out"
    return _ENDINGS.get(found.act, "concluded")


def _for_open_issue(evidence: Evidence, conversation: Conversation) -> str | None:
    if evidence.status == Status.NEEDS_INFO:
        silence = Silence.of(conversation)
        if not silence.request:
            return "ask"
        return ("silent" if silence.reminded else "nudge") if silence.is_long(evidence.now) else None
    if _has_our_last_word(conversation) or evidence.status == Status.PARKED:
        return None
    if evidence.status == Status.FOR_DISCUSSION:
        return "agenda"
    if evidence.status == Status.FIX_IN_PROGRESS:
        return "in_progress" if any(not fix.merged for fix in evidence.fixes) else None
    if evidence.category == Category.NOT_DOCS:
        return None
    answered = conversation.from_maintainer or any(map(conversation.by_maintainer, conversation.posts))
    if not answered and not evidence.passage and evidence.category in _ERRORS and cites_nothing(evidence.thread):
        return "ask"
    if evidence.new_home:
        return "moved"
    return "help_wanted" if answered else "acknowledge"


def _for_pull(evidence: Evidence, conversation: Conversation) -> str | None:
    if evidence.superseded:
        return "pull_superseded"
    if evidence.status == Status.PARKED:
        return None
    if evidence.new_home and evidence.status != Status.READY_TO_MERGE:
        return "pull_moved"
    if evidence.status in (Status.CHANGES_REQUESTED, Status.DRAFT):
        silence = Silence.of(conversation)
        if evidence.thread.conflicts and not silence.request:
            return "pull_conflicts"
        return ("pull_silent" if silence.reminded else "pull_nudge") if silence.is_long(evidence.now) else None
    if _has_our_last_word(conversation):
        return None
    if evidence.conflicts and evidence.status != Status.FOR_DISCUSSION:
        return "pull_conflicts"
    names = {Status.FOR_DISCUSSION: "agenda", Status.READY_TO_MERGE: "pull_approved"}
    return names.get(evidence.status, "pull_waiting")


def _has_our_last_word(conversation: Conversation) -> bool:
    return any(keys_in(post.body) for post in conversation.visible_comments[-1:])
