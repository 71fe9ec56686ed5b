"""Reads labelled examples: a corpus folder's, and the written ones that ship with the classifier."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.records import ChangedFile, Diff, Thread
from triage.sources import Source, Sources
from triage.vocabulary import Category


@dataclass(frozen=True)
class Example:
    thread: Thread
    source: Source
    category: Category
    also: Category | None = None  # the runner-up
    diff: Diff | None = None


def read_corpus(folder: Path, sources: Sources, diff_of: Callable[[Thread], Diff | None]) -> list[Example]:
    threads = {
        (row["repo"], row["number"]): row for path in sorted(folder.glob("threads/*.jsonl")) for row in _rows(path)
    }
    examples = []
    for answer in _rows(folder / "answers.jsonl"):
        thread = _as_filed(threads[answer["repo"], answer["number"]])
        also = answer.get("also") and Category(answer["also"])
        examples.append(Example(thread, sources[thread.repo], Category(answer["category"]), also, diff_of(thread)))
    return examples


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _as_filed(row: dict[str, Any]) -> Thread:
    """Without labels and comments, which come later and would give the answer away."""
    given = {
        key: row[key] for key in ("repo", "number", "kind", "title", "body", "base_sha", "head_sha") if row.get(key)
    }
    files = ({key: file[key] for key in ("path", "status", "additions", "deletions")} for file in row.get("files", ()))
    return Thread(**given, files=tuple(ChangedFile(**file) for file in files))
