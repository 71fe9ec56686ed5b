import pytest

from triage.services.jobs import extra_process
from triage.services.jobs.extra_process import ExtraProcess


@pytest.mark.slow
def test_it_starts_only_for_a_backlog_and_ends_with_its_parent(monkeypatch, tmp_path):
    started, start = [], extra_process._start
    monkeypatch.setenv("TRIAGE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", "")
    monkeypatch.setattr(extra_process, "_start", lambda keys: started.append(start(keys)) or started[-1])
    monkeypatch.setattr(extra_process, "MAX_SECONDS_TO_END", 120)
    extra = ExtraProcess()
    extra.follow({}, jobs_in_lane=1)
    extra.follow({}, jobs_in_lane=5)
    assert not started
    monkeypatch.setattr(extra_process, "MIN_SECONDS_BEHIND", 0)
    extra.follow({}, jobs_in_lane=5)
    extra.follow({}, jobs_in_lane=5)
    extra.end()
    assert [process.returncode for process in started] == [0]


def test_one_that_cannot_be_started_costs_only_a_warning(monkeypatch, caplog):
    monkeypatch.setattr("sys.executable", "/no/such/python")
    monkeypatch.setattr(extra_process, "MIN_SECONDS_BEHIND", 0)
    extra = ExtraProcess()
    extra.follow({}, jobs_in_lane=5)
    extra.follow({}, jobs_in_lane=5)
    assert not extra.is_running
    assert caplog.text.count("A second process cannot be started") == 1


@pytest.mark.parametrize(("allowed", "expected"), [({3}, False), ({0, 3}, True)])
def test_only_the_cores_that_it_may_use_count(monkeypatch, allowed, expected):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: allowed, raising=False)
    assert extra_process.has_two_cores() is expected
