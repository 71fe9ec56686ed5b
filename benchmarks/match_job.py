"""Time the `match` job on one repository of generated threads: an idle pass, a new pull request, and ranking.

TRIAGE_DATA_DIR=EMPTY_FOLDER python -m benchmarks.match_job [--pulls 90000] [--issues 10000] [--sample 200]

Fingerprints of the corpus's average size are stored directly, so the time to read diffs from git is not included.
Times are the processor's.
"""

import argparse
import os
import resource
import time
from datetime import UTC, datetime

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
django.setup()

from django.core.management import call_command  # noqa: E402

from triage.match.bags import bag_of, pack  # noqa: E402
from triage.models import Facts, Item, Repository  # noqa: E402
from triage.models.items import THREAD  # noqa: E402
from triage.models.matches import MatchRequest, StoredFingerprint  # noqa: E402
from triage.records import Thread  # noqa: E402
from triage.services.database.setup import register_sources  # noqa: E402
from triage.services.items.likely_fixes import request_matching  # noqa: E402
from triage.services.matching.job import match_fixes  # noqa: E402

REPO = "ROCm/legacy-rocm-build"  # it has no mirror
DISTINCT_BAGS = 1000


def fill(repository, pulls, issues):
    random, now = np.random.default_rng(1), datetime.now(UTC)

    def bags(*sizes):
        return pack([bag_of((random.zipf(1.15, size) % 50_000).tolist()) for size in sizes])

    summaries = [bags(200, 8, 3) for _ in range(DISTINCT_BAGS)]
    details = [bags(100, 200, 0, 60, 60, 60) for _ in range(DISTINCT_BAGS)]
    dates = {"created_at": now, "updated_at": now}
    for start in range(0, pulls + issues, DISTINCT_BAGS):
        kinds = {n: "issue" if n < issues else "pull" for n in range(start, min(start + DISTINCT_BAGS, pulls + issues))}
        items = Item.objects.bulk_create(
            Item(repository=repository, number=n + 1, kind=kind, state="open", **dates) for n, kind in kinds.items()
        )
        threads = {kind: THREAD.dump_json(Thread(repo=REPO, kind=kind, title="A title")) for kind in ("issue", "pull")}
        Facts.objects.bulk_create(Facts(item=item, thread=threads[item.kind].decode()) for item in items)
        StoredFingerprint.objects.bulk_create(
            StoredFingerprint(
                repository=repository,
                item=item,
                is_fix=item.kind == "pull",
                opened=random.uniform(17_000, 20_000),
                summary=summaries[at],
                details=details[at],
            )
            for at, item in enumerate(items)
        )


def timed(title):
    began = time.process_time()
    while match_fixes(REPO):
        pass
    print(f"{title}: {time.process_time() - began:.3f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pulls", type=int, default=90_000)
    parser.add_argument("--issues", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=200)
    arguments = parser.parse_args()
    call_command("migrate", verbosity=0)
    register_sources()
    repository = Repository.objects.get(source_name=REPO)
    match_fixes(REPO)
    fill(repository, arguments.pulls, arguments.issues)
    timed("an idle pass")
    newest = StoredFingerprint.objects.latest("id")
    StoredFingerprint.objects.filter(id=newest.id).update(unmatched=True)
    timed("one new pull request")
    sample = repository.items.filter(kind="issue").values_list("id", "repository")[: arguments.sample]
    request_matching(MatchRequest.Step.RANK, sample)
    timed(f"ranking {arguments.sample} issues")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
