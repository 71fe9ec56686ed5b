"""The team's wording of the drafts, and its saved replies."""

from django.http import HttpRequest
from ninja import Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE
from triage.api.replies import DraftIn
from triage.drafts.reply import CloseReason, ReplyAction
from triage.drafts.templates import BUILT_IN, PLACEHOLDERS, DraftTemplate
from triage.queries.drafts import wordings
from triage.services.replies.templates import remove_template, save_template

router = Router(tags=["Replies"])


class TemplateOut(BaseModel):
    name: str
    title: str
    body: str
    action: ReplyAction
    close_reason: CloseReason | None
    built_in: bool
    edited: bool = Field(description="Whether the team has changed a built-in one")


class TemplateList(BaseModel):
    items: list[TemplateOut]
    placeholders: dict[str, str] = Field(description="What each stands for")


@router.get("/reply-templates", response=TemplateList, auth=PRIVATE)
def list_reply_templates(request: HttpRequest) -> TemplateList:
    """Saved replies, and then the built-in templates."""
    return TemplateList(items=list(map(_template_out, wordings().values())), placeholders=PLACEHOLDERS)


@router.put("/reply-templates/{name}", response=TemplateOut)
def put_reply_template(request: HttpRequest, name: str, template: DraftIn) -> TemplateOut:
    """Rewords the built-in template of this name, or saves a reply under it."""
    stored = save_template(name, template.draft)
    return _template_out(wordings()[stored])


@router.delete("/reply-templates/{name}", response={204: None})
def delete_reply_template(request: HttpRequest, name: str) -> None:
    """Deletes a saved reply, or gives a built-in template its own wording back."""
    if not remove_template(name):
        raise HttpError(404, "No reply is saved, and no template is edited, under this name.")


def _template_out(wording: DraftTemplate) -> TemplateOut:
    built_in = wording.name in BUILT_IN
    flags = {"built_in": built_in, "edited": built_in and wording != BUILT_IN[wording.name]}
    return TemplateOut.model_validate(vars(wording) | vars(wording.draft) | flags)
