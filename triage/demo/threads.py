"""A script's threads as GitHub would give them."""

from dataclasses import replace
from datetime import datetime

from triage.demo.origin import CLOSING_HOUR, OPENING_HOUR, Branch
from triage.demo.script import SampleIssue, SamplePull, Script, moment
from triage.records import Post, Thread


def sample_thread(
    repo: str, script: Script, entry: SampleIssue, branches: dict[int, Branch], today: datetime
) -> Thread:
    def association(login: str) -> str:
        return "MEMBER" if login in script.members else "NONE"

    def post(days_ago: int, login: str, verdict: str, body: str = "") -> Post:
        at = moment(today, days_ago, 15 if verdict else 13, entry.number)
        return Post(author=login, association=association(login), created_at=at, verdict=verdict, body=body)

    merged = entry.merged if isinstance(entry, SamplePull) else None
    ended = merged or entry.closed
    thread = Thread(
        repo=repo,
        kind="issue",
        number=entry.number,
        title=entry.title,
        body=entry.body,
        state="merged" if merged else "closed" if ended else "open",
        author=entry.author,
        association=association(entry.author),
        created_at=moment(today, entry.opened, OPENING_HOUR, entry.number),
        closed_at=moment(today, ended, CLOSING_HOUR, entry.number) if ended else None,
        labels=entry.labels,
        assignees=entry.assignees,
        comments=tuple(post(days_ago, login, "", body) for days_ago, login, body in entry.comments),
    )
    if isinstance(entry, SamplePull):
        branch = branches[entry.number]
        thread = replace(
            thread,
            kind="pull",
            draft=entry.draft,
            reviews=tuple(post(*review) for review in entry.reviews),
            review_requests=entry.review_requests,
            pushed_at=thread.created_at,
            base_ref=entry.base,
            base_sha=branch.base,
            head_sha=branch.head,
            merge_sha=branch.merge,
            files=branch.files,
        )
    dates = [thread.closed_at or thread.created_at, *(said.created_at for said in thread.comments + thread.reviews)]
    return replace(thread, updated_at=max(dates))
