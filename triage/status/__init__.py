"""A thread and its links -> its status, the reason, and whose turn it is."""

from collections.abc import Sequence

from triage.records import Standing, TextFix, Thread
from triage.sources import Source
from triage.status.conversation import Conversation, first_response, last_resolution
from triage.status.issues import Fix, judge_closed_issue, judge_open_issue
from triage.status.last_word import conclusion
from triage.status.model import Act
from triage.status.pulls import judge_pull

__all__ = [
    "VERSION",
    "Act",
    "Conversation",
    "Fix",
    "conclusion",
    "first_response",
    "judge",
    "last_resolution",
]

# Raise it when the model changes, or a rule here or in triage.references, so that stored items are judged again.
VERSION = 7


def judge(thread: Thread, source: Source, fixes: Sequence[Fix] = (), text_fix: TextFix | None = None) -> Standing:
    conversation = Conversation(thread, source)
    if thread.kind == "pull":
        return judge_pull(conversation)
    if thread.state == "open":
        return judge_open_issue(conversation, fixes, text_fix)
    return judge_closed_issue(conversation, fixes, text_fix)
