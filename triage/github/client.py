"""One request at a time, never repeated and never delayed here: callers reschedule."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from github import Auth, Github
from requests.exceptions import ReadTimeout, RequestException, SSLError
from requests.utils import parse_header_links

from triage.github.errors import (
    Deleted,
    GitHubError,
    NotFound,
    Overloaded,
    Paused,
    RateLimited,
    Refused,
    TooHeavy,
    Unavailable,
)
from triage.text import storable

Json = dict[str, Any]
TIMEOUT = 30
API_VERSION = "2022-11-28"  # unpinned, REST's fields would change whenever GitHub retires a version
NEW_TOKEN = "Make a new one at github.com/settings/tokens, set GITHUB_TOKEN to it and restart."


@dataclass(frozen=True)
class Budget:
    remaining: int
    limit: int
    resets_at: datetime


@dataclass(frozen=True)
class Reply:
    data: Any
    next_url: str = ""


class Client:
    def __init__(self, api_url: str, token: str = "") -> None:
        self.has_token = bool(token)
        self.budget: Budget | None = None  # GraphQL's with a token, and REST's without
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

    def get(self, url: str, **parameters: str | int) -> Reply:
        return self._request("GET", url, parameters, None)

    def send(self, verb: str, url: str, body: Json | None = None) -> Reply:
        return self._request(verb, url, {}, body)

    def check_budget(self) -> None:
        """Raise if nothing is left, by the one request that costs nothing."""
        self.get("/rate_limit")
        if self.budget and self.budget.remaining == 0:
            raise self._limited(self.budget, None)

    def query(self, text: str) -> tuple[Json, list[Json]]:
        """The data, which may be partial, and the errors."""
        answer = self.send("POST", self._requester.graphql_url, {"query": text}).data
        errors = answer.get("errors") or []
        if any(error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for error in errors):
            raise self._limited(self.budget, None)
        return answer.get("data") or {}, errors

    def _request(self, verb: str, url: str, parameters: Json, body: Json | None) -> Reply:
        host = self._requester.hostname
        try:
            status, headers, text = self._requester.requestJson(verb, url, parameters, input=body)
        except ReadTimeout:
            raise Overloaded(f"{host} did not answer in {TIMEOUT} seconds. It will be tried again.") from None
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
        self._note_budget(headers)
        if status >= 300:
            raise self._refusal(status, headers, text)
        try:
            data = json.loads(text, object_hook=_storable)
        except ValueError:
            raise Unavailable(f"{host} did not answer in JSON. Check any proxy and GITHUB_API_URL.") from None
        links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
        return Reply(data, links.get("next", ""))

    def _note_budget(self, headers: Json) -> None:
        if headers.get("x-ratelimit-resource") == ("graphql" if self.has_token else "core"):
            self.budget = _budget(headers)

    def _refusal(self, status: int, headers: Json, text: str) -> GitHubError:
        spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (spent or "retry-after" in headers or "rate limit" in text)):
            return self._limited(_budget(headers) if spent else None, headers.get("retry-after"))
        if status == 401:
            advice = NEW_TOKEN if self.has_token else "Set GITHUB_TOKEN and restart."
            return GitHubError(f"GitHub rejects the token: it is wrong, expired or missing. {advice}")
        if status in (400, 410) and "version" in _reason(text).lower():
            return GitHubError(f"GitHub has retired version {API_VERSION} of its API. Upgrade doc-triage.")
        if status == 410 and "deleted" in text:
            return Deleted("The issue was deleted on GitHub.")
        if status in (404, 410):
            return NotFound("GitHub has no such repository or thread. Check its name, and that the token may read it.")
        if status >= 500:
            kind = TooHeavy if "timeout" in text else Overloaded if status in (502, 504) else Unavailable
            return kind(f"GitHub is having trouble (HTTP {status}). It will be tried again.")
        return Refused(status, _reason(text))

    def _limited(self, spent: Budget | None, retry_after: str | None) -> RateLimited:
        now = datetime.now(UTC)
        if spent and spent.remaining == 0 and retry_after is None:
            until = max(spent.resets_at, now) + timedelta(seconds=1)
            advice = "" if self.has_token else " Set GITHUB_TOKEN to raise it to 5,000 an hour."
            return RateLimited(f"GitHub's rate limit is spent until {until:%H:%M} UTC.{advice}", until)
        until = now + timedelta(seconds=int(retry_after) if retry_after and retry_after.isdecimal() else 60)
        return Paused(until)


def _budget(headers: Json) -> Budget:
    remaining, limit, reset = (int(float(headers[f"x-ratelimit-{name}"])) for name in ("remaining", "limit", "reset"))
    return Budget(remaining, limit, datetime.fromtimestamp(reset, UTC))


def _reason(text: str) -> str:
    try:
        return str(json.loads(text, object_hook=_storable)["message"])[:300]
    except (ValueError, LookupError, TypeError):
        return "no reason given"


def _storable(data: Json) -> Json:
    """The web form's CRLF means LF."""
    return data | {key: storable(value).replace("\r\n", "\n") for key, value in data.items() if isinstance(value, str)}
