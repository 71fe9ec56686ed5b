"""Analyse text that has not been filed, for the `analyze` command and its route. Nothing is stored."""

import threading
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from triage.input_text import Storable
from triage.models.visibility import find_source
from triage.queries.redaction import may_see_docs
from triage.records import ChangedFile, Kind, Location, Thread, places_note
from triage.services.analysis.pipeline import classify_and_locate, diff_of
from triage.services.analysis.retraining import current_classifier
from triage.services.docs import mirror_cache
from triage.sources import AnyCase, Source
from triage.vocabulary import Category

Blank = BeforeValidator(lambda value: "" if value is None else value)
Count = Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0, le=10**9)]
Revision = Annotated[Storable, Field(max_length=255), Blank]
_one_at_a_time = threading.Lock()  # the docs' caches serve one thread, and a web server has several


class TextInputError(ValueError):
    pass


class TextInputFile(BaseModel):
    path: Annotated[Storable, Field(min_length=1, max_length=4096)]
    status: Annotated[AnyCase[Storable], Field(max_length=20), Blank] = ""
    additions: Count = 0
    deletions: Count = 0


class TextInput(BaseModel):
    repo: Annotated[Storable, Field(max_length=200)]
    kind: AnyCase[Kind]
    title: Annotated[Storable, Field(max_length=1024)]
    body: Annotated[Storable, Field(max_length=262_144), Blank] = ""
    files: Annotated[list[TextInputFile], Field(max_length=3000)] | None = None
    base_sha: Revision = ""
    head_sha: Revision = ""
    ref: Revision = ""

    @property
    def source(self) -> Source:
        try:
            return find_source(self.repo)
        except ValueError as error:
            raise TextInputError(f"repo: {error}") from None


class TextAnalysis(BaseModel):
    category: Category
    confidence: float
    reasons: list[str]
    places: list[Location]
    places_note: str | None = Field(description="Says that no passage was found, when every place is a guess")


def analyze_text_input(unfiled: TextInput) -> TextAnalysis:
    source = unfiled.source
    thread = Thread(
        repo=source.repo,
        kind=unfiled.kind,
        title=unfiled.title,
        body=unfiled.body.replace("\r\n", "\n"),
        files=tuple(
            ChangedFile(**file.model_dump(exclude=None if file.status else {"status"})) for file in unfiled.files or ()
        ),
        unread=("files",) if unfiled.kind == "pull" and not unfiled.files else (),
        base_sha=unfiled.base_sha,
        head_sha=unfiled.head_sha,
    )
    with _one_at_a_time:
        docs = [home for home in mirror_cache.docs_for(source) if may_see_docs(home.source.repo)]
        mirrors = [home.mirror for home in docs if home.mirror]
        if unfiled.ref and mirrors and not any(mirror.resolve(unfiled.ref) for mirror in mirrors):
            raise TextInputError(f"ref: the docs of {source.repo} have no commit {unfiled.ref}.")
        findings = classify_and_locate(
            thread, diff_of(thread, source, docs), source, docs, current_classifier(), unfiled.ref or None
        )
    label = findings.label
    return TextAnalysis(
        category=label.category,
        confidence=label.confidence,
        reasons=list(label.reasons),
        places=findings.locations,
        places_note=places_note(place.weak for place in findings.locations),
    )
