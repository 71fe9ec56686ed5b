"""Who counts as a maintainer on GitHub."""

from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Path, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE, admin_of
from triage.input_text import Storable
from triage.queries.maintainers import Maintainer, maintainers_by_owner
from triage.services.sources.maintainers import CorrectionError, correct

router = Router(tags=["Sources"], auth=PRIVATE)
PERSON = "/maintainers/{owner}/{login}"


class MaintainerPath(BaseModel):
    owner: Annotated[Storable, Field(max_length=100, examples=["ROCm"], description="Of sources, on GitHub")]
    login: Annotated[Storable, Field(max_length=100)]


class CorrectionIn(BaseModel, extra="forbid", strict=True):
    counts: bool


class MaintainerOut(BaseModel):
    owner: str
    login: str
    counts: bool = Field(description="False if an admin has taken the person out")
    reasons: list[str]
    corrected_by: str | None
    corrected_at: datetime | None


class MaintainersOut(BaseModel):
    items: list[MaintainerOut]


@router.get("/maintainers", response=MaintainersOut)
def list_maintainers(request: HttpRequest) -> MaintainersOut:
    """The people whose comments count as a maintainer's, for each owner of sources, with the reasons."""
    return MaintainersOut(items=[_shown(person) for people in maintainers_by_owner().values() for person in people])


@router.put(PERSON, response={204: None})
def correct_maintainer(request: HttpRequest, path: Path[MaintainerPath], body: CorrectionIn) -> None:
    """Say that a person counts, or does not, whatever the evidence. Statuses follow in a moment. For admins."""
    _correct(request, path, body.counts)


@router.delete(PERSON, response={204: None})
def undo_maintainer_correction(request: HttpRequest, path: Path[MaintainerPath]) -> None:
    """Leave it to the evidence again. For admins."""
    _correct(request, path, None)


def _correct(request: HttpRequest, path: MaintainerPath, counts: bool | None) -> None:
    try:
        correct(path.owner, path.login, counts, admin_of(request))
    except CorrectionError as error:
        raise HttpError(422, str(error)) from None


def _shown(person: Maintainer) -> MaintainerOut:
    correction = person.correction
    return MaintainerOut(
        owner=person.owner,
        login=person.login,
        counts=person.counts,
        reasons=[str(reason) for reason in person.reasons],
        corrected_by=correction.made_by if correction else None,
        corrected_at=correction.made_at if correction else None,
    )
