import subprocess
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from tests.repos import prose
from triage.git import diffs
from triage.git.diffs import parse_hunks
from triage.git.github_patches import diff_from_patches, parse_patch
from triage.records import ChangedFile, FilePatch
from triage.sources import Source

SOURCE = Source(repo="acme/manual", project="Acme", docs=["/docs/"])
LINES = ["", "a", "b", "c", " ", "+", "-", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ No newline", "é\f\u2028"]
TEXTS = st.builds(
    lambda lines, ending, is_complete: ending.join(lines) + ending * is_complete,
    st.lists(st.sampled_from(LINES), max_size=25),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)


def as_github_gives_it(patch):
    return patch[patch.find("\n@@ ") + 1 :].removesuffix("\n") if "\n@@ " in patch else ""


def test_a_patch_with_context_gives_the_hunks_that_git_finds_without(tmp_path):
    def git_diff(context):
        command = ["git", "diff", "--no-index", "--no-color", "--no-ext-diff", f"-U{context}", "old", "new"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode()

    @given(TEXTS, TEXTS, st.sampled_from([0, 1, 3]))
    def check(old, new, context):
        (tmp_path / "old").write_bytes(old.encode())
        (tmp_path / "new").write_bytes(new.encode())
        patch, expected = git_diff(context), parse_hunks(git_diff(0))
        assert parse_patch(patch) == parse_patch(as_github_gives_it(patch)) == expected

    check()


def test_the_diff_equals_gits_and_has_a_base_only_where_its_lines_fit(origin):
    base = origin.commit({"docs/a.md": prose("queue"), "docs/gone.md": "Gone\n", "main.c": "int x;\n"})
    shifted = origin.commit({"docs/a.md": "Title\n" + prose("queue")})
    origin.branch("topic", base)
    edited = prose("queue").replace("step 5 ", "stage 5 ")
    head = origin.commit({"docs/a.md": edited, "docs/gone.md": None, "docs/new.md": "New\n", "main.c": "int y;\n"})
    mirror = origin.mirror()
    expected = mirror.diff(base, head)
    given = [
        FilePatch(
            file=each.file,
            old_path=each.old_path,
            patch=as_github_gives_it(origin.git("diff", base, head, "--", each.file.path)),
        )
        for each in expected.files
    ]
    assert diff_from_patches(given, base, SOURCE, mirror) == expected
    for commit, reader in ((shifted, mirror), ("f" * 40, mirror), (base, None)):
        assert diff_from_patches(given, commit, SOURCE, reader) == replace(expected, base="")


def test_a_file_without_a_patch_or_beyond_the_limit_keeps_its_counts():
    size = diffs.MAX_OTHER_LINES_PER_FILE + 1
    files = [ChangedFile(path=path, additions=size) for path in ("docs/a.md", "docs/huge.md", "main.c")]
    texts = [f"@@ -0,0 +1,{size} @@" + "\n+x" * size, ""] * 2
    given = [FilePatch(file=file, old_path=file.path, patch=text) for file, text in zip(files, texts, strict=False)]
    diff = diff_from_patches(given, "", SOURCE, None)
    assert [(each.file, len(each.hunks)) for each in diff.files] == list(zip(files, [1, 0, 0], strict=True))
