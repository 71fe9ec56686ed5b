"""Add a backup's rows to the database: all of them or none. What is there already stays."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import pydantic
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError
from django.db.models import Model, Q
from django.utils import timezone

from triage.input_text import explain
from triage.models import Item, Repository, User
from triage.models.digests import Digest, Outcome, Subscription
from triage.models.items import THREAD
from triage.models.sources import all_sources
from triage.models.tokens import Token
from triage.models.topics import CallOutcome, Topic
from triage.services.backup.format import FORMAT, TABLES, VERSION, BackupError, BackupTable, Row
from triage.services.backup.people import AccountRestorer
from triage.services.calls.topic_log import TopicChanges, replay
from triage.services.database.locks import writing
from triage.services.database.setup import register_sources
from triage.services.items.decide import Changes
from triage.services.items.recompute import recompute
from triage.services.items.store import store_threads
from triage.services.people import subscriptions
from triage.services.replies.outbox import held_for_restore
from triage.services.sources.editing import restore_source
from triage.services.sources.maintainers import publish_people
from triage.vocabulary import OutcomeKind

SETTLE_BATCH_SIZE = 200


@dataclass
class RestoreReport:
    added: Counter[str]  # new rows, by table
    notes: list[str]  # what was not restored as the backup has it


def restore(lines: Iterable[str], same_people: Mapping[str, str]) -> RestoreReport:
    """Restore a backup. `same_people` maps names in it to the accounts here that the admin says are theirs."""
    rows = _parse(lines)
    with writing():
        restorer = _Restorer([str(row.get("username")) for _, row in rows if row.get("table") == "account"])
        for number, row in rows:
            try:
                restorer.add(row)
            except KeyError as error:
                raise BackupError(f"line {number}: {error} is missing or unknown.") from None
            except pydantic.ValidationError as error:
                raise BackupError(f"line {number}: {explain(error)}") from None
            except (AttributeError, DataError, OverflowError, TypeError, ValueError) as error:
                raise BackupError(f"line {number}: {error}") from None
            except IntegrityError:
                raise BackupError(
                    f"line {number}: this {row['table']} is incomplete, or clashes with another one here. "
                    "If it is the latter, restore into an empty database."
                ) from None
        register_sources()
        for owner in {source.owner for source in all_sources().values()}:
            publish_people(owner)
        items = [stored.pk for stored in restorer.stored.values() if isinstance(stored, Item)]
        for start in range(0, len(items), SETTLE_BATCH_SIZE):
            recompute(items[start : start + SETTLE_BATCH_SIZE])
        replay(stored for stored in restorer.stored.values() if isinstance(stored, Topic))
        restorer.finish(same_people)
    return restorer.report


def _parse(lines: Iterable[str]) -> list[tuple[int, Row]]:
    parsed = ((number, _parse_line(number, line)) for number, line in enumerate(lines, 1) if line.strip())
    _, head = next(parsed, (0, {}))
    if head.get("format") != FORMAT:
        raise BackupError("this is not a backup of doc-triage.")
    if head.get("version") not in range(1, VERSION + 1):
        raise BackupError(f"its format is version {head.get('version')!r}, and this release reads up to {VERSION}.")
    rows = list(parsed)
    if len(rows) != head.get("rows"):
        raise BackupError(f"it should have {head.get('rows')} rows and has {len(rows)}. Was it cut short?")
    return rows


def _parse_line(number: int, line: str) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BackupError(f"line {number} is not JSON: {error}") from None
    if not isinstance(row, dict):
        raise BackupError(f"line {number} is not a JSON object.")
    return row


class _Restorer:
    def __init__(self, account_names: list[str]) -> None:
        self.stored: dict[tuple[Any, int], Model] = {}  # by model and the backup's id
        self.report = RestoreReport(Counter(), [])
        self.accounts = AccountRestorer(account_names)
        self.subscribed_addresses = set(Subscription.objects.values_list("address", flat=True))

    def add(self, row: Row) -> None:
        table = TABLES[row["table"]]
        columns = [name for name in table.columns if name in row or name not in table.optional.split()]
        values = {name: self._column_value(table.model._meta.get_field(name), row[name]) for name in columns}
        stored, new = self._store(table, values, row)
        self.stored[table.model, row["id"]] = stored
        self.report.added[row["table"]] += new

    def finish(self, same_people: Mapping[str, str]) -> None:
        joins = self.accounts.finish(same_people)
        self.report.added["account"] -= len(joins)
        self.report.notes += [
            f"The backup's {name} has been joined to the account {joins[user]}."
            for name, user in self.accounts.by_name.items()
            if user in joins
        ]
        self.report.notes += [
            f"The backup's {name} is called {user} here, since nothing shows that they are the {name} who was here. "
            f"If they are, restore again with --same-person {name}"
            for name, user in self.accounts.kept_apart.items()
        ]

    def _store(self, table: BackupTable, values: Row, row: Row) -> tuple[Model, bool]:
        """Return the row as it is stored here, and whether it is new."""
        match row["table"]:
            case "account":
                return self.accounts.add(values)
            case "source":
                return restore_source(values)
            case "repository":
                return self._restore_repository(values)
            case "item":
                return _restore_item(values, row["thread"])
            case "decision":
                self._prepare_decision(values)
            case "reply" | "pull_request":
                values |= held_for_restore(values["state"])
            case "topic_edit" if values["field"] not in ("note", "undo"):
                TopicChanges.model_validate({values["field"]: values["value"]})
            case "outcome":
                return _restore_outcome(values)
            case "token":
                return _restore_token(values)
            case "subscription":
                return self._restore_subscription(values)
            case "digest":
                return _restore_digest(values)
        key = {name: values[name] for name in table.key.split()}
        stored, new = table.model.objects.get_or_create(**key, defaults=values)
        return stored, new

    def _prepare_decision(self, values: Row) -> None:
        """Check its value, and name an owner as they are called here."""
        if values["field"] != "undo":
            Changes.model_validate({values["field"]: values["value"]})
        if values["field"] == "owner" and (owner := self.accounts.by_name.get(values["value"])):
            values["value"] = owner.username

    def _restore_repository(self, values: Row) -> tuple[Model, bool]:
        """Find or add a repository. A new one counts as private, and is hidden until the sources file has it."""
        if known := Repository.objects.exclude(github_id=None).filter(github_id=values["github_id"]).first():
            return _add_names(known, values), False
        names = Repository.objects.by_name()
        known = next(
            (names[name] for name in (values["source_name"].lower(), *values["aliases"]) if name in names), None
        )
        if known and not (known.github_id and values["github_id"]):
            return _add_names(known, values), False
        if known:  # its threads may be private, and must not be shown as the namesake's
            self.report.notes.append(
                f"The backup's {values['name']} is another repository than {known}, and is kept apart."
            )
            name = f"{values['source_name']}.{values['github_id']}"
            values |= {"source_name": name, "name": name, "aliases": [name.lower()]}
        return Repository.objects.create(**values, active=False), True

    def _restore_subscription(self, values: Row) -> tuple[Model, bool]:
        """Find or add a subscription. A missing one is added as ended if somebody may have ended it here."""
        user, address, ended_at = values["user"], values["address"], values["ended_at"]
        same = Subscription.objects.filter(unsubscribe_secret=values["unsubscribe_secret"])
        if ended_at:
            subscriptions.end(same.filter(started_at__lt=ended_at))
        replacement = (
            Subscription.objects.filter(user=user) if user else Subscription.objects.lists().filter(address=address)
        )
        if known := same.first() or replacement.first():
            return known, False
        # Removing a mailing list deletes its row, so that only its absence tells.
        ended_here = _ended_since(user, values["started_at"]) if user else self.accounts.shares_history
        if not ended_at and (ended_here or address in self.subscribed_addresses):
            values["ended_at"] = timezone.now()
            self.report.notes.append(
                f"The subscription of {address} is restored as ended, since it may have been ended or replaced here. "
                "Saving it on the Digest pages starts it again."
            )
        return Subscription.objects.create(**values), True

    def _column_value(self, field: Any, value: Any) -> Any:
        if value is not None and field.related_model:
            if (field.related_model, value) not in self.stored:
                raise BackupError(f"its {field.name} {value} is not in the backup.")
            return self.stored[field.related_model, value]
        try:
            return field.to_python(value)
        except ValidationError as error:
            raise BackupError(f"{field.name}: {' '.join(error.messages)}") from None


def _add_names(known: Repository, values: Row) -> Repository:
    if not known.github_id:
        known.github_id, known.name = values["github_id"], values["name"]
    known.aliases = sorted({*known.aliases, *values["aliases"]})
    known.save(update_fields=["github_id", "name", "aliases"])
    return known


def _restore_outcome(values: Row) -> tuple[Model, bool]:
    """Find or add an outcome. One that the backup has as undone is undone here too, as its decisions are."""
    values |= {"kind": OutcomeKind(values["kind"]), "batches": [str(UUID(batch)) for batch in values["batches"]]}
    outcome, new = CallOutcome.objects.get_or_create(key=values["key"], defaults=values)
    CallOutcome.objects.filter(id=outcome.id, undone_at=None).update(undone_at=values["undone_at"])
    return outcome, new


def _restore_token(values: Row) -> tuple[Model, bool]:
    """Find or add a token, and revoke it if the backup has, or if its owner's credentials have ended since."""
    token, new = Token.objects.get_or_create(hash=values["hash"], defaults=values)
    if values["revoked_at"] or _ended_since(token.user, token.created_at):
        Token.objects.filter(id=token.id).revoke()
    return token, new


def _ended_since(user: User, moment: datetime) -> bool:
    return not user.is_active or (user.credentials_ended_at is not None and user.credentials_ended_at > moment)


def _restore_digest(values: Row) -> tuple[Model, bool]:
    """Find or add a past digest. Its subscription may have been removed since the backup."""
    same = Q(user=values["user"], created_at=values["created_at"])
    if subscription := values["subscription"]:
        same = Q(subscription=subscription) | (same & Q(subscription=None))
        if values["outcome"] == Outcome.PENDING and subscription.ended_at:
            return Digest(), False
    known = Digest.objects.filter(same, due_at=values["due_at"]).first()
    return known or Digest.objects.create(**values), not known


def _restore_item(values: Row, thread: Row) -> tuple[Model, bool]:
    item = Item.objects.filter(repository=values["repository"], number=values["number"])
    saved = THREAD.validate_python(thread | {"number": values["number"]})
    if new := not item.exists():
        store_threads(values["repository"], [saved])
        item.update(gone=values["gone"], flagged_at=values.get("flagged_at"))
    # An item that was closed then and is open now was reopened unseen, after every status that the backup gives it.
    unseen = saved.closed_at if saved.state != "open" and item.open().exists() else None
    seen = [values["reopened_at"], item.get().reopened_at]
    item.update(reopened_at=max(filter(None, [*seen, unseen]), default=None))
    return item.get(), new
