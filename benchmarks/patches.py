"""How many issues get a patch, and how many of those equal what the maintainers later wrote.

python -m benchmarks.patches CORPUS OWNER/NAME=GIT_DIR... [--sources FILE] [--held-out] [--list]

Each issue is patched at the commit of the day on which it was filed. A replacement is judged by the first later version
of its file in which its words, with two on either side, are gone. It is equal if that version has them as the patch
left them, and different if other words stand between the same neighbours. If the neighbours are gone too, the passage
was rewritten or deleted.

Few issues state a correction, so merged pull requests whose words do are read as reports too, at their base. In the
corpus, the rules were written with an eye on the threads whose number is even and not divisible by 3; `--held-out`
leaves these out.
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
from triage.patch.issues import mend, request_of
from triage.records import Post, Thread
from triage.sources import DEFAULT_SOURCES, load_sources

CONTEXT = 200  # characters


def squeezed(text):
    return " ".join(text.split())


def verdict(mirror, commit, checkout, replacement):
    path, start, end, _, _ = replacement
    text = checkout.file(path).text
    before = re.search(r"(?:\S+\s+){0,2}\S*\Z", text[max(start - CONTEXT, 0) : start])[0]
    after = re.match(r"\S*(?:\s+\S+){0,2}", text[end : end + CONTEXT])[0]
    old, new = (squeezed(before + words + after) for words in (text[start:end], replacement.text))
    for later in mirror.git.lines("rev-list", "--first-parent", "--reverse", f"{commit}..{mirror.tip()}", "--", path):
        version = squeezed(mirror.text(later, path)) if mirror.blob(later, path) else ""
        if not version:
            break
        if version.count(old) < squeezed(text).count(old):
            is_reworded = re.search(
                rf"{re.escape(squeezed(before))}.{{0,{CONTEXT}}}?{re.escape(squeezed(after))}", version
            )
            return "equal" if new in version else "different" if is_reworded else "rewritten"
    return "not fixed"


def thread_of(row):
    posts = (Post(**post | {"created_at": datetime.fromisoformat(post["created_at"])}) for post in row["comments"])
    words = {"title": row["title"], "body": row["body"] or "", "comments": tuple(posts)}
    return Thread(repo=row["repo"], kind="issue", author=row.get("author"), **words)


def commit_to_patch(mirror, row, request):
    if row["kind"] == "issue":
        return request and commit_at(mirror, datetime.fromisoformat(row["created_at"]))
    is_report = row["state"] == "merged" and request.corrections
    return is_report and mirror.is_ancestor(row.get("base_sha") or "", mirror.tip()) and row["base_sha"]


def outcomes(mirror, rows):
    docs, options = Docs(mirror.source, mirror), LintOptions(mirror.source.is_doc)
    for row in rows:
        thread = thread_of({"comments": []} | row)
        request = request_of(thread, mirror.source)
        if not (commit := commit_to_patch(mirror, row, request)):
            yield row, "no patch", []
            continue
        checkout = Checkout(mirror_files(mirror, commit), options)
        patch = join(
            checkout, [Part("", mend(request, locate(thread, [docs], ref=commit), checkout).replacements)]
        ).patch
        verdicts = {verdict(mirror, commit, checkout, replacement) for replacement in patch.applied}
        outcome = next(
            (word for word in ("different", "equal", "rewritten", "not fixed") if word in verdicts), "no patch"
        )
        yield row, outcome, [replacement.summary for replacement in patch.applied] or request.corrections


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=GIT_DIR")
    parser.add_argument("--sources", type=Path, default=DEFAULT_SOURCES)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--list", action="store_true", help="print each issue that asks for a correction")
    options = parser.parse_args()
    rows = [row for file in options.corpus.glob("threads/*.jsonl") for row in read(file)]
    rows = [row for row in rows if not options.held_out or row["number"] % 2 or row["number"] % 3 == 0]
    sources, counts = load_sources(options.sources), defaultdict(Counter)
    for repo, folder in (clone.split("=") for clone in options.clones):
        own = [row for row in rows if row["repo"] == repo]
        for row, outcome, words in outcomes(Mirror(Path(folder), "", sources[repo]), own):
            counts[row["kind"]][outcome] += 1
            if options.list and words:
                print(f"{repo}#{row['number']}", outcome, len(words), str(words[0])[:200], flush=True)
    for kind, count in counts.items():
        print(kind, count.total(), dict(count))


if __name__ == "__main__":
    main()
