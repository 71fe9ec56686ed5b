"""docs/reference/api.md says what is so."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import HIP, make_item, missing
from triage.api import limits
from triage.api.urls import api
from triage.models import Decision, Section
from triage.models.digests import Subscription
from triage.records import Location
from triage.services.items import decide

PAGE = (Path(__file__).parents[2] / "docs" / "reference" / "api.md").read_text()


def test_the_examples_run(live_server, transactional_db, sources, token):
    if not (shutil.which("curl") and shutil.which("sh")):
        missing("curl")
    path = "docs/how-to/memory.rst"
    Section.objects.create(repo=HIP, commit="a" * 40, path=path, heading="Memory", start_line=1, end_line=9)
    for number in (3428, 3695, 3904):
        make_item(number, places=[Location(repo=HIP, path=path)], body="sycl::queue::wait")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).replace("limit=100", "limit=2")
    programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {"API": f"{live_server.url}/api/v1", "TOKEN": token, "PATH": programs}

    done = subprocess.run(["sh", "-eu"], input=script, env=variables, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count('{"count":3,"next":') == 5  # three lists, and the walk's two pages
    fields = ["category", "note", "category", "add_place", "priority", "priority", "undo", "undo"]
    assert list(Decision.objects.values_list("field", flat=True)) == fields
    assert Subscription.objects.get().projects == ["SYCL"]


def test_the_table_has_every_route(sources):
    table = PAGE.partition("## Routes")[2].replace("ITEM", "/items/{owner}/{repo}/{number}")
    written = {
        (method, path) for methods, path in re.findall(r"`((?:[A-Z]+ )+)(/[^`]*)`", table) for method in methods.split()
    }
    paths = api.get_openapi_schema()["paths"]
    assert written == {(method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]}


def test_the_stated_limits_are_the_real_ones():
    stated = set(re.findall(r"\d[\d,]*\d", PAGE.partition("## Errors and limits")[2]))
    rates = (rate.limit for rate in (limits.REQUESTS, limits.ANALYSES, limits.ANONYMOUS_ANALYSES))
    real = (*rates, limits.MAX_BODY_BYTES, limits.MAX_PAGE_SIZE, decide.MAX_ITEMS, decide.MAX_NOTE_LENGTH)
    assert {f"{limit:,}" for limit in real} <= stated
