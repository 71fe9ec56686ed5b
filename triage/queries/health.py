"""Whether the data can be believed: how current each source is, what is in its way, and whether any worker runs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.conf import settings
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from triage.models import Job, Repository
from triage.models.github import Walk
from triage.models.request_memory import once_a_request
from triage.models.sources import all_sources
from triage.models.visibility import Reader, current_reader, visible_repositories
from triage.queries.first_sync import FirstSync, first_syncs
from triage.queries.redaction import redact_reason
from triage.queries.skipped_threads import SetAsideThread, set_aside_threads
from triage.records import NO_DATE
from triage.sources import Source
from triage.vocabulary import Term

OUT_OF_DATE_AFTER = timedelta(hours=2)  # without a token, a pass may have to wait an hour for the rate limit
RECENT = timedelta(minutes=15)  # while the data is this fresh, an error has cost nothing yet
# Some job is due every five minutes, and a worker takes a due job within seconds.
MAX_SILENCE = timedelta(minutes=6)
MAX_WAIT = timedelta(seconds=45)
PASSING_FAULTS = 2  # so many failures in a row are the network's weather, and no news


class SourceState(Term):
    UP_TO_DATE = "up_to_date"
    FIRST_SYNC = "first_sync"
    FAILING = "failing"
    OUT_OF_DATE = "out_of_date"
    NO_MIRROR = "no_mirror"


class MirrorCondition(Term):
    READY = "ready"
    FETCHING = "fetching"
    MISSING = "missing"
    BEHIND = "behind"
    NOT_NEEDED = "not_needed"


@dataclass(frozen=True)
class SourceHealth:
    source: Source
    repository: Repository
    collect: Job
    mirror: Job
    current_at: datetime | None  # GitHub's changes up to then are stored
    note: str  # what was left undone for want of a token
    token_refusal: str = ""  # why the source is read without the token that is set

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return {job.name: job for job in _all_jobs(current_reader()) if job.key == self.repository.source_name}

    @cached_property
    def set_aside(self) -> list[SetAsideThread]:
        return set_aside_threads(self.repository)

    @property
    def age_seconds(self) -> int | None:
        return int((timezone.now() - self.current_at).total_seconds()) if self.current_at else None

    @property
    def out_of_date(self) -> bool:
        """True also of a source that has never been read."""
        return not self.current_at or timezone.now() - self.current_at > OUT_OF_DATE_AFTER

    @property
    def state(self) -> SourceState:
        if _troubled(self.collect) and not (self.current_at and timezone.now() - self.current_at < RECENT):
            return SourceState.FAILING
        if not self.current_at:
            return SourceState.FIRST_SYNC
        if self.out_of_date:
            return SourceState.OUT_OF_DATE
        return SourceState.NO_MIRROR if self.mirror_state == MirrorCondition.MISSING else SourceState.UP_TO_DATE

    @property
    def mirror_state(self) -> MirrorCondition:
        if not self.source.docs:
            return MirrorCondition.NOT_NEEDED
        if self.mirror.error:
            return MirrorCondition.BEHIND if self.mirror.succeeded_at else MirrorCondition.MISSING
        return MirrorCondition.READY if self.mirror.succeeded_at else MirrorCondition.FETCHING

    @property
    def progress(self) -> list[str]:
        return [job.progress for job in self.jobs.values() if job.progress and job.due_at and not job.error]

    @property
    def faults(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.error]

    @property
    def busy(self) -> bool:
        return any(job.running or _waiting(job, timedelta(0)) for job in self.jobs.values())


@dataclass(frozen=True)
class Health:
    sources: list[SourceHealth]  # those that the reader may see
    hidden: list[SourceHealth]  # the others, which must not be named

    @cached_property
    def jobs(self) -> list[Job]:
        return _all_jobs(current_reader())

    @property
    def unconfirmed(self) -> list[SourceHealth]:
        """The hidden sources of which GitHub has yet to say whether they are public."""
        return [source for source in self.hidden if source.repository.private is None]

    @property
    def unconfirmed_causes(self) -> list[str]:
        return list(dict.fromkeys(source.collect.error for source in self.unconfirmed if source.collect.error))

    @property
    def out_of_date(self) -> list[SourceHealth]:
        """Those whose data is old or missing."""
        return [source for source in self.sources if source.out_of_date]

    @property
    def never_read(self) -> list[SourceHealth]:
        return [source for source in self.sources if not source.current_at]

    @property
    def behind(self) -> list[SourceHealth]:
        """Those that are old or held up, the worst first. A first sync that is going well is neither."""
        late = [source for source in self.sources if source.state in (SourceState.FAILING, SourceState.OUT_OF_DATE)]
        return sorted(late, key=lambda source: source.current_at or NO_DATE)

    @property
    def busy(self) -> bool:
        return any(source.busy for source in self.sources)

    @property
    def filling(self) -> bool:
        """Whether a source's job is on its first round, or on a long one, so that figures still change."""
        due = [job for job in self.jobs if job.key and job.due_at and not job.error]
        return any(job.progress or not job.succeeded_at for job in due)

    @property
    def causes(self) -> dict[str, list[SourceHealth]]:
        """Each error that keeps sources from being read, once: a bad token stops them all."""
        causes: dict[str, list[SourceHealth]] = {}
        for source in self.sources:
            if source.state == SourceState.FAILING:
                causes.setdefault(source.collect.error, []).append(source)
        return causes

    @property
    def current_at(self) -> datetime | None:
        """Of the source that is furthest behind, among those that have been read."""
        return min((source.current_at for source in self.sources if source.current_at), default=None)

    @property
    def worker_seen_at(self) -> datetime | None:
        now, leased_until = timezone.now(), self._job_times["leased_until"]
        return now if leased_until and leased_until > now else self._job_times["tried_at"]

    @property
    def worker_running(self) -> bool:
        now, due_at = timezone.now(), self._job_times["due_at"]
        seen_at, neglected = self.worker_seen_at or due_at, due_at and now - due_at >= MAX_WAIT
        return seen_at is not None and now - seen_at < (MAX_WAIT if neglected else MAX_SILENCE)

    @cached_property
    def _job_times(self) -> dict[str, datetime | None]:
        return _site_jobs().aggregate(leased_until=Max("leased_until"), tried_at=Max("tried_at"), due_at=Min("due_at"))

    @cached_property
    def with_first_syncs(self) -> list[tuple[SourceHealth, FirstSync | None]]:
        """Each source, with how far its first sync has come if one is going on with the token."""
        with_token = [each for each in self.sources + self.hidden if settings.GITHUB_TOKEN and not each.token_refusal]
        going = first_syncs(each.repository for each in with_token)
        return [(each, going.get(each.repository.id)) for each in self.sources]

    @property
    def site_faults(self) -> list[Job]:
        return [job for job in self.jobs if job.error and not job.key]


def health() -> Health:
    """A few small queries, since every page asks."""
    return _health_for(current_reader())


@once_a_request
def _health_for(reader: Reader) -> Health:
    repositories = {each.source_name: each for each in Repository.objects.active().select_related("collection")}
    jobs = {(job.name, job.key): job for job in _redacted(Job.objects.filter(name__in=["collect", "mirror"]))}
    sources = [_source_health(repositories[name], jobs) for name in all_sources() if name in repositories]
    return Health(
        sources=[source for source in sources if reader.may_see(source.repository)],
        hidden=[source for source in sources if not reader.may_see(source.repository)],
    )


def _site_jobs() -> QuerySet[Job]:
    return Job.objects.filter(key__in=["", *all_sources()])


@once_a_request
def _all_jobs(reader: Reader) -> list[Job]:
    """There are a hundred, so they are read only for the pages that tell of them."""
    return _redacted(_site_jobs().order_by("id"))


def _redacted(jobs: QuerySet[Job]) -> list[Job]:
    for job in jobs:
        job.error = job.error and redact_reason(job.error)
    return list(jobs)


def lacks_history() -> bool:
    """Whether some list of closed threads has yet to be read to its end."""
    unfinished = Walk.objects.filter(name__contains="closed", finished_at=None)
    return unfinished.filter(repository__in=visible_repositories()).exists()


def _source_health(repository: Repository, jobs: dict[tuple[str, str], Job]) -> SourceHealth:
    collect, mirror = (jobs.get((name, repository.source_name)) or Job() for name in ("collect", "mirror"))
    of_source = repository.source, repository, collect, mirror
    if collection := getattr(repository, "collection", None):
        note = collection.note if collection.token_is_refused or not settings.GITHUB_TOKEN else ""
        return SourceHealth(*of_source, collection.current_at, note, collection.token_refusal)
    return SourceHealth(*of_source, collect.succeeded_at, "")  # the demo does not walk GitHub's lists


def _troubled(job: Job) -> bool:
    """It keeps failing, or it will not even be tried for a while."""
    return bool(job.error) and (job.failures > PASSING_FAULTS or not _waiting(job, -MAX_WAIT))


def _waiting(job: Job, for_at_least: timedelta) -> bool:
    return job.due_at is not None and timezone.now() - job.due_at >= for_at_least
