"""How an open issue's conversation stands at its end, and the status that this gives."""

from typing import NamedTuple

from triage.records import Post, Standing
from triage.sentences import gist
from triage.status import speech_acts
from triage.status.conversation import Conversation, says, standing
from triage.status.model import Act
from triage.vocabulary import Status

MAX_POSTS_AFTER_CONCLUSION = 3
MAX_SETTLING_LENGTH = 250
MAX_REMARK_LENGTH = 80
MIN_BYSTANDERS_CHANCE = 0.7
_REPORTERS_ENDINGS = tuple(act for act in speech_acts.ENDINGS if act is not Act.REFUSES)
_MAINTAINERS_ENDINGS = tuple(
    act for act in speech_acts.ENDINGS if act is not Act.SETTLES
)  # their "I see" settles nothing
_BYSTANDERS_ENDINGS = (Act.DUPLICATE, Act.FIXED, Act.CLOSES)


class Conclusion(NamedTuple):
    post: Post
    act: Act
    reason: str


def last_word(conversation: Conversation) -> Standing | None:
    """Return `needs_info` for an unanswered request, `can_close` for an ending, or `parked` for a postponement."""
    parties = [post for post in conversation.posts if _by_party(conversation, post)]
    if parties and (asked := conversation.request_in(parties[-1])):
        return standing(Status.NEEDS_INFO, says(parties[-1], "asked", asked), since=parties[-1].created_at)
    if conversation.reopened or not (found := conclusion(conversation)):
        return None
    status = Status.PARKED if found.act is Act.DEFERS else Status.CAN_CLOSE
    return standing(status, found.reason, since=found.post.created_at)


def conclusion(conversation: Conversation) -> Conclusion | None:
    """Return the post that ended or postponed the issue, unless a later one carries it on."""
    for post in reversed(conversation.posts[-MAX_POSTS_AFTER_CONCLUSION - 1 :]):
        for rule in (_ended, _thanked_for_answer, _deferred):
            if found := rule(conversation, post):
                return found
        if _carries_on(conversation, post):
            break
    return None


def _ended(conversation: Conversation, post: Post) -> Conclusion | None:
    end = _ending(conversation, post)
    if not end or not _is_trusted(conversation, post):
        return None
    if end.act is Act.SETTLES and _work_promised(conversation, post):
        return None
    if end.act in (Act.SETTLES, Act.WORKS) and _is_still_digging(conversation, post):
        end = speech_acts.ending(post.body, (Act.CLOSES,))
    return Conclusion(post, end.act, says(post, "wrote", end.words)) if end else None


def _ending(conversation: Conversation, post: Post) -> speech_acts.Ending | None:
    """Who is speaking decides which acts end an issue, and how sure the model must be."""
    if conversation.by_author(post):
        thankful = conversation.replied_to(post) and speech_acts.words_that(Act.THANKS, post.body)
        min_chance = speech_acts.MIN_EXPECTED_ENDING_CHANCE if thankful else speech_acts.MIN_ENDING_CHANCE
        return speech_acts.ending(post.body, _REPORTERS_ENDINGS, min_chance)
    if conversation.by_maintainer(post):
        return speech_acts.ending(post.body, _MAINTAINERS_ENDINGS)
    return speech_acts.ending(post.body, _BYSTANDERS_ENDINGS, MIN_BYSTANDERS_CHANCE)


def _thanked_for_answer(conversation: Conversation, post: Post) -> Conclusion | None:
    answer = conversation.replied_to(post)
    if not (answer and conversation.by_author(post) and speech_acts.is_thanks(post.body)):
        return None
    words = speech_acts.words_that(Act.ANSWERS, answer.body)
    if not words or speech_acts.carries_on(answer.body) or speech_acts.ending(answer.body):
        return None
    return Conclusion(post, Act.SETTLES, f"{says(answer, 'answered', words)} {says(post, 'replied')}")


def _deferred(conversation: Conversation, post: Post) -> Conclusion | None:
    words = speech_acts.words_that(Act.DEFERS, post.body, speech_acts.MIN_DEFERRAL_CHANCE)
    if not words or not conversation.by_maintainer(post):
        return None
    return Conclusion(post, Act.DEFERS, says(post, "wrote", words))


def _by_party(conversation: Conversation, post: Post) -> bool:
    return conversation.by_maintainer(post) or conversation.by_author(post)


def _is_trusted(conversation: Conversation, post: Post) -> bool:
    """A bystander's word counts if they have contributed, or if a maintainer or the reporter has agreed with it."""
    if _by_party(conversation, post) or post.association.upper() == "CONTRIBUTOR":
        return True
    later = conversation.after(post.created_at)
    return any(_by_party(conversation, reply) and speech_acts.is_thanks(reply.body) for reply in later)


def _carries_on(conversation: Conversation, post: Post) -> bool:
    """Return whether the post cancels an ending before it. Only a maintainer can add a remark that does not."""
    if conversation.by_maintainer(post) and not conversation.by_author(post):
        return speech_acts.carries_on(post.body)
    return not speech_acts.is_thanks(post.body)


def _is_still_digging(conversation: Conversation, post: Post) -> bool:
    """A "that works" or "I see" is only a step on the way if it comes amid many details, or the talk goes on."""
    detailed = len(gist(post.body)) > MAX_SETTLING_LENGTH and not speech_acts.words_that(Act.THANKS, post.body)
    later = conversation.after(post.created_at)
    return detailed or any(len(gist(reply.body)) > MAX_REMARK_LENGTH for reply in later)


def _work_promised(conversation: Conversation, post: Post) -> bool:
    """Return whether the post replies to a maintainer who took on work, which the reporter's relief does not undo."""
    answer = conversation.replied_to(post)
    if not answer or not conversation.by_maintainer(answer):
        return False
    return bool(speech_acts.words_that(Act.ACCEPTS, answer.body)) and not speech_acts.ending(answer.body)
