"""Where GitHub delivers events."""

import hmac
import json
import re
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from triage.input_text import explain
from triage.services.github.webhook import Payload, receive

MAX_DELIVERY_BYTES = 5 * 2**20  # only a push of hundreds of commits is larger, and polling covers that
TOKEN = re.compile(r"[\w.:-]{1,100}", re.ASCII)


@csrf_exempt
@login_not_required
@require_POST
def deliver(request: HttpRequest) -> HttpResponse:
    if not settings.WEBHOOK_SECRET:
        return _answer(404, "The webhook is off. Set TRIAGE_WEBHOOK_SECRET to turn it on.")
    body = request.read(MAX_DELIVERY_BYTES + 1)
    if len(body) > MAX_DELIVERY_BYTES:
        return _answer(413, f"A delivery may have {MAX_DELIVERY_BYTES:,} bytes at most.")
    expected = f"sha256={hmac.digest(settings.WEBHOOK_SECRET.encode(), body, 'sha256').hex()}"
    if not hmac.compare_digest(expected.encode(), request.headers.get("X-Hub-Signature-256", "").lower().encode()):
        return _answer(401, "X-Hub-Signature-256 does not match. The secret on GitHub must be TRIAGE_WEBHOOK_SECRET.")
    guid, event = (request.headers.get(f"X-GitHub-{name}", "") for name in ("Delivery", "Event"))
    if not (TOKEN.fullmatch(guid) and TOKEN.fullmatch(event)):
        return _answer(400, "X-GitHub-Delivery and X-GitHub-Event are required, of 100 characters at most.")
    if body.startswith(b"payload="):  # a form, which is GitHub's default
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    try:
        payload = Payload.model_validate(json.loads(body))  # pydantic's own parser refuses lone surrogates
    except ValidationError as error:
        return _answer(400, f"This is not a GitHub event. {explain(error)}")
    except (ValueError, RecursionError):
        return _answer(400, "This is not a GitHub event. Invalid JSON.")
    return _answer(200, "Ready.") if event == "ping" else _answer(202, receive(guid, event, payload))


def _answer(status: int, words: str) -> HttpResponse:
    return HttpResponse(f"{words}\n", status=status, content_type="text/plain; charset=utf-8")


urlpatterns = [path("webhook/github", deliver, name="webhook")]
