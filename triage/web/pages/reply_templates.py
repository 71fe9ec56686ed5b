"""The page on which a team words its drafts and saves replies of its own."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from triage.drafts.templates import BUILT_IN, PLACEHOLDERS
from triage.queries.drafts import wordings
from triage.services.replies.outbox import ReplyError
from triage.services.replies.templates import MAX_NAME_LENGTH, remove_template, save_template
from triage.web.auth.guards import maintainer_required
from triage.web.display.composer import ISSUE_ENDINGS, draft_in, ending_of


@require_http_methods(["GET", "HEAD", "POST"])
@maintainer_required
def show(request: HttpRequest) -> HttpResponse:
    """A refused form comes back with what was typed in it."""
    error = ""
    if request.method == "POST":
        try:
            messages.success(request, _apply(request))
            return redirect("reply-templates")
        except ReplyError as refusal:
            error = str(refusal)
    forms = [
        {
            "name": wording.name,
            "title": wording.title,
            "body": wording.draft.body,
            "ending": ending_of(wording.draft),
            "built_in": wording.name in BUILT_IN,
            "edited": wording != BUILT_IN.get(wording.name, wording),
        }
        for wording in wordings().values()
    ]
    new: dict[str, object] = {"new": True}
    if error:
        typed = {field: request.POST.get(field, "") for field in ("name", "body", "ending")}
        existing = (form for form in forms if form["name"] == typed["name"] and "new" not in request.POST)
        next(existing, new).update(typed, error=error)
    context = {"forms": forms, "new": new, "endings": ISSUE_ENDINGS, "placeholders": PLACEHOLDERS}
    return render(
        request, "replies/templates.html", context | {"longest": MAX_NAME_LENGTH}, status=400 if error else 200
    )


def _apply(request: HttpRequest) -> str:
    name = request.POST.get("name", "")
    if "remove" in request.POST:
        remove_template(name)
        return "It has its built-in wording again." if name in BUILT_IN else "Deleted the saved reply."
    if "new" in request.POST and name.strip() in wordings():
        raise ReplyError("That name is taken. Edit that reply, or choose another name.")
    stored = save_template(name, draft_in(request.POST))
    return f"Saved “{wordings()[stored].title}”."


urlpatterns = [path("replies/templates", show, name="reply-templates")]
