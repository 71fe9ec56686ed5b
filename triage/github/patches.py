"""Read a pull request's changed lines from the API."""

from typing import NamedTuple

from triage.github.client import Client
from triage.github.errors import NotFound, Refused, ServerError
from triage.github.rest import DIFF_REFUSALS, FILE_STATUSES, RestReader
from triage.github.results import MAX_PAGE_SIZE
from triage.records import ChangedFile, FilePatch

MAX_PAGES = 3


class PatchReading(NamedTuple):
    patches: list[FilePatch]
    error: str = ""  # why GitHub gave none
    may_pass: bool = False  # the error may be gone at another try


def read_patches(client: Client, repo: str, github_id: int | None, number: int) -> PatchReading:
    """Return the patches of the first 300 files. A fault that concerns only this pull request is not raised."""
    url, rows = f"{RestReader(client, repo, github_id).root}/pulls/{number}/files", []
    try:
        for _ in range(MAX_PAGES):
            reply = client.get(url, per_page=MAX_PAGE_SIZE)
            rows += reply.data
            if not (url := reply.next_url):
                break
    except (NotFound, ServerError) as error:
        return PatchReading([], str(error), may_pass=True)
    except Refused as error:
        if error.status not in DIFF_REFUSALS:
            raise
        return PatchReading([], f"GitHub cannot make this diff (HTTP {error.status}).")
    return PatchReading(
        [
            FilePatch(
                file=ChangedFile(
                    path=row["filename"],
                    status=FILE_STATUSES.get(row["status"], "modified"),
                    additions=row["additions"],
                    deletions=row["deletions"],
                ),
                old_path=row.get("previous_filename") or row["filename"],
                patch=row.get("patch") or "",
            )
            for row in rows
        ]
    )
