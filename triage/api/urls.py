from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt

from triage.api import (
    agenda,
    analyze,
    briefs,
    changes,
    classifier,
    decisions,
    defects,
    docs_map,
    items,
    maintainers,
    outcomes,
    patches,
    queue,
    releases,
    replies,
    reply_templates,
    source_settings,
    sources,
    stats,
    subscriptions,
    topics,
)
from triage.api.core import Api, guarded
from triage.api.errors import refusal

TOPICS = [
    items,
    briefs,
    changes,
    decisions,
    replies,
    reply_templates,
    patches,
    analyze,
    stats,
    docs_map,
    defects,
    sources,
    agenda,
    topics,
    outcomes,
    queue,
    subscriptions,
    releases,
    classifier,
    maintainers,
    source_settings,
]

api = Api()
for topic in TOPICS:
    api.add_router("", topic.router)


@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    if request.method == "GET" and request.path.endswith("/v1/"):
        return redirect("api:openapi-view")
    return refusal(404, "There is no such route. /api/v1/docs lists them, and none ends in a slash.")


_routes, _app, _namespace = api.urls
for _route in _routes:
    assert isinstance(_route, URLPattern)
    _route.callback = no_route if _route.name == "api-root" else csrf_exempt(guarded(_route.callback))

urlpatterns = [path("", (_routes, _app, _namespace)), re_path(r"^", no_route)]
