"""What the frame of every page needs."""

from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from triage.queries.health import Health, health
from triage.queries.outbox import own_replies
from triage.web.auth.guards import maintainer
from triage.web.display.queue_urls import queue_url

BELONGS_TO = {"/items": "/queue", "/call": "/agenda", "/calls": "/agenda", "/minutes": "/agenda"}


class NavLink(NamedTuple):
    label: str
    icon: str
    url: str
    current: bool = False


def site(request: HttpRequest) -> dict[str, Any]:
    def visible_health() -> Health | None:
        return health() if request.user.is_authenticated or not settings.REQUIRE_SIGN_IN else None

    return {
        "demo": settings.DEMO,
        "health": SimpleLazyObject(visible_health),
        "own_replies": SimpleLazyObject(lambda: own_replies(maintainer(request))),
        "navigation": partial(_navigation, request),
    }


def _navigation(request: HttpRequest) -> list[tuple[str, list[NavLink]]]:
    groups = _groups(request)
    urls = {link.url for links in groups.values() for link in links}
    first = f"/{request.path.split('/')[1]}"
    section = BELONGS_TO.get(first, first)
    here = request.get_full_path() if request.get_full_path() in urls else section
    return [(title, [link._replace(current=link.url == here) for link in links]) for title, links in groups.items()]


def _groups(request: HttpRequest) -> dict[str, list[NavLink]]:
    review = queue_url(kind="pull", unseen_by=request.user.get_username(), sort="smallest")
    views = [
        NavLink("Review", "check", review),
        NavLink("Check these", "question", queue_url(doubtful=True, sort="unsure")),
        NavLink("Likely fixes", "pull", queue_url(likely_fix=True)),
    ]
    system = [NavLink("Sources", "sync", "/sources"), NavLink("Model", "chart", "/model")]
    if (user := request.user).is_authenticated:
        views.insert(0, NavLink("Mine", "user", queue_url(assignee=user.handle)))
        views += [NavLink(view.name, "bookmark", view.get_absolute_url()) for view in user.views.all()]
        system += [NavLink("API tokens", "key", "/tokens"), NavLink("Account", "user", "/account")]
        system += [NavLink("Team", "team", "/team")] if user.is_staff else []
    return {
        "": [NavLink("Home", "home", "/"), NavLink("Queue", "inbox", queue_url()), NavLink("Docs map", "map", "/map")],
        "Views": views,
        "Follow through": [
            *([NavLink("Replies", "note", "/replies")] if user.is_authenticated else []),
            *([NavLink("Patches", "file", "/patches")] if user.is_authenticated else []),
            NavLink("Agenda", "calendar", "/agenda"),
            NavLink("Defects", "code", "/defects"),
            NavLink("Backports", "branch", "/backports"),
            NavLink("Releases", "tag", "/releases"),
            NavLink("Digest", "mail", "/digest"),
        ],
        "System": system,
    }
