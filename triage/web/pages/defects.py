"""The Defects page, and the decisions about a defect."""

from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from triage.input_text import storable
from triage.models import User
from triage.models.defects import DefectDecision, StoredDefect
from triage.models.visibility import find_project, find_source, visible_repositories
from triage.queries import defects as queries
from triage.services.defects import decide
from triage.web.auth.guards import maintainer, maintainer_required, refuse, source_required
from triage.web.display.patches import picked_defects
from triage.web.forms.answers import NeedsConsent, ask, done
from triage.web.forms.colleagues import require_version

PAGE_ROWS = 50
DECISIONS: dict[str, tuple[Callable[[StoredDefect, User], None], str]] = {
    "dismiss": (decide.dismiss, "Dismissed. It is listed under Set aside."),
    "accept": (decide.accept_word, "Accepted throughout this source. Its places are listed under Set aside."),
    "restore": (decide.restore, "Restored."),
}


@require_safe
@never_cache
@source_required
def show(request: HttpRequest) -> HttpResponse:
    project, repo, within, kind = (storable(request.GET.get(key, "")) for key in ("project", "repo", "path", "kind"))
    try:
        repos = queries.linted_repos(
            [find_project(project)] if project else (), [find_source(repo).repo] if repo else ()
        )
    except ValueError as error:
        return refuse(request, str(error), 404)
    set_aside = request.GET.get("dismissed") == "true"
    of_any_kind = queries.tip_defects(repos, within, set_aside=set_aside)
    defects = of_any_kind.filter(kind=kind) if kind else of_any_kind
    checks = queries.tip_checks(repos)
    urls = {repository.source_name: repository.url for repository in visible_repositories()}
    kinds = list(of_any_kind.values_list("kind").annotate(count=Count("id")).order_by("-count", "kind"))
    pages = Paginator(defects.order_by(*queries.IN_READING_ORDER), PAGE_ROWS)
    pages.count = sum(count for name, count in kinds if kind in ("", name))  # which saves counting them again
    page = pages.get_page(request.GET.get("page"))
    trees = {name: f"{urls[name]}/blob/{check.commit}" for name, check in checks.items() if check and name in urls}
    picked, pulls = picked_defects(request), queries.removing_pulls(page)
    rows = [
        {"file": (row.repo, row.path), "defect": row, "tree": trees.get(row.repo)}
        | {"picked": picked.get((row.repo, row.fingerprint)), "removed_by": pulls.get((row.repo, row.fingerprint))}
        for row in page
    ]
    taken = picked.keys() | pulls.keys()
    context = {
        "page": page,
        "rows": rows,
        "to_pick": [row.id for row in page if row.right is not None and (row.repo, row.fingerprint) not in taken],
        "set_aside": set_aside,
        "repo": repos[0] if repo and repos else "",
        "within": within,
        "kind": kind,
        "kinds": kinds,
        "repos": queries.linted_repos(),
        "unchecked": [name for name, check in checks.items() if not check],
        "failed": [check for check in checks.values() if check and check.error],
        "not_compiled": any(check and not check.compiled for check in checks.values()),
    }
    return render(request, "defects/page.html", context)


@require_POST
@maintainer_required
def decide_on(request: HttpRequest, key: int) -> HttpResponse:
    if not (defect := queries.find_defect(key) if key < 2**63 else None):
        return refuse(request, "That defect is no longer there. It may have been fixed.", 404)
    if request.POST.get("decision") not in DECISIONS:
        return refuse(request, "A defect can be dismissed or restored, and its word accepted.")
    decision = request.POST["decision"]
    action, words = DECISIONS[decision]
    set_aside = {"dismiss": defect.dismissed, "accept": defect.word_accepted}
    if set_aside.get(decision, not any(set_aside.values())):
        messages.info(request, f"Nothing changed: {_last_deed(defect) or 'it is not set aside'}.")
        return done(request)
    try:
        if decision == "restore":
            require_version(request.POST, defect.set_aside_by, f"Since your page was loaded, {_last_deed(defect)}.")
        action(defect, maintainer(request))
    except NeedsConsent as question:
        return ask(request, question)
    except ValueError as error:
        return refuse(request, str(error))
    messages.success(request, words)
    return done(request)


def _last_deed(defect: StoredDefect) -> str:
    """Return who last decided on the defect or its word, and what."""
    on_word = Q(subject=DefectDecision.Subject.WORD, key=defect.word)
    on_defect = Q(subject=DefectDecision.Subject.DEFECT, key=defect.fingerprint)
    if not (line := DefectDecision.objects.filter(on_word | on_defect, repo=defect.repo).order_by("created_at").last()):
        return ""
    if not line.holds:
        return f"{line.user} has restored it"
    is_word = line.subject == DefectDecision.Subject.WORD
    return (
        f"{line.user} has accepted “{line.key}” throughout this source" if is_word else f"{line.user} has dismissed it"
    )


urlpatterns = [path("defects", show, name="defects"), path("defects/<int:key>", decide_on, name="decide-on-defect")]
