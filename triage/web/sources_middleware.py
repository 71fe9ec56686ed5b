"""Let every request see the sources that other processes have added or removed, and read them only once."""

from collections.abc import Callable
from contextlib import nullcontext, suppress

from django.db import Error
from django.http import HttpRequest, HttpResponseBase

from triage.models.request_memory import only_reading
from triage.models.sources import reload_sources


class SourcesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with suppress(Error):  # the view says that the database is away, in its own format
            reload_sources()
        with only_reading() if request.method in ("GET", "HEAD") else nullcontext():
            return self.get_response(request)
