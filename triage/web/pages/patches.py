"""Editing a passage, picking for one patch, and opening its pull request."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from triage.drafts.reply import tidy
from triage.input_text import storable
from triage.models import Item, Place, Repository, Section
from triage.models.patches import Bundle, PassageEdit
from triage.models.visibility import visible_sources
from triage.queries.defects import find_defect
from triage.queries.patches import issue_patches, own_bundles, own_edits
from triage.queries.sections import search_sections
from triage.services.patches import picking, submitting
from triage.services.replies.outbox import NotOptedIn, token_owner
from triage.web.auth.guards import from_htmx, maintainer, maintainer_required, refuse
from triage.web.display.patches import diff_lines, edit_view
from triage.web.forms.answers import done, go_to

MAX_SHOWN = 100
MAX_SECTIONS = 12
View = Callable[..., HttpResponse]
get_or_post = require_http_methods(["GET", "HEAD", "POST"])


def for_maintainers(view: View) -> Callable[..., Any]:
    """Require a sign-in, and show a refusal in its own words."""

    @never_cache
    @maintainer_required
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except NotOptedIn as error:
            return refuse(request, str(error), 403)
        except picking.PatchError as error:
            return refuse(request, str(error), 409 if isinstance(error, picking.PatchConflict) else 400)

    return guarded


@require_safe
@for_maintainers
def show_all(request: HttpRequest) -> HttpResponse:
    user, words = maintainer(request), storable(request.GET.get("q", ""))[:200]
    context = {
        "bundles": own_bundles(user)[:MAX_SHOWN],
        "edits": own_edits(user)[:MAX_SHOWN],
        "patches": issue_patches()[:MAX_SHOWN],
        "words": words,
        "sections": search_sections(words, list(visible_sources()))[:MAX_SECTIONS],
    }
    return render(request, "patches/all.html", context)


@require_POST
@for_maintainers
def begin_edit(request: HttpRequest) -> HttpResponse:
    """The form names a section, a place of an item, or a defect."""
    if defect := next(filter(None, map(find_defect, _keys(request, "defect"))), None):
        return go_to(request, picking.edit_around(maintainer(request), defect).get_absolute_url())
    place = Place.objects.filter(id__in=_keys(request, "place"), item__in=Item.objects.present()).first()
    if edit := picking.resume_edit(maintainer(request), place) if place else None:
        return redirect(edit)
    where = {name: storable(request.POST.get(name, "")) for name in ("repo", "path")}
    found = place or Section.objects.filter(**where, start_line__in=_keys(request, "line")).first()
    if not (found and found.commit and found.start_line and found.end_line):
        return refuse(request, "The docs have changed since this page was loaded. Load it again.", 409)
    docs, item = Repository.objects.get(source_name=found.repo), found.item if isinstance(found, Place) else None
    lines = range(found.start_line, found.end_line + 1)
    return redirect(picking.begin_edit(maintainer(request), docs, found.path, lines, found.commit, item))


@get_or_post
@for_maintainers
def show_edit(request: HttpRequest, key: int) -> HttpResponse:
    edit = _edit(request, key)
    if "discard" in request.POST:
        picking.discard_edit(edit)
        return redirect(edit.item or "patches")
    if "text" in request.POST:
        picking.save_edit(edit, request.POST["text"])
    if "pick" in request.POST:
        return redirect(picking.pick(maintainer(request), [edit])[0])
    if request.method == "POST" and not from_htmx(request):
        return redirect(edit)
    context = {"edit": edit, "view": edit_view(edit), "lines": diff_lines(edit.diff_text)}
    only_result = request.headers.get("HX-Target") == "result"
    return render(request, "patches/result.html" if only_result else "patches/edit.html", context)


@require_POST
@for_maintainers
def pick(request: HttpRequest) -> HttpResponse:
    """Return to the form's `back` if it has one, and else go to the patch."""
    issues = Item.objects.present().filter(id__in=_keys(request, "item")).select_related("repository")
    chosen = (*issues, *filter(None, map(find_defect, _keys(request, "defect"))))
    if not chosen:
        return refuse(request, "There is nothing to pick. The docs may have changed, so load the page again.", 409)
    before = {bundle.id: bundle.picks for bundle in own_bundles(maintainer(request))}
    bundles = picking.pick(maintainer(request), chosen)
    if "back" not in request.POST:
        return redirect(bundles[0] if len(bundles) == 1 else "patches")
    size = f"Your patch for {bundles[0].docs} has {len(bundles[0].picks)}: see Patches."
    if all(bundle.picks == before.get(bundle.id) for bundle in bundles):
        messages.info(request, f"Nothing changed: you had picked that already. {size}")
    else:
        messages.success(request, f"Picked. {size}")
    return done(request)


@get_or_post
@for_maintainers
def show_bundle(request: HttpRequest, key: int) -> HttpResponse:
    """A refused form comes back with what was typed in it."""
    bundle, error = _bundle(request, key), ""
    typed = {name: request.POST.get(name, getattr(bundle, name)) for name in ("message", "author_name", "author_email")}
    if request.method == "POST":
        try:
            return _change_bundle(request, bundle, typed)
        except picking.PatchError as refusal:
            error = str(refusal)
    context = {"bundle": bundle, "typed": typed, "error": error, "lines": diff_lines(bundle.diff_text)}
    context |= {"submission": bundle.submissions.last(), "why_not": submitting.why_not(bundle.docs)}
    return render(request, "patches/bundle.html", context, status=400 if error else 200)


def _change_bundle(request: HttpRequest, bundle: Bundle, typed: dict[str, str]) -> HttpResponse:
    if "discard" in request.POST:
        picking.discard_bundle(bundle)
        return redirect("patches")
    if "take_back" in request.POST:
        submitting.take_back(bundle)
        return redirect(bundle)
    is_untouched = tidy(typed["message"]) == tidy(request.POST.get("made_message", ""))  # picks may have come since
    picking.describe_commit(bundle, **typed | ({"message": ""} if is_untouched else {}))
    if "unpick" in request.POST:
        picking.unpick(bundle, request.POST["unpick"])
    if "download" in request.POST:
        return redirect(f"/api/v1/bundles/{bundle.id}/patch")
    if "preview" in request.POST:
        submitting.preview(bundle)
        return redirect("pull-request", bundle.id)
    return redirect(bundle)


@get_or_post
@for_maintainers
def show_pull_request(request: HttpRequest, key: int) -> HttpResponse:
    bundle = _bundle(request, key)
    if request.method == "POST":
        submitting.submit(bundle, request.POST.get("digest", ""))
    if request.method == "POST" or bundle.is_closed:
        return redirect(bundle)
    preview = submitting.preview(bundle)
    context = {"bundle": bundle, "preview": preview, "lines": diff_lines(preview.diff), "owner": token_owner()}
    return render(request, "patches/preview.html", context | {"dry_run": submitting.is_dry_run(bundle.docs)})


def _edit(request: HttpRequest, key: int) -> PassageEdit:
    return get_object_or_404(own_edits(maintainer(request)), id=key)


def _bundle(request: HttpRequest, key: int) -> Bundle:
    return get_object_or_404(own_bundles(maintainer(request)), id=key)


def _keys(request: HttpRequest, name: str) -> list[int]:
    values = request.POST.getlist(name)
    if not all(value.isdecimal() and len(value) < 16 for value in values):
        raise Http404
    return list(map(int, values))


urlpatterns = [
    path("patches", show_all, name="patches"),
    path("patches/picks", pick, name="pick"),
    path("patches/edits", begin_edit, name="begin-edit"),
    path("patches/edits/<int:key>", show_edit),
    path("patches/<int:key>", show_bundle),
    path("patches/<int:key>/pull-request", show_pull_request, name="pull-request"),
]
