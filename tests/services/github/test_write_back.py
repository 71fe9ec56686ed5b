import pytest

from tests.standin import Fault
from tests.standin.sample import START
from triage.models import Decision
from triage.services.items.decide import Changes, decide, undo

DOCS = "acme/docs"
LABELS = {"syntax_error": "Typo", "clarification": "docs/unclear?", "for_discussion": "agenda", "parked": "later"}


class Desk:
    """A maintainer deciding on one issue, with write-back running after each decision."""

    def __init__(self, site, github, maintainer):
        self.site, self.github, self.maintainer = site, github, maintainer

    def mode(self, mode):
        self.site.configure({"repo": DOCS, "write_back": {"mode": mode, "labels": LABELS}})

    def decide(self, **changes):
        decide(self.maintainer, [self.site.item(1)], Changes(**changes))
        self.site.run("write_back", ask=False)

    @property
    def labels(self):
        return list(self.github.repo(DOCS).threads[1]["labels"])

    @property
    def assignees(self):
        return list(self.github.repo(DOCS).threads[1]["assignees"])

    @property
    def trail(self):
        return [write.summary for write in self.site.item(1).writes.all()]


@pytest.fixture
def desk(site, github, maintainer):
    github.upsert(DOCS, 1, labels=["bug"], updated_at=START)
    desk = Desk(site, github, maintainer)
    desk.mode("on")
    site.run()
    return desk


def test_it_is_off_by_default(desk, site):
    site.configure({"repo": DOCS})
    desk.decide(category="syntax_error", owner="mira")
    assert site.run("write_back") == []


def test_decisions_become_labels_and_an_assignee_once(desk, site):
    desk.decide(category="syntax_error", status="for_discussion", owner="mira", note="Private", priority="high")
    assert (desk.labels, desk.assignees) == (["bug", "Typo", "agenda"], ["mira-gh"])
    assert desk.trail == [
        "Added the label “Typo” on GitHub.",
        "Added the label “agenda” on GitHub.",
        "Added the assignee “mira-gh” on GitHub.",
    ]
    assert len(site.server.writes) == 3
    assert site.run("write_back") == []
    site.run("refresh", ask=False)
    assert site.item(1).thread.labels == ("bug", "Typo", "agenda")


def test_a_changed_mind_takes_off_only_what_we_put_on(desk, site, github, maintainer):
    github.upsert(DOCS, 1, labels=["bug", "LATER"], assignees=["sam"])
    desk.decide(category="clarification", status="parked", owner="mira")
    desk.decide(category="syntax_error", status=None, owner=None)
    assert (desk.labels, desk.assignees) == (["bug", "LATER", "Typo"], ["sam"])
    undo(maintainer, [Decision.objects.get(field="category", value="syntax_error")])
    site.run("write_back", ask=False)
    assert desk.labels == ["bug", "LATER", "docs/unclear?"]


def test_a_dry_run_shows_what_turning_it_on_will_do(desk, site, github):
    desk.mode("dry_run")
    desk.decide(category="syntax_error")
    desk.decide(status="confirmed")
    assert (desk.trail, github.writes) == (["Dry run: would add the label “Typo” on GitHub."], [])
    desk.mode("on")
    site.run("write_back")
    assert desk.labels == ["bug", "Typo"]


def test_what_a_person_removed_is_never_put_back(desk, github):
    desk.decide(category="syntax_error", owner="mira")
    github.upsert(DOCS, 1, labels=["bug"], assignees=[])
    desk.decide(category="clarification")
    desk.decide(category="syntax_error")
    assert (desk.labels, desk.assignees) == (["bug"], [])
    assert "Did not add the label “Typo” on GitHub. Somebody removed it there." in desk.trail


def test_nor_is_a_label_that_came_and_went_before_we_looked(desk, github):
    for number in range(60):  # a timeline of several pages
        github.upsert(DOCS, 1, labels=[f"sprint {number}"])
    github.upsert(DOCS, 1, labels=["typo"])
    github.upsert(DOCS, 1, labels=[])
    desk.decide(category="syntax_error")
    assert github.writes == []


def test_a_label_that_a_person_put_back_is_theirs(desk, github):
    desk.decide(category="syntax_error")
    github.upsert(DOCS, 1, labels=[])
    github.upsert(DOCS, 1, labels=["Typo"])
    desk.decide(category=None)
    assert desk.labels == ["Typo"]


@pytest.mark.parametrize("kind", ["drop", "truncate", "502", "secondary", "primary"])
def test_a_failed_write_is_retried_and_made_once(desk, github, kind):
    github.faults = [Fault(kind, path="/labels")]
    desk.decide(category="syntax_error")
    github.faults = [Fault(kind, path="/labels")]
    desk.decide(category=None)
    assert github.struck[kind] == 2
    assert desk.trail == ["Added the label “Typo” on GitHub.", "Removed the label “Typo” on GitHub."]
    assert github.repo(DOCS).threads[1]["events"][1:] == [("labeled", "Typo"), ("unlabeled", "Typo")]


def test_a_label_removed_while_its_reply_was_lost_stays_off(desk, github):
    github.faults = [Fault("drop", path="/labels")]
    github.after(3, lambda: github.upsert(DOCS, 1, labels=["bug"]))
    desk.decide(category="syntax_error")
    assert (desk.labels, len(github.writes)) == (["bug"], 1)


def test_a_read_only_token_gets_a_clear_message_and_a_better_one_catches_up(desk, site, settings):
    settings.GITHUB_TOKEN = "readonly"
    desk.decide(category="syntax_error")
    assert "may not change acme/docs. Give it write access" in site.job("write_back").error
    assert len(desk.trail) == 1
    settings.GITHUB_TOKEN = "any"
    site.run("write_back")
    assert desk.trail == ["Added the label “Typo” on GitHub."]


def test_no_token_gets_a_clear_message(desk, site, settings):
    settings.GITHUB_TOKEN = ""
    desk.decide(category="syntax_error")
    assert "Set GITHUB_TOKEN" in site.job("write_back").error


def test_a_write_reaches_a_repository_renamed_since_the_last_sync(desk, github):
    github.rename(DOCS, "acme/manual")
    desk.decide(category="syntax_error")
    assert desk.labels == ["bug", "Typo"]


def test_a_transferred_issue_is_left_alone(desk, site, github):
    github.delete(DOCS, 1, transfer_to="acme/tools")
    desk.decide(category="syntax_error")
    assert (github.writes, site.job("write_back").error) == ([], "")


@pytest.mark.parametrize(("login", "words"), [("outsider", "GitHub ignored it"), ("", "has no GitHub login")])
def test_an_owner_who_cannot_be_assigned_is_reported(desk, maintainer, login, words):
    maintainer.github_login = login
    maintainer.save()
    desk.decide(owner="mira")
    assert (desk.assignees, words in desk.trail[0]) == ([], True)
