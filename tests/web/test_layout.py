"""Nothing is cut off or covered, on any page of the demo and at any width."""

from pathlib import Path

import pytest

from tests.demo.test_sample import demo, run_pipeline  # noqa: F401
from triage.models import Job, Repository, Section, User
from triage.services.docs.sections import store_sections
from triage.services.jobs import scheduler
from triage.services.patches import picking

WIDTHS = (360, 390, 768, 820, 1024, 1100, 1280)
FIND_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
VIEW = "status=needs_triage&status=confirmed"
NOT_IN_THE_NAVIGATION = (
    *("/items/sample-org/hip/209", "/items/sample-org/hip/234", "/items/sample-org/hip/234/changes"),
    *("/items/sample-org/hip/209/brief", "/replies/review?step=to_close", "/replies/templates"),
    *("/agenda/SYCL", "/call/SYCL", "/minutes/SYCL", "/sources/maintainers", "/digest/subscription", "/digest/lists"),
)


def faults_at_each_width(page):
    faults = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 740})
        page.wait_for_function("() => !document.querySelector('[inert]')")
        faults += [f"{page.url} at {width}: {fault}" for fault in page.evaluate(FIND_FAULTS)]
    return faults


def test_the_check_finds_what_is_cut_off_or_covered(queue_page):
    queue_page.evaluate("() => (document.querySelector('.list-head').style = 'width: 20px; overflow: hidden')")
    queue_page.evaluate("() => (document.querySelector('#toasts').style = 'position: fixed; inset: 0 0 auto')")
    faults = "\n".join(queue_page.evaluate(FIND_FAULTS))
    assert "cuts off its contents" in faults and "is covered" in faults and "the menu of" in faults
    assert "breaks the word “items”" in faults


@pytest.mark.usefixtures("transactional_db")
def test_every_page_fits_every_width(demo, signed_in_page, maintainer):  # noqa: F811
    page = signed_in_page
    run_pipeline(demo)
    User.objects.update(is_staff=True)
    maintainer.views.create(name="Everything that we must look at before the next release call", query=VIEW)
    while scheduler.run_next(Job.objects.filter(name__in=["lint", "passages", "releases", "patches"])):
        pass
    store_sections("sample-org/hip")
    section = Section.objects.filter(repo="sample-org/hip").first()
    lines = range(section.start_line, section.end_line + 1)
    edit = picking.begin_edit(maintainer, Repository.objects.named(section.repo), section.path, lines, "", None)
    page.goto("/queue")
    page.keyboard.type("jx")
    faults = faults_at_each_width(page)
    addresses = [link.get_attribute("href") for link in page.locator("#navigation a").all()]
    for address in [*addresses, *NOT_IN_THE_NAVIGATION, edit.get_absolute_url(), f"/map/{section.repo}/{section.path}"]:
        assert page.goto(address).ok, address
        faults += faults_at_each_width(page)
    assert not faults, "\n".join(faults)
