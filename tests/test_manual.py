"""The manual's links lead somewhere, and its tables are complete."""

import re
from pathlib import Path

import pytest

from triage.services.jobs.kinds import JOBS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")]


def anchors_of(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings_that_exist(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    dead = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            dead.append(f"{path}#{anchor}")
    assert dead == []


def test_the_table_of_jobs_has_each_job_in_its_lane():
    rows = re.findall(r"^\| `(\w+)` \|.*\| `(\w+)` \|", (ROOT / "docs/internals/jobs.md").read_text(), re.MULTILINE)
    assert dict(rows) == {name: kind.lane for name, kind in JOBS.items()}
