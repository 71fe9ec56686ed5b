"""Add, change and remove sources."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Path, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.access import PRIVATE, admin_of
from triage.input_text import Storable
from triage.models.sources import SourceProposal, declared_sources
from triage.services.sources.editing import SourceConflict, find_added, remove_source, save_source
from triage.services.sources.proposals import ask_for_proposal
from triage.sources import SourcesError

router = Router(tags=["Sources"], auth=PRIVATE)
SOURCE = "/sources/{owner}/{repo}"
Keys = Annotated[dict[str, Any], Field(description="As in a block of the sources file, without `repo`")]


class SourcePath(BaseModel):
    owner: Annotated[Storable, Field(max_length=100, examples=["acme"])]
    repo: Annotated[Storable, Field(max_length=100, examples=["widgets"])]

    @property
    def name(self) -> str:
        return f"{self.owner}/{self.repo}"


class SourceKeysIn(BaseModel, extra="forbid"):
    keys: Keys


class SourceKeysOut(BaseModel):
    repo: str
    origin: Literal["file", "added"] = Field(description="Only an added source can be changed or removed here")
    keys: Keys


class SourceProposalOut(BaseModel, from_attributes=True):
    repo: str = Field(description="As GitHub spells it, once the proposal is ready")
    state: Literal["looking", "ready", "failed"]
    keys: Keys | None
    notes: list[str]
    error: str


@router.post(f"{SOURCE}/proposal", response={202: SourceProposalOut})
def propose_source(request: HttpRequest, path: Path[SourcePath]) -> SourceProposal:
    """Have the workers look at a repository and propose its keys. Nothing is added yet. For admins."""
    admin_of(request)
    with _refusing():
        return ask_for_proposal(path.name)


@router.get(f"{SOURCE}/proposal", response=SourceProposalOut)
def get_source_proposal(request: HttpRequest, path: Path[SourcePath]) -> SourceProposal:
    """The proposal, which is ready within seconds while a worker runs. For admins."""
    admin_of(request)
    if proposal := SourceProposal.objects.filter(asked_for=path.name.lower()).first():
        return proposal
    raise HttpError(404, "There is no such proposal. POST to this address asks for one.")


@router.get(SOURCE, response=SourceKeysOut)
def get_source_keys(request: HttpRequest, path: Path[SourcePath]) -> SourceKeysOut:
    """The keys that a source was given."""
    if not (source := declared_sources().get(path.name)):
        raise HttpError(404, f"{path.name} is not a source.")
    if row := find_added(source.repo):
        return SourceKeysOut(repo=row.repo, origin="added", keys=row.keys)
    keys = source.model_dump(mode="json", exclude_unset=True, exclude={"repo"})
    return SourceKeysOut(repo=source.repo, origin="file", keys=keys)


@router.put(SOURCE, response=SourceKeysOut)
def put_source(request: HttpRequest, path: Path[SourcePath], body: SourceKeysIn) -> SourceKeysOut:
    """Add a source, or replace the keys of an added one. The workers start on it at once. For admins."""
    admin = admin_of(request)
    with _refusing():
        source = save_source(path.name, body.keys, admin)
    return SourceKeysOut(repo=source.repo, origin="added", keys=body.keys)


@router.delete(SOURCE, response={204: None})
def delete_source(request: HttpRequest, path: Path[SourcePath]) -> None:
    """Remove an added source. Its items and decisions are kept, and come back with it. For admins."""
    admin_of(request)
    if not (source := declared_sources().get(path.name)):
        raise HttpError(404, f"{path.name} is not a source.")
    if not (row := find_added(source.repo)):
        raise HttpError(409, f"{source.repo} is in the sources file, and can be removed only there.")
    with _refusing():
        remove_source(row)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except SourcesError as error:
        raise HttpError(409 if isinstance(error, SourceConflict) else 422, str(error)) from None
