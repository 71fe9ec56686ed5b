"""Replay a corpus's fixed issues as open, beside the open ones, and see which the docs alone show as fixed.

python -m benchmarks.probably_fixed CORPUS --clone OWNER/NAME=GIT_DIR ...

Only an issue's title, body and date are used: no comment, and no pull request's "Fixes" line. A suggestion is right if
the corpus knows of a merged fix; whether we name that fix's commit is counted too. Withheld threads are left out.
"""

import argparse
import json
import re
import statistics
import time
from datetime import datetime
from pathlib import Path

from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.locate.changed_quote import find_text_fix
from triage.records import Thread
from triage.sources import load_sources


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def is_commit_of(fix, pull, mirror):
    """A squashed commit names its pull request, or else has its patch."""
    if re.search(rf"#{pull['number']}\b", fix.subject):
        return True
    diff = mirror.diff(pull.get("base_sha", ""), pull.get("head_sha", ""))
    removed = {line for file in diff.files for hunk in file.hunks for line in hunk.removed if line} if diff else set()
    added = {line for file in diff.files for hunk in file.hunks for line in hunk.added} if diff else set()
    before, after = set(fix.before.split("\n")), set(fix.after.split("\n"))
    return bool(before & removed) and after - before <= added | {"…"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clone", action="append", required=True, metavar="OWNER/NAME=GIT_DIR")
    arguments = parser.parse_args()
    sources, docs = load_sources(), {}
    for name, folder in (clone.split("=", 1) for clone in arguments.clone):
        docs[sources[name].repo] = Docs(sources[name], Mirror(Path(folder), "", sources[name]))
    files = sorted((arguments.corpus / "threads").glob("*.jsonl"))
    threads = {(row["repo"], row["number"]): row for file in files for row in read_lines(file)}
    answers = {(row["repo"], row["number"]): row for row in read_lines(arguments.corpus / "answers.jsonl")}

    fixed = right = named = suggested = 0
    seconds = []
    for (repo, number), answer in answers.items():
        issue = threads[repo, number]
        pulls = [threads.get((answer.get("docs_repo", repo), pull)) for pull in answer.get("fixed_by") or ()]
        merged = [pull for pull in pulls if pull and pull["state"] == "merged"]
        if issue["kind"] != "issue" or repo not in docs or not (merged or issue["state"] == "open"):
            continue
        filed = datetime.fromisoformat(issue["created_at"])
        thread = Thread(repo=repo, kind="issue", title=issue["title"], body=issue["body"] or "", created_at=filed)
        began = time.perf_counter()
        fix = find_text_fix(thread, [docs[repo]])
        seconds.append(time.perf_counter() - began)
        fixed += bool(merged)
        if fix:
            good = any(is_commit_of(fix, pull, docs[repo].mirror) for pull in merged)
            suggested, right, named = suggested + 1, right + bool(merged), named + good
            verdict = "right" if good else "right, by another commit" if merged else "WRONG"
            print(verdict, f"{repo}#{number}", fix.commit[:8], fix.subject[:70])
    print(f"{fixed} fixed issues and {len(seconds) - fixed} open ones: {right} of {suggested} suggestions are right")
    print(f"{named} of them name the commit of the known fix")
    print(f"an issue takes {statistics.median(seconds) * 1000:.0f} ms (median); all take {sum(seconds):.1f} s")


if __name__ == "__main__":
    main()
