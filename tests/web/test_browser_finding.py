"""Naming items, files and pages in a browser, as people really type them."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import HIP, fresh, make_item
from tests.web.auth.test_github_sign_in import hub  # noqa: F401
from triage.models import Section
from triage.services.people.accounts import sign_in_path

OPENCL = "KhronosGroup/OpenCL-Docs"


def test_search_and_duplicate_take_the_name_that_the_page_prints(signed_in_page):
    page, item, original = signed_in_page, make_item(1), make_item(2, repo=OPENCL)
    page.goto("/queue")
    page.keyboard.type("/OpenCL-Docs#2\n")
    expect(page.locator("#list .row")).to_have_count(1)
    page.goto(item.get_absolute_url())
    page.keyboard.type("dOpenCL-Docs#2\n")
    expect(page.locator("#toasts")).to_contain_text(f"duplicate of {original}")


def test_a_file_without_a_mirror_can_be_the_place(signed_in_page):
    page, item = signed_in_page, make_item(1, repo="intel/llvm")
    page.goto(item.get_absolute_url())
    page.keyboard.type("wsycl/doc/Guide.md")
    page.get_by_role("button", name="sycl/doc/Guide.md").click()
    expect(page.locator("#toasts")).to_contain_text("chose the place “sycl/doc/Guide.md”")
    assert [(place.repo, place.path) for place in fresh(item).places.all()] == [("intel/llvm", "sycl/doc/Guide.md")]


def test_the_picker_offers_the_specification_first(signed_in_page):
    for path, heading in (("xml/cl.xml", "clFinish"), ("api/queues.asciidoc", "Queues > clFinish")):
        Section.objects.create(repo=OPENCL, commit="c" * 40, path=path, heading=heading, start_line=1, end_line=9)
    signed_in_page.goto(make_item(1, repo=OPENCL).get_absolute_url())
    signed_in_page.keyboard.type("wclFinish")
    expect(signed_in_page.locator("#item-sections .option")).to_contain_text(["queues.asciidoc", "cl.xml"])


def test_the_map_goes_to_a_line_and_not_to_another_repository(page, sections):
    def search(text):
        page.goto("/map")
        page.locator("#file").fill(text)
        page.keyboard.press("Enter")

    search("guide.rst:42")
    expect(page.locator(":target h3")).to_have_text("Streams")
    search("https://github.com/intel/llvm/blob/sycl/docs/guide.rst")
    expect(page.locator("h1")).to_have_text("Which file?")


@pytest.mark.parametrize("way", ["link", "password", "github"])
def test_signing_in_leads_to_the_page_that_was_asked_for(page, maintainer, hub, settings, live_server, way):  # noqa: F811
    def approve(route):
        asked = parse_qs(urlsplit(route.fetch(max_redirects=0).headers["location"]).query)
        back = f"/sign-in/github/callback?{urlencode({'code': 'Ola', 'state': asked['state'][0]})}"
        route.fulfill(status=302, headers={"location": back})

    maintainer.set_password("a long secret")
    maintainer.save()
    settings.REQUIRE_SIGN_IN = True
    page.route("**/sign-in/github", approve)
    page.goto("/queue?project=HIP&kind=pull")
    expect(page.get_by_role("link", name="Sign in")).to_have_count(0)
    page.goto("/sign-in")
    if way == "link":
        page.goto(sign_in_path(maintainer))
    elif way == "password":
        page.locator("[name=username]").fill(maintainer.username)
        page.locator("[name=password]").fill("a long secret")
        page.keyboard.press("Enter")
    else:
        page.get_by_role("button", name="Sign in with GitHub").click()
    expect(page).to_have_url(f"{live_server.url}/queue?project=HIP&kind=pull")


def test_an_example_on_the_apis_page_works_as_it_stands(page):
    page.goto("/api/v1/docs")
    route = page.locator(".opblock", has=page.locator("[data-path='/api/v1/analyze']"))
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    expect(route.locator("textarea")).to_contain_text(HIP)
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")


def test_signing_in_keeps_the_filters_that_were_chosen_on_the_page(page, maintainer, live_server):
    page.goto("/queue")
    page.click("#state-closed")
    expect(page.locator("#state-closed")).to_have_attribute("aria-current", "true")
    page.get_by_role("link", name="Sign in").click()
    expect(page.locator("[name=password]")).to_be_visible()
    page.goto(sign_in_path(maintainer))
    expect(page).to_have_url(f"{live_server.url}/queue?state=closed")
