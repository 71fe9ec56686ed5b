"""Reads labelled examples: a corpus folder's, and the written ones that ship with the classifier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from triage.records import ChangedFile, Diff, Kind, Post, Thread
from triage.sources import AnyCase, Source, Sources
from triage.vocabulary import Category

DATA = Path(__file__).with_name("data")
WRITTEN_WEIGHTS = {"issue": 0.35, "pull": 0.7}  # against a real thread's 1
Row = TypeVar("Row", bound=BaseModel)


class CorpusError(ValueError):
    pass


class _Filed(BaseModel):
    """A thread without its labels. Its comments are set apart: they come later, and would give the answer away."""

    repo: str
    number: int
    kind: Kind
    title: str
    body: str | None = None
    base_sha: str | None = None
    head_sha: str | None = None
    files: tuple[ChangedFile, ...] = ()
    comments: tuple[Post, ...] = ()

    @property
    def thread(self) -> Thread:
        return Thread(**{key: value for key, value in self if value is not None and key != "comments"})


class _Answer(BaseModel):
    repo: str
    number: int
    category: AnyCase[Category]
    also: AnyCase[Category] | None = None
    fixed_by: tuple[int, ...] = ()


class FollowUp(NamedTuple):
    """What came after an issue was filed. It is scored apart, and never learned."""

    comments: tuple[Post, ...] = ()
    fixes: tuple[tuple[Thread, Diff | None], ...] = ()


@dataclass(frozen=True)
class Example:
    thread: Thread
    source: Source
    category: Category
    also: Category | None = None  # the runner-up
    diff: Diff | None = None
    weight: float = 1.0
    overlaps: frozenset[int] = frozenset()  # threads of its repository that hold the same change, or have its title
    follow_up: FollowUp = field(default_factory=FollowUp)


def read_corpus(folder: Path, sources: Sources, diff_of: Callable[[Thread], Diff | None]) -> list[Example]:
    files = sorted(folder.glob("threads/*.jsonl"))
    threads = {(row.repo.lower(), row.number): row for path in files for row in _rows(path, _Filed)}
    examples = []
    for answer in _rows(folder / "answers.jsonl", _Answer):
        if not (filed := threads.get((answer.repo.lower(), answer.number))):
            raise CorpusError(f"{folder}: {answer.repo}#{answer.number} has an answer, but is not in threads/")
        if answer.repo not in sources:
            raise CorpusError(f"{folder}: {answer.repo} is not in the sources file")
        thread, source = filed.thread, sources[answer.repo]
        fixes = [fix.thread for number in answer.fixed_by if (fix := threads.get((answer.repo.lower(), number)))]
        follow_up = FollowUp(filed.comments, tuple((fix, diff_of(fix)) for fix in fixes))
        examples.append(Example(thread, source, answer.category, answer.also, diff_of(thread), follow_up=follow_up))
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
    """Return the invented examples that any model may learn."""
    issue_files = ["written_issues.txt", *sorted(path.name for path in DATA.glob("blind_issues_*.txt"))]
    issues = [example for name in issue_files for example in _written(name, "issue")]
    return [*issues, *_written("written_pulls.txt", "pull")]


def modelled_examples() -> list[Example]:
    """Return the invented examples that resemble threads of the corpus, and would flatter any figure."""
    return list(_written("modelled_issues.txt", "issue"))


def check_examples() -> list[Example]:
    return list(_written("written_checks.txt", "issue"))


def _written(name: str, kind: Kind) -> Iterator[Example]:
    for block in (DATA / name).read_text(encoding="utf-8").split("\n\n[")[1:]:
        heading, *lines = block.strip().splitlines()
        category, setting = heading.rstrip("]").split()
        source = Source(repo="example/docs", project="Examples", docs_only=setting == "spec")
        for line in lines:
            title, body, *also = line.split(" | ")
            thread = Thread(repo=source.repo, kind=kind, title=title, body=body)
            yield Example(
                thread, source, Category(category), Category(also[0]) if also else None, weight=WRITTEN_WEIGHTS[kind]
            )
