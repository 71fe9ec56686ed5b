"""One request's way through credentials, faults and rate limits."""

import json
import os
import re
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.standin import graph
from tests.standin.rest import Rest
from tests.standin.store import Store

TIMEOUT = "Something went wrong while executing your query. This may be the result of a timeout."
POLICY = "The organization forbids access via a personal access token (classic)."
NO_ISSUE_TYPES = {"message": "Field 'issueType' doesn't exist on type 'Issue'", "locations": []}
SCOPES = {"type": "INSUFFICIENT_SCOPES", "message": "The 'combinedSlug' field requires the scope read:org."}


@dataclass
class Fault:
    """422, 500, 502, 504, html, secondary, primary, timeout, partial, drop or truncate. The last two apply first."""

    kind: str
    times: int = 1  # in a row...
    every: int = 0  # ...or else every so many requests
    skip: int = 0
    path: str = ""
    status: int = 403
    wait: int | None = 0  # Retry-After, or seconds to the reset
    above: int = 0  # a timeout, or a partial answer, strikes pages larger than this
    applied: bool = False  # the request takes effect before a 500, 502 or 504
    verb: str = ""
    seen: int = 0

    def strikes(self, path, page):
        if self.path not in path or (self.kind in ("timeout", "partial") and page <= self.above):
            return False
        self.seen += 1
        turn = self.seen - self.skip
        return turn > 0 and (turn % self.every == 0 if self.every else turn <= self.times)


class GitHub(Store):
    """Any token works, except that `bad` is refused, `readonly` cannot write, and `noorg` cannot see teams."""

    def __init__(self, tls=None):
        super().__init__()
        self.requests = []  # "VERB /path", without git's
        self.faults, self.struck = [], Counter()
        self.limit = None  # replaces 60 requests without a token and 5,000 with
        self.latency = 0
        self.api_versions = {"2022-11-28"}  # a request must name one, since the default is not modelled
        self.poisoned = set()  # (part, number) on which GraphQL times out; "title" stands for the thread itself
        self.max_parts = None  # GraphQL times out if a query reads more parts of threads than this
        self.parts_read, self.timeouts = [], 0  # by GraphQL: (part, number), and how many queries it gave up
        self.knows_issue_types = True
        self.refusing = set()  # owners whose repositories refuse every token
        self.most_at_once, self._at_once = 0, 0  # requests that were being answered at the same time
        self.hidden = set()  # (part, number) that the token may not see
        self._used, self._resets_at, self._planned = Counter(), time.time() + 3600, []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Bound", (Handler,), {"github": self}))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith(("GET", "POST /graphql"))]

    def upsert(self, name, number, **fields):
        with self._lock:
            return super().upsert(name, number, **fields)

    def serve_git(self, name, git_dir):
        self.repo(name).git_dir = str(git_dir)

    def after(self, requests, change):
        """Call `change` once so many more requests have been answered."""
        self._planned.append((len(self.requests) + requests, change))

    def next_hour(self):
        self._used.clear()
        self._resets_at = time.time() + 3600

    def answer(self, verb, path, query, token, body):
        """The status, the JSON or bytes, the headers, and the kind of fault to deliver them with."""
        with self._lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.latency)
        with self._lock:
            self._at_once -= 1
            page = int(found[1]) if (found := re.search(r"first: (\d+)", body.get("query", ""))) else 0
            fault = next(
                (fault for fault in self.faults if fault.verb in ("", verb) and fault.strikes(path, page)), None
            ) or Fault("")
            self.struck[fault.kind] += 1
            status, data, headers = self._metered(verb, path, query, token, body, fault)
            self.requests.append(f"{verb} {path}")
            for change in [change for due, change in self._planned if due == len(self.requests)]:
                change()
            return status, data, headers, fault.kind

    def _metered(self, verb, path, query, token, body, fault):
        if token == "bad" or (not token and verb != "GET"):
            return 401, {"message": "Bad credentials"}, {}
        if refusal := _refusal(fault):
            if fault.applied:
                self._metered(verb, path, query, token, body, Fault(""))
            return refusal
        if time.time() >= self._resets_at:
            self.next_hour()
        resource, limit = "graphql" if path == "/graphql" else "core", self.limit or (5000 if token else 60)
        if fault.kind == "primary":
            self._used[token, resource], self._resets_at = limit, time.time() + fault.wait
        spent = self._used[token, resource] >= limit
        self._used[token, resource] += not spent and path != "/rate_limit"
        if path == "/rate_limit":
            left = {name: limit - self._used[token, name] for name in ("core", "graphql")}
            budgets = {name: {"limit": limit, "remaining": left[name], "reset": int(self._resets_at)} for name in left}
            status, data, headers = 200, {"resources": budgets}, {}
        elif spent and resource == "graphql":
            status, data, headers = 200, {"errors": [{"type": "RATE_LIMITED", "message": "Rate limit exceeded"}]}, {}
        elif spent:
            status, data, headers = fault.status, {"message": "API rate limit exceeded"}, {}
        elif token and self._refuses(path + body.get("query", "")):
            error = {"type": "FORBIDDEN", "path": ["repository"], "message": POLICY}
            refusal = (
                (200, {"data": {"repository": None}, "errors": [error]}) if resource == "graphql" else (403, error)
            )
            status, data, headers = *refusal, {}
        elif resource == "graphql":
            status, data, headers = self._graph(body["query"], token, fault)
        elif token == "readonly" and verb != "GET":
            status, data, headers = 403, {"message": "Resource not accessible by personal access token"}, {}
        else:
            status, data, headers = Rest(self.seen_with(token), self.url, verb, path, query, body).answer()
        meter = {"Limit": limit, "Remaining": limit - self._used[token, resource], "Reset": int(self._resets_at)}
        return status, data, headers | {f"X-RateLimit-{k}": v for k, v in (meter | {"Resource": resource}).items()}

    def _refuses(self, request):
        repos = (repo for repo in self.repos.values() if repo.name.partition("/")[0] in self.refusing)
        return any(str(repo.id) in request or repo.name in request.replace('", name: "', "/") for repo in repos)

    def _graph(self, text, token, fault):
        def on_read(part, number, size):
            read.append((part, number))
            if (part, number) in self.hidden:
                raise graph.Problem("FORBIDDEN", "Resource not accessible by personal access token")
            if fault.kind == "partial" and part in ("comments", "files") and number % 2:
                raise graph.Problem("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.")

        if token == "noorg" and "on Team" in text:
            return 200, {"errors": [SCOPES]}, {}
        if "issueType" in text and not self.knows_issue_types:
            return 200, {"errors": [NO_ISSUE_TYPES]}, {}
        read = []
        answer = graph.answer(self.seen_with(token), text, on_read)
        if self.poisoned.intersection(read) or (self.max_parts and len(read) > self.max_parts):
            self.timeouts += 1
            return _refusal(Fault("timeout"))
        self.parts_read += read
        return 200, answer, {}


def _refusal(fault):
    wait = {} if fault.wait is None else {"Retry-After": fault.wait}
    slow_down = {"message": "You have exceeded a secondary rate limit."}
    return {
        "422": (422, {"message": "Sorry, this diff is taking too long to generate."}, {}),
        "500": (500, b"", {}),
        "502": (502, b"<h1>502 Bad Gateway</h1>", {}),
        "504": (504, {"message": "We couldn't respond to your request in time."}, {}),
        "html": (200, b"<h1>Sign in to this network</h1>", {}),
        "timeout": (502, {"data": None, "errors": [{"message": TIMEOUT}]}, {}),
        "secondary": (fault.status, {"errors": [slow_down]} if fault.status == 200 else slow_down, wait),
    }.get(fault.kind)


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if found := re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack)", url.path):
            return self.reply(*self.git(self.github.repos.get(found[1].lower()), found[2], url.query, body))
        if url.path.startswith("/repos") and self.headers.get("X-GitHub-Api-Version") not in self.github.api_versions:
            return self.reply(410, {"message": "This API version is not supported."}, {})
        token, query = self.headers.get("Authorization", "").partition(" ")[2], dict(parse_qsl(url.query))
        return self.reply(*self.github.answer(self.command, url.path, query, token, json.loads(body or "{}")))

    do_POST = do_DELETE = do_PATCH = do_PUT = do_GET

    def reply(self, status, data, headers, fault=""):
        body = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.close_connection |= fault in ("drop", "truncate")
        if fault != "drop":
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if fault == "truncate" else body)

    def git(self, repo, path, query, body):
        if not repo or not repo.git_dir:
            return 404, b"", {}
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": repo.git_dir,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "REQUEST_METHOD": self.command,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        options = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"]
        done = subprocess.run(["git", *options, "http-backend"], input=body, env=environment, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), content, headers

    def log_message(self, *_):
        pass
