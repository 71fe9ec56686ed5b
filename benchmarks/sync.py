"""Requests, time and memory of `sync`, against a GitHub stand-in that this script starts on loopback.

    python -m benchmarks.sync STANDIN THREADS --clone OWNER/NAME=GIT_DIR ... [--repo OWNER/NAME] [--scale 10]
    python -m benchmarks.sync STANDIN THREADS --clone ... --repo OWNER/NAME --latency 100 --perceval PROGRAM

STANDIN is the stand-in's `serve` script, and THREADS a corpus folder's threads. Options that this script does not know,
such as --clone and --default-branch, go to the stand-in. Each first sync is into a new SQLite data folder, mirrors
and analysis included, and a pass with no change follows it. "located" is the moment of the first sync at which every
thread is collected, classified and located. CPU time is that of all processes but the stand-in. Memory is the peak of
the largest process, and then the largest sum over all of them, git included, in which what they share counts once.
The script needs Linux.
"""

import argparse
import json
import os
import re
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
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
TOKEN = "benchmark"
SAMPLE_SECONDS = 1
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
        used = cost(self.seconds, self.cpu_seconds, self.megabytes, self.total_megabytes)
        return f"{self.requests:>6,} requests {self.points:>6,} points {used}"


class Sampler(threading.Thread):
    """Watches the memory of a process and its descendants, and prints the moment at which `is_located` first holds."""

    def __init__(self, pid: int, is_located: Callable[[], bool] | None) -> None:
        super().__init__(daemon=True)
        self.pid, self.is_located, self.ended = pid, is_located, threading.Event()
        self.largest = self.total = 0.0

    def run(self) -> None:
        started = time.monotonic()
        while not self.ended.wait(SAMPLE_SECONDS):
            usages = list(family_usage(self.pid))
            self.largest = max([self.largest, *(usage.resident for usage in usages)])
            self.total = max(self.total, sum(usage.proportional for usage in usages))
            if self.is_located and self.is_located():
                self.is_located = None
                seconds, cpu_seconds = time.monotonic() - started, sum(usage.cpu_seconds for usage in usages)
                print(f"located    {'':29} {cost(seconds, cpu_seconds, self.largest, self.total)}", flush=True)


class Usage(NamedTuple):
    cpu_seconds: float  # with that of the children that have ended
    resident: float  # megabytes
    proportional: float  # megabytes, with only its share of what other processes map too


def family_usage(pid: int) -> Iterator[Usage]:
    """Yield what a process uses, and each of its descendants."""
    stats = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            stats[folder.name] = (folder / "stat").read_text().rpartition(")")[2].split()
    family = [str(pid)]
    for member in family:
        family += [child for child, (_, parent, *_) in stats.items() if parent == member]
        with suppress(OSError):
            sizes = re.findall(r"^[RP]ss: +(\d+)", Path("/proc", member, "smaps_rollup").read_text(), re.MULTILINE)
            ticks = sum(map(int, stats[member][11:15]))
            yield Usage(ticks / os.sysconf("SC_CLK_TCK"), *(int(size) / 2**10 for size in sizes or (0, 0)))


def cost(seconds: float, cpu_seconds: float, largest: float, total: float) -> str:
    return f"{seconds:>7.1f} s {cpu_seconds:>7.1f} s CPU {largest:>5.0f} MB {total:>5.0f} MB in all"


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
    return Run(stats["requests"], stats["graphql_points"], seconds, cpu_seconds, peak / 2**10, total)


def all_located(database_file: Path) -> bool:
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(f"file:{database_file}?mode=ro", uri=True)) as db:
        [(jobs, due)] = db.execute(LOCATING)
        [(items, waiting)] = db.execute("SELECT count(*), count(analysis_due_at) FROM triage_item")
        return bool(jobs and items and not due and not waiting)
    return False  # it has no tables yet


def sync_command(url: str, repo: str | None, folder: str) -> tuple[list[str], dict[str, str]]:
    environment = os.environ | {"GITHUB_API_URL": url, "GITHUB_SERVER_URL": url, "GITHUB_TOKEN": TOKEN}
    environment |= {"TRIAGE_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": "", "TRIAGE_DEMO": ""}
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package is compiled
    return [sys.executable, str(MANAGE), "sync", *(["--repo", repo] if repo else [])], environment


def sync_until_located(url: str, repo: str | None, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:  # its second process ends later
        folder = str(keep or temporary)
        command, environment = sync_command(url, repo, folder)
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sync:
            sampler = Sampler(sync.pid, lambda: all_located(Path(folder, "triage.sqlite3")))
            sampler.start()
            while sampler.is_located and sync.poll() is None:
                time.sleep(SAMPLE_SECONDS)
            sampler.ended.set()
            sampler.join()
            sync.terminate()
        if sampler.is_located:
            sys.exit("The sync ended first. Run it without --until-located.")


def sync_twice(url: str, repo: str | None, keep: Path | None = None) -> Run:
    with tempfile.TemporaryDirectory() as temporary:
        folder = str(keep or temporary)
        command, environment = sync_command(url, repo, folder)
        database_file = Path(folder, "triage.sqlite3")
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
    parser.add_argument("--until-located", action="store_true", help="measure only that, which takes far less time")
    arguments, options = parser.parse_known_args()
    if arguments.perceval and not arguments.repo:
        parser.error("--perceval needs --repo")
    options += ["--threads", str(arguments.threads)]
    with standin(arguments.standin, options) as url:
        if arguments.until_located:
            sync_until_located(url, arguments.repo, arguments.keep)
            return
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
