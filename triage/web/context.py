"""What the frame of every page needs."""

from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest

from triage.web.links import queue_url


class Link(NamedTuple):
    label: str
    icon: str
    url: str
    current: bool = False


def site(request: HttpRequest) -> dict[str, Any]:
    return {"demo": settings.DEMO, "navigation": lambda: _navigation(request)}


def _navigation(request: HttpRequest) -> list[tuple[str, list[Link]]]:
    groups = {
        "": [Link("Home", "home", "/"), Link("Queue", "inbox", queue_url()), Link("Docs map", "map", "/map")],
        "Follow through": [
            Link("Agenda", "calendar", "/agenda"),
            Link("Backports", "branch", "/backports"),
            Link("Releases", "tag", "/releases"),
            Link("Digest", "mail", "/digest"),
        ],
        "System": [Link("Sources", "sync", "/sources"), Link("Model", "chart", "/model")],
    }
    here = request.path.split("/")[1]
    return [
        (title, [link._replace(current=link.url == f"/{here}") for link in links]) for title, links in groups.items()
    ]
