"""An issue's type counts as its labels do."""

from dataclasses import replace

import pytest

from tests.standin.sample import START
from triage.classify import Classifier, in_scope
from triage.records import Thread
from triage.sources import Source

DOCS = "acme/docs"
ISSUE = Thread(repo=DOCS, kind="issue", title="The second step is confusing")


@pytest.mark.parametrize("token", ["any", ""])
def test_the_type_is_stored_apart_from_the_labels(site, github, settings, token):
    settings.GITHUB_TOKEN = token
    github.upsert(DOCS, 1, issue_type="Documentation", updated_at=START)
    site.run()
    assert (site.item(1).thread.issue_type, site.item(1).thread.labels) == ("Documentation", ())


def test_a_server_without_issue_types_is_read_all_the_same(site, github):
    github.knows_issue_types = False
    github.upsert(DOCS, 1, title="Typo", updated_at=START)
    site.run()
    assert (site.item(1).title, site.job().error) == ("Typo", "")


def test_it_brings_an_issue_into_scope():
    source = Source(repo=DOCS, project="Acme", scope={"labels": ["hip docs"]})
    assert (in_scope(ISSUE, source), in_scope(replace(ISSUE, issue_type="HIP Docs"), source)) == (False, True)


def test_it_weighs_as_much_as_the_label_and_not_twice_beside_it():
    source, classifier = Source(repo=DOCS, project="Acme", category_labels={"documentation": "docs"}), Classifier.load()

    def verdict(**marks):
        label = classifier.classify(replace(ISSUE, **marks), source)
        return label.category, label.confidence

    labelled = verdict(labels=("documentation",))
    assert verdict() != labelled == verdict(issue_type="Documentation")
    assert verdict(labels=("documentation",), issue_type="Documentation") == labelled
