"""Reads labelled examples: a corpus folder's, and the written ones that ship with the classifier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from triage.records import ChangedFile, Diff, Kind, Thread
from triage.sources import AnyCase, Source, Sources
from triage.vocabulary import Category

DATA = Path(__file__).with_name("data")
Row = TypeVar("Row", bound=BaseModel)


class CorpusError(ValueError):
    pass


class _Filed(BaseModel):
    """A thread without its labels and comments, which come later and would give the answer away."""

    repo: str
    number: int
    kind: Kind
    title: str
    body: str | None = None
    base_sha: str | None = None
    head_sha: str | None = None
    files: tuple[ChangedFile, ...] = ()


class _Answer(BaseModel):
    repo: str
    number: int
    category: AnyCase[Category]
    also: AnyCase[Category] | None = None


@dataclass(frozen=True)
class Example:
    thread: Thread
    source: Source
    category: Category
    also: Category | None = None  # the runner-up
    diff: Diff | None = None
    weight: float = 1.0
    overlaps: frozenset[int] = frozenset()  # threads of its repository that hold the same change, or have its title


def read_corpus(folder: Path, sources: Sources, diff_of: Callable[[Thread], Diff | None]) -> list[Example]:
    files = sorted(folder.glob("threads/*.jsonl"))
    threads = {(row.repo.lower(), row.number): row for path in files for row in _rows(path, _Filed)}
    examples = []
    for answer in _rows(folder / "answers.jsonl", _Answer):
        if not (filed := threads.get((answer.repo.lower(), answer.number))):
            raise CorpusError(f"{folder}: {answer.repo}#{answer.number} has an answer, but is not in threads/")
        if answer.repo not in sources:
            raise CorpusError(f"{folder}: {answer.repo} is not in the sources file")
        thread = Thread(**{key: value for key, value in filed if value is not None})
        examples.append(Example(thread, sources[answer.repo], answer.category, answer.also, diff_of(thread)))
    return examples


def _rows(path: Path, shape: type[Row]) -> Iterator[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise CorpusError(f"{path}: {error}") from None
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield shape.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            raise CorpusError(": ".join(map(str, (f"{path}, line {number}", *fault["loc"], fault["msg"])))) from None


def written_examples() -> list[Example]:
    return [*_written("written_issues.txt", "issue"), *_written("written_pulls.txt", "pull")]


def check_examples() -> list[Example]:
    return list(_written("written_checks.txt", "issue"))


def _written(name: str, kind: Kind) -> Iterator[Example]:
    for block in (DATA / name).read_text(encoding="utf-8").split("\n\n[")[1:]:
        heading, *lines = block.strip().splitlines()
        category, setting = heading.rstrip("]").split()
        source = Source(repo="written/examples", project="Examples", docs_only=setting == "spec")
        for line in lines:
            title, body, *also = line.split(" | ")
            thread = Thread(repo=source.repo, kind=kind, title=title, body=body)
            yield Example(thread, source, Category(category), Category(also[0]) if also else None)
