"""Let every request see the sources that other processes have added or removed."""

from collections.abc import Callable
from contextlib import suppress

from django.db import Error
from django.http import HttpRequest, HttpResponseBase

from triage.models.sources import reload_sources


class SourcesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with suppress(Error):  # the view says that the database is away, in its own format
            reload_sources()
        return self.get_response(request)
