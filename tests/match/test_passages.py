from triage.doctree import Docs
from triage.match.commits import bare_commits, read_commit
from triage.match.passages import edited_passages

PAGE = "# Guide\n\n## Start\n\nOne.\nTwo.\nThree.\n\n## Stop\n\nFour.\n"


def test_a_diff_is_read_as_passages_by_section(origin, both_kinds):
    base = origin.commit({"docs/a.md": PAGE, "main.c": "int a;\n"})
    edited = PAGE.replace("One.\n", "").replace("Three.\n", "Three.\nMore.\n").replace("Four", "Five")
    head = origin.commit({"docs/a.md": edited, "docs/new.md": "New.\n", "main.c": "int b;\n"})
    mirror = origin.mirror()
    start, stop, new = edited_passages(mirror.diff(base, head), Docs(mirror.source, mirror))
    assert (start.title, stop.title) == ("Start", "Stop")
    assert "One.\nTwo.\nThree.\n\n" in start.before
    assert "## Start\n\nTwo.\nThree.\nMore.\n\n## Stop" in start.after
    assert (new.path, new.before, new.after) == ("docs/new.md", "", "New.")


def test_bare_commits_are_those_to_the_docs_that_no_known_pull_request_brought(origin, both_kinds):
    origin.commit({"docs/a.md": PAGE})
    origin.commit({"docs/a.md": "Too early\n"})
    direct = origin.commit({"docs/a.md": "Direct\n"}, "Reword the guide\n\nIt was unclear.")
    since = origin.now
    origin.commit({"main.c": "int a;\n"})
    merges, brought = {}, {}
    for name in ("known", "unknown"):
        origin.branch(name)
        brought[name] = origin.commit({f"docs/{name}.md": name})
        origin.switch("main")
        merges[name] = origin.merge(name, "Merge")
    squashed = origin.commit({"docs/a.md": "Squashed\n"})
    mirror = origin.mirror()
    assert bare_commits(mirror, since, {merges["known"], squashed}) == [brought["unknown"], direct]
    commit = read_commit(mirror, direct)
    assert (commit.title, commit.body, commit.closed_at) == ("Reword the guide", "It was unclear.", since)
