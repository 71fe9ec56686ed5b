import re
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import HIP, OPENCL, SYCL
from triage.digest.compose import compose
from triage.digest.delivery import send_now
from triage.digest.scope import DigestScope
from triage.models import Passage, Repository
from triage.models.analysis import passage_key
from triage.models.digests import Subscription
from triage.models.github import Collection
from triage.models.releases import MissingBackport
from triage.records import Location, Post
from triage.services.items.decide import Changes, decide
from triage.vocabulary import Category

PLACE = Location(
    repo=HIP,
    path="docs/how-to/memory.rst",
    section="Memory > Pinned",
    commit="a" * 40,
    start_line=7,
    quotes=("teh host",),
)


def digest(**choices):
    return compose(DigestScope.of(Subscription(**choices)))


def titles(contents):
    return {
        (chapter.title, each.title): [line.title for line in each.lines]
        for chapter in contents.chapters
        for each in chapter.listings
    }


def approval(world, days_ago):
    at = world.now - timedelta(days=days_ago)
    return {"kind": "pull", "reviews": (Post(author="noor", created_at=at, association="MEMBER", verdict="APPROVED"),)}


def test_what_can_be_finished_comes_first_and_the_figures_last(world, maintainer):
    world.item(3, title="Mine", assignees=("Mira-GH",), category="clarification")
    world.item(30, title="Approved", **approval(world, 20))
    decide(maintainer, [world.item(30, title="Gone")], Changes(status="probably_fixed"))
    decide(maintainer, [world.item(30, title="Disputed", repo=OPENCL)], Changes(status="for_discussion"))
    decide(maintainer, [world.item(30, title="Asleep")], Changes(snooze="activity"))
    fixed = world.item(30, title="Done", state="closed")
    fix = world.item(30, title="The fix", kind="pull", state="merged", body=f"Fixes #{fixed.number}")
    MissingBackport.objects.create(item=fix, branch="release", merged_at=world.now)
    world.item(20, title="Ignored", places=[PLACE]), world.item(1, title="Typo", places=[PLACE])
    world.item(1, title="Noise", category="not_docs"), world.item(1, title="Just in", category=None)

    contents = digest(user=maintainer)

    assert list(titles(contents).items()) == [
        (("To finish", "To close"), ["Gone"]),
        (("To finish", "To review"), ["Approved"]),
        (("To finish", "To discuss: OpenCL"), ["Disputed"]),
        (("To finish", "To fix"), ["Mine"]),
        (("Needs you", "Assigned to you"), ["Mine"]),
        (("Needs you", "To answer"), ["Ignored"]),
        (("Missing backports", "Not yet on release"), ["The fix"]),
        (("New", "Syntax errors"), ["Typo"]),
        (("New", "Clarifications"), ["Mine"]),
        (("New", "No category yet"), ["Just in"]),
        (("Fixed", "Issues fixed"), ["Done"]),
        (("Fixed", "Pull requests merged"), ["The fix"]),
        (("Hottest sections", ""), ["Pinned"]),
    ]
    assert (
        contents.subject
        == "HIP, OpenCL and SYCL docs: 1 to close, 1 to review, 1 to discuss, 1 to fix, 1 assigned to you, "
        "3 new, 1 fixed, 1 merged"
    )
    assert [(each.button, each.button_url) for each in contents.chapters[0].listings] == [
        ("Review the replies", "/replies/review?step=to_close"),
        ("Start reviewing", "/queue?step=to_review"),
        ("Open the agenda", "/agenda/OpenCL"),
        ("Pick one", "/queue?step=to_fix"),
    ]
    assert [(row.project, row.opened, row.closed, row.net, row.open) for row in contents.changes] == [
        ("HIP", 3, 2, "+1", 7),
        ("OpenCL", 0, 0, "±0", 1),
    ]


def test_a_new_item_has_its_passage_and_a_guess_is_called_one(world):
    Passage.objects.create(key=passage_key(PLACE), text="Pinned\n\nIt lives on teh host side.\nAnd more.")
    world.item(2, places=[replace(PLACE, weak=True)]), world.item(1, places=[PLACE])
    firm, guess = digest().chapters[0].listings[0].lines
    assert (firm.place, firm.quote) == ("In memory.rst › Pinned", "It lives on teh host side.")
    assert (guess.place, guess.quote) == ("Perhaps in memory.rst › Pinned", "")


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({"projects": ["SYCL"]}, ["sycl"]),
        ({"categories": ["clarification"]}, ["unclear"]),
        ({"paths": ["docs/how-to"]}, ["how-to"]),
        ({"paths": ["docs/how-to", "docs/faq.rst"]}, ["how-to", "unclear"]),
        ({"paths": ["docs/how"]}, []),
        ({"projects": ["HIP"], "categories": ["syntax_error"], "paths": ["docs"]}, ["how-to"]),
    ],
)
def test_a_subscriber_gets_what_they_chose(world, choices, expected):
    world.item(title="sycl", repo=SYCL), world.item(title="how-to", places=[PLACE])
    world.item(title="unclear", category="clarification", places=[replace(PLACE, path="docs/faq.rst")])
    contents = digest(**choices)
    assert sorted(title for some in titles(contents).values() for title in some) == expected
    assert contents.quiet == (not expected)


def test_and_more_opens_the_list_that_it_counts(world, client):
    for _ in range(7):
        world.item(1), world.item(30)
    world.item(10), world.item(1, repo=SYCL)
    listings = [each for chapter in digest(projects=["HIP"]).chapters for each in chapter.listings]
    assert [(each.total, each.more) for each in listings] == [(7, 2), (7, 2)]
    for each in listings:
        assert len(set(re.findall(r"Report \d+", client.get(each.url).text))) == 7


def test_and_more_keeps_to_several_paths(world, client):
    for path in ["docs/a.rst", "include/b.h"] * 3 + ["docs/other.rst"]:
        world.item(1, places=[replace(PLACE, path=path)])
    new = digest(paths=["docs/a.rst", "include"]).chapters[0].listings[0]
    assert len(set(re.findall(r"Report \d+", client.get(new.url).text))) == new.total == 6


def test_missing_backports_link_to_their_own_projects(world):
    for repo in (HIP, SYCL):
        fix = world.item(30, title=repo, repo=repo, kind="pull", state="merged")
        MissingBackport.objects.create(item=fix, branch="stable", merged_at=world.now)
    listings = digest().chapters[0].listings
    assert [(each.total, each.url) for each in listings] == [
        (1, "/backports?project=HIP"),
        (1, "/backports?project=SYCL"),
    ]


def test_a_title_cannot_steer_the_terminal_or_turn_the_mail_around(world):
    world.item(title="a\x1b[2J\x9b\x07b\u202ec\x85d")
    assert titles(digest())["New", "Syntax errors"] == ["a[2Jbc d"]


def test_a_backlog_is_no_news_until_something_in_it_calls_for_action(world, maintainer):
    old = world.item(60)
    world.item(60, **approval(world, 30))
    assert digest(user=maintainer).quiet

    decide(maintainer, [old], Changes(owner="mira"))
    assert not digest(user=maintainer).quiet
    assert digest().quiet

    world.item(60, **approval(world, 1))
    assert not digest().quiet


def test_only_the_readers_own_sources_are_called_out_of_date(world):
    Collection.objects.filter(repository__name=OPENCL).update(current_at=None)
    assert digest().warnings == [f"{OPENCL} has not been read."]
    assert "out of date" in digest().subject
    assert digest(projects=["HIP"]).warnings == []


def test_the_mail_has_both_parts_with_links_and_inlined_styles_and_text_stays_text(world, smtp, settings):
    settings.BASE_URL = "https://triage.example.org"
    world.item(title="<img src=x> & co\r\nBcc: x@example.org", places=[replace(PLACE, section="<script>")])
    send_now("a@example.org")

    (mail,) = smtp.take()
    assert "- <img src=x> & co Bcc: x@example.org" in mail.text
    assert "&lt;img src=x&gt; &amp; co" in mail.html
    assert not re.search("<(img|script|style|link)", mail.html)
    assert re.search('<h2 style="[^"]*font-size', mail.html)
    assert "https://triage.example.org/items/ROCm/hip/1000" in mail.text
    assert all(link.startswith("https://triage.example.org/") for link in re.findall('href="([^"]*)', mail.html))


def test_the_mail_stays_under_100_kb_whatever_the_data(world, smtp, maintainer):
    wide = "𝕏&" * 2000
    place = replace(PLACE, path=f"docs/{wide[:300]}", section=wide[:500], quotes=(wide,))
    Passage.objects.create(key=passage_key(place), text=wide)
    for category in Category:
        for _ in range(5):
            world.item(category=category, title=wide, author=wide, places=[place], assignees=("mira-gh",))
    Repository.objects.filter(name=HIP).update(name=f"{'o' * 39}/{'r' * 100}")
    world.subscriber("a@example.org", user=maintainer, paths=[place.path[:200], "docs"])

    send_now("a@example.org")

    (mail,) = smtp.take()
    assert 30_000 < mail.size < 100_000
    assert re.search(r"and \d more", mail.text)
