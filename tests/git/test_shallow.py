"""A shallow source: history without blobs, and the blobs that matter in batches."""

import pytest

from tests.repos import prose
from triage.git import blobless, remote
from triage.git.blame import blame
from triage.git.blobless import PullCommits
from triage.git.command import Git, MirrorError
from triage.git.listing import doc_folders, doc_pathspecs, find_missing, list_files
from triage.git.mirror import Mirror
from triage.git.refs import read_refs
from triage.records import ChangedFile, Thread
from triage.sources import Source


@pytest.fixture
def fetches(monkeypatch):
    """The ids that each request to the server asked for."""
    requests, run = [], Git.run

    def recording(git, *arguments, **more):
        if "fetch" in arguments:
            requests.append(more["stdin"])
        return run(git, *arguments, **more)

    monkeypatch.setattr(Git, "run", recording)
    return requests


def propose(origin, number, files, is_open=False):
    base = origin.head()
    origin.branch(f"pull-{number}")
    head = origin.commit(files)
    origin.switch("main")
    return PullCommits(number, base, head, is_open)


def has(mirror, pull):
    fields = {"number": pull.number, "base_sha": pull.base, "head_sha": pull.head}
    return mirror.has_pull(Thread(repo="acme/manual", kind="pull", title="", **fields))


def test_every_version_of_the_docs_comes_in_batches_and_no_code(origin, monkeypatch, fetches):
    monkeypatch.setattr(remote, "BLOBS_PER_REQUEST", 4)
    commits = [origin.commit({"docs/a.md": f"Draft {n}\n", "main.c": f"int x{n};\n"}) for n in range(6)]
    tip = origin.commit({"CODEOWNERS": "/docs/ @writers\n"})
    mirror = origin.mirror(shallow=True)
    assert [mirror.text(commit, "docs/a.md") for commit in commits] == [f"Draft {n}\n" for n in range(6)]
    assert (mirror.text(tip, "CODEOWNERS"), mirror.text(tip, "main.c")) == ("/docs/ @writers\n", "")
    assert list(map(len, fetches)) == [1, 4, 3]
    assert find_missing(mirror.git, [origin.git("rev-parse", "HEAD:main.c")])
    mirror.update()
    assert len(fetches) == 3


def test_a_version_that_only_a_merge_made_is_there(origin):
    origin.commit({"docs/a.md": prose("queue")})
    pull = propose(origin, 1, {"docs/a.md": "Top\n" + prose("queue")})
    origin.commit({"docs/a.md": prose("queue") + "End\n"})
    merge = origin.merge(pull.head, "Merge")
    origin.commit({"docs/a.md": None})
    assert origin.mirror(shallow=True).text(merge, "docs/a.md") == f"Top\n{prose('queue')}End\n"


def test_only_the_needed_refs_are_fetched(origin):
    origin.commit({"docs/a.md": "One\n"})
    for arguments in (("branch", "stable"), ("tag", "v1"), ("tag", "nightly")):
        origin.git(*arguments)
    pull = propose(origin, 1, {"docs/a.md": "Two\n"})
    origin.git("update-ref", "refs/pull/1/head", pull.head)
    mirror = origin.mirror(shallow=True, release_branches=["stable"], release_tags="v*")
    assert set(read_refs(mirror.git)) == {"refs/heads/main", "refs/heads/stable", "refs/tags/v1"}
    assert mirror.resolve(pull.head) is None


def test_a_pull_request_has_the_diff_of_a_full_mirror(origin):
    origin.commit({"docs/a.md": prose("queue"), "main.c": "int x;\n", "old.c": prose("code")})
    changes = {"docs/a.md": None, "docs/b.md": prose("queue", 13), "main.c": "// Why\nint x;\n"}
    pull = propose(origin, 1, changes | {"old.c": None, "new.c": prose("code", 13)})
    base = origin.commit({"main.c": "int y;\n"})
    pull, mirror = pull._replace(base=base), origin.mirror("shallow.git", shallow=True)
    assert (has(mirror, pull), mirror.diff(base, pull.head)) == (False, None)
    mirror.update([pull])
    mirror.update()
    assert has(mirror, pull)
    assert not has(mirror, pull._replace(head=base))
    assert mirror.diff(base, pull.head) == origin.mirror().diff(base, pull.head)


def test_a_large_pull_request_has_lines_only_for_its_docs(origin, monkeypatch):
    monkeypatch.setattr(blobless, "MAX_PULL_FILES", 2)
    origin.commit({"docs/a.md": "One\n", "old.c": "int x;\n"})
    pull = propose(origin, 1, {"docs/a.md": "Two\n", "old.c": None, "new.c": "int y;\n"})
    mirror = origin.mirror(shallow=True)
    mirror.update([pull])
    assert [(diff.file, len(diff.hunks)) for diff in mirror.diff(pull.base, pull.head).files] == [
        (ChangedFile(path="docs/a.md", additions=1, deletions=1), 1),
        (ChangedFile(path="new.c", status="added"), 0),
        (ChangedFile(path="old.c", status="removed"), 0),
    ]


def test_an_unknown_commit_stops_no_other_and_is_asked_for_again_only_while_open(origin, fetches):
    origin.commit({"docs/a.md": "One\n"})
    served = [propose(origin, number, {"docs/a.md": f"Draft {number}\n"}) for number in (1, 2)]
    base = origin.head()
    lost = [PullCommits(3, base, "a" * 40), PullCommits(4, base, "b" * 40, True), PullCommits(5, "", "--all")]
    mirror = origin.mirror(shallow=True)
    mirror.update([*lost, *served])
    assert [has(mirror, pull) for pull in (*served, *lost)] == [True, True, False, False, False]
    fetches.clear()
    mirror.update([*lost, *served])
    assert fetches == [["b" * 40]]


def test_no_commit_shows_before_its_docs(origin, monkeypatch):
    old = origin.commit({"docs/a.md": "One\n"})
    mirror = origin.mirror(shallow=True)
    new = origin.commit({"docs/a.md": "Two\n"})

    def fail(git, blobs):
        raise MirrorError("The line dropped.")

    with monkeypatch.context() as patch, pytest.raises(MirrorError, match="The line dropped"):
        patch.setattr(blobless, "fetch_blobs", fail)
        mirror.update()
    assert (mirror.tip(), mirror.resolve(new)) == (old, None)
    mirror.update()
    assert mirror.text(new, "docs/a.md") == "Two\n"


def test_packs_are_merged_under_a_reader(origin, monkeypatch):
    monkeypatch.setattr(blobless, "MAX_PACKS", 3)
    commits = [origin.commit({"docs/a.md": "Draft 0\n"})]
    mirror = origin.mirror(shallow=True)
    reader, made_at = Mirror(mirror.folder, "", mirror.source), mirror.made_at
    for n in range(1, 5):
        commits.append(origin.commit({"docs/a.md": f"Draft {n}\n"}))
        mirror.suspect_damage()
        mirror.update()
        assert [reader.text(commit, "docs/a.md") for commit in commits] == [f"Draft {k}\n" for k in range(n + 1)]
        assert len(list(mirror.folder.glob("objects/pack/*.pack"))) <= 3
    assert mirror.made_at == made_at


def test_a_mirror_of_the_first_release_blames_nobody_until_it_has_its_history(origin, tmp_path):
    origin.commit({"docs/a.md": "One\n"})
    tip = origin.commit({"main.c": "int main;\n"}, by="Bo")
    origin.git("clone", "--bare", "--depth=1", origin.folder.as_uri(), str(tmp_path / "old.git"))
    source = Source(repo="acme/manual", project="Acme", docs=["/docs/"], shallow=True)
    mirror = Mirror(tmp_path / "old.git", origin.folder.as_uri(), source)
    assert (mirror.text(tip, "docs/a.md"), blame(mirror, tip, "docs/a.md", 1, 1)) == ("One\n", [])
    mirror.update()
    assert [change.author for change in blame(mirror, tip, "docs/a.md", 1, 1)] == ["Ada"]


@pytest.mark.parametrize(
    ("patterns", "folders"),
    [
        (["/hip/docs/", "/hip/*.md"], ["hip"]),
        (["hip/docs", "/b.md"], ["b.md", "hip/docs"]),
        (["/hip/**/*.md"], ["hip"]),
        (["/hip/d?cs/"], ["hip"]),
        (["/*.md"], []),
        (["*.md"], []),
        (["docs/"], []),
        (["docs"], []),
        (["**/docs/*.[mr]*"], []),
    ],
)
def test_git_finds_the_same_docs_as_the_source(origin, patterns, folders):
    paths = ["b.md", "docs/c.md", "hip/a.md", "hip/docs/x/y.rst", "hip/docs/é.md", "hip/src/a.md", "hip/a.c", "x/docs"]
    tip = origin.commit(dict.fromkeys(paths, "Text\n"))
    source = Source(repo="acme/manual", project="Acme", docs=patterns)
    found = list_files(Git(origin.folder / ".git"), tip, doc_pathspecs(source))
    assert (set(found), doc_folders(source)) == (set(filter(source.is_doc, paths)), folders)
