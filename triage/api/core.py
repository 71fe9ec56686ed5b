"""What holds for every route: JSON in and out, known parameters only, and errors in the schema."""

from collections.abc import Callable
from functools import cached_property, lru_cache, wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from ninja import NinjaAPI
from ninja.errors import HttpError
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.parser import Parser
from ninja.renderers import BaseRenderer
from pydantic_core import from_json, to_json

from triage.api import errors
from triage.api.access import BY_METHOD, ONLY_READS, Bearer
from triage.api.examples import example_bodies
from triage.api.limits import MAX_BODY_BYTES
from triage.models.visibility import visible_sources

View = Callable[..., Any]
DESCRIPTION = f"""
All that the dashboard can read or decide. Writing takes a maintainer's token, and so do notes.

Lists give `count` and `next`, the URL of the next page. Every error is `{{"error": "…", "fields": {{…}}}}`.
A body may have {MAX_BODY_BYTES:,} bytes. Past a limit of rate, the answer is 429 with `Retry-After`.
"""


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body.decode("utf-8-sig"), allow_inf_nan=False)


class JsonRenderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data)


class SiteSchema(OpenAPISchema):
    def operation_details(self, operation: Operation) -> dict[str, Any]:
        details = super().operation_details(operation)
        self.add_schema_definitions({"Error": errors.Error.model_json_schema()})
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        details["responses"]["4XX"] = {"description": "Refused, with the reason", "content": content}
        access = operation.auth_callbacks[0]
        if isinstance(access, Bearer) and not (access.private or settings.REQUIRE_SIGN_IN):
            details["security"] += [] if access.writes(operation.methods[0]) else [{}]
        for parameter in details["parameters"]:
            _offer_choices(parameter)
        if body := details.get("requestBody"):
            body["content"]["application/json"]["example"] = self._examples[details["operationId"]]
        return details

    @cached_property
    def _examples(self) -> dict[str, Any]:
        return example_bodies()


def _offer_choices(parameter: dict[str, Any]) -> None:
    """List the site's projects or sources as a parameter's values in the schema."""
    match parameter["name"], parameter["in"]:
        case "project", _:
            choices = visible_sources().projects
        case "repo" | "docs_repo", "query":
            choices = list(visible_sources())
        case _:
            return
    names = {"type": "string", "enum": choices} if choices else {"type": "string"}
    parameter["schema"] = {"type": "array", "items": names} if parameter["schema"].get("type") == "array" else names


class Api(NinjaAPI):
    def __init__(self) -> None:
        super().__init__(
            title="doc-triage",
            version="1",
            description=DESCRIPTION,
            urls_namespace="api",
            auth=BY_METHOD,
            parser=JsonParser(),
            renderer=JsonRenderer(),
            docs_decorator=_require_reader,
        )
        self.add_decorator(self._refuse_unknown_parameters)

    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        return errors.answer(request, exc)

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        sources = visible_sources()
        return _site_schema(
            self, to_json([sources.projects, list(sources), settings.REQUIRE_SIGN_IN, example_bodies()])
        )

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    @cached_property
    def _query_parameters(self) -> dict[str, dict[str, bool]]:
        """Map each view's name to its query parameters, and each of these to whether it may be repeated."""
        paths = OpenAPISchema(self, "")["paths"]
        return {
            operation["operationId"]: {
                parameter["name"]: parameter["schema"].get("type") == "array"
                for parameter in operation["parameters"]
                if parameter["in"] == "query"
            }
            for methods in paths.values()
            for operation in methods.values()
        }

    def _refuse_unknown_parameters(self, view: View) -> View:
        """Wrap a view so that a misspelt filter is an error, and does not select everything."""

        @wraps(view)
        def checked(request: HttpRequest, **arguments: Any) -> Any:
            if request.GET:
                _check_query(request.GET, self._query_parameters[view.__name__])
            return view(request, **arguments)

        return checked


@lru_cache(4)
def _site_schema(api: Api, all_that_varies: bytes) -> SiteSchema:
    """Making it takes a third of a second."""
    return SiteSchema(api, api.get_root_path({}))


def _check_query(query: QueryDict, repeatable: dict[str, bool]) -> None:
    faults = {}
    for name, values in query.lists():
        if name not in repeatable:
            faults[name] = f"Not a parameter of this route. It takes {', '.join(sorted(repeatable)) or 'none'}."
        elif len(values) > 1 and not repeatable[name]:
            faults[name] = "Give this only once."
    if faults:
        raise errors.Invalid(faults)


def guarded(view: View) -> View:
    """Wrap a view so that a body that is too large, or a wrong method, gets the API's form of error."""

    @wraps(view)
    def guard(request: HttpRequest, **arguments: Any) -> Any:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > MAX_BODY_BYTES:
            return errors.refusal(413, f"A body may have {MAX_BODY_BYTES:,} bytes at most.")
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        allowed = ", ".join(sorted(response["Allow"].split(", ")))
        response = errors.refusal(405, f"This route takes {allowed}, but not {request.method}.")
        response["Allow"] = allowed
        return response

    return guard


def _require_reader(view: View) -> View:
    """Wrap the schema's views so that they take the same sign-in or token as any other read. They name the sources."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        try:
            request.auth = ONLY_READS(request)  # type: ignore[attr-defined]
        except HttpError as error:
            if error.status_code == 401 and request.path == reverse("api:openapi-view"):
                return redirect_to_login(request.path)
            return errors.answer(request, error)
        return view(request, **arguments)

    return checked
