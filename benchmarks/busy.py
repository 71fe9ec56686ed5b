"""Pages and decisions over HTTP, for as long as a first sync has items to analyse.

    python -m benchmarks.busy URL < TOKEN_FILE

Start it just after `up`, on a scratch data folder: it gives priorities to items.
"""

import statistics
import sys
import time
from collections import defaultdict
from itertools import count

import requests

MAX_SECONDS = 600
QUIET_SECONDS = 10  # without a pending item for this long, the sync is over


def main(url: str, token: str) -> None:
    session, times = requests.Session(), defaultdict(list)
    session.headers["Authorization"] = f"Bearer {token}"

    def timed(name: str, method: str, path: str, body: dict | None = None) -> requests.Response:
        response = session.request(method, url + path, json=body, timeout=60)
        response.raise_for_status()
        times[name].append(1000 * response.elapsed.total_seconds())
        return response

    started = busy_at = time.monotonic()
    for round_number in count():
        if time.monotonic() > min(busy_at + QUIET_SECONDS, started + MAX_SECONDS):
            break
        timed("home", "GET", "/")
        timed("queue", "GET", "/queue")
        for item in timed("API list", "GET", "/api/v1/items?analysis=pending&limit=1").json()["items"]:
            busy_at, change = time.monotonic(), {"priority": ("low", "high")[round_number % 2]}
            saved = timed("decision", "PATCH", f"/api/v1/items/{item['repo']}/{item['number']}", change).json()
            if saved["priority"] != change["priority"]:
                sys.exit(f"The decision on {item['repo']}#{item['number']} was not saved.")
        time.sleep(1)
    for name, taken in times.items():
        median, p95 = statistics.median(taken), statistics.quantiles(taken, n=20, method="inclusive")[-1]
        print(f"{name}: {len(taken)} times, median {median:.0f} ms, p95 {p95:.0f}, slowest {max(taken):.0f}")


if __name__ == "__main__":
    main(sys.argv[1].rstrip("/"), sys.stdin.read().split()[-1])
