"""How often the statuses are right on other projects' issues, each cut off after a given comment.

python -m benchmarks.unseen_statuses FOLDER [--conversations FILE] [--misses]

The labels are in unseen_statuses.csv. A third of the threads is held out, and --misses never lists those.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

from benchmarks.statuses import read_thread
from triage.sources import Source
from triage.status import judge
from triage.status.training import is_held_out, read_threads


def judge_as_open(row):
    return judge(read_thread(row), Source(repo=row["repo"], project="Other"))


def report(name, pairs):
    """Each pair is the status that was found and the one that was labelled."""
    right = sum(found == wanted for found, wanted in pairs)
    print(f"{name}: {right} of {len(pairs)} right ({right / len(pairs):.1%})")
    for status in ("can_close", "needs_info"):
        given, due = ([pair[side] for pair in pairs].count(status) for side in (0, 1))
        print(f"  {status}: {pairs.count((status, status))} right of {given} given and {due} due")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--conversations", type=Path, help="further threads, one a line, each with its `status`")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    threads, results = read_threads(arguments.folder), defaultdict(list)
    for label in csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()):
        row, held_out = threads[label["thread"]], is_held_out(label["thread"])
        found = judge_as_open(row | {"comments": row["comments"][: int(label["comments"])]})
        results["held out" if held_out else "tuned on"].append((found.status, label["status"]))
        if arguments.misses and not held_out and found.status != label["status"]:
            print(f"{label['thread']}: {found.status}, not {label['status']}. {found.reason}")
    for line in arguments.conversations.read_bytes().splitlines() if arguments.conversations else ():
        row = json.loads(line)
        results[arguments.conversations.name].append((judge_as_open(row).status, row["status"]))
    for name, pairs in sorted(results.items()):
        report(name, pairs)


if __name__ == "__main__":
    main()
