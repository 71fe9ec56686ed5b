"""How long a thread's author has left a request unanswered, and whether they have been reminded."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from triage.drafts.reply import keys_in
from triage.records import Post
from triage.status import Conversation

PATIENCE = timedelta(days=30)  # before a reminder, and again before closing
MIN_REMINDER_GAP = timedelta(days=7)  # a second question sooner than this belongs to the first
MAX_POSTS_READ = 6  # of more, the first and the last ones, since every visit to an item's page reads them


@dataclass(frozen=True)
class Silence:
    request: Post | None  # the first that is unanswered
    question: str
    reminded: bool
    since: datetime  # the last request or, without one, the author's last activity

    @classmethod
    def of(cls, conversation: Conversation) -> "Silence":
        thread = conversation.thread
        own = [post.created_at for post in conversation.posts if conversation.by_author(post)]
        active_at = max(thread.created_at, thread.pushed_at or thread.created_at, *own)
        later = conversation.after(active_at)
        read = [post for post in later if conversation.by_maintainer(post)]
        if len(read) > MAX_POSTS_READ:
            read = read[: MAX_POSTS_READ // 2] + read[-MAX_POSTS_READ // 2 :]
        requests = [post for post in read if conversation.request_in(post)]
        asking = [post for post in later if post.verdict == "CHANGES_REQUESTED" or post in requests]
        ours = [post for post in later if keys_in(post.body)]  # a team's own wording may not read as a request
        if not (first := next(iter(asking or ours), None)):
            return cls(None, "", False, active_at)
        last_at = max(post.created_at for post in (*asking, *ours))
        return cls(first, conversation.request_in(first) or "", last_at - first.created_at >= MIN_REMINDER_GAP, last_at)

    def is_long(self, now: datetime) -> bool:
        return now - self.since >= PATIENCE
