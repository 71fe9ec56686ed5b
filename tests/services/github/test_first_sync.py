"""A first sync ends: pages that GitHub can serve, no more than matters, and a true estimate."""

from datetime import date, timedelta

import pytest

from tests.standin.sample import START, fill
from triage.models import Item, Repository
from triage.models.github import Walk
from triage.queries.first_sync import first_syncs
from triage.services.github.job import read_all_again
from triage.services.items.decide import Changes, decide
from triage.sources import load_sources

DOCS, TOOLS = "acme/docs", "acme/tools"
MONOREPO = {"repo": DOCS, "docs": ["/hip/docs/"], "scope": {"paths": ["/hip/"], "words": ["hip"]}}
TALK = {"comments": [{"body": "Why?"}], "updated_at": START}


def pull(github, number, *paths, **fields):
    github.upsert(DOCS, number, kind="pull", files=[{"path": path} for path in paths], **TALK | fields)


@pytest.mark.parametrize("max_parts", [150, 400])
def test_a_source_meets_two_timeouts_at_most_and_remembers_the_size(site, github, max_parts):
    fill(github, DOCS, 130, kind="pull", state="merged")
    fill(github, DOCS, 40, start=131, kind="pull", state="open")
    github.max_parts = max_parts
    site.run()
    assert (Item.objects.count(), site.job().error) == (170, "")
    assert 1 <= (timeouts := github.timeouts) <= 2
    site.pass_time(hours=1)
    site.run()
    assert github.timeouts == timeouts


def test_in_a_monorepo_only_conversations_in_scope_are_fetched(site, github):
    site.configure(MONOREPO)
    pull(github, 1, "hip/docs/a.md", mergeable="CONFLICTING", assignees=["mira"])
    pull(github, 2, "blas/a.c", closes=[4], assignees=["sam"])
    pull(github, 3, *(f"blas/{n}.c" for n in range(100)), "hip/a.c", state="merged")
    github.upsert(DOCS, 4, title="The HIP guide is wrong", **TALK)
    github.upsert(DOCS, 5, title="The BLAS guide is wrong", **TALK)
    github.upsert(DOCS, 6, title="Nobody has answered this", updated_at=START)
    site.run()
    assert {number for part, number in github.parts_read if part == "comments"} == {1, 3, 4}
    assert [site.item(n).thread.unread for n in range(1, 7)] == [(), ("comments",), (), (), ("comments",), ()]
    assert (site.item(4).fixed_by, site.item(2).thread.assignees) == (["acme/docs#2"], ("sam",))
    assert len(site.run()) == 1

    ours = [site.item(number).thread for number in (1, 3, 4)]
    site.configure({"repo": DOCS})
    read_all_again([DOCS])
    site.run()
    assert [site.item(number).thread for number in (1, 3, 4)] == ours


def test_an_outline_that_a_person_calls_docs_is_read_whole_and_stays_so(site, github, maintainer):
    site.configure(MONOREPO)
    pull(github, 1, "blas/a.md")
    site.run()
    decide(maintainer, [site.item(1)], Changes(category="clarification"))
    Item.objects.update(analysis_due_at=None)
    site.run()
    assert site.item(1).thread.comments[0].body == "Why?"
    github.change_quietly(DOCS, 1, mergeable="CONFLICTING")
    site.pass_time(hours=1)
    site.run()
    assert (site.item(1).thread.unread, site.item(1).thread.conflicts) == ((), True)


def test_an_outline_keeps_a_conversation_that_was_read_before(site, github):
    pull(github, 1, "blas/a.md")
    site.run()
    before = site.data()
    site.configure(MONOREPO)
    site.pass_time(hours=1)
    site.run()
    assert site.data() == before


def test_keep_older_reads_what_is_in_scope_once_and_last(site, github):
    site.configure(MONOREPO | {"history_since": date(2025, 1, 1), "keep_older": True})
    pull(github, 1, "hip/docs/a.md", state="merged")
    pull(github, 2, "hip/a.c", state="merged")
    pull(github, 3, "blas/a.c", state="merged")
    pull(github, 4, "blas/a.c", state="merged", closes=[5])
    github.upsert(DOCS, 5, title="HIP is wrong", state="closed", **TALK)
    github.upsert(DOCS, 6, title="BLAS is wrong", state="closed", **TALK)
    pull(github, 7, "hip/a.c", state="merged", updated_at=START + timedelta(days=500))
    site.run()
    unread = {item.number: item.thread.unread for item in Item.objects.order_by("id")}
    assert unread == {7: (), 1: (), 2: ("comments",), 4: ("comments",), 5: ()}
    assert next(iter(unread)) == 7
    assert len(site.run()) == 1
    site.pass_time(days=31)
    site.run()
    assert [item.number for item in Item.objects.filter(sighting__read_at__gt=site.days_ago(1))] == [7]


def test_the_default_sources_leave_out_nothing_that_is_in_scope():
    limited = [source for source in load_sources().values() if source.history_since and source.keep_older]
    assert {"intel/llvm", "ROCm/rocm-systems"} <= {source.repo for source in limited}


def walks(name, **lists):
    repository = Repository.objects.get(source_name=name)
    for list_name, fields in lists.items():
        Walk.objects.create(repository=repository, name=list_name, **{"active": True} | fields)
    return repository


def test_the_estimate_goes_by_measured_speed_and_counts_the_other_sources_turns(site, client):
    site.configure({"repo": DOCS}, {"repo": TOOLS})
    big = walks(DOCS, closed_pulls={"total": 19_000, "read": 1000, "seconds": 200})
    small = walks(TOOLS, closed_pulls={"total": 3000, "since": START})
    found = first_syncs([big, small])
    assert [found[each.id].time_left for each in (big, small)] == [timedelta(minutes=70), timedelta(minutes=20)]
    Repository.objects.update(private=False)
    page = client.get("/sources").text
    assert "1,000 of 19,000 issues and pull requests read. About 70 minutes to go" in page
    assert "0 of at most 3,000 issues and pull requests read. Up to 20 minutes to go" in page
    assert client.get("/api/v1/sources").json()["sources"][0]["first_sync"]["left"] == 18_000


def test_there_is_no_estimate_before_a_measurement_and_none_after_the_end(site, github):
    fill(github, DOCS, 90, kind="pull", state="merged")
    repository = Repository.objects.get(source_name=DOCS)
    site.run(steps=1)
    assert first_syncs([repository])[repository.id].summary.endswith("The time it takes is not known yet.")
    site.run(steps=4, ask=False)
    going = first_syncs([repository])[repository.id]
    assert (going.read, going.left, going.time_left > timedelta(0)) == (40, 50, True)
    site.run(ask=False)
    assert first_syncs([repository]) == {}
