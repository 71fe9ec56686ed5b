import textwrap
from datetime import timedelta

import pytest

from tests.repos import prose
from triage.doctree.excerpts import Excerpts
from triage.git.blame import blame
from triage.git.history import carry, commit_at, follow, former_paths

LICENCE = "Copyright holders grant everybody the right to copy and to change this page under the usual terms, " * 2
PAGE = "docs/a.md"
pytestmark = pytest.mark.usefixtures("both_kinds")


def test_a_page_is_followed_through_a_change_of_format_and_a_rename(origin):
    first = origin.commit({"docs/kernels.md": prose("kernel")})
    second = origin.commit({"docs/kernels.md": None, "docs/kernels.rst": prose("device", 3)})
    tip = origin.commit({"docs/kernels.rst": None, "docs/language/extensions.rst": prose("device", 3)})
    mirror = origin.mirror()
    assert follow(mirror, "docs/kernels.md", tip) == ["docs/language/extensions.rst"]
    assert follow(mirror, "docs/kernels.md", second) == ["docs/kernels.rst"]
    assert follow(mirror, "docs/kernels.md", first) == ["docs/kernels.md"]
    assert follow(mirror, "docs/never.md", tip) == []
    assert former_paths(mirror, tip) == {"docs/kernels.md", "docs/kernels.rst"}
    assert former_paths(mirror, first) == set()


def test_a_split_page_leads_to_its_parts_and_a_dropped_one_nowhere(origin):
    others = {f"docs/other{n}.md": LICENCE + prose(f"other{n}") for n in range(4)}
    origin.commit(others | {"docs/all.md": prose("queue", 20) + prose("event", 10), "docs/old.md": LICENCE + "Bye.\n"})
    origin.commit({"docs/queues.md": prose("queue", 20), "docs/events.md": prose("event", 10)})
    tip = origin.commit({"docs/all.md": None, "docs/old.md": None})
    mirror = origin.mirror()
    assert follow(mirror, "docs/all.md", tip) == ["docs/queues.md", "docs/events.md"]
    assert follow(mirror, "docs/old.md", tip) == []


def test_a_line_is_carried_through_edits_moves_and_renames(origin):
    lines = prose("queue", 60).splitlines(keepends=True)
    special = "Buffers must outlive every command that reads them.\n"
    old = origin.commit({PAGE: "".join([special, *lines])})
    new = origin.commit(
        {PAGE: None, "docs/b.md": "".join(["Title\n", "\n", *lines[:9], "Reworded.\n", *lines[10:], special])}
    )
    mirror = origin.mirror()
    assert [carry(mirror, PAGE, line, old, new) for line in (2, 61, 1)] == [("docs/b.md", n) for n in (3, 62, 63)]
    assert carry(mirror, PAGE, 62, old, new) is None
    assert carry(mirror, PAGE, 2, "0" * 40, new) is None


def test_the_branch_is_found_as_it_stood_not_as_merged_later(origin):
    first = origin.commit({PAGE: "One\n"})
    began = origin.now
    origin.branch("topic")
    origin.commit({PAGE: "Two\n"})
    origin.switch("main")
    origin.merge("topic", "Merge")
    mirror = origin.mirror()
    assert commit_at(mirror, began + timedelta(hours=36)) == first
    assert commit_at(mirror, began - timedelta(hours=1)) is None


def excerpt(mirror, start, end, commit=None, path=PAGE):
    return Excerpts(mirror, mirror.tip()).at(commit or mirror.tip(), path, start, end, None, with_history=True)


def names(found):
    return [contact.name for contact in found.ask]


@pytest.mark.parametrize(
    "mechanical",
    [
        lambda text: "\n\n".join(textwrap.fill(paragraph, 30) for paragraph in text.split("\n\n")) + "\n",
        lambda text: text.replace("guide", "manual"),
        lambda text: text.replace("\n", "\r\n"),
    ],
    ids=["reflow", "sweep", "line ends"],
)
def test_mechanical_commits_are_seen_through(origin, mechanical):
    origin.commit({PAGE: prose("queue", 30).replace("\n", "\n\n")}, "Write the page")
    wrote = origin.replace(
        PAGE, "explains step 0 of the queue work in 0 words", "opens with a warning", "Warn", by="Bo"
    )
    origin.commit({PAGE: mechanical((origin.folder / PAGE).read_text())}, "Tidy", by="Cy")
    found = excerpt(origin.mirror(), 1, 2)
    assert (found.last_change.commit, found.last_change.subject, names(found)) == (wrote, "Warn", ["Bo"])


def test_a_merge_is_credited_to_those_who_wrote_it(origin):
    origin.commit({PAGE: prose("queue")})
    origin.branch("one")
    origin.replace(PAGE, "step 1 ", "the first step ", by="Bo", email="12+bo-b@users.noreply.github.com")
    origin.switch("main")
    origin.merge("one", "Merge pull request #5 from bo/one\n\nName the first step", by="Gatekeeper")
    origin.branch("two")
    origin.replace(PAGE, "step 4 ", "the fourth step ", by="Cy")
    origin.replace(PAGE, "step 8 ", "the eighth step ", by="Di")
    origin.switch("main")
    origin.merge("two", "Merge branch two", by="Gatekeeper")
    mirror = origin.mirror()
    assert [names(excerpt(mirror, line, line)) for line in (1, 2, 5, 9)] == [["Ada"], ["@bo-b"], ["Cy"], ["Di"]]
    assert excerpt(mirror, 1, 3).last_change.subject == "Name the first step (#5)"


def test_recent_writers_come_first_and_bots_never(origin):
    origin.commit({"docs/old.md": prose("queue", 6)})
    origin.commit({"docs/old.md": None, PAGE: prose("queue", 6)}, by="Mover")
    origin.now += timedelta(days=3 * 365)
    origin.replace(PAGE, "step 1 ", "the first step ", by="Bo")
    origin.replace(PAGE, "step 2 ", "the second step ", by="helper[bot]")
    origin.commit({"docs/other.md": "Ada is still here.\n"})
    found = excerpt(origin.mirror(), 1, 6)
    assert [(contact.name, contact.reason) for contact in found.ask] == [
        ("Bo", "wrote 1 of these lines, last in January 2027"),
        ("Ada", "wrote 4 of these lines, last in January 2024"),
    ]


def test_code_owners_count_only_where_they_are_specific(origin):
    owners = "* @everybody\n/docs/api/ @acme/api-writers  # and @nobody\n/docs/[ @broken\n/docs/api/free.md\n"
    origin.commit(
        {".github/CODEOWNERS": owners, PAGE: "One\n", "docs/api/b.md": "Two\n", "docs/api/free.md": "Three\n"}
    )
    mirror = origin.mirror()
    asked = [names(excerpt(mirror, 1, 1, path=path)) for path in (PAGE, "docs/api/b.md", "docs/api/free.md")]
    assert asked == [["Ada"], ["@acme/api-writers"], ["Ada"]]


def test_an_old_passage_has_a_last_change_only_while_its_text_stands(origin):
    old = origin.commit({PAGE: prose("queue")})
    origin.commit({PAGE: "Title\n\n" + prose("queue").replace("step 8 ", "the eighth step ")}, by="Bo")
    mirror = origin.mirror()
    same, changed = excerpt(mirror, 1, 2, old), excerpt(mirror, 8, 10, old)
    assert (same.text + "\n", same.last_change.commit, names(same)) == (prose("queue", 2), old, ["Ada"])
    assert ("step 8 " in changed.text, changed.last_change, names(changed)) == (True, None, ["Ada", "Bo"])


def test_text_that_moved_to_another_file_stays_its_writers(origin):
    origin.commit({"docs/all.md": prose("queue"), PAGE: prose("buffer", 2)})
    part = f"Events\n\n{prose('event', 3)}}}\n"
    wrote = origin.commit({"docs/all.md": prose("queue") + part}, by="Bo")
    added = "This closing sentence is altogether new.\n"
    moved = origin.commit({"docs/all.md": prose("queue"), PAGE: prose("buffer", 2) + part + added}, by="Cy")
    mirror = origin.mirror()
    found = excerpt(mirror, 3, 8)
    assert (found.last_change.commit, found.ask[0].reason[:7], names(found)) == (wrote, "wrote 5", ["Bo"])
    assert excerpt(mirror, 9, 9).last_change.commit == moved


def test_text_that_was_converted_to_other_markup_stays_its_writers(origin):
    wrote = origin.commit({"docs/a.md": "# Queues\n\n" + prose("`queue`", 4) + "```\nflush();\n```\n"})
    text = textwrap.fill(prose("``queue``", 4), 50)
    converted = f"Queues\n======\n\n{text}\n\n.. code-block:: c\n\n   flush();\n"
    origin.commit({"docs/a.md": None, "docs/a.rst": converted}, by="Bo")
    found = excerpt(origin.mirror(), 1, 20, path="docs/a.rst")
    assert (found.last_change.commit, names(found)) == (wrote, ["Ada"])


def test_nobody_is_credited_for_importing_a_repository(origin):
    origin.commit({"main.c": "int main;\n"})
    origin.git("switch", "--orphan", "other")
    origin.commit({"a.md": prose("queue")}, by="Bo")
    origin.commit({"a.md": prose("queue", 13)}, by="Cy")
    origin.switch("main")
    origin.git("merge", "--strategy=ours", "--no-commit", "--allow-unrelated-histories", "other")
    origin.commit({PAGE: prose("queue", 13)}, by="Importer")
    found = excerpt(origin.mirror(), 1, 3)
    assert (found.last_change, found.ask) == (None, [])


def test_earlier_versions_are_blamed_alike_after_the_latest(origin):
    names = [f"Writer {letter}" for letter in "ABCDEFGHIJKL"]
    lines = [f"{name} wrote this line of the page.\n" for name in names]
    commits = [origin.commit({PAGE: "".join(lines[: n + 1])}, by=name) for n, name in enumerate(names)]
    mirror = origin.mirror()
    for n, commit in reversed(list(enumerate(commits))):
        assert [change.author for change in blame(mirror, commit, PAGE, 1, 20)] == names[: n + 1]
