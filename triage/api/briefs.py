from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Path, Router

from triage.api.item_lookup import ITEM, ItemPath
from triage.queries.briefs import brief_of

router = Router(tags=["Items"])


def answers_with(media_type: str) -> dict[str, Any]:
    """Return what the schema says of a route whose answer is text."""
    return {"responses": {200: {"description": "OK", "content": {media_type: {"schema": {"type": "string"}}}}}}


@router.get(f"{ITEM}/brief", openapi_extra=answers_with("text/markdown"))
def get_brief(request: HttpRequest, address: Path[ItemPath]) -> HttpResponse:
    """The report, the passage, the resolution, related items and how to check the result. Notes take a token."""
    return HttpResponse(brief_of(address.item()), content_type="text/markdown; charset=utf-8")
