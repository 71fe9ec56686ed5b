from typing import Literal

from django.http import HttpRequest
from ninja import Path, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.item_lookup import ITEM, ItemPath
from triage.diff.records import Applies, CalloutKind, ChangedPassage, Op, WordingToday
from triage.queries.changes import CausedConflict, MergeOutlook, changes_of, why_not_compared

router = Router(tags=["Items"])


class RunOut(BaseModel, from_attributes=True):
    op: Op
    text: str = Field(description="Source text with its spaces. Text that is the same is spaced as the new version is")


class CalloutOut(BaseModel, from_attributes=True):
    kind: CalloutKind
    before: str
    after: str


class ChangedSectionOut(BaseModel, from_attributes=True):
    path: str
    section: str
    old_line: int
    new_line: int
    callouts: list[CalloutOut]
    runs: list[RunOut]


class ComparedFileOut(BaseModel, from_attributes=True):
    path: str
    old_path: str
    status: Literal["added", "removed", "renamed", "modified"]
    compared: bool = Field(description="False for a binary or huge file, and for a large change outside the docs")


class ChangesOut(BaseModel):
    base: str = Field(description="The commit that the old words are from")
    head: str
    words_added: int
    words_removed: int
    words_moved: int = Field(description="Each counts once, and neither as added nor as removed")
    only_reformats: bool
    files: list[ComparedFileOut]
    sections: list[ChangedSectionOut] = Field(description="A section comes once for each of its changed passages")


class ConflictOut(BaseModel):
    path: str
    sections: list[str]
    removed: bool = Field(description="The branch no longer has the file")
    caused_by: str | None = Field(description="The merged pull request since which the file conflicts")
    commit: str | None = Field(description="The commit since which it does")


class MergeOut(BaseModel):
    branch: str
    tip: str
    reason: str = Field(description="Why `applies` is `unknown`")
    superseded: bool = Field(description="Today's docs have all that it would change")
    applied_by: str | None = Field(description="The merged pull request that made the same change")
    conflicts: list[ConflictOut]
    wordings: list[WordingToday]


def merge_fields(outlook: MergeOutlook | None) -> dict[str, Applies | MergeOut | None]:
    """An item's `applies` and `merge`."""
    if not outlook:
        return {"applies": None, "merge": None}
    conflicts = [_conflict(each) for each in outlook.conflicts]
    more = {"conflicts": conflicts, "applied_by": outlook.applied_by and str(outlook.applied_by)}
    return {"applies": outlook.applies, "merge": MergeOut.model_validate(vars(outlook) | more)}


def _conflict(caused: CausedConflict) -> ConflictOut:
    cause = caused.conflict.cause
    more = {"caused_by": caused.pull and str(caused.pull), "commit": cause and cause.commit}
    return ConflictOut.model_validate(vars(caused.conflict) | more)


@router.get(f"{ITEM}/changes", response=ChangesOut)
def get_changes(request: HttpRequest, address: Path[ItemPath]) -> ChangesOut:
    """A pull request's changed words. It is a 404 that gives the reason if they are not known."""
    item = address.item()
    if item.kind != "pull":
        raise HttpError(404, f"{item} is an issue. Only a pull request has changes.")
    changes = changes_of(item)
    if not changes or changes.reason:
        raise HttpError(404, f"{why_not_compared(item, changes)} See {item.url}/files")
    passages: list[ChangedPassage] = [row.content.passage for row in changes.passages.all()]
    more = {"base": changes.fork_sha, "head": changes.head_sha, "files": changes.files, "sections": passages}
    return ChangesOut.model_validate(vars(changes) | more | {"only_reformats": changes.only_reformats})
