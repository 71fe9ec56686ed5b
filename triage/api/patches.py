"""An issue's patch, edits of passages, bundles of picks, and their pull requests."""

from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Path, Query, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE, maintainer_of
from triage.api.briefs import answers_with
from triage.api.errors import Invalid
from triage.api.item_lookup import ITEM, ItemPath, Key, referred_to
from triage.api.paging import Paged, Paging, paginate
from triage.input_text import Storable
from triage.lint.defects import Defect
from triage.models.items import MAX_NUMBER
from triage.models.patches import Bundle, OwnPatch, PassageEdit, Submission
from triage.models.visibility import find_repository
from triage.queries.defects import find_defect
from triage.queries.filters import SourceName, Words
from triage.queries.ordering import Order
from triage.queries.patches import issue_patches, own_bundles, own_edits, patch_of
from triage.services.patches import picking, submitting

router = Router(tags=["Patches"])
OLDEST_FIRST = Order("created_at")
DIFF = "text/x-diff"
Line = Annotated[int, Field(ge=1, le=MAX_NUMBER)]


class IssuePatchOut(BaseModel):
    item: str
    repo: str
    commit: str
    message: str


class IssuePatchPage(Paged):
    items: list[IssuePatchOut]


class MadeOut(BaseModel):
    id: int
    repo: str
    ready: bool = Field(description="False until the job has caught up with the last change")
    commit: str = Field(description="That the diff applies to")
    diff: str = Field(description="For reading. The route that ends in `/patch` gives its exact bytes")
    problem: str


class EditOut(MadeOut):
    item: str | None
    path: str
    start_line: int
    end_line: int
    agreed: str = Field(description="What a call agreed on the item")
    original: str | None = Field(description="Null until it has been read from git")
    text: str
    added_defects: list[Defect]


class EditPage(Paged):
    items: list[EditOut]


class PickOut(BaseModel):
    name: str
    title: str
    left_out: str | None = Field(description="Why it is not in the diff")


class SubmissionOut(BaseModel, from_attributes=True):
    key: UUID
    state: Submission.State
    url: str
    error: str


class BundleOut(MadeOut):
    picks: list[PickOut]
    message: str
    author_name: str
    author_email: str
    pull_request: SubmissionOut | None = Field(description="The last try")


class Bundles(BaseModel):
    items: list[BundleOut]


class BundlePage(Bundles, Paged):
    pass


class PreviewOut(BaseModel, from_attributes=True):
    digest: str = Field(description="Send it back to open this pull request")
    base: str
    title: str
    body: str
    message: str
    author_name: str
    author_email: str
    diff: str


class EditIn(BaseModel, extra="forbid"):
    repo: SourceName
    path: Words
    start_line: Line
    end_line: Line
    item: Words | None = Field(None, description="The issue that it answers")


class TextIn(BaseModel, extra="forbid"):
    text: str


class PicksIn(BaseModel, extra="forbid"):
    items: list[Words] = Field([], max_length=picking.MAX_PICKS, description="Issues that have a patch")
    edits: list[Key] = Field([], max_length=picking.MAX_PICKS)
    defects: list[Key] = Field([], max_length=picking.MAX_PICKS)


class BundleIn(BaseModel, extra="forbid"):
    message: str | None = Field(None, description="Empty for the one that is made from the picks")
    author_name: str | None = None
    author_email: str | None = None
    unpick: list[Words] = Field([], max_length=picking.MAX_PICKS, description="Names of picks to take out")


class SubmissionIn(BaseModel, extra="forbid"):
    digest: Annotated[Storable, Field(max_length=64, description="Of the preview")]


@router.get(f"{ITEM}/patch", openapi_extra=answers_with(DIFF))
def get_item_patch(request: HttpRequest, address: Path[ItemPath]) -> HttpResponse:
    """A unified diff against the tip of the docs, for an open issue that says what should stand in place of what."""
    if not (patch := patch_of(item := address.item())):
        raise HttpError(404, f"{item} has no patch. That takes an open issue with one sure correction in today's docs.")
    headers = {"X-Docs-Repository": patch.docs.name, "X-Docs-Commit": patch.commit}
    return HttpResponse(bytes(patch.diff), content_type=f"{DIFF}; charset=utf-8", headers=headers)


@router.get("/patches", response=IssuePatchPage)
def list_issue_patches(request: HttpRequest, paging: Query[Paging]) -> IssuePatchPage:
    """The open issues that have a patch."""
    page = paginate(request, issue_patches(), paging, OLDEST_FIRST)
    rows = [
        IssuePatchOut(item=str(r.item), repo=r.docs.name, commit=r.commit, message=r.made_message) for r in page.rows
    ]
    return IssuePatchPage(count=page.count, next=page.next, items=rows)


@router.post("/edits", response={202: EditOut})
def begin_edit(request: HttpRequest, edit: EditIn) -> Status[EditOut]:
    """Begin to edit lines of today's docs. A job reads them, so ask again until it is `ready`."""
    item = referred_to([edit.item], "item")[0] if edit.item else None
    lines = range(edit.start_line, edit.end_line + 1)
    begun = picking.begin_edit(maintainer_of(request), find_repository(edit.repo), edit.path, lines, "", item)
    return Status(202, _edit_out(begun))


@router.get("/edits", response=EditPage, auth=PRIVATE)
def list_edits(request: HttpRequest, paging: Query[Paging]) -> EditPage:
    """Your own."""
    page = paginate(request, own_edits(maintainer_of(request)), paging, OLDEST_FIRST)
    return EditPage(count=page.count, next=page.next, items=list(map(_edit_out, page.rows)))


@router.get("/edits/{id}", response=EditOut, auth=PRIVATE)
def get_edit(request: HttpRequest, id: Path[Key]) -> EditOut:
    return _edit_out(_edit(request, id))


@router.put("/edits/{id}", response=EditOut)
def save_edit(request: HttpRequest, id: Path[Key], typed: TextIn) -> EditOut:
    picking.save_edit(edit := _edit(request, id), typed.text)
    return _edit_out(edit)


@router.delete("/edits/{id}", response={204: None})
def discard_edit(request: HttpRequest, id: Path[Key]) -> Status[None]:
    picking.discard_edit(_edit(request, id))
    return Status(204, None)


@router.get("/edits/{id}/patch", auth=PRIVATE, openapi_extra=answers_with(DIFF))
def get_edit_patch(request: HttpRequest, id: Path[Key]) -> HttpResponse:
    edit = _edit(request, id)
    return _as_patch(edit, bytes(edit.diff))


@router.post("/bundles", response={202: Bundles})
def pick(request: HttpRequest, picks: PicksIn) -> Status[Bundles]:
    """Add to your open bundle of each repository: all of the picks or, if one is refused, none."""
    defects = [defect for key in picks.defects if (defect := find_defect(key))]
    if len(defects) < len(picks.defects):
        raise Invalid({"defects": "One of them is not among today's defects."})
    edits = [_edit(request, key) for key in picks.edits]
    chosen: list[picking.Pickable] = [*referred_to(picks.items, "items"), *edits, *defects]
    return Status(202, Bundles(items=list(map(_bundle_out, picking.pick(maintainer_of(request), chosen)))))


@router.get("/bundles", response=BundlePage, auth=PRIVATE)
def list_bundles(request: HttpRequest, paging: Query[Paging]) -> BundlePage:
    """Your own."""
    page = paginate(request, own_bundles(maintainer_of(request)), paging, OLDEST_FIRST)
    return BundlePage(count=page.count, next=page.next, items=list(map(_bundle_out, page.rows)))


@router.get("/bundles/{id}", response=BundleOut, auth=PRIVATE)
def get_bundle(request: HttpRequest, id: Path[Key]) -> BundleOut:
    return _bundle_out(_bundle(request, id))


@router.patch("/bundles/{id}", response=BundleOut)
def change_bundle(request: HttpRequest, id: Path[Key], changes: BundleIn) -> BundleOut:
    bundle = _bundle(request, id)
    stored = {"message": bundle.typed_message, "author_name": bundle.author_name, "author_email": bundle.author_email}
    picking.describe_commit(bundle, **stored | changes.model_dump(exclude={"unpick"}, exclude_none=True))
    for name in changes.unpick:
        picking.unpick(bundle, name)
    return _bundle_out(bundle)


@router.delete("/bundles/{id}", response={204: None})
def discard_bundle(request: HttpRequest, id: Path[Key]) -> Status[None]:
    picking.discard_bundle(_bundle(request, id))
    return Status(204, None)


@router.get("/bundles/{id}/patch", auth=PRIVATE, openapi_extra=answers_with(DIFF))
def get_bundle_patch(request: HttpRequest, id: Path[Key]) -> HttpResponse:
    """The commit message, a line of `---`, and the diff."""
    bundle = _bundle(request, id)
    response = _as_patch(bundle, bundle.download)
    response["Content-Disposition"] = f'attachment; filename="docs-{bundle.id}.patch"'
    return response


@router.get("/bundles/{id}/pull-request", response=PreviewOut, auth=PRIVATE)
def preview_pull_request(request: HttpRequest, id: Path[Key]) -> PreviewOut:
    """All that would be published. 403 without the opt-in."""
    return PreviewOut.model_validate(submitting.preview(_bundle(request, id)))


@router.post("/bundles/{id}/pull-request", response={202: SubmissionOut})
def open_pull_request(request: HttpRequest, id: Path[Key], seen: SubmissionIn) -> Status[SubmissionOut]:
    """It waits ten seconds, and is then opened once. 409 if anything differs from the preview."""
    return Status(202, SubmissionOut.model_validate(submitting.submit(_bundle(request, id), seen.digest)))


@router.delete("/bundles/{id}/pull-request", response=SubmissionOut)
def take_back_pull_request(request: HttpRequest, id: Path[Key]) -> SubmissionOut:
    """Cancels one that is waiting, held or failed."""
    return SubmissionOut.model_validate(submitting.take_back(_bundle(request, id)))


def _edit(request: HttpRequest, key: int) -> PassageEdit:
    return get_object_or_404(own_edits(maintainer_of(request)), id=key)


def _bundle(request: HttpRequest, key: int) -> Bundle:
    return get_object_or_404(own_bundles(maintainer_of(request)), id=key)


def _as_patch(row: OwnPatch, content: bytes) -> HttpResponse:
    if not row.is_made:
        raise HttpError(409, "The patch is still being made. Try again in a moment.")
    if not row.diff:
        raise HttpError(404, row.problem or "It changes nothing.")
    return HttpResponse(content, content_type=f"{DIFF}; charset=utf-8")


def _made(row: OwnPatch) -> dict[str, Any]:
    return vars(row) | {"repo": row.docs.name, "ready": row.is_made, "diff": row.diff_text}


def _edit_out(edit: PassageEdit) -> EditOut:
    return EditOut.model_validate(_made(edit) | {"item": str(edit.item) if edit.item else None})


def _bundle_out(bundle: Bundle) -> BundleOut:
    more = {"picks": bundle.shown_picks, "message": bundle.message, "pull_request": bundle.submissions.last()}
    return BundleOut.model_validate(_made(bundle) | more)
