"""The CPU time that the classifier takes on a corpus's labelled threads, and on the worst text that GitHub allows.

python -m benchmarks.classify CORPUS --clone OWNER/NAME=GIT_DIR ...
"""

import argparse
import os
import statistics
import time
from pathlib import Path

import django

from triage.classify import Classifier
from triage.records import Thread
from triage.sources import load_sources

AWKWARD = ["a", " ", "\n", "```", "<!--", "[a]", "docs wrong ", "hip ", "hipAa", "http://", "a::", "a:1", "_", "> "]


def milliseconds(function, *args) -> float:
    start = time.process_time()
    function(*args)
    return (time.process_time() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", default=[])
    args = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
    django.setup()
    from triage.services.analysis.training_data import load_examples

    print(f"loading: {milliseconds(Classifier.load):.0f} ms")
    classify = Classifier.load().classify
    times = [milliseconds(classify, one.thread, one.source, one.diff) for one in load_examples(args.corpus, args.clone)]
    print(f"a thread: mean {statistics.mean(times):.1f} ms, longest {max(times):.0f} ms")
    worst = max(
        (milliseconds(classify, Thread(repo=repo, kind="issue", title="A", body=f"hip {unit * 65_000}"), source), unit)
        for repo, source in load_sources().items()
        for unit in AWKWARD
    )
    print(f"the worst long body: {worst[0]:.0f} ms, of {worst[1]!r} repeated")


if __name__ == "__main__":
    main()
