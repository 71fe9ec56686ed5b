from dataclasses import replace
from uuid import uuid4

import pytest

from tests.support import HIP, OPENCL, SYCL, days_ago, fresh, make_item, post, store
from triage.drafts.markdown import JOINER
from triage.drafts.reply import Draft, marked
from triage.models import Passage, Repository, Section
from triage.models.analysis import passage_key
from triage.models.releases import ReleaseLine, Shipment
from triage.queries.drafts import draft_reply, drafts_for, drafts_of
from triage.records import ChangedFile, Location
from triage.services.items.decide import Changes, decide
from triage.services.replies.templates import remove_template, save_template

pytestmark = pytest.mark.usefixtures("sources")
PLACE = Location(
    repo=OPENCL, path="api/a.adoc", commit="a" * 40, section="API > Events", anchor="events", start_line=3, end_line=9
)
PAGE = "https://docs.example.org/api.html#events"


def issue(number=1, **fields):
    return make_item(number, **{"repo": OPENCL, "created_at": days_ago(400)} | fields)


def fix(number=2, **fields):
    return make_item(number, **{"repo": OPENCL, "kind": "pull", "state": "merged", "body": "Fixes #1"} | fields)


def draft(item, user=None):
    return draft_reply(fresh(item), user)


def ship(pull, tag):
    tags = [
        {"name": name, "commit": "c" * 40, "tagged_at": days_ago(days).isoformat()}
        for name, days in {"v3.0": 500, "v3.1": 1}.items()
    ]
    ReleaseLine.objects.create(repository=pull.repository, tags_json=tags)
    Shipment.objects.create(item=pull, repository=pull.repository, tag=tag)
    Passage.objects.create(key=passage_key(PLACE), text="", published_url=PAGE)
    Section.objects.create(
        repo=OPENCL, path=PLACE.path, heading=PLACE.section, anchor="events", start_line=1, end_line=9
    )


def posted(item, reply, days):
    """Return the item as it is collected once the reply has been posted."""
    ours = post("robot", marked(reply.body, uuid4()), days=days)
    return store(replace(item.thread, comments=(*item.thread.comments, ours)))


def test_a_released_fix_is_named_with_its_release_and_its_published_section():
    item = issue(places=[PLACE])
    ship(fix(places=[PLACE]), "v3.1")
    assert (draft(item).action, draft(item).close_reason) == ("close", "completed")
    assert draft(item).body.startswith(
        "Thanks for raising this, @reporter. This was resolved by #2. The change was released in v3.1. "
        f"You can read the current text under [Events]({PAGE}).\n\n"
    )
    Section.objects.update(anchor="renamed")
    assert PAGE not in draft(item).body


def test_drafts_made_together_are_those_made_alone():
    items = [issue(places=[PLACE]), issue(3), issue(4, repo=SYCL), issue(5)]
    ship(fix(places=[PLACE]), "v3.1")
    fix(6, body="Fixes #3")
    fix(7, repo=SYCL, body="Fixes #4")
    Repository.objects.filter(source_name=SYCL).update(private=True)
    fix(8, repo=SYCL, body=f"Fixes {OPENCL}#5")
    together = [each.chosen for each in drafts_of([fresh(item) for item in items], None)]
    assert together == [draft(item) for item in items]
    assert [PAGE in each.body for each in together] == [True, False, False, False]
    assert "#7" in together[2].body and "#8" not in together[3].body


def test_an_unreleased_fix_gets_no_link_to_a_page_that_lacks_it():
    item = issue(places=[PLACE])
    ship(fix(places=[PLACE]), "")
    assert "not in a release yet" in draft(item).body and PAGE not in draft(item).body


def test_nobody_thanks_themselves_a_bot_or_a_deleted_account(maintainer):
    for number, author in enumerate(["Mira-GH", "helper[bot]", None], 10):
        item = issue(number, author=author)
        decide(maintainer, [item], Changes(status="probably_fixed"))
        assert draft(item, maintainer).body.startswith("This has been fixed")


def test_a_public_thread_gets_no_note_and_nothing_of_a_private_source(maintainer):
    fixed, duplicate = issue(), issue(3)
    placed = issue(4, places=[replace(PLACE, repo=SYCL, section="Canary")])
    fix(repo=SYCL, body=f"Fixes {OPENCL}#1", title="Canary")
    decide(maintainer, [duplicate], Changes(duplicate_of=str(issue(7, repo=SYCL))))
    decide(maintainer, [fixed, duplicate, placed], Changes(note="Canary"))
    save_template("All", Draft("A {fix}. B {fix_title}. C {original}. D {passage}. End."))

    def everything():
        return repr([drafts_for(fresh(item), maintainer).by_title for item in (fixed, duplicate, placed)])

    assert all(words in everything() for words in (f"{SYCL}#2", f"{SYCL}#7", "[Canary]"))
    for private in (True, None):
        Repository.objects.filter(source_name=SYCL).update(private=private)
        assert SYCL not in everything() and "Canary" not in everything()
    assert (draft(fixed).action, draft(duplicate).close_reason) == ("close", "duplicate")


def test_a_private_thread_may_name_its_own_repository():
    Repository.objects.update(private=True)
    item = issue()
    fix()
    assert "resolved by #2" in draft(item).body


@pytest.mark.parametrize(
    ("author", "words", "says", "reason"),
    [
        ("lee", "This was fixed in 6.1.", "has been fixed", "completed"),
        ("lee", "Works as intended.", "don't plan a change", "not_planned"),
        ("lee", "Duplicate of #9", "come up before", "duplicate"),
        ("lee", "The working group agreed to close this.", "Following the discussion", "completed"),
        ("reporter", "That answers my question.", "Thanks for letting us know", "completed"),
    ],
)
def test_a_settled_issue_is_closed_in_the_way_that_it_ended(author, words, says, reason):
    found = draft(issue(comments=(post(author, words, association="MEMBER" if author == "lee" else "NONE"),)))
    assert says in found.body and found.close_reason == reason


def test_a_silent_reporter_is_reminded_and_a_month_later_the_issue_is_closed():
    question = "Could you retest with @reporter's build, which fixes #5?"
    assert draft(issue(2, comments=(post("lee", question, days=5),))) is None
    item = issue(comments=(post("noor", "We will look.", days=390), post("lee", question, days=300)))
    nudge = draft(item)
    assert nudge.action == "comment" and f"@{JOINER}reporter's build, which fixes \\#{JOINER}5?" in nudge.body
    assert draft(posted(item, nudge, days=3)) is None
    reminded = posted(item, nudge, days=31)
    assert (reminded.status, draft(reminded).close_reason) == ("needs_info", "not_planned")


def test_a_report_is_asked_only_for_what_it_lacks():
    vague = issue(body="Somewhere the docs are wrong about events, I think.")
    assert "a link to the page and the sentence or example that you mean" in draft(vague).body
    assert posted(vague, draft(vague), days=1).status == "needs_info"
    assert "Could you" not in draft(issue(2, body="https://example.org/page says `foo`.")).body


@pytest.mark.parametrize("status", ["needs_triage", "confirmed", "for_discussion"])
def test_a_reply_that_leaves_it_open_is_drafted_once_and_ends_nothing(maintainer, status):
    item = issue(places=[PLACE])
    decide(maintainer, [item], Changes(status=status))
    reply = draft(item)
    assert reply.action == "comment" and draft(posted(item, reply, days=1)) is None
    decide(maintainer, [item], Changes(status=None))
    assert fresh(item).status == "confirmed"


def test_only_a_pull_request_that_changes_moved_docs_is_sent_on():
    def pull(number, path):
        return draft(make_item(number, repo=HIP, kind="pull", files=(ChangedFile(path=path),)))

    moved = pull(1, "docs/a.rst")
    assert "ROCm/rocm-systems/projects/hip" in moved.body and (moved.action, moved.close_reason) == ("close", None)
    assert pull(2, "src/a.cpp").action == "comment"


def test_what_is_closed_or_parked_has_no_draft():
    assert draft(issue(state="closed")) is None
    assert draft(issue(2, labels=("needs-new-opencl-minor-version",))) is None


def test_a_team_rewords_a_template_and_takes_that_back():
    item = issue()
    fix()
    save_template("fixed", Draft("Done in {fix}.\r\n", "close"))
    assert draft(item) == Draft("Done in #2.", "close", "completed")
    remove_template("fixed")
    assert "This was resolved by #2" in draft(item).body


def test_a_refusal_is_not_called_a_fix_because_a_part_was_merged():
    item = issue(comments=(post("editor", "We won't change the rest, it works as intended. Closing as won't fix."),))
    fix(body="Partially fixes #1")
    assert (fresh(item).status, fresh(item).fixed_by) == ("can_close", [f"{OPENCL}#2"])
    assert draft(item).close_reason == "not_planned" and "resolved" not in draft(item).body


def test_a_close_does_not_point_to_a_discussion_that_never_was(maintainer):
    item = issue()
    decide(maintainer, [item], Changes(status="can_close"))
    assert draft(item).action == "close" and "above" not in draft(item).body
