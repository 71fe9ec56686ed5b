"""Run every request on behalf of its reader. `triage.models.visibility` has the rule."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import patch_cache_control
from django.utils.functional import SimpleLazyObject

from triage.models.visibility import Reader, reading_as


class ReaderMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        # Lazy, because the API checks its tokens after the middleware has run.
        reader = cast(Reader, SimpleLazyObject(lambda: Reader(signed_in=_is_signed_in(request))))
        with reading_as(reader):
            response = self.get_response(request)
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = _streamed_as(reader, cast(Iterable[bytes], response.streaming_content))
        patch_cache_control(response, private=True)  # a proxy must not hand one reader's page to another
        return response


def _is_signed_in(request: HttpRequest) -> bool:
    if api_caller := getattr(request, "auth", None):
        return api_caller.user is not None
    return request.user.is_authenticated


def _streamed_as(reader: Reader, content: Iterable[bytes]) -> Iterator[bytes]:
    """Produce each chunk on behalf of the reader. A streamed body runs its queries after the view has returned."""
    chunks = iter(content)
    while True:
        with reading_as(reader):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk
