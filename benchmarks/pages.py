"""How long pages take, and in how many queries.

    python -m benchmarks.pages DATA_FOLDER            # with DATABASE_URL set, that database is read instead

Requests go through Django's test client, so they include middleware and rendering but no network. They are signed in
as the first maintainer, if there is one. Filters, words, files and items are drawn from the data with a fixed seed.
"""

import argparse
import importlib
import os
import random
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

TARGET_MS = 100
LISTS = [
    {},
    {"status": "needs_triage"},
    {"status": ["probably_fixed", "can_close"]},
    {"kind": "pull", "status": "ready_to_merge"},
    {"category": "semantic_error"},
    {"doubtful": "true"},
    {"stale": "true", "turn": "maintainer"},
    {"assignee": "none", "kind": "issue"},
    {"new": "false", "sort": "waiting"},
    {"state": "all"},
    {"state": "closed", "category": "clarification", "sort": "oldest"},
]


def addresses(count: int) -> dict[str, list[str]]:
    from triage.models import Item, Place
    from triage.models.sources import all_sources
    from triage.queries.hotspots import Hotspot
    from triage.tokenizer import words

    draw = random.Random(0)
    keys = list(Item.objects.counted().order_by("id").values_list("id", flat=True))
    items = list(Item.objects.filter(id__in=draw.sample(keys, min(count, len(keys)))).order_by("id"))
    places = list(Place.objects.filter(item__in=items, rank=0).order_by("item"))
    projects = [{}, *({"project": project} for project in all_sources().projects)]

    def a_list():
        place = draw.choice(places)
        at = [{"path": place.path}, {"path": place.path.partition("/")[0]}]
        return draw.choice(projects) | draw.choice(LISTS + at)

    def a_search():
        item = draw.choice(items)
        title = words(item.title) or ["the"]
        typed = [max(title, key=len), draw.choice(title), " ".join(title[:3]), f"#{item.number}"]
        return {"q": draw.choice(typed), "state": draw.choice(["open", "all"])}

    def a_spot():
        place = draw.choice(places)
        spots = [Hotspot(place.repo, path) for path in ("", place.path.rpartition("/")[0], place.path)]
        return draw.choice(["/map", *(spot.get_absolute_url() for spot in spots)])

    kinds = {
        "home": lambda: f"/?{urlencode(draw.choice(projects))}",
        "queue": lambda: f"/queue?{urlencode(a_list(), doseq=True)}",
        "search": lambda: f"/queue?{urlencode(a_search())}",
        "docs map": a_spot,
        "item": lambda: draw.choice(items).get_absolute_url(),
        "API list": lambda: f"/api/v1/items?{urlencode(draw.choice([a_list, a_list, a_search])(), doseq=True)}",
    }
    return {name: [address() for _ in range(count)] for name, address in kinds.items()}


def measure(client, url: str, clock) -> tuple[float, list[tuple[float, str]]]:
    """Milliseconds for the request, and for each of its queries up to the first row."""
    from django.core.cache import cache
    from django.db import connection

    queries = []

    def timed(execute, sql, parameters, many, context):
        began = clock()
        result = execute(sql, parameters, many, context)
        queries.append((1000 * (clock() - began), sql))
        return result

    cache.clear()  # it holds only the API's rate limits
    with connection.execute_wrapper(timed):
        began = clock()
        response = client.get(url)
        took = 1000 * (clock() - began)
    if response.status_code != 200:
        sys.exit(f"{url} answered {response.status_code}")
    return took, queries


def report(options: argparse.Namespace) -> bool:
    from django.db import connection
    from django.test import Client

    from triage.models import Item, User

    total, open_docs = Item.objects.count(), Item.objects.counted().open().count()
    if not open_docs:
        sys.exit("There are no open items. Run `sync` first.")
    client, clock = Client(headers={"Host": "localhost"}), time.process_time if options.cpu else time.perf_counter
    if user := User.objects.filter(is_active=True).order_by("id").first():
        client.force_login(user)
    print(f"{connection.vendor}, {total:,} threads, {open_docs:,} open about the docs, as {user or 'a visitor'}\n")
    print("| page | median ms | p95 ms | slowest ms | queries |\n| --- | --- | --- | --- | --- |")
    met, slowest = True, defaultdict(list)
    for name, urls in addresses(options.requests).items():
        if options.only and name not in options.only:
            continue
        for url in urls[:3]:
            measure(client, url, clock)
        runs = sorted((*measure(client, url, clock), url) for url in urls)
        times, counts = [run[0] for run in runs], [len(run[1]) for run in runs]
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        met &= p95 <= TARGET_MS
        slowest[name] = runs[::-1][: options.explain]
        median = statistics.median(times)
        print(f"| {name} | {median:.0f} | {p95:.0f} | {times[-1]:.0f} | {min(counts)} to {max(counts)} |")
    client.logout()
    for took, queries, url in (run for runs in slowest.values() for run in runs):
        print(f"\n{took:.0f} ms, {sum(spent for spent, _ in queries):.0f} in queries: {url}")
        print(*(f"  {spent:4.0f} {sql}" for spent, sql in sorted(queries)[:-6:-1] if spent >= 3), sep="\n")
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a data folder that has been synced")
    parser.add_argument("--requests", type=int, default=200, help="for each kind of page")
    parser.add_argument("--only", action="append", metavar="PAGE")
    parser.add_argument("--explain", type=int, default=0, metavar="N", help="show each page's N slowest requests")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine; it misses PostgreSQL's")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    os.environ |= {"TRIAGE_DATA_DIR": str(options.folder), "DJANGO_SETTINGS_MODULE": "triage.settings"}
    importlib.import_module("triage.wsgi")  # sets Django up as the server does
    sys.exit(0 if report(options) else f"\nA p95 is over {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
