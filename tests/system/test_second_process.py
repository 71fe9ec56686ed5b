"""`sync` with the second process of the analysis lane, which here starts at once."""

import os
import signal
import subprocess
import sys

import pytest

from tests.servers import until

EAGER_SYNC = """
import signal, sys, workers
from triage import cli
from triage.services.jobs import extra_process, threads

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell has tests in the background ignore it
extra_process.MIN_SECONDS_BEHIND, threads.has_two_cores = 0, lambda: True
sys.argv = ["doc-triage", "sync"]
cli.main()
"""


def commands_in_group(leader):
    """By process id, without those that have ended."""
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,pgid=,stat=,args="], text=True)
    rows = [line.split(maxsplit=3) for line in listing.splitlines()]
    return {int(pid): command for pid, group, state, command in rows if int(group) == leader.pid and state[0] != "Z"}


def start(site):
    """Return the sync and the id of its second process."""
    sync = site.spawn(sys.executable, "-c", EAGER_SYNC)
    [extra] = until(lambda: [pid for pid, command in commands_in_group(sync).items() if "workers.extra" in command])
    return sync, extra


def test_the_first_process_takes_over_from_a_killed_one(site, clean_results):
    sync, extra = start(site)
    until(lambda: "left to analyse" in site.log or sync.poll() is not None)
    assert not any(site.env["GITHUB_TOKEN"] in command for command in commands_in_group(sync).values())
    os.kill(extra, signal.SIGKILL)
    assert sync.wait() == 0, site.log
    assert site.results() == clean_results()


def test_ctrl_c_ends_both_without_a_traceback(site):
    sync, _ = start(site)
    os.killpg(sync.pid, signal.SIGINT)
    assert sync.wait() == 130
    until(lambda: not commands_in_group(sync))
    assert "Traceback" not in site.log


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_it_does_not_outlive_the_first(site, ending):
    sync, _ = start(site)
    sync.send_signal(ending)
    assert sync.wait() == -ending
    until(lambda: not commands_in_group(sync))
