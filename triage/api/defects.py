from datetime import datetime

from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import maintainer_of
from triage.api.errors import Invalid
from triage.api.paging import Paged, Paging, paginate
from triage.lint.defects import DefectKind
from triage.models.defects import StoredDefect
from triage.models.visibility import find_source
from triage.queries import defects as queries
from triage.queries.filters import ProjectName, Words
from triage.queries.ordering import Order
from triage.services.database.locks import writing
from triage.services.defects import decide

router = Router(tags=["Defects"])


class DefectQuery(Paging):
    project: list[ProjectName] = []
    repo: list[Words] = []
    path: Words = Field("", description="A file or a folder")
    kind: list[DefectKind] = []
    dismissed: bool = Field(False, description="List those that are dismissed, or whose word is accepted, instead")


class DefectOut(BaseModel, from_attributes=True):
    id: int
    repo: str
    path: str
    line: int
    column: int
    kind: DefectKind
    message: str
    wrong: str
    right: str | None = Field(description="Null without one sure repair")
    fingerprint: str = Field(description="It stays the same when the line moves")
    found_at: datetime
    dismissed: bool
    word_accepted: bool


class DefectPage(Paged):
    items: list[DefectOut]
    unchecked: list[str] = Field(description="The sources whose tip has not been checked, or could not be")


class ItemDefectsOut(BaseModel, from_attributes=True):
    added: list[DefectOut] = Field(description="By a pull request")
    removed: list[DefectOut]
    reported: list[DefectOut] = Field(description="The defects of the docs that an issue is about")
    confirmed_by_compiler: bool
    error: str | None = Field(description="Why a pull request could not be checked")


class DefectPath(BaseModel):
    defect_id: int = Field(ge=1, lt=2**63)


class DefectChange(BaseModel, extra="forbid", strict=True):
    dismissed: bool | None = None
    word_accepted: bool | None = Field(None, description="For a `spelling` or a `symbol`, throughout its source")


@router.get("/defects", response=DefectPage)
def list_defects(request: HttpRequest, query: Query[DefectQuery]) -> DefectPage:
    """What lint finds at the tips of the docs, oldest first."""
    try:
        repos = queries.linted_repos(query.project, [find_source(name).repo for name in query.repo])
    except ValueError as error:
        raise Invalid({"repo": str(error)}) from None
    defects = queries.tip_defects(repos, query.path, query.kind, query.dismissed)
    page = paginate(request, defects, query, Order("found_at"))
    unchecked = [repo for repo, check in queries.tip_checks(repos).items() if not check or check.error]
    items = [DefectOut.model_validate(row) for row in page.rows]
    return DefectPage(count=page.count, next=page.next, items=items, unchecked=unchecked)


@router.patch("/defects/{defect_id}", response=DefectOut)
def decide_on_defect(request: HttpRequest, address: Path[DefectPath], change: DefectChange) -> DefectOut:
    """Dismisses a defect or accepts its word, for good. `false` takes that back."""
    defect, user = _found(address.defect_id), maintainer_of(request)
    with writing():
        if change.dismissed is not None:
            decide.dismiss(defect, user, change.dismissed)
        if change.word_accepted is not None:
            try:
                decide.accept_word(defect, user, change.word_accepted)
            except ValueError as error:
                raise Invalid({"word_accepted": str(error)}) from None
    return DefectOut.model_validate(_found(address.defect_id))


def _found(key: int) -> StoredDefect:
    if defect := queries.find_defect(key):
        return defect
    raise HttpError(404, "There is no such defect. It may have been fixed.")
