"""How well and how quickly issues and pull requests are located.

python -m benchmarks.locate CORPUS OWNER/NAME=GIT_DIR...
"""

import argparse
import json
import time
import zlib
from itertools import product
from pathlib import Path
from statistics import mean, median

from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.locate import locate
from triage.records import Thread
from triage.sources import load_sources

COMMITS = 20
EVERY_NTH_PULL = 10


def read(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def timed(function, *arguments, **keywords):
    began = time.perf_counter()
    return function(*arguments, **keywords), 1000 * (time.perf_counter() - began)


def index(docs, commit):
    return docs.tree(commit).index


def held_out(answer):
    """The quarter of the answers that is set aside when signals and rules are chosen."""
    return zlib.crc32(f"{answer['repo']}#{answer['number']}".encode()) % 4 == 0


def in_file(answer, place):
    return any(place.path == wanted["path"] for wanted in answer["places"])


def in_passage(answer, place):
    lines = range(place.start_line, place.end_line + 1)
    return any(place.path == wanted["path"] and wanted["line"] in lines for wanted in answer["places"])


def print_quality(name, results):
    print(f"{name}: {len(results)} issues")
    for (label, hit), first in product((("passage", in_passage), ("file", in_file)), (1, 3)):
        share = mean(any(hit(answer, place) for place in found[:first]) for answer, found in results)
        print(f"  {label}@{first} {share:.2f}")
    for label, weak in (("firm", False), ("weak", True)):
        right = [in_passage(answer, found[0]) for answer, found in results if found and found[0].weak == weak]
        print(f"  first place {label}: right in {sum(right)} of {len(right)}")


def print_by_repository(results):
    for repo in sorted({answer["docs_repo"] for answer, _ in results}):
        print_quality(repo, [result for result in results if result[0]["docs_repo"] == repo])


def located(answer, threads, library):
    """Return the places of an issue as first filed, and the milliseconds that they took with the index built."""
    docs, filed = library[answer["docs_repo"]], threads[answer["repo"], answer["number"]]
    index(docs, answer["ref"])
    thread = Thread(repo=docs.source.repo, kind="issue", title=filed["title"], body=filed["body"] or "")
    return timed(locate, thread, [docs], ref=answer["ref"])


def issues(answers, threads, library):
    places, times = zip(*(located(answer, threads, library) for answer in answers), strict=True)
    print_quality("the issues that the weights were fitted on", list(zip(answers, places, strict=True)))
    print(f"an issue: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


def pulls(threads, library):
    times = []
    for pull in [each for each in threads if each["origin"] == "git" and each["repo"] in library][::EVERY_NTH_PULL]:
        docs = library[pull["repo"]]
        diff = docs.mirror.diff(pull["base_sha"], pull["head_sha"])
        times.append(timed(locate, Thread(repo=pull["repo"], kind="pull", title=""), [docs], diff=diff)[1])
    print(f"a pull request, given its diff: mean {mean(times):.1f} ms of {len(times)}")


def indexing(docs):
    commits = docs.mirror.git.lines("rev-list", "--first-parent", f"-{COMMITS + 1}", docs.mirror.tip())
    first, *rest = (timed(index, docs, commit)[1] for commit in reversed(commits))
    print(
        f"{docs.source.repo}: first index {first:.0f} ms; the next commit {median(rest):.0f}, at most {max(rest):.0f}"
    )


def more_answers():
    """Return our own model-labelled answers, for issues that have none in the corpus."""
    return read(Path(__file__).with_name("locate_answers.jsonl"))


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=GIT_DIR")
    return parser


def load(arguments):
    sources, library = load_sources(), {}
    for name, folder in (clone.split("=", 1) for clone in arguments.clones):
        library[sources[name].repo] = Docs(sources[name], Mirror(Path(folder), "", sources[name]))
    paths = sorted(arguments.corpus.glob("threads/*.jsonl"))
    threads = {(thread["repo"], thread["number"]): thread for path in paths for thread in read(path)}
    answers = [answer for answer in read(arguments.corpus / "answers.jsonl") if answer.get("docs_repo") in library]
    return threads, answers, library


def main():
    threads, answers, library = load(argument_parser(__doc__).parse_args())
    for docs in library.values():
        indexing(docs)
    issues(answers, threads, library)
    pulls(threads.values(), library)


if __name__ == "__main__":
    main()
