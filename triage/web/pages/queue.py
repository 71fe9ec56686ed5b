"""The queue: its list, its export, and saved views of it."""

import json
from collections.abc import Callable
from functools import wraps
from math import ceil
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from pydantic import ValidationError

from triage.models import Item, User
from triage.models.items import with_repositories
from triage.models.matches import LikelyFix
from triage.queries.facets import facets
from triage.queries.queue import Queue, pairs, parameters
from triage.services.items.overruling import last_decision_id
from triage.services.people.saved_views import ViewError, ViewNameTaken, save_view
from triage.web.auth.guards import View, from_htmx, maintainer, maintainer_required, refuse, source_required
from triage.web.display import csv_export
from triage.web.display.decision_menus import choices
from triage.web.display.filter_bar import extras, filter_bar
from triage.web.display.leaving import leaving_rules
from triage.web.display.queue_urls import filter_url
from triage.web.forms.answers import NeedsConsent, ask, go_to
from triage.web.forms.faults import filter_in_words

PAGE_SIZE = 50
WITHIN_FILTERS = "within_filters"  # in the address of a search that had matches, so that it stays empty once emptied
IN_A_ROW = (
    *("repository", "number", "kind", "title", "status", "category", "category_source", "doubtful"),
    *("priority", "owner__username", "snoozed_until", "created_at", "updated_at", "waiting_since"),
    *(f"changes__{name}" for name in ("state", "words", "words_added", "words_removed", "words_moved")),
    *("changes__passage_count", "changes__callout_count", "changes__files_left_out"),
    *("state", "merge_check__applies", "merge_check__superseded"),
)


def with_queue(view: Callable[[HttpRequest, Queue], HttpResponseBase]) -> View:
    @require_safe
    @wraps(view)
    def parsed(request: HttpRequest) -> HttpResponseBase:
        try:
            queue = Queue.parse(request.GET)
        except ValidationError as error:
            return refuse(request, filter_in_words(error))
        return view(request, queue)

    return parsed


@never_cache  # the Back button must not show what has been decided since
@source_required
@with_queue
def show(request: HttpRequest, queue: Queue) -> HttpResponse:
    last_decision = last_decision_id() if request.user.is_authenticated else 0
    found, emptied = facets(queue), WITHIN_FILTERS in request.GET
    listed = _search_everywhere(queue) if not found.total and queue.q.strip() and not emptied else queue
    total = found.total if listed is queue else listed.items().count()
    context = filter_bar(queue, found) | _page(queue, listed, total, found.keys if listed is queue else None)
    context |= {
        "queue": queue,
        "widened": listed is not queue and total,
        "everywhere": emptied and filter_url(_search_everywhere(queue)),
        "address": filter_url(queue) + (f"&{WITHIN_FILTERS}" if queue.q.strip() and listed is queue else ""),
        "export": listed.but().query_string(),
        "anything": total or Item.objects.present().exists(),
        "filtered": bool(parameters(queue.but(sort="newest"))),
        "kept": pairs(parameters(queue.but(q=""))),
        "extras": extras(queue, _user(request), counted=False),
    }
    if request.user.is_authenticated:
        context |= choices() | {"view": request.user.views.filter(query=queue.but().query_string()).first()}
        context |= {"last_decision": last_decision, "leaving": json.dumps(leaving_rules(listed, request.user))}
    return render(request, "queue/results.html" if from_htmx(request) else "queue/queue.html", context)


@with_queue
def counted_extras(request: HttpRequest, queue: Queue) -> HttpResponse:
    return render(request, "queue/options.html", {"options": extras(queue, _user(request), True), "name": "more"})


@with_queue
def as_csv(request: HttpRequest, queue: Queue) -> StreamingHttpResponse:
    response = StreamingHttpResponse(csv_export.lines(queue.ordered()), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="doc-triage-{timezone.now():%Y-%m-%d}.csv"'
    return response


@require_POST
@maintainer_required
def save(request: HttpRequest) -> HttpResponse:
    form = request.POST
    try:
        view = save_view(maintainer(request), form.get("name", ""), form.get("query", ""), replace="replace" in form)
    except ViewNameTaken as error:
        return ask(request, NeedsConsent(str(error), {"Replace it": {"replace": ["yes"]}}))
    except ViewError as error:
        cause = error.__cause__
        return refuse(request, filter_in_words(cause) if isinstance(cause, ValidationError) else str(error))
    messages.success(request, f"Saved the view “{view.name}”.")
    return go_to(request, view.get_absolute_url())


@require_POST
@maintainer_required
def delete(request: HttpRequest, view_id: int) -> HttpResponse:
    view = get_object_or_404(maintainer(request).views, id=view_id)
    view.delete()
    messages.success(request, f"Deleted the view “{view.name}”.")
    return redirect(view)


def _user(request: HttpRequest) -> User | None:
    return request.user if request.user.is_authenticated else None


def _search_everywhere(queue: Queue) -> Queue:
    """Return the same search over all items, for when it finds nothing within the filters."""
    return Queue(q=queue.q, sort=queue.sort, state="all", category=["all"], snoozed=None, folded=None)


def _page(queue: Queue, listed: Queue, total: int, known: list[int] | None) -> dict[str, Any]:
    """Return the context of one page. A page past the end is the last, since a list shrinks as it is worked through."""
    last = max(1, ceil(total / PAGE_SIZE))
    number = min(queue.page, last)
    start = (number - 1) * PAGE_SIZE
    keys = list(listed.keys_in_order(total, known)[start : start + PAGE_SIZE]) if total else []
    rows = Item.objects.select_related("owner", "changes", "merge_check").only(*IN_A_ROW).in_bulk(keys)
    return {
        "items": with_repositories(rows[key] for key in keys),
        "with_likely_fix": set(
            LikelyFix.objects.to_review().filter(issue__in=keys).order_by().values_list("issue", flat=True)
        ),
        "total": total,
        "first": start + 1,
        "last": start + len(keys),
        "previous": filter_url(queue.but(page=number - 1)) if number > 1 else "",
        "next": filter_url(queue.but(page=number + 1)) if number < last else "",
    }


urlpatterns = [
    path("queue", show, name="queue"),
    path("queue.csv", as_csv, name="queue-csv"),
    path("queue/extras", counted_extras, name="queue-extras"),
    path("views", save, name="save-view"),
    path("views/<int:view_id>/delete", delete, name="delete-view"),
]
