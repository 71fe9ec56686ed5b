"""How many issues get a patch, and how many of those equal what the maintainers later wrote.

python -m benchmarks.patches CORPUS OWNER/NAME=GIT_DIR...

Each issue is patched at the commit of the day on which it was filed. A replacement is judged if its words, with two on
either side, are gone at the tip, and equal if some later version of the docs has them as the patch left them.
Few issues state a correction, so merged pull requests whose words do are read as reports too, at their base.
"""

import argparse
import re
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from benchmarks.locate import read
from triage.doctree import Docs
from triage.git.history import commit_at
from triage.git.mirror import Mirror
from triage.lint.checkout import Checkout, LintOptions
from triage.lint.files import mirror_files
from triage.locate import locate
from triage.patch.bundles import Part, join
from triage.patch.corrections import corrections_in
from triage.patch.issues import may_have_patch, replacements_for
from triage.records import Thread
from triage.sources import load_sources


def squeezed(text):
    return " ".join(text.split())


def verdict(mirror, checkout, commit, replacement, today):
    path, start, end, new, _ = replacement
    text = checkout.file(path).text
    before = re.search(r"(?:\S+\s+){0,2}\S*\Z", text[max(start - 200, 0) : start])[0]
    after = re.match(r"\S*(?:\s+\S+){0,2}", text[end:])[0]
    later = mirror.git.lines("rev-list", f"{commit}..{mirror.tip()}", "--", path)
    versions = (squeezed(mirror.text(each, path)) for each in later)
    if any(squeezed(before + new + after) in version for version in versions):
        return "equal"
    return "not fixed yet" if squeezed(before + text[start:end] + after) in today else "different"


def commit_to_patch(mirror, row, thread):
    if row["kind"] == "issue":
        return may_have_patch(thread) and commit_at(mirror, datetime.fromisoformat(row["created_at"]))
    is_report = row["state"] == "merged" and corrections_in(f"{thread.title}\n\n{thread.body}")
    return is_report and mirror.is_ancestor(row.get("base_sha") or "", mirror.tip()) and row["base_sha"]


def measure(mirror, rows, counts):
    docs, options = Docs(mirror.source, mirror), LintOptions(mirror.source.is_doc)
    today = " ".join(squeezed(file.text) for file in Checkout(mirror_files(mirror), options).docs.values())
    for row in rows:
        is_tuned_on = row["number"] % 2 == 0 and row["number"] % 3 != 0
        count = counts[row["kind"], "tuned on" if is_tuned_on else "held out"]
        count["threads"] += 1
        thread = Thread(repo=mirror.source.repo, kind="issue", title=row["title"], body=row["body"] or "")
        if not (commit := commit_to_patch(mirror, row, thread)):
            continue
        checkout = Checkout(mirror_files(mirror, commit), options)
        places = locate(thread, [docs], ref=commit)[:3]
        if applied := join(checkout, [Part("", replacements_for(thread, places, checkout))]).patch.applied:
            verdicts = {verdict(mirror, checkout, commit, replacement, today) for replacement in applied}
            outcome = next(word for word in ("different", "equal", "not fixed yet") if word in verdicts)
            count.update(["patched", outcome])
            if is_tuned_on:
                print(f"{row['repo']}#{row['number']}", outcome, len(applied), applied[0].summary, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=GIT_DIR")
    options, sources = parser.parse_args(), load_sources()
    rows = [row for file in options.corpus.glob("threads/*.jsonl") for row in read(file)]
    counts = defaultdict(Counter)
    for repo, folder in (clone.split("=") for clone in options.clones):
        own = [row for row in rows if row["repo"] == repo]
        measure(Mirror(Path(folder), "", sources[repo]), own, counts)
    for name, count in counts.items():
        print(*name, dict(count))


if __name__ == "__main__":
    main()
