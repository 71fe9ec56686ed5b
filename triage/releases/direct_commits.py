"""The commits that changed the docs without a pull request, and the release that first held each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from triage.git.commits import LANDED_PULL, picked_pulls
from triage.git.listing import doc_pathspecs, list_doc_commits
from triage.releases.cherry_picks import MAX_COMMITS, PullSummary
from triage.releases.tracking import ReleaseProgress, Releases

MAX_TRACED_BY_TEXT = 100  # the newest. For the others only ancestry is asked, which takes no diff


@dataclass(frozen=True)
class LoggedCommit:
    commit: str
    committed_at: datetime
    author: str  # the address and the author's date, which a rebase keeps
    subject: str


def direct_commits(releases: Releases) -> Iterator[tuple[LoggedCommit, ReleaseProgress]]:
    """Yield those of the docs branch and then of the release branches, newest first. A pick counts as its original."""
    merged = [pull for pull in releases.pulls.values() if pull.merged]
    landed = {commit for pull in merged for commit in _commits_of(releases, pull)}
    seen = _rebased(releases, merged)
    logged = _log_docs(releases, releases.tip)
    logged += [entry for head in releases.branches.values() for entry in _log_docs(releases, head)]
    count = 0
    for entry in logged:
        identity = (entry.author, entry.subject)
        of_pull = entry.commit in landed or LANDED_PULL.search(entry.subject) or picked_pulls(entry.subject)
        if not (of_pull or identity in seen or entry.commit in releases.commits.picks):
            count += 1
            trace = releases.journey_of_commit if count <= MAX_TRACED_BY_TEXT else releases.journey_by_ancestry
            yield entry, trace(entry.commit, entry.committed_at)
        seen.add(identity)


def _log_docs(releases: Releases, head: str) -> list[LoggedCommit]:
    """Return the commits to the docs that were made on the branch, or merged into it without a pull request."""
    git, source = releases.mirror.git, releases.mirror.source
    reached, own = {head}, set()
    for line in git.lines("log", "--topo-order", "--format=%H %P%x00%s", head):
        ids, _, subject = line.partition("\0")
        commit, *parents = ids.split() or [""]
        if commit in reached:
            is_pull = len(parents) > 1 and (commit in releases.merge_commits or LANDED_PULL.search(subject))
            reached.update(parents[:1] if is_pull else parents)
            if len(parents) == 1:
                own.add(commit)
    candidates = [commit for commit in list_doc_commits(git, source, [head]) if commit in own]
    command = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames", "--", *doc_pathspecs(source))
    fields = git.with_pathspec_magic().text(*command, stdin=candidates).split("\0") if candidates else []
    in_docs, commit = [], ""
    for field in fields:
        if field in own:
            commit = field
        elif field and source.is_doc(field):
            in_docs.append(commit)
    return _log(releases, dict.fromkeys(in_docs), "--no-walk=unsorted") if in_docs else []


def _commits_of(releases: Releases, pull: PullSummary) -> set[str]:
    """Return the commits that are the pull request, with all of its own if it was merged by a fast-forward."""
    own: list[str] = []
    commit = pull.head_sha
    while commit != pull.base_sha and len(own) < MAX_COMMITS and len(releases.commits.parents.get(commit, ())) == 1:
        own.append(commit)
        commit = releases.commits.parents[commit][0]
    return pull.versions(releases.commits) | set(own if commit == pull.base_sha else ())


def _rebased(releases: Releases, pulls: list[PullSummary]) -> set[tuple[str, str]]:
    """Return the authors and subjects of the pull requests' commits that reached a branch only as copies."""
    heads = [head for pull in pulls if (head := releases.mirror.resolve(pull.head_sha))]
    branches = [f"^{head}" for head in (releases.tip, *releases.branches.values())]
    return {(entry.author, entry.subject) for entry in _log(releases, [*heads, *branches])}


def _log(releases: Releases, revisions: Iterable[str], *options: str) -> list[LoggedCommit]:
    text = releases.mirror.git.text("log", "--stdin", *options, "-z", "--format=%H %ct%n%ae %at%n%s", stdin=revisions)
    entries = []
    for entry in filter(None, text.split("\0")):
        header, author, subject = entry.split("\n", 2)
        commit, seconds = header.split(" ")
        entries.append(LoggedCommit(commit, datetime.fromtimestamp(int(seconds or 0), UTC), author, subject))
    return entries
