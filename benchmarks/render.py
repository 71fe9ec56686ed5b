"""Renders every section at a commit, and as many ranges cut at random, and counts what falls back to source.

python -m benchmarks.render OWNER/NAME=GIT_DIR@COMMIT ... [--seed N] [--misses]
"""

import argparse
import random
import statistics
import subprocess
import tarfile
import time
from collections import Counter
from io import BytesIO

from triage.doctree.document import Document
from triage.render import Definitions, FileContexts
from triage.render.elements import TooComplexError
from triage.render.languages import language_of
from triage.render.passage import MAX_PASSAGE_LENGTH, lost_words, unchecked_html


def files_at(git_dir, commit):
    archive = subprocess.run(["git", "--git-dir", git_dir, "archive", commit], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=BytesIO(archive)) as tar:
        members = [member for member in tar if member.isfile() and language_of(member.name)]
        return {m.name: tar.extractfile(m).read().decode("utf-8-sig", "replace").replace("\r\n", "\n") for m in members}


def outcome(path, text, context):
    """What becomes of a passage, and the words that rendering would lose."""
    language = language_of(path)
    try:
        if len(text) > MAX_PASSAGE_LENGTH:
            raise TooComplexError
        html = unchecked_html(language, text, context)
    except TooComplexError:
        return "past a limit", []
    if not html:
        return "code or markup only", []
    lost = lost_words(language, text, html)
    return "would lose a word" if lost else "rendered", lost


def measure(name, files, chance, show_misses):
    definitions = Definitions.of(files)
    counts, times = {"sections": Counter(), "random ranges": Counter()}, []
    for path, text in files.items():
        document, contexts = Document(path, text), FileContexts(path, text, definitions)
        for section in document.outline:
            first = chance.randint(1, document.length)
            ranges = (section.start_line, section.end_line), (first, first + chance.randint(0, 40))
            for kind, (start, end) in zip(counts, ranges, strict=True):
                context, began = contexts.of(start, end), time.process_time()
                result, lost = outcome(path, document.lines(start, end), context)
                times.append(time.process_time() - began)
                counts[kind][result] += 1
                if show_misses and result in ("past a limit", "would lose a word"):
                    print(f"  {path}:{start}-{end} {result} {lost[:8]}")
    for kind, count in counts.items():
        print(f"{name}, {count.total()} {kind}: {dict(count.most_common())}")
    print(f"{name}: median {statistics.median(times) * 1000:.1f} ms, slowest {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    for clone in options.clones:
        name, _, place = clone.partition("=")
        measure(name, files_at(*place.rsplit("@", 1)), random.Random(options.seed), options.misses)
