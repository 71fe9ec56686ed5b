"""A delivery is only a hint to read a thread again, so a replayed, late or lost one can do no harm."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from triage.github.client import Client
from triage.github.results import MAX_PAGE_SIZE
from triage.models import Repository
from triage.models.github import Allowance, Collection, Delivery, Hint, Walk
from triage.models.items import MAX_NUMBER
from triage.services import jobs
from triage.services.github import reopenings
from triage.services.github.connection import connected, pause
from triage.services.github.graphql_paging import Pager
from triage.services.github.ingest import Adopted, look_up, read_parts, read_reopening, read_unread_parts
from triage.services.github.refused_token import noting_refusal, reading_token
from triage.services.github.rest_collector import FOR_ONE_THREAD, for_updates
from triage.services.items.store import set_private
from triage.services.items.transfers import follow_transfers
from triage.services.jobs import RunAgain

REMEMBERED = timedelta(days=7)  # GitHub can redeliver for three days


class Numbered(BaseModel):
    number: Annotated[int, Field(ge=1, le=MAX_NUMBER)]


class Checks(BaseModel):
    pull_requests: list[Numbered] = []


class PayloadRepository(BaseModel):
    id: Annotated[int, Field(ge=0, lt=2**63)] = 0
    full_name: str = ""
    private: bool = False  # true of an internal repository too


class Payload(BaseModel):
    """The little that we read of a delivery."""

    action: str = ""
    repository: PayloadRepository | None = None
    issue: Numbered | None = None
    pull_request: Numbered | None = None
    check_suite: Checks | None = None
    ref: str = ""

    @property
    def says_private(self) -> bool:
        return self.action == "privatized" or bool(self.repository and self.repository.private)

    @property
    def numbers(self) -> list[int]:
        threads = [self.issue, self.pull_request, *(self.check_suite.pull_requests if self.check_suite else ())]
        return [thread.number for thread in threads if thread]


def receive(guid: str, event: str, payload: Payload) -> str:
    """Act on a signed delivery, and say what became of it."""
    if not (repository := _source_of(payload)):
        return "Ignored: this repository is not a source."
    with transaction.atomic():
        Delivery.objects.filter(received_at__lt=timezone.now() - REMEMBERED).delete()
        if not Delivery.objects.get_or_create(guid=guid, defaults={"event": event})[1]:
            return "Ignored: delivered before."
        if payload.numbers:
            hint(repository, payload.numbers)
        if _brings_commits(repository, event, payload):
            jobs.request("mirror", repository.source_name)
        # Hiding is safe on a delivery's word. Only GitHub's own answer makes a repository public again.
        turned_private = payload.says_private and not repository.private
        if turned_private:
            set_private(repository, True)
        if turned_private or event in ("repository", "public"):
            jobs.request("collect", repository.source_name)
    return "Accepted."


def hint(repository: Repository, numbers: Iterable[int]) -> None:
    Hint.objects.bulk_create(Hint(repository=repository, number=number) for number in numbers)
    jobs.request("refresh", repository.source_name)


def _source_of(payload: Payload) -> Repository | None:
    if not (home := payload.repository):
        return None
    sources = Repository.objects.active()
    return sources.filter(github_id=home.id).first() or sources.named(home.full_name)


def _brings_commits(repository: Repository, event: str, payload: Payload) -> bool:
    source = repository.source
    if event == "push":
        branches = [f"refs/heads/{branch}" for branch in (source.branch, *source.release_branches)]
        return payload.ref in branches or payload.ref.startswith("refs/tags/")
    return event == "pull_request" and payload.action in ("opened", "synchronize")


def refresh(source_name: str) -> RunAgain | None:
    """Read the threads that have been hinted at."""
    repository = Repository.objects.get(source_name=source_name)
    repository.collection, _ = Collection.objects.get_or_create(repository=repository)
    walk, _ = repository.walks.get_or_create(name="hints")
    if not walk.backlog and not _take_hints(walk):
        return None
    token = reading_token(repository.collection)
    if waiting := pause(token):
        return waiting
    with suppress(Adopted), connected(repository, token) as client:
        if token:
            with noting_refusal(repository.collection):
                Pager(client, walk).read_backlog()
        else:
            _advance_without_token(client, walk)
        walk.save()
    follow_transfers()
    return RunAgain()


def _take_hints(walk: Walk) -> bool:
    """Move hints into the walk, and return whether there were any. A later hint has its thread read once more."""
    with transaction.atomic():
        hints = dict(walk.repository.hints.order_by("id").values_list("id", "number")[:MAX_PAGE_SIZE])
        walk.wanted = sorted(set(hints.values()))
        walk.save()
        Hint.objects.filter(id__in=hints).delete()
    return bool(hints)


def _advance_without_token(client: Client, walk: Walk) -> None:
    """Read one hinted thread if requests are to spare, or else drop the hint: polling will bring the change."""
    if walk.wanted and Allowance.of(token="").exceeds(for_updates() + FOR_ONE_THREAD):
        _read_by_rest(client, walk.repository, walk.wanted[0])
    walk.wanted, walk.unfinished, walk.missing = walk.wanted[1:], [], []


def _read_by_rest(client: Client, repository: Repository, number: int) -> None:
    look_up(client, repository, number)
    if reopened := reopenings.unchecked(repository).filter(number=number).first():
        read_reopening(client, reopened)
    if not (item := repository.items.docs().filter(number=number, gone="").first()):
        return
    if item.state == "open" and item.thread.unread:
        read_unread_parts(client, item)
    elif item.thread.comments:  # editing or hiding one moves no date
        read_parts(client, item, ["comments"])
