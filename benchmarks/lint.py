"""How far lint can be trusted, beside `typos` and `codespell`, and how fast it is.

    python -m benchmarks.lint ROCm/hip=GIT_DIR KhronosGroup/OpenCL-Docs=GIT_DIR ... [--only PART]

`lint_fixes.csv` has errors that later commits fixed, and `lint_verdicts.csv` says which reports at the tips are real.
`lint_samples.csv` has random samples of reports that nothing had been tuned on, as they were judged.
All are model-labelled. docs/guide/lint.md has the method.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from triage.git.command import Git
from triage.lint.checkout import Checkout, LintOptions
from triage.lint.examples.clang import find_clang
from triage.lint.files import CommitFiles
from triage.lint.run import check_pieces, find_defects
from triage.sources import load_sources

HERE = Path(__file__).parent
PROGRAMS = Path(sys.executable).parent
TIPS = {
    "ROCm/hip": "973ca35f",
    "KhronosGroup/OpenCL-Docs": "1fb076bc",
    "KhronosGroup/SYCL-Docs": "4d100820",
    "KhronosGroup/SYCL_Reference": "46bda728",
}
SPELLERS = {"typos": ["--isolated", "--format=brief"], "codespell": []}
PULLS_TIMED = 7


def table(name):
    with open(HERE / name, newline="") as file:
        return list(csv.DictReader(file))


def checkout_at(clones, repo, commit, clang=None):
    options = LintOptions(is_doc=load_sources()[repo].is_doc, clang=clang)
    return Checkout(CommitFiles(Git(clones[repo]), commit), options)


def speller_reports(program, texts):
    """Return the index of the text and the word, for each complaint of a speller about these texts."""
    with TemporaryDirectory() as folder:
        for index, text in enumerate(texts):
            Path(folder, f"{index}.txt").write_bytes(text.encode(errors="replace"))
        done = subprocess.run([PROGRAMS / program, *SPELLERS[program], "."], cwd=folder, capture_output=True, text=True)
    return [(int(index), word) for index, word in re.findall(r"(\d+)\.txt:[\d:]+ (?:error: )?`?([\w']+)", done.stdout)]


def is_about(defect, error):
    """A wrong word must be the one that was changed. Wrong marks may be put right a line away."""
    distance = abs(defect.line - int(error["line"]))
    if words := re.findall(r"[^\W_]+", error["wrong"]):
        return distance <= 1 and words[0] in defect.wrong
    return distance <= 1 and defect.kind in ("markup", "brackets", "reference", "compile")


def equals_fix(defect, before, after):
    """Return whether the fixed file has the repair, between the same two neighbours."""
    start = before.line_starts[defect.line - 1] + defect.column - 1
    left, right = before.text[max(start - 80, 0) : start], before.text[start + len(defect.wrong) :][:80]
    repaired = re.search(r"\S*\s*$", left)[0] + defect.right + re.match(r"\s*\S*", right)[0]
    return " ".join(repaired.split()) in " ".join(after.text.split())


def history(clones):
    errors = [error for error in table("lint_fixes.csv") if error["repo"] in clones]
    for (repo, commit), group in groupby(errors, key=lambda error: (error["repo"], error["commit"])):
        before, after = checkout_at(clones, repo, f"{commit}^"), checkout_at(clones, repo, commit)
        for error in group:
            file, line = before.file(error["path"]), int(error["line"])
            near = [
                piece for piece in file.pieces if file.line_at(piece.start) - 1 <= line <= file.line_at(piece.end) + 1
            ]
            defect = next((defect for defect in check_pieces(before, near) if is_about(defect, error)), None)
            error |= {"text": file.lines[line - 1], "lint": bool(defect)}
            if defect and defect.right is not None and error["path"] in after.files:
                error["same"] = equals_fix(defect, file, after.file(error["path"]))
                if not error["same"]:
                    print(f"  another fix at {commit}: {defect.wrong!r} -> {defect.right!r} ({error['part']})")
    for program in SPELLERS:
        for index, word in speller_reports(program, [error["text"] for error in errors]):
            if word in errors[index]["wrong"]:
                errors[index][program] = errors[index]["either"] = True
    for part in ("tuned on", "held out"):
        cases = [error for error in errors if error["part"] == part]
        print(f"Of {len(cases)} errors that were fixed later, {part}:")
        for finder in ("lint", *SPELLERS, "either"):
            found = sum(case.get(finder, False) for case in cases)
            print(f"  {finder:10} {found:3}  {found / len(cases):.2f}")
        totals, found = Counter(case["kind"] for case in cases), Counter(case["kind"] for case in cases if case["lint"])
        print("  by kind:", ", ".join(f"{kind} {found[kind]}/{total}" for kind, total in totals.most_common()))
        repairs = [case["same"] for case in cases if "same" in case]
        print(f"  {sum(repairs)} of {len(repairs)} sure repairs equal the maintainers' fix")


def tips(clones):
    verdicts = {
        (row["repo"], row["path"], row["fingerprint"]): row["real"] == "yes" for row in table("lint_verdicts.csv")
    }
    reported, judged, real, others = Counter(), Counter(), Counter(), Counter()
    for repo in clones:
        checkout = checkout_at(clones, repo, TIPS[repo], find_clang())
        for defect in find_defects(checkout):
            reported[defect.kind] += 1
            if (verdict := verdicts.get((repo, defect.path, defect.fingerprint))) is not None:
                judged[defect.kind] += 1
                real[defect.kind] += verdict
        for program in SPELLERS:
            others[program] += len(speller_reports(program, [file.text for file in checkout.docs.values()]))
    print(f"At the tips: {reported.total()} reports, and of those judged {real.total()} of {judged.total()} are real")
    for kind, count in reported.most_common():
        print(f"  {kind:10} {count:4} reported, {real[kind]} of {judged[kind]} real")
    print("  " + ", ".join(f"{program} has {count} reports" for program, count in others.items()))


def real_by(column, rows):
    totals, real = Counter(row[column] for row in rows), Counter(row[column] for row in rows if row["real"] == "yes")
    return ", ".join(f"{name} {real[name]}/{total}" for name, total in sorted(totals.items()))


def samples(_clones):
    """Reports beyond the random draw fill up the rare kinds, so they count only by kind."""
    for number, group in groupby(table("lint_samples.csv"), key=lambda row: row["sample"]):
        rows = list(group)
        print(f"Real in sample {number}:", real_by("part", [row for row in rows if row["draw"] == "random"]))
        print("  by kind:", real_by("kind", rows))


def timed(*arguments):
    """Return the seconds that the command takes on the clock, and on the processors with clang's."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, HERE.parent / "manage.py", "lint", *arguments], capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def speed(clones):
    for repo, clone in clones.items():
        common = (clone, "--repo", repo)
        clock, processor = timed(*common, "--ref", TIPS[repo])
        print(f"{repo}: all in {clock:.1f} s ({processor:.1f} s of processor time)")
        commits = Git(clone).lines("rev-list", "--first-parent", f"-{PULLS_TIMED}", TIPS[repo])
        clock, processor = map(
            median, zip(*(timed(*common, "--ref", at, "--base", f"{at}^") for at in commits), strict=True)
        )
        print(f"  the median of its last {PULLS_TIMED} changes in {clock:.1f} s ({processor:.1f} s of processor time)")


if __name__ == "__main__":
    parts = {"history": history, "tips": tips, "samples": samples, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=GIT_DIR")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    clones = {repo: Path(folder) for repo, _, folder in (pair.partition("=") for pair in options.clones)}
    for name in [options.only] if options.only else parts:
        parts[name](clones)
