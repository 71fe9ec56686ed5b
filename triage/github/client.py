"""Send requests to GitHub, and turn its failures into our errors. Nothing is repeated here: callers reschedule."""

import json
import re
import time
from dataclasses import dataclass
from typing import Any

from github import Auth, Github
from requests.exceptions import ReadTimeout, RequestException, SSLError
from requests.utils import parse_header_links

from triage.github.errors import (
    Deleted,
    GitHubError,
    NotFound,
    Refused,
    ServerError,
    TokenRefused,
    TooHeavy,
    Unavailable,
)
from triage.github.rate_limit import Budget, Pace
from triage.input_text import storable

Json = dict[str, Any]
TIMEOUT = 30
NEAR_DEADLINE = 9  # seconds; GitHub ends a request after ten, and does not always say why
API_VERSION = "2022-11-28"  # unpinned, REST's fields would change whenever GitHub retires a version
NEW_TOKEN = "Make a new one at github.com/settings/tokens, set GITHUB_TOKEN to it and restart."
ORGANIZATION_POLICY = re.compile("forbids access via|SAML enforcement|IP allow list|OAuth App access restrictions")
_RATE_LIMIT = re.compile("rate limit|abuse detection", re.IGNORECASE)


@dataclass(frozen=True)
class GitHubResponse:
    data: Any
    next_url: str = ""


class Client:
    def __init__(self, api_url: str, token: str = "", pace: Pace | None = None) -> None:
        self.has_token, self.pace = bool(token), pace or Pace()
        self.budget: Budget | None = None  # GraphQL's with a token, and REST's without
        self.last_seconds = 0.0  # how long the last request took
        self._requester = Github(
            auth=Auth.Token(token) if token else None,
            base_url=api_url.rstrip("/"),
            user_agent="doc-triage",
            api_version=API_VERSION,
            timeout=TIMEOUT,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def close(self) -> None:
        self._requester.close()

    def get(self, url: str, **parameters: str | int) -> GitHubResponse:
        return self._request("GET", url, parameters, None)

    def send(self, verb: str, url: str, body: Json | None = None) -> GitHubResponse:
        """Make a change by REST."""
        self.pace.wait_to_write()
        return self._request(verb, url, {}, body)

    def query(self, text: str) -> tuple[Json, list[Json]]:
        """Return a GraphQL query's data, which may be partial, and its errors."""
        answer = self._request("POST", self._requester.graphql_url, {}, {"query": text}).data
        return answer.get("data") or {}, answer.get("errors") or []

    def _request(self, verb: str, url: str, parameters: Json, body: Json | None) -> GitHubResponse:
        graphql = url == self._requester.graphql_url
        self.pace.check(graphql, self.has_token)
        status, headers, text = self._exchange(verb, url, parameters, body)
        try:
            data = json.loads(text, object_hook=_storable)
        except ValueError:
            data = None
        if headers.get("x-ratelimit-resource") == ("graphql" if self.has_token else "core"):
            self.budget = Budget.from_headers(headers)
        limited = _is_rate_limited(status, headers, data)
        self.pace.note_answer(headers, graphql, limited)
        if limited:
            self.pace.check(graphql, self.has_token)
            raise Unavailable("GitHub asks to slow down. It will be tried again.")  # with `Retry-After: 0`
        if status >= 300:
            raise self._error(status, text, _reason(data))
        if not isinstance(data, dict if graphql else dict | list):
            host = self._requester.hostname
            raise Unavailable(f"{host} did not answer in JSON. Check any proxy and GITHUB_API_URL.")
        links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
        return GitHubResponse(data, links.get("next", ""))

    def _exchange(self, verb: str, url: str, parameters: Json, body: Json | None) -> tuple[int, Json, str]:
        host, started = self._requester.hostname, time.monotonic()
        try:
            return self._requester.requestJson(verb, url, parameters, input=body)
        except ReadTimeout:
            raise ServerError(f"{host} did not answer in {TIMEOUT} seconds. It will be tried again.") from None
        except SSLError:
            raise Unavailable(
                f"No secure connection to {host}. If a proxy signs with its own certificate, set REQUESTS_CA_BUNDLE."
            ) from None
        except RequestException:
            raise Unavailable(
                f"Cannot reach {host}, or the connection broke. Check the network, any proxy and GITHUB_API_URL. "
                "It will be tried again."
            ) from None
        except RuntimeError as error:  # PyGithub's refusal to follow a redirect
            raise GitHubError(f"Check GITHUB_API_URL: {error}") from None
        finally:
            self.last_seconds = time.monotonic() - started

    def _error(self, status: int, text: str, reason: str) -> GitHubError:
        if status == 401:
            advice = NEW_TOKEN if self.has_token else "Set GITHUB_TOKEN and restart."
            return GitHubError(f"GitHub rejects the token: it is wrong, expired or missing. {advice}")
        if status == 403 and self.has_token and ORGANIZATION_POLICY.search(reason):
            return TokenRefused(reason)
        if status in (400, 410) and "version" in reason.lower():
            return GitHubError(f"GitHub has retired version {API_VERSION} of its API. Upgrade doc-triage.")
        if status == 410 and "deleted" in text:
            return Deleted("The issue was deleted on GitHub.")
        if status in (404, 410):
            return NotFound("GitHub has no such repository or thread. Check its name, and that the token may read it.")
        if status >= 500:
            kind = TooHeavy if "timeout" in text or self.last_seconds > NEAR_DEADLINE else ServerError
            return kind(f"GitHub is having trouble (HTTP {status}). It will be tried again.")
        return Refused(status, reason)


def _is_rate_limited(status: int, headers: Json, data: Any) -> bool:
    if status == 403:
        spent = headers.get("x-ratelimit-remaining") == "0"
        return spent or "retry-after" in headers or bool(_RATE_LIMIT.search(_reason(data)))
    # GraphQL reports both kinds of limit with HTTP 200, and a secondary one may have no type.
    errors = data.get("errors") if status == 200 and isinstance(data, dict) else None
    return status == 429 or any(
        error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") or _RATE_LIMIT.search(_reason(error))
        for error in errors or ()
    )


def _reason(data: Any) -> str:
    return str(data["message"])[:300] if isinstance(data, dict) and "message" in data else "no reason given"


def _storable(data: Json) -> Json:
    """Drop what a database would refuse from the texts, and turn the web form's CRLF into LF."""
    return data | {key: storable(value).replace("\r\n", "\n") for key, value in data.items() if isinstance(value, str)}
