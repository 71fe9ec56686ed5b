"""Disk and time of a shallow mirror of a generated monorepo.

    python -m benchmarks.monorepo [--commits 200000]

The repository has 20,000 source files and 300 pages of docs. One commit in 50 edits a page. There is a pull request for
every 10 commits, one in 50 of them in scope, and a tag for every 10,000. It is served from a local folder, so the times
include the server's work and no network. CPU time is that of this process and of the gits that have ended.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from triage.git.blame import blame
from triage.git.blobless import PullCommits
from triage.git.command import Git
from triage.git.history import former_paths
from triage.git.mirror import Mirror
from triage.git.refs import read_refs
from triage.releases.cherry_picks import PullSummary
from triage.releases.tracking import Releases
from triage.sources import Source

SOURCE = Source(
    repo="acme/monorepo",
    project="Acme",
    docs=("/projects/p0/docs/", "/projects/p0/*.md"),
    release_tags="v*",
    shallow=True,
)
CODE = [f"projects/p{n % 20}/src/d{n // 20 % 32}/f{n}.c" for n in range(20_000)]
PAGES = [f"projects/p0/docs/d{n % 10}/page{n}.md" for n in range(300)]
START = 1_400_000_000
LINES_PER_FILE = 60


class History:
    """Writes the commands of `git fast-import`."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        self.texts = {path: [self.line() for _ in range(LINES_PER_FILE)] for path in (*CODE, *PAGES)}

    def line(self) -> str:
        return self.random.randbytes(24).hex(" ", 4) + "\n"

    def commands(self, commits: int) -> Iterator[str]:
        yield self.commit("refs/heads/main", 1, {path: "".join(lines) for path, lines in self.texts.items()})
        for number in range(2, commits + 1):
            path = self.random.choice(CODE if number % 50 else PAGES)
            self.texts[path][self.random.randrange(LINES_PER_FILE)] = self.line()
            files = {path: "".join(self.texts[path])}
            if number % 10 == 0:  # the pull request's own commit, which the next one squashes
                yield self.commit(f"refs/pull/{number}/head", number, files, f"Change {path}")
            yield self.commit("refs/heads/main", number, files, f"Change {path} (#{number})")
            if number % 10_000 == 0:
                yield f"reset refs/tags/v{number}\nfrom :{number}\n"

    def commit(self, ref: str, number: int, files: dict[str, str], subject: str = "Start") -> str:
        message = f"{subject}\n\n{self.line() * 5}"
        person = f"Writer {number % 97} <writer@example.org> {START + number * 1500} +0000"
        mark = f"mark :{number}\n" if ref == "refs/heads/main" else ""
        parent = f"from :{number - 1}\n" if number > 1 and not mark else ""
        changes = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items())
        return f"commit {ref}\n{mark}committer {person}\ndata {len(message)}\n{message}{parent}{changes}\n"


def generate(folder: Path, commits: int) -> Git:
    git = Git(folder, seconds=3600)
    git.run("init", "--bare", "--quiet", "--initial-branch=main")
    git.run("config", "uploadpack.allowFilter", "true")
    command = ["git", "--git-dir", str(folder), "fast-import", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as importer:
        importer.stdin.writelines(History().commands(commits))
    git.run("repack", "-a", "-d", "-f", "--quiet", "--window=4")  # with deltas and a bitmap, as a server keeps it
    git.run("pack-refs", "--all")
    return git


def pulls_in_scope(origin: Git, commits: int) -> list[PullSummary]:
    refs, branch = read_refs(origin), origin.lines("rev-list", "--reverse", "main")
    pulls = []
    for number in range(500, commits + 1, 500):
        opened_at = datetime.fromtimestamp(START + number * 1500, UTC)
        base, head, merge = branch[number - 2], refs[f"refs/pull/{number}/head"], branch[number - 1]
        pulls.append(PullSummary(number, True, opened_at, "main", base, head, merge, (), ()))
    return pulls


def megabytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.rglob('*')) / 1e6:.0f} MB"


@contextmanager
def timed(step: str) -> Iterator[None]:
    started, cpu_before = time.monotonic(), sum(os.times()[:4])
    yield
    print(f"{step:44} {time.monotonic() - started:7.2f} s {sum(os.times()[:4]) - cpu_before:7.2f} s CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--commits", type=int, default=200_000)
    commits = parser.parse_args().commits
    with tempfile.TemporaryDirectory() as folder:
        with timed("generating the repository"):
            origin = generate(Path(folder, "origin.git"), commits)
        pulls = pulls_in_scope(origin, commits)
        wanted = [PullCommits(pull.number, pull.base_sha, pull.head_sha) for pull in pulls]
        mirror = Mirror(Path(folder, "mirror.git"), origin.folder.as_uri(), SOURCE)
        with timed("first download"):
            mirror.update()
        with timed(f"fetching {len(pulls)} pull requests"):
            mirror.update(wanted)
        print(f"the repository takes {megabytes(origin.folder)}, and the mirror {megabytes(mirror.folder)}")
        with timed("an update with no change"):
            mirror.update(wanted)
        edit = "commit refs/heads/main\ncommitter W <w@example.org> 1800000000 +0000\ndata 0\nfrom refs/heads/main^0\n"
        origin.run("fast-import", "--quiet", stdin=f"{edit}R {PAGES[1]} projects/p0/docs/moved.md\n".encode())
        with timed("an update with one new commit"):
            mirror.update(wanted)
        mirror.suspect_damage()
        with timed("an update with the daily check"):
            mirror.update(wanted)
        with timed(f"{len(pulls)} diffs"):
            assert all(mirror.diff(pull.base_sha, pull.head_sha).files[0].hunks for pull in pulls)
        with timed("who wrote a page"):
            assert len(blame(mirror, mirror.tip(), PAGES[0], 1, LINES_PER_FILE)) == LINES_PER_FILE
        with timed("the pages that have moved"):
            assert former_paths(mirror, mirror.tip()) == {PAGES[1]}
        with timed(f"the releases of {len(pulls)} pull requests"):
            releases = Releases(mirror, pulls)
            journeys = [releases.journey(pull) for pull in pulls]
        print(f"{sum(journey.state == 'released' for journey in journeys)} of them are released")
        mirror.close()


if __name__ == "__main__":
    main()
