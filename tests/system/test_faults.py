"""After each fault, and the pass that follows, the data equals that of a clean sync."""

import random
import shutil
import time

from tests.servers import until
from tests.system.product import GUIDE, PAGE, THREADS, git


def test_syncs_killed_at_random_moments(site, hub, clean_results):
    moments = random.Random(8)
    for _ in range(4):
        goal, sync = len(hub.requests) + 2, site.spawn(*site.program, "sync")
        until(lambda: len(hub.requests) >= goal or sync.poll() is not None)  # noqa: B023
        time.sleep(moments.uniform(0, 0.8))
        site.kill(sync)
        site.run("shell", "-c", "Job.objects.update(leased_until=None)")  # as 20 seconds would
    site.run("sync")
    assert site.results() == clean_results()


def test_two_syncs_at_once_on_a_new_folder(site, clean_results):
    both = [site.spawn(*site.program, "sync") for _ in range(2)]
    assert [sync.wait() for sync in both] == [0, 0], site.log
    assert site.results() == clean_results()


def test_a_corrupt_mirror_a_deleted_one_and_a_force_push(site, origin, clean_results):
    site.run("sync")
    before, mirrors = site.results(), site.folder / "data/mirrors"
    for file in mirrors.rglob("objects/*/*"):
        file.unlink()
        file.write_text("ruined")
    site.run("sync")
    assert site.results() == before
    shutil.rmtree(mirrors)
    site.run("sync")
    assert site.results() == before
    (origin / "docs/messages.rst").write_text("Start\n=====\n\nWelcome.\n\n" + PAGE)
    git(origin, "commit", "--all", "--amend", "-m", "Start over")
    site.run("sync")
    assert site.results() == clean_results() != before


def test_extreme_threads_and_files(site, hub, origin):
    (origin / "docs/huge.rst").write_text("Filler words without an end. " * 700_000)
    git(origin, "add", ".")
    git(origin, "commit", "-m", "Add a huge page")
    hub.upsert(GUIDE, 901, state="open", title="Docs\0 typo", body="> `a::b` [x](y " * 4333 + "\0")
    hub.upsert(
        GUIDE, 902, state="open", kind="pull", title="Reflow", files=[{"path": f"docs/{n}.rst"} for n in range(3000)]
    )
    site.run("sync")
    results = site.results()
    assert len(results) == sum(THREADS.values()) + 2
    assert {item["analysis_state"] for item in results.values()} == {"done"}
    assert results[f"{GUIDE}#901"]["title"] == "Docs typo"
    assert results[f"{GUIDE}#902"]["thread"].count('"path"') == 3000
    site.up()
    assert site.get(f"/items/{GUIDE}/901").ok and site.get(f"/items/{GUIDE}/902").ok
