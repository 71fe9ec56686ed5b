"""Chromium, for tests that import these fixtures. A page's console errors fail its test."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support import missing

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since Playwright keeps an event loop running in this thread."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(request, browser, live_server, sources):
    """Parametrize it indirectly for other options of the browser's context."""
    options = {"viewport": {"width": 1440, "height": 900}} | getattr(request, "param", {})
    context = browser.new_context(base_url=live_server.url, **options)
    page = context.new_page()
    page.errors = []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith((live_server.url, "data:")) or page.errors.append(sent.url))
    yield page
    context.close()
    assert not page.errors, page.errors


@pytest.fixture
def signed_in_page(page, live_server, signed_in):
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": signed_in.cookies[name].value, "url": live_server.url}])
    return page


def opened(page, number):
    expect(page.locator("#pane:not([inert]) h1")).to_have_text(f"Report {number}")


def says(page, words):
    expect(page.locator("#toasts")).to_contain_text(words)


def saved(page):
    """Wait until the server has answered every save. The page goes on before that."""
    expect(page.locator("html.busy")).to_have_count(0)


class SlowServer:
    """Keeps the page's requests waiting, from now until `answer`."""

    def __init__(self, page):
        self.waiting, self.is_slow, self.failure = [], True, None
        page.route(lambda url: "/static/" not in url, self._receive)

    def _receive(self, route):
        if self.is_slow:
            self.waiting.append(route)
        elif self.failure and route.request.method == "POST":
            status, self.failure = self.failure, None
            route.fulfill(status=status)
        else:
            route.continue_()

    def answer(self, first_with=None):
        """`first_with` is a status, with which the first save fails."""
        self.is_slow, self.failure = False, first_with
        while self.waiting:
            self._receive(self.waiting.pop(0))


def serious_findings(page):
    """What axe-core finds, as one line for each rule that is broken."""
    expect(page.locator("[aria-busy=true]")).to_have_count(0)  # an item is dimmed while it is brought up to date
    violations = Axe().run(page).response["violations"]
    return [
        f"{page.url}: {found['id']} at {[node['target'] for node in found['nodes'][:3]]}"
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]
