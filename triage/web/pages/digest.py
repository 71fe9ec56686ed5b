"""This week's digest, and past ones."""

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from triage.digest.archive import DigestArchive
from triage.digest.compose import compose
from triage.digest.scope import DigestScope
from triage.digest.transport import outbox
from triage.models import User
from triage.models.digests import Digest, Subscription
from triage.models.visibility import find_project, visible_sources
from triage.web.auth.guards import refuse

PAGE_SIZE = 50


def digest_page(request: HttpRequest, template: str, status: int = 200, **context: object) -> HttpResponse:
    frame = {"tab": template, "mail_configured": settings.EMAIL_CONFIGURED, "outbox": outbox()}
    return render(request, f"digest/pages/{template}.html", frame | context, status=status)


@require_safe
def preview(request: HttpRequest) -> HttpResponse:
    projects, asked = visible_sources().projects, request.GET.get("project")
    try:
        chosen = find_project(asked) if asked else None
    except ValueError as error:
        return refuse(request, str(error), 404)
    reader = _reader(request)
    contents = compose(DigestScope.of(Subscription.objects.for_preview(reader, chosen)))
    subscribed = reader and Subscription.objects.live().filter(user=reader).exists()
    return digest_page(request, "preview", digest=contents, subscribed=subscribed, projects=projects, chosen=chosen)


@require_safe
def past(request: HttpRequest) -> HttpResponse:
    digests = Digest.objects.past(_reader(request)).order_by("-written_at", "-id")
    page, archive = Paginator(digests, PAGE_SIZE).get_page(request.GET.get("page")), DigestArchive()
    return digest_page(request, "past", page=page, rows=[(row, archive.subject(row)) for row in page])


@require_safe
def one(request: HttpRequest, key: int) -> HttpResponse:
    row = get_object_or_404(Digest.objects.past(_reader(request)), id=key)
    return digest_page(request, "one", row=row, digest=DigestArchive().contents(row))


def _reader(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


urlpatterns = [
    path("digest", preview, name="digest"),
    path("digest/past", past, name="past-digests"),
    path("digest/past/<int:key>", one, name="past-digest"),
]
