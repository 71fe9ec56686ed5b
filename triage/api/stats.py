"""The figures of the home page."""

from datetime import date

from django.http import HttpRequest
from django.urls import reverse
from ninja import Query, Router
from pydantic import BaseModel, Field

from triage.api.access import user_of
from triage.models.request_memory import once_a_request
from triage.queries.filters import ProjectName
from triage.queries.linked_counts import Tally
from triage.queries.queue import query_string
from triage.queries.trends import trends
from triage.queries.workload import Workload, workloads

router = Router(tags=["Statistics"])


class Figure(BaseModel):
    count: int
    items: str = Field(description="The URL of the list that it counts")


class TaskOut(BaseModel):
    new: Figure
    backlog: Figure


class NextStepOut(Figure):
    advice: str


class WorkloadOut(BaseModel):
    """Open items about the docs that are not snoozed."""

    open: Figure
    new: Figure
    pending: Figure = Field(description="Not analysed yet")
    failed: Figure = Field(description="The analysis failed")
    steps: dict[str, NextStepOut] = Field(description="What can be finished, by the values of the filter `step`")
    tasks: dict[str, TaskOut] = Field(description="With a token, `mine` is among them")
    categories: dict[str, Figure]
    statuses: dict[str, Figure]


class Stats(BaseModel):
    all: WorkloadOut
    projects: dict[str, WorkloadOut]


class WeekOut(BaseModel):
    monday: date
    opened: Figure
    closed: Figure


class Bucket(Figure):
    label: str


class TrendsOut(BaseModel):
    weeks: list[WeekOut] = Field(description="Oldest first, up to this one")
    ages: list[Bucket] = Field(description="Of the open items")
    responses: list[Bucket] = Field(description="Items opened in the last year, by the time to a first human response")


class TrendsFilter(BaseModel):
    project: list[ProjectName] = []


@router.get("/stats", response=Stats)
def get_stats(request: HttpRequest) -> Stats:
    """The queue counted by project, task, category and status."""
    user = user_of(request)
    whole, parts = workloads(user.handle if user else "")
    return Stats(all=_workload(request, whole), projects={part.project: _workload(request, part) for part in parts})


@router.get("/stats/trends", response=TrendsOut)
def get_trends(request: HttpRequest, filters: Query[TrendsFilter]) -> TrendsOut:
    """Opened against closed by week, the backlog's age, and the time to a first human response."""
    found = trends(filters.project)
    weeks = [
        WeekOut(monday=week.monday, opened=figure(request, week.opened), closed=figure(request, week.closed))
        for week in found.weeks
    ]
    return TrendsOut(weeks=weeks, ages=_buckets(request, found.ages), responses=_buckets(request, found.responses))


def figure(request: HttpRequest, tally: Tally) -> Figure:
    query = query_string(tally.where.model_dump(exclude_defaults=True))
    return Figure(count=tally.count, items=f"{_items_url(request)}?{query}")


@once_a_request
def _items_url(request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("api:list_items"))


def _buckets(request: HttpRequest, tallies: dict[str, Tally]) -> list[Bucket]:
    return [Bucket(label=label, **dict(figure(request, tally))) for label, tally in tallies.items()]


def _workload(request: HttpRequest, workload: Workload) -> WorkloadOut:
    return WorkloadOut(
        open=figure(request, workload.open),
        new=figure(request, workload.new),
        pending=figure(request, workload.pending),
        failed=figure(request, workload.failed),
        steps={
            step.key: NextStepOut(advice=step.advice, **dict(figure(request, step.total))) for step in workload.steps
        },
        tasks={
            task.key: TaskOut(new=figure(request, task.new), backlog=figure(request, task.backlog))
            for task in (*workload.tasks, *workload.by_status)
        },
        categories={category: figure(request, tally) for category, tally in workload.categories.items()},
        statuses={status: figure(request, tally) for status, tally in workload.statuses.items()},
    )
