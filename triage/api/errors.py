"""The one shape of an error, whatever went wrong."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel, Field

from triage.api.limits import TooManyRequests
from triage.input_text import storable
from triage.services.calls.outcomes import AlreadySettled
from triage.services.items.decide import DecisionError
from triage.services.patches.picking import PatchConflict, PatchError
from triage.services.replies.outbox import NotOptedIn, ReplyError, ThreadChanged

MAX_FAULTS = 10
log = logging.getLogger(__name__)


class Error(BaseModel):
    error: str = Field(description="What is wrong, in words")
    fields: dict[str, str] = Field(description="The parameters or keys at fault, if any, each with its fault")


class Invalid(Exception):
    """A 422 that names parameters or keys."""

    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


def refusal(status: int, words: str, fields: dict[str, str] | None = None) -> HttpResponse:
    body = Error(error=storable(words), fields=fields or {}).model_dump_json()
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return HttpResponse(body, status=status, content_type="application/json", headers=headers)


def answer(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case ValidationError():
            return _invalid(_messages_by_key(error))
        case Invalid():
            return _invalid(error.fields)
        case NotOptedIn():
            return refusal(403, str(error))
        case ThreadChanged() | AlreadySettled() | PatchConflict():
            return refusal(409, str(error))
        case DecisionError() | ReplyError() | PatchError():
            return refusal(422, str(error))
        case TooManyRequests():
            response = refusal(429, error.message)
            response["Retry-After"] = error.wait
            return response
        case HttpError(status_code=400) if error.__cause__:
            return refusal(400, f"The body is not JSON in UTF-8: {error.__cause__}.")
        case HttpError():
            return refusal(error.status_code, error.message)
        case Http404():
            return refusal(404, str(error) or "Not found.")
        case RequestDataTooBig():
            return refusal(413, "The body is too large.")
        case SuspiciousOperation():
            return refusal(400, "The request has too many parameters, or names a host that is not this one.")
    log.error("%s %s failed", request.method, request.path, exc_info=error)
    if isinstance(error, OperationalError):
        return refusal(503, "The database cannot be reached. Try again shortly.")
    return refusal(500, "An unexpected error. The server's log has the details.")


def _invalid(fields: dict[str, str]) -> HttpResponse:
    shown = {storable(key)[:100]: storable(fault) for key, fault in list(fields.items())[:MAX_FAULTS]}
    return refusal(422, "; ".join(f"{key}: {fault}" for key, fault in shown.items()), shown)


def _messages_by_key(error: ValidationError) -> dict[str, str]:
    """Return the message for each key. A value that fits no type of a union has one for each, and these are joined."""
    faults: dict[str, list[str]] = {}
    for fault in error.errors:
        faults.setdefault(_key(fault), []).append(fault["msg"].removeprefix("Value error, "))
    return {key: ", or: ".join(dict.fromkeys(words[:MAX_FAULTS])) for key, words in faults.items()}


def _key(fault: dict[str, Any]) -> str:
    """Return the key at fault, without the view's argument and the union's type that Ninja puts in its path."""
    source, *path = fault["loc"]
    if fault["type"] != "extra_forbidden":
        path = [step for step in path if "[" not in str(step) and step != "date"]
    if source == "body":
        return ".".join(map(str, path[1:])) or "body"
    return str(next((step for step in reversed(path) if isinstance(step, str)), source))
