"""The tables of a backup. The format is public: add to it, but never rename or drop a name."""

from dataclasses import dataclass
from typing import Any

from triage.models import Decision, Item, Repository, User
from triage.models.calls import Call
from triage.models.changes import Look
from triage.models.defects import DefectDecision
from triage.models.digests import Digest, Subscription
from triage.models.github import Write
from triage.models.maintainers import MaintainerCorrection
from triage.models.patches import Bundle, PassageEdit, Submission
from triage.models.replies import Reply, ReplyTemplate
from triage.models.sources import AddedSource
from triage.models.tokens import Token
from triage.models.topics import CallOutcome, OutcomeItem, Topic, TopicEdit
from triage.models.views import SavedView

FORMAT = "doc-triage backup"
VERSION = 1
Row = dict[str, Any]


class BackupError(ValueError):
    pass


@dataclass(frozen=True)
class BackupTable:
    model: Any  # a model with an `objects` manager
    key: str  # the columns by which a row is known in any database
    required: str  # the other columns that every backup has
    optional: str = ""  # columns that an earlier release did not write

    @property
    def columns(self) -> list[str]:
        return [*self.key.split(), *self.required.split(), *self.optional.split()]


# A row refers only to rows before it.
TABLES = {
    "account": BackupTable(
        User,
        "username date_joined",
        "password email is_staff is_active github_login github_id last_login",
        optional="github_member_until credentials_ended_at restored_identities",
    ),
    "source": BackupTable(AddedSource, "repo", "keys added_by added_at removed_at"),
    "maintainer": BackupTable(MaintainerCorrection, "owner login made_at", "is_maintainer made_by"),
    "repository": BackupTable(Repository, "source_name", "name github_id aliases project"),
    "item": BackupTable(Item, "repository number", "gone reopened_at", optional="flagged_at"),
    "decision": BackupTable(
        Decision, "batch item field undoes", "user value was model_category created_at", optional="in_call"
    ),
    "write": BackupTable(Write, "decision target value adds created_at", "item outcome detail"),
    "reply": BackupTable(
        Reply,
        "key",
        "item user batch body signature action close_reason state url error created_at claimed_at "
        "seen_at seen_open seen_head seen_posts",
    ),
    "reply_template": BackupTable(ReplyTemplate, "name", "body action close_reason"),
    "edit": BackupTable(
        PassageEdit, "key", "user docs item path begun_at_commit start_line end_line agreed original text created_at"
    ),
    "bundle": BackupTable(
        Bundle, "key", "user docs picks titles left_out typed_message author_name author_email is_closed created_at"
    ),
    "pull_request": BackupTable(
        Submission,
        "key",
        "bundle user batch state url error created_at claimed_at base commit replacements_json diff_digest "
        "title body message author_name author_email fork is_pushed",
    ),
    "call": BackupTable(Call, "project user held_at", "undone_at", optional="unread_from"),
    "defect_decision": BackupTable(DefectDecision, "repo subject key created_at", "holds user"),
    "topic": BackupTable(Topic, "key", "project why"),
    "topic_edit": BackupTable(TopicEdit, "batch topic field undoes", "user value note created_at"),
    "outcome": BackupTable(
        CallOutcome,
        "key",
        "topic project user title kind sentence owner owner_login until_date until_version batches "
        "created_at undone_at done_at",
    ),
    "outcome_item": BackupTable(OutcomeItem, "outcome item", ""),
    "view": BackupTable(SavedView, "user name", "query"),
    "look": BackupTable(Look, "user item", "digest finished seen seen_before"),
    "token": BackupTable(Token, "hash", "user name hint read_only created_at used_at revoked_at"),
    "subscription": BackupTable(
        Subscription,
        "unsubscribe_secret",
        "user address projects categories paths weekday time_zone started_at ended_at "
        "confirm_secret confirmed_at asked_at",
    ),
    "digest": BackupTable(
        Digest, "user due_at created_at", "subscription outcome written_at read_until subject contents"
    ),
}
