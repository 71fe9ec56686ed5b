"""Change the wording of a built-in template, and keep a team's saved replies."""

from triage.drafts.markdown import ends_cleanly
from triage.drafts.reply import CloseReason, Draft, ReplyAction, tidy
from triage.drafts.templates import BUILT_IN, check_placeholders
from triage.input_text import one_line, storable
from triage.models.replies import ReplyTemplate
from triage.services.database.locks import writing
from triage.services.replies.outbox import ReplyError

MAX_NAME_LENGTH = 60
MAX_TEMPLATE_LENGTH = 5000
MAX_SAVED_REPLIES = 100


def save_template(name: str, draft: Draft) -> str:
    """Store a template, in place of any that has this name, and return the name as it is stored."""
    name, body = _checked_name(name), _checked_body(draft.body)
    reason = (draft.close_reason or CloseReason.COMPLETED) if draft.action == ReplyAction.CLOSE else ""
    with writing():
        if ReplyTemplate.objects.exclude(name__in=[name, *BUILT_IN]).count() >= MAX_SAVED_REPLIES:
            raise ReplyError(f"There can be {MAX_SAVED_REPLIES} saved replies at most.")
        values = {"body": body, "action": draft.action, "close_reason": reason}
        ReplyTemplate.objects.update_or_create(name=name, defaults=values)
    return name


def remove_template(name: str) -> bool:
    """Delete a saved reply, or give a built-in template its own wording back. Return whether there was one."""
    return bool(ReplyTemplate.objects.filter(name=storable(name)).delete()[0])


def _checked_name(given: str) -> str:
    name = one_line(storable(given))
    if not 0 < len(name) <= MAX_NAME_LENGTH or "/" in name:
        raise ReplyError(f"Give it a name of {MAX_NAME_LENGTH} characters at most, without a slash.")
    if any(name == wording.title for wording in BUILT_IN.values()):
        raise ReplyError(f"A built-in template is called “{name}”. Edit that one, or choose another name.")
    return name


def _checked_body(given: str) -> str:
    body = tidy(given)
    if not 0 < len(body) <= MAX_TEMPLATE_LENGTH:
        raise ReplyError(f"A template needs some text, of {MAX_TEMPLATE_LENGTH:,} characters at most.")
    if not ends_cleanly(body):
        raise ReplyError("It has a code block or an HTML comment that is never closed.")
    try:
        check_placeholders(body)
    except ValueError as error:
        raise ReplyError(str(error)) from None
    return body
