from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import missing
from triage.demo.script import FOLDER
from triage.lint.examples.clang import find_clang
from triage.models import Item, Job
from triage.models.changes import MergeCheck, PullChanges
from triage.models.matches import LikelyFix
from triage.queries.defects import defects_of, tip_defects
from triage.queries.planning import CallPlan
from triage.queries.related import related
from triage.services.database.setup import register_sources
from triage.services.docs.mirror_cache import mirror_of
from triage.services.github.demo_collector import collect_sample
from triage.services.items.decide import Changes, decide
from triage.services.jobs import scheduler
from triage.sources import load_sources
from triage.vocabulary import Category, Status

pytestmark = pytest.mark.slow

HIP = "sample-org/hip"


@pytest.fixture
def demo(db, data_dir, settings):
    settings.DEMO, settings.FILE_SOURCES = True, load_sources(FOLDER / "sources.toml")
    register_sources()
    return settings.FILE_SOURCES


def run_pipeline(names):
    for name in names:
        collect_sample(name)
    for job in ("mirror", "analyze", "match", "changes", "blockers", "topics"):
        while scheduler.run_next(Job.objects.filter(name=job, key__in=list(names))):
            pass
    assert not Job.objects.exclude(error="")


def hip(number):
    return Item.objects.find(HIP, number)


def test_the_sample_shows_everything_through_the_real_pipeline(demo):
    run_pipeline(demo)
    assert set(Item.objects.values_list("status", flat=True)) == set(Status)
    assert set(Item.objects.values_list("category", flat=True)) == set(Category)
    assert hip(209).places.first().path == "docs/reference/cpp_language_extensions.rst"
    assert (hip(223).status, hip(223).fixed_by) == ("probably_fixed", [])
    assert hip(230).status == "needs_triage"  # its sentence was only reflowed
    assert [relation.item.number for relation in related(hip(234)).overlaps] == [235]
    assert [relation.item.number for relation in related(hip(239)).duplicates] == [238]
    assert Item.objects.find("sample-org/hip-classic", 88).fixed_by == [f"{HIP}#231"]
    confident = {(fix.issue.number, fix.pull and fix.pull.number) for fix in LikelyFix.objects.to_review()}
    assert {(621, 625), (626, 628)} <= confident
    assert set(MergeCheck.objects.values_list("applies", flat=True)) == {"clean", "conflict", "already_applied"}
    assert any(changes.only_reformats for changes in PullChanges.objects.all())
    assert PullChanges.objects.filter(words_moved__gt=0, callout_count__gt=0).exists()
    plan = CallPlan("SYCL")
    assert all([plan.topics, plan.proposals, plan.actions, plan.blocked])
    assert not Item.objects.filter(updated_at__gt=timezone.now())


def test_the_samples_defects_are_those_that_it_was_given(demo):
    if not find_clang():
        missing("clang")
    run_pipeline([HIP])
    while scheduler.run_next(Job.objects.filter(name__in=["sections", "lint"], key=HIP)):
        pass
    found = {(defect.path.rpartition("/")[2], defect.kind) for defect in tip_defects([HIP])}
    in_faq = {("faq.md", kind) for kind in ("symbol", "doubled", "article", "reference", "compile")}
    assert found == in_faq | {("memory.rst", "compile"), ("saxpy.rst", "spelling")}
    assert [defect.kind for defect in defects_of(hip(239)).reported] == ["compile"]


def test_another_day_moves_the_dates_and_keeps_the_decisions(demo, maintainer, monkeypatch):
    run_pipeline([HIP])
    decide(maintainer, [hip(241)], Changes(category="new_content", status="parked"))
    decide(maintainer, [hip(235)], Changes(snooze="activity"))
    filed, changed = hip(241).created_at, hip(242).changed_at
    collect_sample(HIP)
    assert hip(242).changed_at == changed

    later = timezone.now() + timedelta(days=30)
    monkeypatch.setattr(timezone, "now", lambda: later)
    run_pipeline([HIP])
    assert (hip(241).created_at, hip(241).category, hip(241).status) == (filed + timedelta(30), "new_content", "parked")
    assert hip(235).snoozed
    assert hip(223).status == "probably_fixed" and later - hip(223).waiting_since < timedelta(days=10)
    assert mirror_of(demo[HIP]).has([hip(234).thread.head_sha])
