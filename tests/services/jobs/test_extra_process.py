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
