"""How long every page and every read of the API takes, and in how many queries.

    python -m benchmarks.pages FOLDER            # with DATABASE_URL set, that database is read instead

`benchmarks.large_database` makes the folder. The routes come from the URL configuration, and one that answers
with an error ends the run. Requests go through Django's test client, so they include middleware and rendering but no
network. Another connection records a decision before every fifth request. A download is timed up to its first rows.
A fixed loop is timed beside each route, since a shared machine's speed changes from one minute to the next.
"""

import argparse
import importlib
import logging
import re
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db import connection
from django.test import Client

from benchmarks.large_database import set_up_django

TARGET_MS = 50
REQUESTS_A_WRITE = 5
WARM_UP = 2  # requests, for Django to load the route's templates
FIRST_CHUNKS = 3  # of the CSV: its byte order mark, its heading and its first rows
Clock = Callable[[], float]


@dataclass(frozen=True, order=True)
class Timing:
    ms: float
    url: str
    queries: list[tuple[float, str]]  # each with its milliseconds up to the first row


def cpu_clock() -> Clock:
    """Return the CPU time of this process and, on Linux, of the local PostgreSQL process that serves it."""
    if connection.vendor == "sqlite":
        return time.process_time
    server = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return lambda: time.process_time() + int(server.read_text().split()[0]) / 1e9


def loop_ms() -> float:
    return 1000 * min(timeit.repeat("sum(n * n for n in range(100_000))", number=1, repeat=3))


def measure(client: Client, url: str, clock: Clock) -> Timing:
    queries = []

    def timed(execute, sql, parameters, many, context):
        began = clock()
        result = execute(sql, parameters, many, context)
        queries.append((1000 * (clock() - began), sql))
        return result

    with connection.execute_wrapper(timed):
        began = clock()
        response = client.get(url, headers={"HX-Request": "true"} if "?passage=" in url else {})
        if response.streaming:
            list(islice(response.streaming_content, FIRST_CHUNKS))
        took = 1000 * (clock() - began)
    if response.status_code not in (200, 302) and not url.startswith("/healthz"):  # no worker runs
        sys.exit(f"{url} answered {response.status_code}. A new route may need values in benchmarks/page_addresses.py.")
    return Timing(took, url, queries)


def report(options: argparse.Namespace) -> bool:
    from benchmarks.page_addresses import Addresses, routes
    from benchmarks.team_work import ADMIN
    from triage.models import Item, User
    from triage.models.sources import reload_sources
    from triage.services.items.decide import Changes, decide

    if not (user := User.objects.filter(username=ADMIN).first()):
        sys.exit("This records decisions, so it runs only on a database that benchmarks.large_database has made.")
    reload_sources()
    client, addresses, colleague = Client(headers={"Host": "localhost"}), Addresses(), ThreadPoolExecutor(1)
    client.force_login(user)
    clock = cpu_clock() if options.cpu else time.perf_counter

    def write() -> None:
        item = Item.objects.get(id=addresses.draw.choice(addresses.open_items).id)
        decide(user, [item], Changes(priority=None if item.priority else "low"))

    def time_all(urls: list[str]) -> list[Timing]:
        timings = []
        for index, url in enumerate(urls):
            if index % REQUESTS_A_WRITE == WARM_UP:
                colleague.submit(write).result()
            timings.append(measure(client, url, clock))
        return sorted(timings[WARM_UP:])

    total, open_docs = Item.objects.count(), Item.objects.counted().open().count()
    print(f"{connection.vendor}, {total:,} threads, {open_docs:,} open about the docs\n")
    print("| route | median ms | p95 ms | slowest ms | queries | loop ms |\n" + "| --- " * 6 + "|")
    missed = []
    for route in dict.fromkeys(routes()):
        if not re.search(options.only, route) or client.get(addresses.of(route, "", 1)[0]).status_code == 405:
            continue
        for kind in addresses.kinds(route):
            timings = time_all(addresses.of(route, kind, WARM_UP + options.requests))
            times, counts = [each.ms for each in timings], [len(each.queries) for each in timings]
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
            missed += [route + kind] * (p95 > TARGET_MS)
            figures = f"{median:.0f} | {p95:.0f} | {times[-1]:.0f} | {min(counts)} to {max(counts)} | {loop_ms():.1f}"
            print(f"| {route}{kind} | {figures} |")
            for timing in timings[::-1][: options.explain]:
                explain(timing)
    client.logout()
    print(f"\nOver {TARGET_MS} ms: {', '.join(missed) or 'none'}")
    return not missed


def explain(timing: Timing) -> None:
    print(f"    {timing.ms:.0f} ms, {sum(spent for spent, _ in timing.queries):.0f} in queries: {timing.url}")
    for spent, sql in sorted(timing.queries)[:-6:-1]:
        if spent >= 3:
            print(f"    {spent:4.0f} {sql}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="one that benchmarks.large_database has made")
    parser.add_argument("--requests", type=int, default=60, help="for each route")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for the routes")
    parser.add_argument("--explain", type=int, default=0, metavar="N", help="show each route's N slowest requests")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    if not (options.folder / "sources.toml").is_file():
        parser.error(f"benchmarks.large_database has not made {options.folder}")
    set_up_django(options.folder)
    importlib.import_module("triage.wsgi")  # as the server does
    logging.getLogger("django.request").disabled = True
    sys.exit(0 if report(options) else 1)


if __name__ == "__main__":
    main()
