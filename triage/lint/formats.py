"""Defects as text, JSON Lines, SARIF or the annotations of GitHub Actions."""

import json
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from triage.input_text import one_line
from triage.lint.defects import DESCRIPTIONS, Defect


def as_text(defects: Sequence[Defect]) -> str:
    rows = (f"{defect.path}:{defect.line}:{defect.column}: {defect.kind}: {defect.message}" for defect in defects)
    return "".join(f"{one_line(row)}\n" for row in rows)


def as_json_lines(defects: Sequence[Defect], repo: str | None) -> str:
    return "".join(json.dumps({"repo": repo, **vars(defect)}) + "\n" for defect in defects)


def as_annotations(defects: Sequence[Defect]) -> str:
    rows = []
    for defect in defects:
        path = _escaped(defect.path).replace(":", "%3A").replace(",", "%2C")
        place = f"file={path},line={defect.line},col={defect.column},title=doc-triage%3A {defect.kind}"
        rows.append(f"::error {place}::{_escaped(one_line(defect.message))}\n")
    return "".join(rows)


def as_sarif(defects: Sequence[Defect]) -> str:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in DESCRIPTIONS.items()]
    seen: Counter[tuple[str, str]] = Counter()
    results = []
    for defect in defects:
        seen[defect.path, defect.fingerprint] += 1
        results.append(_result(defect, f"{defect.fingerprint}:{seen[defect.path, defect.fingerprint]}"))
    run = {
        "tool": {"driver": {"name": "doc-triage", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _result(defect: Defect, fingerprint: str) -> dict[str, object]:
    *whole_lines, last = defect.wrong.split("\n")
    region = {
        "startLine": defect.line,
        "startColumn": defect.column,
        "endLine": defect.line + len(whole_lines),
        "endColumn": (1 if whole_lines else defect.column) + len(last),
    }
    file = {"uri": quote(defect.path, errors="surrogateescape")}
    result: dict[str, object] = {
        "ruleId": defect.kind,
        "level": "warning",
        "message": {"text": defect.message},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"docTriage/v1": fingerprint},
    }
    if defect.right is not None:
        replacement = {"deletedRegion": region, "insertedContent": {"text": defect.right}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}]
    return result


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
