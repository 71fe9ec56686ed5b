from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.errors import Invalid
from triage.api.item_schemas import ItemOut, listed
from triage.api.paging import Paged, Paging, paginate
from triage.input_text import Storable
from triage.models import Repository
from triage.models.releases import Release
from triage.models.visibility import visible_sources
from triage.queries import releases as queries
from triage.queries.filters import ProjectName, Words
from triage.queries.missing_data import release_gaps
from triage.queries.ordering import Order
from triage.vocabulary import Category

router = Router(tags=["Releases"])


class BackportQuery(Paging):
    project: list[ProjectName] = []
    dismissed: bool = Field(False, description="List those that a maintainer has dismissed instead")


class BackportOut(BaseModel):
    branch: str
    merged_at: datetime
    open_pick: str | None = Field(description="An open pull request that would bring it to the branch")
    item: ItemOut


class BackportPage(Paged):
    items: list[BackportOut]
    gaps: list[str] = Field(description="Why the list may be incomplete")


class ReleaseLineOut(BaseModel):
    project: str
    repo: str
    release_branches: list[str]
    tags: list[Release] = Field(description="Oldest first")


class ReleaseLines(BaseModel):
    items: list[ReleaseLineOut]


class ReleasedRepo(BaseModel):
    owner: Annotated[Storable, Field(max_length=100, examples=["KhronosGroup"])]
    repo: Annotated[Storable, Field(max_length=100, examples=["SYCL-Docs"])]


class ReleaseRange(BaseModel):
    since: Words = Field("", description="A tag, whose own fixes are left out. By default, the release before")
    until: Words = Field("", description="A tag. By default today, with the fixes that are not released yet")


class ChangeOut(BaseModel):
    number: int
    title: str
    url: str
    category: Category
    merged_at: datetime | None
    fixes: list[str]
    tag: str | None = Field(description="The first release that held it")


class DirectCommitOut(BaseModel):
    commit: str
    subject: str
    url: str
    committed_at: datetime
    tag: str | None = Field(description="The first release that held it")


class ChangeLogOut(BaseModel):
    repo: str
    since: str | None
    until: str | None
    count: int
    untraced: int = Field(description="Fixes that merged in this time, and are left out because git cannot trace them")
    changes: list[ChangeOut] = Field(description=f"By category; the latest {queries.MAX_CHANGES:,} at most")
    commits: list[DirectCommitOut] = Field(description="Those to the docs that came through no pull request")
    gaps: list[str] = Field(description="Why the lists may be incomplete")
    markdown: str


@router.get("/backports", response=BackportPage)
def list_missing_backports(request: HttpRequest, query: Query[BackportQuery]) -> BackportPage:
    """Merged corrections and clarifications that a release branch lacks, oldest first.

    To dismiss one, PATCH its item with `{"skip_backport": true}`.
    """
    missing = queries.missing_backports(*query.project, dismissed=query.dismissed)
    page = paginate(request, missing, query, Order("merged_at"))
    rows = [
        BackportOut(branch=row.branch, merged_at=row.merged_at, open_pick=str(row.pick or "") or None, item=item)
        for row, item in zip(page.rows, listed(row.item for row in page.rows), strict=True)
    ]
    sources = [each for each in visible_sources().values() if not query.project or each.project in query.project]
    gaps = release_gaps([source.repo for source in sources if source.release_branches])
    return BackportPage(count=page.count, next=page.next, items=rows, gaps=gaps)


@router.get("/releases", response=ReleaseLines)
def list_releases(request: HttpRequest) -> ReleaseLines:
    """The release tags and branches of each source that has some, once its mirror has been read."""
    return ReleaseLines(
        items=[
            ReleaseLineOut(
                project=line.repository.project,
                repo=line.repository.name,
                release_branches=line.branches,
                tags=line.tags,
            )
            for line in queries.release_lines()
        ]
    )


@router.get("/releases/{owner}/{repo}", response=ChangeLogOut)
def get_change_log(request: HttpRequest, address: Path[ReleasedRepo], between: Query[ReleaseRange]) -> ChangeLogOut:
    """The doc fixes between two releases or, by default, since the last one."""
    name = f"{address.owner}/{address.repo}"
    repository = Repository.objects.named(name)
    line = next((line for line in queries.release_lines() if line.repository == repository and line.tags), None)
    if line is None:
        raise HttpError(404, f"No release of {name} is known.")
    try:
        log = queries.change_log(line, between.since, between.until)
    except queries.NoSuchRange as error:
        raise Invalid({error.parameter: str(error)}) from None
    changes = [ChangeOut.model_validate(vars(change)) for group in log.groups.values() for change in group]
    return ChangeLogOut(
        repo=log.repository.name,
        since=log.since.name if log.since else None,
        until=log.until.name if log.until else None,
        count=log.total,
        untraced=log.untraced,
        changes=changes,
        commits=[
            DirectCommitOut.model_validate(vars(each) | {"url": each.url, "tag": each.tag or None})
            for each in log.commits
        ],
        gaps=log.gaps,
        markdown=log.markdown,
    )
