"""The page on which a team words its drafts and saves replies of its own."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from triage.drafts.templates import BUILT_IN, PLACEHOLDERS
from triage.input_text import one_line
from triage.queries.drafts import wordings
from triage.services.database.locks import writing
from triage.services.replies.outbox import ReplyError
from triage.services.replies.templates import MAX_NAME_LENGTH, remove_template, save_template
from triage.web.auth.guards import maintainer_required
from triage.web.display.composer import ISSUE_ENDINGS, draft_in, ending_of
from triage.web.display.template_tags import version_of
from triage.web.forms.answers import NeedsConsent, ask, tell_saved
from triage.web.forms.colleagues import require_version, shortened


@require_http_methods(["GET", "HEAD", "POST"])
@maintainer_required
def show(request: HttpRequest) -> HttpResponse:
    """A refused form comes back with what was typed in it."""
    error = ""
    if request.method == "POST":
        try:
            _apply(request)
            return redirect("reply-templates")
        except NeedsConsent as question:
            return ask(request, question)
        except ReplyError as refusal:
            error = str(refusal)
    forms = [
        {
            "name": wording.name,
            "title": wording.title,
            "body": wording.draft.body,
            "ending": ending_of(wording.draft),
            "version": version_of(wording.draft),
            "built_in": wording.name in BUILT_IN,
            "edited": wording != BUILT_IN.get(wording.name, wording),
        }
        for wording in wordings().values()
    ]
    new: dict[str, object] = {"new": True}
    if error:
        typed = {field: request.POST.get(field, "") for field in ("name", "body", "ending", "version")}
        existing = (form for form in forms if form["name"] == typed["name"] and "new" not in request.POST)
        next(existing, new).update(typed, error=error)
    context = {"forms": forms, "new": new, "endings": ISSUE_ENDINGS, "placeholders": PLACEHOLDERS}
    return render(
        request, "replies/templates.html", context | {"longest": MAX_NAME_LENGTH}, status=400 if error else 200
    )


def _apply(request: HttpRequest) -> None:
    form, name = request.POST, request.POST.get("name", "")
    with writing():
        before = wordings()
        if "new" in form and one_line(name) in before:
            raise ReplyError("That name is taken. Edit that reply, or choose another name.")
        if stored := before.get(name):
            words = (
                f"Somebody has changed this since your page was loaded. It now reads: “{shortened(stored.draft.body)}”"
            )
            require_version(form, stored.draft, words)
        if "remove" in form:
            remove_template(name)
            words = "It has its built-in wording again." if name in BUILT_IN else "Deleted the saved reply."
        else:
            name = save_template(name, draft_in(form))
            words = f"Saved “{wordings()[name].title}”."
        tell_saved(request, words, changed=wordings() != before)


urlpatterns = [path("replies/templates", show, name="reply-templates")]
