import pytest

from tests.support import HIP, days_ago, fresh, store, thread
from triage.classify import Classifier, FixLabel
from triage.records import Ref
from triage.services.analysis import job
from triage.services.items.decide import Changes, decide
from triage.vocabulary import Category

pytestmark = pytest.mark.usefixtures("sources")
FIX = {"kind": "pull", "title": "docs: fix a typo in the FAQ", "body": "Fixes #1"}


def label(item):
    while job.analyze_due(item.repository.source_name):
        pass
    return fresh(item).analysis.label


def label_with(issue, fix):
    return Classifier.load().classify(issue.thread, issue.repository.source, fixes=[fix])


@pytest.fixture
def issue():
    return store(thread(1, title="The FAQ", body="Have a look at the second answer."))


def test_an_issue_is_classified_again_when_its_fix_comes_and_goes(issue):
    alone = label(issue)
    fix = label(store(thread(2, **FIX)))
    assert label(issue) == label_with(issue, FixLabel(2, fix.category, fix.confidence)) != alone
    store(thread(2, **FIX, state="closed", updated_at=days_ago(0)))
    assert label(issue) == alone


def test_a_persons_category_for_the_fix_is_the_one_that_counts(issue, maintainer):
    pull = store(thread(2, **FIX))
    before = label(issue)
    decide(maintainer, [fresh(pull)], Changes(category="semantic_error"))
    assert label(issue) == label_with(issue, FixLabel(2, Category.SEMANTIC_ERROR, 1)) != before


def test_a_fix_in_another_repository_is_not_named(issue):
    alone = label(issue)
    label(store(thread(2, repo="KhronosGroup/SYCL-Docs", **FIX | {"body": "", "closes": (Ref(HIP, 1),)})))
    assert fresh(issue).fixed_by == ["KhronosGroup/SYCL-Docs#2"]
    assert label(issue) == alone
