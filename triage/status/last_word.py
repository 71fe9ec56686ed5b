"""The status that the end of an open issue's conversation gives, if any."""

from triage.records import Post, Standing
from triage.status import acts
from triage.status.conversation import Conversation, says, standing
from triage.status.model import Act
from triage.vocabulary import Status

_REPORTERS_ENDINGS = tuple(act for act in acts.ENDINGS if act is not Act.REFUSES)
_OTHERS_ENDINGS = tuple(act for act in acts.ENDINGS if act is not Act.SETTLES)  # their "I see" settles nothing
MAX_POSTS_AFTER_ENDING = 3


def last_word(conversation: Conversation) -> Standing | None:
    """Return `needs_info` for an unanswered request, `can_close` for an ending, or `parked` for a postponement."""
    parties = [post for post in conversation.posts if _by_party(conversation, post)]
    if parties and (asked := conversation.request_in(parties[-1])):
        return standing(Status.NEEDS_INFO, says(parties[-1], "asked", asked), since=parties[-1].created_at)
    if conversation.reopened:
        return None
    for post in reversed(conversation.posts[-MAX_POSTS_AFTER_ENDING - 1 :]):
        if (
            found := _ended(conversation, post)
            or _thanked_for_answer(conversation, post)
            or _deferred(conversation, post)
        ):
            return found
        if _carries_on(conversation, post):
            break
    return None


def _by_party(conversation: Conversation, post: Post) -> bool:
    return conversation.by_maintainer(post) or conversation.by_author(post)


def _carries_on(conversation: Conversation, post: Post) -> bool:
    """Return whether the post cancels an ending before it. Only a maintainer can add a remark that does not."""
    if conversation.by_maintainer(post) and not conversation.by_author(post):
        return acts.carries_on(post.body)
    return not acts.is_thanks(post.body)


def _ended(conversation: Conversation, post: Post) -> Standing | None:
    """A bystander's ending counts if they have contributed, or a maintainer or the reporter has agreed with it."""
    end = acts.ending(post.body, _REPORTERS_ENDINGS if conversation.by_author(post) else _OTHERS_ENDINGS)
    if not end or (end.act is Act.SETTLES and _work_promised(conversation, post)):
        return None
    agreed = any(_by_party(conversation, p) and acts.is_thanks(p.body) for p in conversation.after(post.created_at))
    if not (agreed or _by_party(conversation, post) or post.association.upper() == "CONTRIBUTOR"):
        return None
    return standing(Status.CAN_CLOSE, says(post, "wrote", end.words), since=post.created_at)


def _thanked_for_answer(conversation: Conversation, post: Post) -> Standing | None:
    answer = conversation.replied_to(post)
    if not (answer and conversation.by_author(post) and acts.is_thanks(post.body)) or acts.carries_on(answer.body):
        return None
    if acts.ending(answer.body) or _work_promised(conversation, post):
        return None
    if not (words := acts.words_that(Act.ANSWERS, answer.body)):
        return None
    return standing(Status.CAN_CLOSE, says(answer, "answered", words), says(post, "replied"), since=post.created_at)


def _deferred(conversation: Conversation, post: Post) -> Standing | None:
    words = (
        acts.words_that(Act.DEFERS, post.body, acts.MIN_DEFERRAL_CHANCE) if conversation.by_maintainer(post) else None
    )
    return standing(Status.PARKED, says(post, "wrote", words), since=post.created_at) if words else None


def _work_promised(conversation: Conversation, post: Post) -> bool:
    """Return whether the post replies to a maintainer who took on work, which the reporter's relief does not undo."""
    answer = conversation.replied_to(post)
    if not answer or not conversation.by_maintainer(answer):
        return False
    return bool(acts.words_that(Act.ACCEPTS, answer.body)) and not acts.ending(answer.body)
