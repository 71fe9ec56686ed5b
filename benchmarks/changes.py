"""Compare every pull request of a corpus that has its commits, and check that no change is hidden.

python -m benchmarks.changes CORPUS --clone OWNER/NAME=GIT_DIR ... [--number N]

For each compared file, the passages are applied to the old text, which must then have the words of the new one.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from tests.diff.applying import hides_nothing
from triage.diff.pulls import compare_pull
from triage.diff.records import Op, TooLarge
from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.sources import load_sources


def hidden_in(mirror, base, head, comparison):
    """The paths whose passages do not give the new words."""
    for file in comparison.files:
        own = [passage for passage in comparison.passages if passage.path == file.path]
        if file.compared and not hides_nothing(mirror.text(base, file.old_path), mirror.text(head, file.path), own):
            yield file.path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", required=True, metavar="OWNER/NAME=GIT_DIR")
    parser.add_argument("--number", type=int, help="only this pull request")
    arguments = parser.parse_args()
    sources, docs = load_sources(), {}
    for name, folder in (clone.split("=", 1) for clone in arguments.clone):
        docs[name] = Docs(sources[name], Mirror(Path(folder), "", sources[name]))
    files = sorted((arguments.corpus / "threads").glob("*.jsonl"))
    pulls = (json.loads(line) for file in files for line in file.read_text().splitlines())

    counts, seconds = Counter(), []
    for pull in pulls:
        home, name = docs.get(pull["repo"]), f"{pull['repo']}#{pull['number']}"
        if not home or arguments.number not in (None, pull["number"]):
            continue
        if not (diff := home.mirror.diff(pull.get("base_sha", ""), pull.get("head_sha", ""))):
            continue
        began = time.process_time()
        try:
            comparison = compare_pull(home, home.mirror, diff, pull["head_sha"])
        except TooLarge as limit:
            print(f"{name} is past a limit. {limit}")
            continue
        seconds.append(time.process_time() - began)
        counts["files"] += sum(file.compared for file in comparison.files)
        for path in hidden_in(home.mirror, diff.base, pull["head_sha"], comparison):
            print(f"{name} HIDES a change in {path}", flush=True)
            counts["hidden"] += 1
        counts.update({op: sum(passage.count(op) for passage in comparison.passages) for op in Op})
    print(f"{len(seconds):,} pull requests, {counts['files']:,} files; a change is hidden in {counts['hidden']}")
    print(f"words: {counts[Op.ADDED]:,} added, {counts[Op.REMOVED]:,} removed, {counts[Op.MOVED_IN]:,} moved")
    median, longest = statistics.median(seconds) * 1000, max(seconds)
    print(f"processor time: {median:.0f} ms (median), {longest:.1f} s at most, {sum(seconds):.0f} s in all")


if __name__ == "__main__":
    main()
