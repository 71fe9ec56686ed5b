"""What pages show of the outbox."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from triage.models import User
from triage.models.replies import Reply, ReplyQuerySet
from triage.models.visibility import absent_repositories

LATELY = timedelta(minutes=15)


@dataclass(frozen=True)
class OwnReplies:
    """One person's replies that are on their way, need them, or have just been posted."""

    replies: list[Reply]

    @property
    def stuck(self) -> list[Reply]:
        return [reply for reply in self.replies if reply.is_stuck]

    @property
    def waiting(self) -> list[Reply]:
        return [reply for reply in self.replies if reply.state == Reply.State.WAITING]


def shown_replies() -> ReplyQuerySet:
    absent = absent_repositories()
    return Reply.objects.exclude(item__repository__in=absent) if absent else Reply.objects.all()


def own_replies(user: User) -> OwnReplies:
    unfinished = Q(user=user, state__in=[Reply.State.WAITING, Reply.State.HELD, Reply.State.FAILED])
    just_posted = Q(user=user, state=Reply.State.POSTED, created_at__gt=timezone.now() - LATELY)
    replies = shown_replies().filter(unfinished | just_posted)
    return OwnReplies(list(replies.only("item", "state", "action")))
