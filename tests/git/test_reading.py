import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.repos import Origin, prose
from triage.git import diffs
from triage.git.command import MAX_FILE_BYTES
from triage.git.mirror import Mirror, MirrorError
from triage.records import ChangedFile, Hunk


def test_files_are_read_alike_whatever_their_line_ends(origin):
    tip = origin.commit({"docs/plain.md": "One\nTwö\n", "docs/windows.md": "\ufeffOne\r\nTwö\r\n"})
    mirror = origin.mirror()
    assert mirror.tip() == tip
    assert {path: mirror.read(blob) for path, blob in mirror.files(tip).items()} == {
        "docs/plain.md": "One\nTwö\n",
        "docs/windows.md": "One\nTwö\n",
    }


def test_a_binary_or_huge_file_is_empty_and_the_next_is_whole(origin):
    tip = origin.commit({"docs/a.bin": b"PK\0\1", "docs/huge.md": "x\n" * MAX_FILE_BYTES, "docs/b.md": b"caf\xe9\n"})
    mirror = origin.mirror()
    assert [mirror.text(tip, f"docs/{name}") for name in ("a.bin", "huge.md", "b.md")] == ["", "", "caf\ufffd\n"]


def test_branches_tags_pull_requests_and_short_ids_resolve(origin):
    first = origin.commit({"docs/a.md": "One\n"})
    origin.git("tag", "--annotate", "--message", "First", "v1")
    proposed = origin.commit({"docs/a.md": "Two\n"})
    origin.git("update-ref", "refs/pull/7/head", proposed)
    origin.git("reset", "--hard", first)
    mirror = origin.mirror()
    assert {mirror.resolve(ref) for ref in ("main", "v1", "HEAD", first[:8], first.upper())} == {first}
    assert mirror.has([proposed, "0" * 40, ""]) == {proposed}


def test_refs_and_paths_from_outside_are_only_names(origin, tmp_path):
    tip = origin.commit({"docs/a.md": "One\n", "--help": "Dashes\n", "docs/line\nbreak.md": "Odd\n"})
    mirror = origin.mirror()
    for ref in (
        "--all",
        f"--output={tmp_path}/out",
        "main\nmain",
        "main\0",
        ":/Edit",
        "main@{1}",
        "a..b",
        "\ud800",
        "x" * 9999,
    ):
        assert mirror.resolve(ref) is None
        assert mirror.diff(ref, tip) is None
    for path in ("", "docs", "../docs/a.md", "./docs/a.md", "docs/*", "docs/a.md\nmain", "\ud800"):
        assert mirror.blob(tip, path) is None
    assert [mirror.text(tip, path) for path in ("--help", "docs/line\nbreak.md")] == ["Dashes\n", "Odd\n"]
    assert not (tmp_path / "out").exists()


def test_a_mirror_that_is_not_there_says_so(origin, tmp_path):
    origin.commit({"docs/a.md": "One\n"})
    mirror = Mirror(tmp_path / "nowhere", "", origin.mirror().source)
    assert (mirror.exists, mirror.resolve("main"), mirror.diff("main", "main")) == (False, None, None)
    with pytest.raises(MirrorError, match="acme/manual has not been downloaded yet"):
        mirror.tip()


def test_threads_and_forks_share_a_mirror(origin):
    tip = origin.commit({f"docs/{n}.md": prose(f"topic{n}") for n in range(40)})
    mirror = origin.mirror()

    def right(n):
        return mirror.text(tip, f"docs/{n}.md") == prose(f"topic{n}")

    assert right(0)
    if not (child := os.fork()):
        os._exit(0 if all(map(right, range(40))) else 1)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(right, range(40)))
    assert os.waitpid(child, 0)[1] == 0


def test_a_diff_starts_at_the_merge_base(origin):
    fork = origin.commit({"docs/a.md": "One\nTwo\nThree", "docs/old.md": prose("moved"), "docs/gone.md": "Gone\n"})
    base = origin.commit({"docs/later.md": "Not part of the change\n"})
    origin.branch("topic", fork)
    changes = {"docs/a.md": "One\n2\nThree\nFour\n", "docs/old.md": None, "docs/né w.md": prose("moved")}
    head = origin.commit(changes | {"docs/gone.md": None, "logo.png": b"\0\1"})
    diff = origin.mirror().diff(base, head)
    assert diff.base == fork
    assert [(changed.file, changed.old_path) for changed in diff.files] == [
        (ChangedFile(path="docs/a.md", additions=3, deletions=2), "docs/a.md"),
        (ChangedFile(path="docs/gone.md", status="removed", deletions=1), "docs/gone.md"),
        (ChangedFile(path="docs/né w.md", status="renamed"), "docs/old.md"),
        (ChangedFile(path="logo.png", status="added"), "logo.png"),
    ]
    assert diff.files[0].hunks == (
        Hunk(old_start=2, new_start=2, removed=("Two", "Three"), added=("2", "Three", "Four")),
    )


def test_a_file_that_becomes_a_link_shifts_no_patch(origin):
    base = origin.commit({"docs/a.md": "Text\n", "docs/b.md": "Before\n"})
    (origin.folder / "docs/a.md").unlink()
    (origin.folder / "docs/a.md").symlink_to("b.md")
    head = origin.commit({"docs/b.md": "After\n"})
    assert origin.mirror().diff(base, head).files[1].hunks[0].added == ("After",)


def test_there_is_no_diff_without_a_common_past_and_an_empty_one_without_change(origin):
    base = origin.commit({"docs/a.md": "One\n"})
    same = origin.commit({})
    origin.git("switch", "--orphan", "pages")
    stranger = origin.commit({"index.html": "Hello\n"})
    mirror = origin.mirror()
    assert mirror.diff(base, stranger) is None
    assert mirror.diff(base, "f" * 40) is None
    assert mirror.diff(base, same).files == mirror.diff(base, base).files == ()


@pytest.mark.parametrize("most_bytes", [diffs.MAX_BYTES, 20_000])
def test_a_huge_change_keeps_its_docs(origin, monkeypatch, most_bytes):
    monkeypatch.setattr(diffs, "MAX_BYTES", most_bytes)
    monkeypatch.setattr(diffs, "MAX_FILES", 100)
    base = origin.commit({"docs/a.md": "One\n"})
    head = origin.commit({f"code/{n}.c": f"int x{n};\n" * 50 for n in range(150)} | {"docs/a.md": "Two\n"})
    mirror = origin.mirror()
    files = mirror.diff(base, head).files
    assert len(files) == 100
    assert files[-1].hunks == (Hunk(old_start=1, new_start=1, removed=("One",), added=("Two",)),)
    assert sum(len(hunk.added) for changed in files[:-1] for hunk in changed.hunks) <= diffs.MAX_OTHER_LINES
    assert mirror.diff(base, base).files == ()


def test_the_users_git_settings_change_nothing(origin, tmp_path, monkeypatch):
    base, head = origin.commit({"docs/a.md": "One\nTwo\n"}), origin.commit({"docs/a.md": "One\n2\n"})
    expected = origin.mirror().diff(base, head)
    (tmp_path / ".gitconfig").write_text('[url "file:///nowhere/"]\ninsteadOf = file://\n[color]\nui = always\n')
    (tmp_path / ".gitattributes").write_text("*.md binary\n")
    for name, value in {"HOME": tmp_path, "GIT_DIFF_OPTS": "--unified=9", "GIT_OBJECT_DIRECTORY": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    assert origin.mirror("second.git").diff(base, head) == expected
    assert expected.files[0].hunks


LOOKALIKES = ["", "a", "b", "+", "-", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "\\ No newline", "é\f"]


def test_hunks_turn_the_old_text_into_the_new(tmp_path):
    origin = Origin(tmp_path / "origin")
    origin.commit({"docs/a.md": ""})
    mirror = Mirror(origin.folder / ".git", "", origin.mirror().source)
    last = {"commit": origin.head(), "lines": []}

    @given(st.lists(st.sampled_from(LOOKALIKES), max_size=8), st.sampled_from(["\n", "\r\n"]))
    def check(lines, ending):
        commit = origin.commit({"docs/a.md": "".join(line + ending for line in lines)})
        patched = list(last["lines"])
        for changed in mirror.diff(last["commit"], commit).files:
            for hunk in reversed(changed.hunks):
                start = hunk.old_start - bool(hunk.removed)
                assert tuple(patched[start : start + len(hunk.removed)]) == hunk.removed
                patched[start : start + len(hunk.removed)] = hunk.added
        last.update(commit=commit, lines=lines)
        assert patched == lines

    check()
