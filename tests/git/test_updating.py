import base64
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.repos import prose
from triage.git import download, integrity, remote
from triage.git.integrity import RECEIPT, is_sound
from triage.git.merges import merging
from triage.git.mirror import Mirror, MirrorError
from triage.sources import Source

pytestmark = pytest.mark.slow

SOURCE = Source(repo="acme/manual", project="Acme", docs=["/docs/"])
TOKEN = "sample-secret-0123456789"


class GitHandler(BaseHTTPRequestHandler):
    """`git http-backend`, which may want a password, or stall in the middle of a pack."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        wanted = self.server.password and base64.b64encode(f"x-access-token:{self.server.password}".encode()).decode()
        if wanted and self.headers.get("Authorization") != f"Basic {wanted}":
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True).stdout
        status = reply[8:11] if reply.startswith(b"Status: ") else b"200"
        stall = self.server.stalls and b"packfile" in reply
        self.wfile.write(b"HTTP/1.0 " + status + b" Reply\r\n" + (reply[:-60] if stall else reply))
        if stall:
            self.server.stalled.set()
            self.server.released.wait(30)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(origin):
    origin.commit({"docs/a.md": prose("first")})
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.root, server.password, server.stalls = origin.folder.parent, "", False
        server.stalled, server.released = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/origin"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def packs(mirror, suffix="pack"):
    return sorted(mirror.folder.glob(f"objects/pack/*.{suffix}"), key=lambda path: path.stat().st_mtime_ns)


def overwrite(path, change):
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(change(data))


def test_a_reader_sees_what_another_process_fetched(origin):
    origin.commit({"docs/a.md": "One\n"})
    reader = origin.mirror()
    assert reader.text(reader.tip(), "docs/a.md") == "One\n"
    origin.commit({"docs/a.md": "Two\n"})
    origin.mirror()
    assert reader.text(reader.tip(), "docs/a.md") == "Two\n"


@pytest.mark.parametrize("shallow", [False, True])
def test_a_force_pushed_branch_is_followed(origin, shallow):
    first = origin.commit({"docs/a.md": "One\n"})
    origin.commit({"docs/a.md": "Two\n"})
    mirror = origin.mirror(shallow=shallow)
    origin.git("reset", "--hard", first)
    rewritten = origin.commit({"docs/a.md": "Three\n"})
    mirror.update()
    assert (mirror.tip(), mirror.text(rewritten, "docs/a.md")) == (rewritten, "Three\n")


def test_moved_and_deleted_refs_are_followed(origin):
    origin.commit({"docs/a.md": "One\n"})
    for arguments in (("tag", "v1"), ("tag", "v2"), ("branch", "fix")):
        origin.git(*arguments)
    mirror = origin.mirror()
    later = origin.commit({"docs/a.md": "Two\n"})
    for arguments in (("tag", "-f", "v1"), ("tag", "-d", "v2"), ("branch", "-m", "fix", "fix/typo")):
        origin.git(*arguments)
    mirror.update()
    assert [mirror.resolve(ref) for ref in ("v1", "v2", "fix")] == [later, None, None]


DAMAGE = {
    "deleted": lambda mirror: shutil.rmtree(mirror.folder),
    "no objects": lambda mirror: shutil.rmtree(mirror.folder / "objects"),
    "one pack lost": lambda mirror: packs(mirror)[0].unlink(),
    "the last pack lost": lambda mirror: packs(mirror)[-1].unlink(),
    "an index lost": lambda mirror: packs(mirror, "idx")[0].unlink(),
    "a pack cut short": lambda mirror: overwrite(packs(mirror)[0], lambda data: data[:40]),
    "a byte changed": lambda mirror: overwrite(packs(mirror)[-1], lambda d: d[:-30] + bytes([d[-30] ^ 1]) + d[-29:]),
    "an empty index": lambda mirror: overwrite(packs(mirror, "idx")[0], lambda data: b""),
    "a bad HEAD": lambda mirror: (mirror.folder / "HEAD").write_text("garbage"),
    "a bad config": lambda mirror: (mirror.folder / "config").write_text("[[["),
    "bad refs": lambda mirror: (mirror.folder / "packed-refs").write_text("garbage\n"),
    "a bad branch": lambda mirror: (mirror.folder / "refs/heads/main").write_text("garbage\n"),
    "stale locks": lambda mirror: [
        (mirror.folder / f"{name}.lock").touch() for name in ("packed-refs", "refs/heads/main", "shallow")
    ],
}


@pytest.mark.parametrize("shallow", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_mirror_heals_even_for_a_reader_that_has_it_open(origin, damage, shallow):
    origin.commit({"docs/a.md": prose("first")})
    mirror = origin.mirror(shallow=shallow)
    origin.commit({"docs/b.md": prose("second")})
    mirror.update()
    reader = Mirror(mirror.folder, "", mirror.source)
    assert reader.text(reader.tip(), "docs/a.md")
    DAMAGE[damage](mirror)
    tip = origin.commit({"docs/c.md": prose("third")})
    mirror.update()
    assert reader.tip() == tip
    assert [reader.read(blob) for blob in reader.files(tip).values()] == list(map(prose, ("first", "second", "third")))


def test_a_damaged_file_is_an_error_and_never_an_empty_text(origin):
    tip = origin.commit({"docs/a.md": prose("first")})
    mirror = origin.mirror()
    blob = mirror.files(tip)["docs/a.md"]
    overwrite(packs(mirror)[0], lambda data: data[:-60] + bytes(40) + data[-20:])
    with pytest.raises(MirrorError, match="The next sync downloads it again"):
        mirror.read(blob)


def test_a_sound_mirror_is_kept(origin):
    origin.commit({"docs/a.md": "One\n"})
    for shallow in (False, True):
        mirror = origin.mirror(f"{shallow}.git", shallow=shallow)
        before = mirror.made_at, packs(mirror)
        mirror.update()
        assert (mirror.made_at, packs(mirror)) == before


def test_an_idle_update_checks_the_packs_only_after_a_change_or_a_suspicion(origin, monkeypatch):
    origin.commit({"docs/a.md": "One\n"})
    mirror, checks = origin.mirror(), []
    monkeypatch.setattr(download, "is_sound", lambda *given: checks.append(given) or is_sound(*given))
    steps = [
        (lambda: None, 0),
        (lambda: origin.commit({"docs/a.md": "Two\n"}), 0),
        (lambda: monkeypatch.setattr(integrity, "_today", lambda: "tomorrow"), 0),
        (lambda: packs(mirror)[0].touch(), 1),
        (lambda: None, 1),
        (mirror.suspect_damage, 2),
        (lambda: (mirror.folder / RECEIPT).write_text("[1]"), 3),
    ]
    for step, expected in steps:
        step()
        mirror.update()
        assert len(checks) == expected


def test_a_trial_merge_is_no_reason_to_check_the_packs(origin, monkeypatch):
    origin.commit({"docs/a.md": "Two\n"})
    mirror, checks = origin.mirror(), []
    origin.branch("other")
    mine = origin.commit({"docs/b.md": "New\n"})
    origin.switch("main")
    theirs = origin.commit({"docs/c.md": "Too\n"})
    origin.git("merge", "--no-edit", "other")  # so that the pack has the tree which the trial makes
    mirror.update()
    monkeypatch.setattr(download, "is_sound", lambda *given: checks.append(given) or is_sound(*given))
    with merging(mirror, mine) as merger:
        assert not merger.into(theirs).conflicts
    mirror.update()
    assert not checks


@pytest.mark.parametrize("shallow", [False, True])
def test_names_that_clash_without_letter_case_never_become_files(origin, shallow):
    names = ["heads/spec", "heads/SPEC/final", "heads/Main", "tags/v1", "tags/V1"]
    commits = {f"refs/{name}": origin.commit({"docs/a.md": name}) for name in names}
    # Packed, so that the origin can hold them on any file system.
    (origin.folder / ".git/packed-refs").write_text("".join(f"{commit} {name}\n" for name, commit in commits.items()))
    commits["refs/heads/main"] = origin.commit({})
    origin.git("pack-refs", "--all")
    keys = {"shallow": shallow, "release_branches": ["spec", "SPEC/final", "Main"], "release_tags": "[vV]*"}
    mirror = origin.mirror(**keys)
    assert {name: mirror.resolve(name) for name in commits} == commits
    assert {path.name for path in mirror.folder.glob("refs/**/*")} == {"heads", "tags"}


def test_a_mirror_of_the_first_release_is_kept(origin, tmp_path):
    origin.commit({"docs/a.md": "One\n"})
    origin.git("branch", "gone")
    folder = tmp_path / "mirror.git"
    origin.git("init", "--bare", str(folder))
    origin.git("-C", str(folder), "-c", "fetch.unpackLimit=1", "fetch", origin.folder.as_uri(), "+refs/*:refs/*")
    old_packs = set(folder.glob("objects/pack/*.pack"))
    origin.git("branch", "--delete", "gone")
    tip = origin.commit({"docs/a.md": "Two\n"})
    mirror = origin.mirror()
    assert (mirror.tip(), mirror.resolve("gone")) == (tip, None)
    assert old_packs < set(packs(mirror))


def test_a_mirror_follows_its_sources_settings(origin):
    old = origin.commit({"docs/a.md": "One\n"})
    tip = origin.commit({"guide/b.md": "Two\n"})
    origin.mirror(shallow=True)
    assert origin.mirror(shallow=True, docs=["/guide/"]).text(tip, "guide/b.md") == "Two\n"
    assert origin.mirror(shallow=False).resolve(old) == old


def test_two_updates_at_once_leave_one_mirror(origin):
    tip = origin.commit({"docs/a.md": "One\n"})
    with ThreadPoolExecutor(3) as pool:
        assert {mirror.tip() for mirror in pool.map(lambda _: origin.mirror(), range(3))} == {tip}


@pytest.mark.parametrize("first_time", [True, False])
def test_a_killed_download_leaves_no_half_mirror(server, origin, tmp_path, first_time):
    mirror = Mirror(tmp_path / "mirror.git", server.url, SOURCE)
    before = None
    if not first_time:
        mirror.update()
        before = mirror.tip()
    tip = origin.commit({"docs/b.md": prose("second")})
    server.stalls = True
    script = (
        "import sys, pathlib; from triage.git.download import Download, Source;"
        "Download(pathlib.Path(sys.argv[1]), sys.argv[2], Source(repo='acme/manual', project='Acme'), '').run()"
    )
    command = [sys.executable, "-c", script, mirror.folder, server.url]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], start_new_session=True) as process:
        stalled = server.stalled.wait(60)
        os.killpg(process.pid, signal.SIGKILL)
    assert stalled
    assert mirror.resolve("main") == before
    server.stalls = False
    mirror.update()
    assert mirror.text(tip, "docs/b.md") == prose("second")
    assert {path.name for path in tmp_path.glob("mirror*")} <= {"mirror.git", "mirror.git.lock"}


def test_a_stalled_download_is_given_up(server, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "DOWNLOAD_SECONDS", 1)
    server.stalls = True
    with pytest.raises(MirrorError, match="did not finish in 1 seconds"):
        Mirror(tmp_path / "mirror.git", server.url, SOURCE).update()


def test_the_token_reaches_the_server_and_nothing_else(server, tmp_path, monkeypatch):
    server.password = TOKEN
    commands, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen, "__init__", lambda *given, **more: commands.append(given) or start(*given, **more)
    )
    mirror = Mirror(tmp_path / "mirror.git", server.url, SOURCE, TOKEN)
    mirror.update()
    assert mirror.text(mirror.tip(), "docs/a.md") == prose("first")
    assert commands
    assert TOKEN not in repr(commands)
    assert not [path for path in mirror.folder.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


@pytest.mark.parametrize("token", ["", TOKEN])
def test_a_refused_token_is_explained_and_nobody_is_prompted(server, tmp_path, token):
    server.password = "another"
    with pytest.raises(MirrorError) as raised:
        Mirror(tmp_path / "mirror.git", server.url, SOURCE, token).update()
    assert str(raised.value).endswith("the server wants a token that may read it. Check GITHUB_TOKEN.")


def test_failures_are_told_in_plain_words_and_keep_the_mirror(server, tmp_path):
    mirror = Mirror(tmp_path / "mirror.git", server.url, SOURCE)
    mirror.update()
    tip = mirror.tip()
    with pytest.raises(MirrorError, match="Could not download acme/manual: the server has no such repository"):
        Mirror(mirror.folder, f"{server.url}-typo", SOURCE).update()
    with pytest.raises(MirrorError, match="it has no branch trunk"):
        Mirror(mirror.folder, server.url, SOURCE.model_copy(update={"branch": "trunk"})).update()
    server.shutdown()
    server.server_close()
    with pytest.raises(MirrorError, match="the server cannot be reached"):
        mirror.update()
    assert mirror.tip() == tip


def test_a_machine_without_git_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MirrorError, match="git is not installed"):
        Mirror(tmp_path / "mirror.git", tmp_path.as_uri(), SOURCE).update()
