"""Pull requests made and merged in a real repository, in each of GitHub's three ways."""

from dataclasses import replace

from tests.repos import prose
from triage.records import Thread

PAGE = "docs/a.md"
KEYS = {"branch": "main", "release_branches": ["stable"], "release_tags": "v*"}


class Project:
    def __init__(self, origin):
        self.origin, self.threads = origin, {}
        origin.commit({PAGE: prose("queue", 30).replace("\n", "\n\n")})
        origin.git("tag", "v1.0")
        origin.git("branch", "stable")

    def propose(self, number, step, base="main", body="", message=None, new=None, path=PAGE, **who):
        """Reword a step of the page."""
        self.origin.branch(f"pull-{number}", base)
        base_sha, created_at = self.origin.head(), self.origin.now
        title = f"Reword step {step}"
        head = self.origin.replace(path, f"step {step} ", new or f"stage {step} ", message or title, **who)
        self.origin.git("update-ref", f"refs/pull/{number}/head", head)
        self.origin.switch(base)
        self.threads[number] = Thread(
            repo="acme/manual",
            kind="pull",
            number=number,
            title=title,
            body=body,
            base_ref=base,
            base_sha=base_sha,
            head_sha=head,
            created_at=created_at,
        )

    def merge(self, number, how="merge"):
        thread, origin = self.threads[number], self.origin
        origin.switch(thread.base_ref)
        if how == "merge":
            commit = origin.merge(thread.head_sha, f"Merge pull request #{number} from fork/topic\n\n{thread.title}")
        elif how == "squash":
            origin.git("merge", "--squash", thread.head_sha)
            commit = origin.commit({}, f"{thread.title} (#{number})")
        else:
            commit = origin.record("cherry-pick", thread.head_sha)
        self.threads[number] = replace(thread, state="merged", merge_sha=commit, closed_at=origin.now)
        return commit

    def fix(self, number, step, how="merge", **more):
        self.propose(number, step, **more)
        return self.merge(number, how)

    def release(self, name, branch="main"):
        self.origin.switch(branch)
        self.origin.commit({}, f"Release {name}")
        self.origin.git("tag", name)
