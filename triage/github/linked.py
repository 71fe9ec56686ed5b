"""How an issue or a pull request outside the sources has ended."""

from datetime import datetime
from typing import NamedTuple

from triage.github.client import Client
from triage.github.errors import NotFound, Refused
from triage.records import Ref


class LinkedThread(NamedTuple):
    closed_at: datetime | None
    succeeded: bool  # merged, or closed as completed


def read_linked(client: Client, ref: Ref) -> LinkedThread | None:
    """Return None if it does not exist or may not be read."""
    try:
        row = client.get(f"/repos/{ref.repo}/issues/{ref.number}").data
    except (NotFound, Refused):
        return None
    if row["state"] == "open" or not row.get("closed_at"):
        return LinkedThread(None, False)
    pull = row.get("pull_request")
    succeeded = bool(pull.get("merged_at")) if pull else row.get("state_reason") in (None, "completed")
    return LinkedThread(datetime.fromisoformat(row["closed_at"]), succeeded)
