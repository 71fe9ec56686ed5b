"""Tables and named querysets. Facts can be fetched again, analysis can be recomputed, and decisions cannot."""

from triage.models import (
    blockers,
    calls,
    changes,
    count_triggers,
    counts,
    defects,
    diffs,
    digests,
    github,
    learning,
    maintainers,
    matches,
    patches,
    releases,
    replies,
    sources,
    tokens,
    topics,
    views,
)
from triage.models.accounts import User
from triage.models.analysis import Analysis, FixLink, Place
from triage.models.decisions import Decision
from triage.models.docs import Passage, Section
from triage.models.items import Assignment, Facts, Item
from triage.models.jobs import Job
from triage.models.repositories import Repository

__all__ = [
    "Analysis",
    "Assignment",
    "Decision",
    "Facts",
    "FixLink",
    "Item",
    "Job",
    "Passage",
    "Place",
    "Repository",
    "Section",
    "User",
    "blockers",
    "calls",
    "changes",
    "count_triggers",
    "counts",
    "defects",
    "diffs",
    "digests",
    "github",
    "learning",
    "maintainers",
    "matches",
    "patches",
    "releases",
    "replies",
    "sources",
    "tokens",
    "topics",
    "views",
]
