"""The Defects page, and the decisions about a defect."""

from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from triage.input_text import storable
from triage.models import User
from triage.models.defects import StoredDefect
from triage.models.visibility import find_project, find_source, visible_repositories
from triage.queries import defects as queries
from triage.services.defects import decide
from triage.web.auth.guards import maintainer, maintainer_required, refuse, return_url, source_required

PAGE_ROWS = 100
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
    page = Paginator(defects.order_by(*queries.IN_READING_ORDER), PAGE_ROWS).get_page(request.GET.get("page"))
    trees = {name: f"{urls[name]}/blob/{check.commit}" for name, check in checks.items() if check and name in urls}
    context = {
        "page": page,
        "rows": [{"file": (row.repo, row.path), "defect": row, "tree": trees.get(row.repo)} for row in page],
        "set_aside": set_aside,
        "repo": repos[0] if repo and repos else "",
        "within": within,
        "kind": kind,
        "kinds": of_any_kind.values_list("kind").annotate(count=Count("id")).order_by("-count", "kind"),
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
    action, words = DECISIONS[request.POST["decision"]]
    try:
        action(defect, maintainer(request))
    except ValueError as error:
        return refuse(request, str(error))
    messages.success(request, words)
    return redirect(return_url(request))


urlpatterns = [path("defects", show, name="defects"), path("defects/<int:key>", decide_on, name="decide-on-defect")]
