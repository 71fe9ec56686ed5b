"""Requests, time and memory of `sync`, against a GitHub stand-in that this script starts on loopback.

    python -m benchmarks.sync STANDIN THREADS --clone OWNER/NAME=GIT_DIR ... [--repo OWNER/NAME] [--scale 10]
    python -m benchmarks.sync STANDIN THREADS --clone ... --repo OWNER/NAME --latency 100 --perceval PROGRAM

STANDIN is the stand-in's `serve` script, and THREADS a corpus folder's threads. Options that this script does not know,
such as --clone and --default-branch, go to the stand-in. Each first sync is into a new SQLite data folder, mirrors
and analysis included, and a pass with no change follows it. "located" is the moment of the first sync at which every
thread is collected, classified and located. Memory is the peak of the largest process, and then the largest sum of
the resident sizes of all processes, git included, in which what they share counts once for each.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
TOKEN = "benchmark"
SAMPLE_SECONDS = 0.5
LOCATING = """SELECT count(*), count(due_at) FROM triage_job
    WHERE name IN ('collect', 'mirror', 'diffs', 'analyze', 'maintainers') AND NOT (name = 'mirror' AND error != '')"""


@dataclass
class Run:
    requests: int
    points: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    total_megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.requests:>6,} requests {self.points:>6,} points {self.seconds:>7.1f} s "
            f"{self.cpu_seconds:>7.1f} s CPU {self.megabytes:>5.0f} MB {self.total_megabytes:>5.0f} MB in all"
        )


class Sampler(threading.Thread):
    """Watches the memory of a process and its descendants, and prints the moment at which `is_located` first holds."""

    def __init__(self, pid: int, is_located: Callable[[], bool] | None) -> None:
        super().__init__(daemon=True)
        self.pid, self.is_located, self.ended = pid, is_located, threading.Event()
        self.largest = self.total = 0.0

    def run(self) -> None:
        started = time.monotonic()
        while not self.ended.wait(SAMPLE_SECONDS):
            sizes = self._megabytes()
            self.largest, self.total = max([self.largest, *sizes]), max(self.total, sum(sizes))
            if self.is_located and self.is_located():
                self.is_located = None
                memory = f"{self.largest:>19.0f} MB {self.total:>5.0f} MB in all"
                print(f"located    {time.monotonic() - started:>37.1f} s{memory}", flush=True)

    def _megabytes(self) -> list[float]:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
        family = [self.pid]
        for parent in family:
            family += [pid for pid, ppid, _ in rows if ppid == parent]
        return [size / 2**10 for pid, _, size in rows if pid in family]


@contextmanager
def standin(script: Path, options: list[str]) -> Iterator[str]:
    command = [sys.executable, str(script), "--port", "0", "--rate-limit", "1000000", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().partition(" ")[0] or sys.exit("The stand-in did not start.")
        finally:
            server.terminate()


def control(url: str, action: str, body: bytes | None = None) -> dict:
    with build_opener(ProxyHandler({})).open(f"{url}/_control/{action}", body) as reply:
        return json.load(reply)


def measure(
    url: str, commands: list[list[str]], environment: dict[str, str], is_located: Callable[[], bool] | None = None
) -> Run:
    control(url, "reset", b"{}")
    started, cpu_seconds, peak, total = time.monotonic(), 0.0, 0, 0.0
    for command in commands:
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
            sampler = Sampler(process.pid, is_located)
            sampler.start()
            _, status, usage = os.wait4(process.pid, 0)
            sampler.ended.set()
            total = max(total, sampler.total)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                log.seek(0)
                sys.exit(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")
        cpu_seconds, peak = cpu_seconds + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    seconds, stats = time.monotonic() - started, control(url, "stats")
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(stats["requests"], stats["graphql_points"], seconds, cpu_seconds, megabytes, total)


def all_located(database_file: Path) -> bool:
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(f"file:{database_file}?mode=ro", uri=True)) as db:
        [(jobs, due)] = db.execute(LOCATING)
        [(items, waiting)] = db.execute("SELECT count(*), count(analysis_due_at) FROM triage_item")
        return bool(jobs and items and not due and not waiting)
    return False  # it has no tables yet


def sync_twice(url: str, repo: str | None, keep: Path | None = None) -> Run:
    with tempfile.TemporaryDirectory() as temporary:
        folder = str(keep or temporary)
        environment = os.environ | {"GITHUB_API_URL": url, "GITHUB_SERVER_URL": url, "GITHUB_TOKEN": TOKEN}
        environment |= {"TRIAGE_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": "", "TRIAGE_DEMO": ""}
        environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package is compiled
        database_file = Path(folder, "triage.sqlite3")
        command = [sys.executable, str(MANAGE), "sync", *(["--repo", repo] if repo else [])]
        first = measure(url, [command], environment, lambda: all_located(database_file))
        with closing(sqlite3.connect(database_file)) as database:
            [(threads,)] = database.execute("SELECT count(*) FROM triage_item")
            [(last,)] = database.execute("SELECT max(analyzed_at) FROM triage_analysis")
            print(f"first sync {first}  {threads:,} threads", flush=True)
            second = measure(url, [command], environment)
            [(again,)] = database.execute("SELECT count(*) FROM triage_analysis WHERE analyzed_at > ?", [last])
        print(f"no change  {second}  {again:,} analysed again", flush=True)
    return first


def perceval(url: str, program: Path, repo: str) -> Run:
    """Issues, then pull requests, which is how it gets comments and reviews. It keeps no archive."""
    command = [str(program), "github", *repo.split("/"), "--enterprise-url", url, "--no-archive", "--json-line"]
    passes = [[*command, "--category", category, "--api-token", TOKEN] for category in ("issue", "pull_request")]
    return measure(url, passes, dict(os.environ))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("standin", type=Path)
    parser.add_argument("threads", type=Path)
    parser.add_argument("--repo", metavar="OWNER/NAME", help="only this source")
    parser.add_argument("--scale", type=int, metavar="K", help="also sync K copies of every thread, and compare")
    parser.add_argument("--perceval", type=Path, metavar="PROGRAM", help="also run this `perceval`, and compare")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="sync into this new data folder, and keep it")
    arguments, options = parser.parse_known_args()
    if arguments.perceval and not arguments.repo:
        parser.error("--perceval needs --repo")
    options += ["--threads", str(arguments.threads)]
    with standin(arguments.standin, options) as url:
        ours = sync_twice(url, arguments.repo, arguments.keep)
        if arguments.perceval:
            peer = perceval(url, arguments.perceval, arguments.repo)
            print(f"Perceval   {peer}  {peer.seconds / ours.seconds:.1f} times our time", flush=True)
    if arguments.scale:
        with standin(arguments.standin, [*options, "--scale", str(arguments.scale)]) as url:
            large = sync_twice(url, arguments.repo)
        print(
            f"{arguments.scale} times the threads: {large.seconds / ours.seconds:.1f} times the time, "
            f"{large.megabytes / ours.megabytes:.2f} times the memory"
        )


if __name__ == "__main__":
    main()
