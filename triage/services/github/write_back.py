"""Put what maintainers decided on GitHub, an item at a step. Only what we added is ever taken off again."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from triage.github.client import Client
from triage.github.errors import GitHubError, NotFound, Refused
from triage.github.labels_and_assignees import Editor, LabelOrAssignee, Target
from triage.github.rate_limit import BETWEEN_WRITES
from triage.models import Decision, Item, Repository
from triage.models.decisions import latest
from triage.models.github import Write, WrittenUpTo
from triage.records import Thread
from triage.services.github.connection import connected, pause
from triage.services.github.ingest import rest_reader
from triage.services.github.webhook import hint
from triage.services.jobs import JobError, RunAgain

FIELDS = ("category", "status", "owner")
READ_ONLY = (
    "The token may not change {repo}. Give it write access to issues and pull requests, "
    'or set write_back.mode to "dry_run" or "off".'
)
Outcome = Write.Outcome


def write_back(source_name: str) -> RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    config = repository.source.write_back
    if config.mode == "off" or not repository.github_id:
        return None
    if config.mode == "on" and not settings.GITHUB_TOKEN:
        raise JobError("Write-back needs a token. Set GITHUB_TOKEN and restart.", timezone.now() + timedelta(hours=1))
    stamp = hashlib.sha256(config.model_dump_json(include={"mode", "labels"}).encode()).hexdigest()
    if not (decision := _next_decision(repository, stamp)):
        return None
    if waiting := pause():
        return waiting
    with connected(repository) as client:
        written = _update(client, Editor(client, repository.github_id, decision.item.number), decision)
    WrittenUpTo(item=decision.item, decision=decision, settings_stamp=stamp).save()
    return RunAgain("Writing decisions to GitHub", timezone.now() + written * BETWEEN_WRITES, background=True)


def _next_decision(repository: Repository, stamp: str) -> Decision | None:
    """Return the newest decision that has not been written. Writing it covers the item's earlier ones."""
    relevant = Q(field__in=FIELDS) | Q(undoes__field__in=FIELDS)
    handled = Q(item__written_up_to__settings_stamp=stamp, item__written_up_to__decision__gte=F("id"))
    decisions = Decision.objects.filter(relevant, item__repository=repository, item__gone="").exclude(handled)
    return decisions.select_related("item__repository").order_by("-id").first()


def _wanted(item: Item) -> list[LabelOrAssignee]:
    decided, labels = latest(item.decisions.all()), item.repository.source.write_back.labels
    terms = [decided["category"].value] if "category" in decided else []
    if "status" in decided and item.status_source == "person" and item.status == decided["status"].value:
        terms.append(item.status)
    marks = [LabelOrAssignee("label", labels[term]) for term in terms if term in labels]
    return (
        [*marks, LabelOrAssignee("assignee", item.owner.github_login)]
        if item.owner and item.owner.github_login
        else marks
    )


def _update(client: Client, editor: Editor, decision: Decision) -> int:
    """Bring the thread in line with the item's decisions, and count the changes made."""
    item = decision.item
    wanted = {mark.folded: mark for mark in _wanted(item)}
    if item.owner and not item.owner.github_login:
        why = "This account has no GitHub login."
        _record(decision, LabelOrAssignee("assignee", item.owner.username), True, Outcome.SKIPPED, why)
    if not wanted and not item.writes.exists():
        return 0
    thread = rest_reader(client, item.repository).find(item.number)
    if not isinstance(thread, Thread):
        hint(item.repository, [item.number])
        return 0
    live = LiveThread.of(thread, editor)
    _resolve_pending(item, live)
    changes = _changes(decision, wanted, live)
    if item.repository.source.write_back.mode == "dry_run":
        for mark, adds in changes:
            _record(decision, mark, adds, Outcome.DRY_RUN)
        return 0
    for mark, adds in changes:
        _send(editor, _record(decision, mark, adds, Outcome.PENDING))
    hint(item.repository, [item.number])
    return len(changes)


@dataclass(frozen=True)
class LiveThread:
    """A thread's marks as GitHub has them this moment."""

    marks: dict[LabelOrAssignee, LabelOrAssignee]  # by their folded form
    history: Counter[tuple[LabelOrAssignee, bool]]

    @classmethod
    def of(cls, thread: Thread, editor: Editor) -> "LiveThread":
        marks = [
            *(LabelOrAssignee("label", name) for name in thread.labels),
            *(LabelOrAssignee("assignee", who) for who in thread.assignees),
        ]
        return cls({mark.folded: mark for mark in marks}, editor.history())

    def removed_by_a_person(self, mark: LabelOrAssignee, done: list[Write]) -> bool:
        """Return whether it was removed more often than we removed it. Who did it says nothing: we use a login too."""
        ours = Counter(write.adds for write in done if _mark(write).folded == mark)
        came_on = 0 if mark in self.marks else max(self.history[mark, True], ours[True])
        return max(self.history[mark, False], came_on) > ours[False]


def _changes(
    decision: Decision, wanted: dict[LabelOrAssignee, LabelOrAssignee], live: LiveThread
) -> list[tuple[LabelOrAssignee, bool]]:
    done = list(decision.item.writes.filter(outcome=Outcome.DONE))
    ours = [mark for mark, adds in {_mark(write).folded: write.adds for write in done}.items() if adds]
    changes = [
        (live.marks[mark], False)
        for mark in ours
        if mark in live.marks and mark not in wanted and not live.removed_by_a_person(mark, done)
    ]
    for folded, mark in wanted.items():
        if folded in live.marks:
            continue
        if live.removed_by_a_person(folded, done):
            _record(decision, mark, True, Outcome.SKIPPED, "Somebody removed it there.")
        else:
            changes.append((mark, True))
    return changes


def _resolve_pending(item: Item, live: LiveThread) -> None:
    """A write whose reply was lost is done if the thread shows it. Otherwise it never happened."""
    for write in item.writes.filter(outcome=Outcome.PENDING):
        if write.adds == (_mark(write).folded in live.marks):
            _close(write, Outcome.DONE)
        else:
            _close(write, Outcome.FAILED, "GitHub did not confirm it.")


def _send(editor: Editor, write: Write) -> None:
    try:
        took_effect = editor.change(_mark(write), write.adds)
    except (NotFound, Refused) as error:
        # GitHub also says 404 to a token that can read but not write.
        if isinstance(error, NotFound) or error.status == 403:
            message = READ_ONLY.format(repo=write.item.repository)
            _close(write, Outcome.FAILED, message)
            raise GitHubError(message) from None
        _close(write, Outcome.FAILED, str(error))
    else:
        ignored = "GitHub ignored it: that person, or the token, lacks access to the repository."
        _close(write, *((Outcome.DONE, "") if took_effect else (Outcome.FAILED, ignored)))


def _record(decision: Decision, mark: LabelOrAssignee, adds: bool, outcome: str, detail: str = "") -> Write:
    """A repetition, or another try after a failure, keeps its line of the trail."""
    last = decision.item.writes.filter(target=mark.target, value=mark.value).last()
    retries = last and last.outcome == Outcome.FAILED and outcome == Outcome.PENDING
    if not last or last.adds != adds or not (retries or last.outcome == outcome):
        last = Write(item=decision.item, decision=decision, target=mark.target, value=mark.value, adds=adds)
    _close(last, outcome, detail)
    return last


def _close(write: Write, outcome: str, detail: str = "") -> None:
    write.outcome, write.detail = outcome, detail
    write.save()


def _mark(write: Write) -> LabelOrAssignee:
    return LabelOrAssignee(cast(Target, write.target), write.value)
