"""How often the status rules agree with statuses.toml. Usage: python -m benchmarks.statuses CORPUS"""

import json
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from triage.records import Ref, Thread
from triage.references import fix_claims
from triage.sources import load_sources
from triage.status import Fix, judge

SOURCES = load_sources()
THREAD = TypeAdapter(Thread)


def read_thread(row: dict[str, Any]) -> Thread:
    roles = {post["author"]: post.get("association", "NONE") for post in row.get("comments", [])}
    reviews = [
        r | {"verdict": r["state"], "association": roles.get(r["author"], "NONE")} for r in row.get("reviews", [])
    ]
    return THREAD.validate_python({key: value for key, value in row.items() if value} | {"reviews": reviews})


def current(ref: Ref) -> Ref:
    return Ref(SOURCES[ref.repo].repo, ref.number) if ref.repo in SOURCES else ref


def main(corpus: Path) -> None:
    lines = [line for path in corpus.glob("threads/*.jsonl") for line in path.read_bytes().splitlines()]
    threads = {thread.ref: thread for thread in map(read_thread, map(json.loads, lines))}
    fixes = defaultdict(list)
    for claim in (claim for thread in threads.values() for claim in fix_claims(thread, SOURCES[thread.repo])):
        if (pull := threads.get(current(claim.pull))) and pull.kind == "pull":
            fixes[current(claim.issue)].append(Fix(pull, judge(pull, SOURCES[pull.repo]), claim.partial))
    right, total = Counter[str](), Counter[str]()
    for repo, readings in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        for status, numbers in readings.items():
            for thread in (threads[Ref(repo, number)] for number in numbers):
                found, group = judge(thread, SOURCES[repo], fixes[thread.ref]), f"{thread.state} {thread.kind}s"
                total[group] += 1
                right[group] += found.status == status
                if found.status != status:
                    print(f"{thread.ref}: {found.status}, not {status}")
    for group in sorted(total):
        print(f"{group}: {right[group]} of {total[group]} ({right[group] / total[group]:.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
