"""The commits to the docs that came through no pull request that we know."""

from collections.abc import Container
from datetime import UTC, datetime

from triage.git.listing import list_doc_commits
from triage.git.mirror import Mirror
from triage.records import Thread

MAX_COMMITS = 2000
MAX_WALKED_COMMITS = 200_000


def bare_commits(mirror: Mirror, since: datetime, landed: Container[str]) -> list[str]:
    """Return them newest first. `landed` has the commits that merged the known pull requests."""
    tip, after = mirror.tip(), f"--max-age={max(int(since.timestamp()), 0)}"
    reached, bare = {tip}, set()
    for line in mirror.git.lines("rev-list", "--topo-order", "--parents", f"-{MAX_WALKED_COMMITS}", after, tip):
        commit, *parents = line.split()
        if commit in reached:
            reached.update(parents[:1] if commit in landed else parents)
            if len(parents) == 1 and commit not in landed:
                bare.add(commit)
    in_docs = list_doc_commits(mirror.git, mirror.source, [tip]) if bare else []
    return [commit for commit in in_docs if commit in bare][:MAX_COMMITS]


def read_commit(mirror: Mirror, commit: str) -> Thread:
    """Return a commit in the shape of a merged pull request with no number."""
    headers, _, message = mirror.read(commit).partition("\n\n")
    fields = dict(line.partition(" ")[::2] for line in headers.split("\n"))
    subject, _, body = message.strip().partition("\n")
    committed_at = _time_in(fields["committer"])
    return Thread(
        repo=mirror.source.repo,
        kind="pull",
        state="merged",
        title=subject,
        body=body.strip(),
        created_at=_time_in(fields["author"]),
        updated_at=committed_at,
        closed_at=committed_at,
        base_sha=fields.get("parent", ""),
        head_sha=commit,
        merge_sha=commit,
    )


def _time_in(signature: str) -> datetime:
    return datetime.fromtimestamp(int(signature.split()[-2]), UTC)
