"""The sources and their health."""

from datetime import datetime
from typing import Literal

from django.conf import settings
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from triage.models import Job
from triage.models.github import Allowance
from triage.models.sources import all_sources
from triage.queries.filters import SourceName
from triage.queries.first_sync import FirstSync
from triage.queries.health import MirrorCondition, SourceHealth, SourceState, health
from triage.services.jobs import request_sync

router = Router(tags=["Sources"])


class Fault(BaseModel):
    job: str
    error: str
    retry_at: datetime | None


class SetAsideOut(BaseModel):
    number: int
    lacks: list[str]
    retry_at: datetime | None


class FirstSyncOut(BaseModel):
    read: int
    left: int
    at_most: bool = Field(description="Whether `left` and `seconds_left` are upper bounds")
    seconds_left: int | None = Field(description="At the speed so far. Null until that is known")


class SourceOut(BaseModel):
    repo: str = Field(description="As the sources file names it")
    project: str
    url: str
    state: SourceState
    current_at: datetime | None = Field(description="GitHub's changes up to then are stored")
    age_seconds: int | None
    out_of_date: bool = Field(description="True also until it is first read")
    progress: list[str]
    note: str | None = Field(description="Why the token is not used, and what is unread for want of one")
    first_sync: FirstSyncOut | None = Field(description="While one is going on with a token")
    set_aside: list[SetAsideOut] = Field(description="The threads that GitHub cannot serve whole")
    faults: list[Fault]
    mirror: MirrorCondition
    mirrored_at: datetime | None
    write_back: Literal["off", "dry_run", "on"]


class RateLimit(BaseModel):
    """GitHub's, which all sources share. Null until the first request."""

    left: int | None
    limit: int | None
    resets_at: datetime | None


class SourcesOut(BaseModel):
    worker_running: bool
    has_token: bool
    rate_limit: RateLimit
    faults: list[Fault] = Field(description="Of the jobs that belong to no source")
    sources: list[SourceOut]
    hidden_sources: int = Field(description="Left out for want of a token: private, or not yet known to be public")


class SyncFilter(BaseModel):
    repo: list[SourceName] = Field([], description="By default, all of them")


@router.get("/sources", response=SourcesOut)
def list_sources(request: HttpRequest) -> SourcesOut:
    """Each source, how current its data is, and what is in its way."""
    now, allowance = health(), Allowance.current()
    return SourcesOut(
        worker_running=now.worker_running,
        has_token=bool(settings.GITHUB_TOKEN),
        rate_limit=RateLimit(left=allowance.left, limit=allowance.limit, resets_at=allowance.resets_at),
        faults=[_fault(job) for job in now.site_faults],
        sources=[_source(each, first_sync) for each, first_sync in now.with_first_syncs],
        hidden_sources=len(now.hidden),
    )


@router.post("/sources/sync", response=SourcesOut)
def sync_sources(request: HttpRequest, filters: Query[SyncFilter]) -> SourcesOut:
    """Ask the workers for a pass now. The answer does not wait for it."""
    request_sync(filters.repo or all_sources())
    return list_sources(request)


def _source(each: SourceHealth, first_sync: FirstSync | None) -> SourceOut:
    return SourceOut(
        repo=each.source.repo,
        project=each.source.project,
        url=each.repository.url,
        state=each.state,
        current_at=each.current_at,
        age_seconds=each.age_seconds,
        out_of_date=each.out_of_date,
        progress=each.progress,
        note=f"{each.token_refusal} {each.note}".strip() or None,
        first_sync=_first_sync(first_sync) if first_sync else None,
        set_aside=[SetAsideOut(number=t.number, lacks=t.lacks, retry_at=t.retry_at) for t in each.set_aside],
        faults=[_fault(job) for job in each.faults],
        mirror=each.mirror_state,
        mirrored_at=each.mirror.succeeded_at,
        write_back=each.source.write_back.mode,
    )


def _first_sync(found: FirstSync) -> FirstSyncOut:
    seconds = None if found.time_left is None else round(found.time_left.total_seconds())
    return FirstSyncOut(read=found.read, left=found.left, at_most=found.at_most, seconds_left=seconds)


def _fault(job: Job) -> Fault:
    return Fault(job=job.name, error=job.error, retry_at=job.due_at)
