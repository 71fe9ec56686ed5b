"""The one set of jobs. Steps are named rather than imported, so that a process loads only what it runs."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Literal

from django.conf import settings

from triage.models.sources import all_sources

MAX_STEP_TIME = timedelta(minutes=30)
BETWEEN_PASSES_WITHOUT_TOKEN = timedelta(minutes=30)


class Lane(StrEnum):
    """Each lane has its own queue, so that one kind of work does not hold up another."""

    QUICK = "quick"
    MAIL = "mail"
    GITHUB = "github"
    GIT = "git"
    ANALYSIS = "analysis"


# Steps at once. GitHub asks for one request at a time. With two for git, one slow clone holds up no other source, and
# many cannot take all of a Celery worker's processes.
MAX_RUNNING = {Lane.GITHUB: 1, Lane.GIT: 2}


@dataclass(frozen=True)
class JobKind:
    """A job's step function, lane and period, and whether it runs for each source, each mirror or the site."""

    step: str
    lane: Lane
    every: timedelta | None
    per: Literal["source", "docs", "site"] = "source"
    in_sync: bool = True
    after_analysis: bool = False  # it waits while any source has items to classify and locate
    spare: bool = False  # only a worker that has nothing else to do in its lane takes it

    @property
    def keys(self) -> list[str]:
        """Return the names of the sources that this job runs for, or one empty key for the whole site."""
        if self.per == "site":
            return [""]
        return [source.repo for source in all_sources().values() if source.docs or self.per == "source"]


def _later(step: str, every: timedelta, per: Literal["source", "docs"]) -> JobKind:
    return JobKind(step, Lane.ANALYSIS, every, per, after_analysis=True)


_OFTEN, _HOURLY = timedelta(minutes=5), timedelta(hours=1)
_COLLECT = (
    "triage.services.github.demo_collector.collect_sample" if settings.DEMO else "triage.services.github.job.collect"
)
_POST_REPLIES = (
    "triage.services.replies.demo_posting.post_sample_replies"
    if settings.DEMO
    else "triage.services.replies.posting.post_replies"
)

JOBS = {
    "collect": JobKind(_COLLECT, Lane.GITHUB, _OFTEN if settings.GITHUB_TOKEN else BETWEEN_PASSES_WITHOUT_TOKEN),
    "mirror": JobKind("triage.services.docs.mirror_updates.update_mirror", Lane.GIT, 3 * _OFTEN, per="docs"),
    "sections": JobKind("triage.services.docs.sections.store_sections", Lane.ANALYSIS, _HOURLY, per="docs"),
    "analyze": JobKind("triage.services.analysis.job.analyze_due", Lane.ANALYSIS, _OFTEN),
    "backlog": JobKind("triage.services.analysis.job.share_backlog", Lane.ANALYSIS, None, spare=True),
    "maintainers": JobKind("triage.services.sources.maintainers.find_maintainers", Lane.ANALYSIS, _HOURLY),
    "match": _later("triage.services.matching.job.match_fixes", _OFTEN, per="source"),
    "passages": _later("triage.services.docs.passages.fill_passages", _HOURLY, per="docs"),
    "diffs": JobKind("triage.services.docs.api_diffs.fetch_api_diffs", Lane.GITHUB, _HOURLY, per="docs"),
    "releases": _later("triage.services.docs.releases.track_releases", _HOURLY, per="docs"),
    "changes": _later("triage.services.changes.job.compare_pulls", _OFTEN, per="docs"),
    "lint": _later("triage.services.defects.job.lint_docs", _OFTEN, per="docs"),
    "blockers": JobKind("triage.services.calls.blockers.follow_blockers", Lane.GITHUB, _HOURLY, after_analysis=True),
    "topics": _later("triage.services.calls.proposals.propose_topics", _OFTEN, per="source"),
    "patches": _later("triage.services.patches.making.patch_issues", _OFTEN, per="docs"),
    "picks": JobKind("triage.services.patches.making.patch_picks", Lane.GIT, _OFTEN, per="docs"),
    "pull_requests": JobKind(
        "triage.services.patches.opening.open_pull_requests", Lane.QUICK, _OFTEN, per="site", in_sync=False
    ),
    "refresh": JobKind("triage.services.github.webhook.refresh", Lane.QUICK, None, in_sync=False),
    "write_back": JobKind("triage.services.github.write_back.write_back", Lane.QUICK, _OFTEN),
    "propose": JobKind("triage.services.sources.proposals.propose_next", Lane.GITHUB, None, per="site", in_sync=False),
    "replies": JobKind(_POST_REPLIES, Lane.QUICK, _OFTEN, per="site", in_sync=False),
    "digest": JobKind("triage.digest.delivery.send_due", Lane.MAIL, _OFTEN, per="site", in_sync=False),
    "access": JobKind(
        "triage.services.people.github_access.check_access", Lane.GITHUB, _OFTEN, per="site", in_sync=False
    ),
    "learn": JobKind(
        "triage.services.analysis.retraining.learn", Lane.ANALYSIS, timedelta(days=1), per="site", in_sync=False
    ),
}
