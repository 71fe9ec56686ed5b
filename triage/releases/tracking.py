"""Follow merged pull requests into release branches and release tags."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import partial
from itertools import pairwise
from typing import Literal

from triage.git.commits import Commits
from triage.git.listing import list_doc_commits
from triage.git.mirror import Mirror
from triage.releases.cherry_picks import Picks, PullSummary


@dataclass(frozen=True)
class Tag:
    name: str
    commit: str
    tagged_at: datetime


@dataclass(frozen=True)
class ReleaseProgress:
    """How far a merged pull request has come."""

    state: Literal["released", "unreleased", "unknown"]
    tag: Tag | None = None  # the first that held it
    lacking: tuple[str, ...] = ()  # the release branches that it could go to, and has not


def release_tags(mirror: Mirror) -> list[Tag]:
    """Return the source's release tags, oldest first. Tags of one date are in the order of their versions."""
    pattern = mirror.source.release_tags
    order = ("--sort=version:refname", "--sort=creatordate")  # the last key counts most
    fields = "--format=%(refname:strip=2) %(creatordate:unix) %(objectname)"
    rows = [line.split(" ") for line in mirror.git.lines("for-each-ref", *order, fields, "refs/tags")]
    return [
        Tag(name, commit, datetime.fromtimestamp(int(seconds), UTC))
        for name, seconds, target in rows
        if pattern and fnmatchcase(name, pattern) and (commit := mirror.resolve(target))
    ]


class Releases:
    def __init__(self, mirror: Mirror, pulls: Iterable[PullSummary]) -> None:
        self.mirror = mirror
        self.pulls = {pull.number: pull for pull in pulls}
        self.merge_commits = {pull.merge_sha for pull in self.pulls.values() if pull.merged}
        self.tip = mirror.tip()
        self.tags = release_tags(mirror)
        heads = {name: mirror.resolve(f"refs/heads/{name}") for name in mirror.source.release_branches}
        self.branches = {name: head for name, head in heads.items() if head}
        tips = [*(tag.commit for tag in self.tags), *self.branches.values(), self.tip]
        self.commits = Commits(mirror.git, tips, self._relevant_commits(tips) if mirror.source.shallow else None)
        self._branch_bits = {name: 1 << bit for bit, name in enumerate(self.branches, len(self.tags))}
        self._docs_bit = 1 << len(self.tags) + len(self.branches)
        self.picks = Picks(mirror, self.commits, self.pulls, sum(self._branch_bits.values()), self._docs_bit)

    def _relevant_commits(self, tips: list[str]) -> set[str]:
        """Return the commits that change the docs' folders, and those of the pull requests."""
        of_pulls = {commit for pull in self.pulls.values() for commit in (pull.merge_sha, pull.head_sha)}
        return of_pulls.union(list_doc_commits(self.mirror.git, self.mirror.source, tips))

    def journey(self, pull: PullSummary) -> ReleaseProgress:
        versions, twins = pull.versions(self.commits), self._twins(pull)
        landed = any(map(self.commits.holders.get, versions | twins))
        itself = self.commits.holding(versions) | self.commits.holding_any(twins - versions)
        held = itself | self.picks.holding_by_message(pull, versions | twins)
        stands = bool(itself & self._docs_bit) if landed else self._text_stands(pull)
        absent = [name for name, bit in self._branch_bits.items() if stands and not held & bit]
        if absent:
            held |= self.picks.holding_by_patch(pull)
        lacking = tuple(name for name in absent if not held & self._branch_bits[name] and self._lacks(name, pull))
        copies = self._possible_copies(pull, landed)
        by_ancestry = next((tag for bit, tag in enumerate(self.tags) if held >> bit & 1), None)
        earlier = [tag for tag in copies if not by_ancestry or tag.tagged_at < by_ancestry.tagged_at]
        if tag := self._first_with_text(pull, earlier) or by_ancestry:
            return ReleaseProgress("released", tag, lacking)
        awaited = self.tags and (held or stands) and (not copies or self._is_left_out(pull))
        return ReleaseProgress("unreleased" if awaited else "unknown", None, lacking)

    def journey_of_commit(self, commit: str, at: datetime) -> ReleaseProgress:
        parents = self.commits.parents.get(commit)
        if not parents:
            return ReleaseProgress("unknown")
        return self.journey(PullSummary(0, True, at, self.mirror.source.branch, parents[0], commit, commit, (), ()))

    def journey_by_ancestry(self, commit: str, at: datetime) -> ReleaseProgress:
        """Trace a commit without reading its text. It is unknown if a release cut from a copy may hold it."""
        held = self.commits.holding_any([commit, *self.commits.picks_of(commit)])
        for bit, tag in enumerate(self.tags):
            if held >> bit & 1:
                return ReleaseProgress("released", tag)
            if tag.tagged_at >= at and not self.commits.holders[tag.commit] & self._docs_bit:
                return ReleaseProgress("unknown")
        return ReleaseProgress("unreleased" if held else "unknown")

    def _twins(self, pull: PullSummary) -> set[str]:
        head = self.mirror.resolve(pull.head_sha)
        return set(self.commits.twins_of(self.mirror.read(head)) if head else ())

    def _lacks(self, branch: str, pull: PullSummary) -> bool:
        """Return whether the branch needs this fix: it has the pages, and the text has not come another way."""
        mark, head = pull.footprint(self.mirror), self.branches[branch]
        if mark is None:
            return True
        applies = any(self.mirror.blob(head, path) for path in mark.edited) if mark.edited else bool(mark.patch)
        return applies and not mark.is_in(self.mirror, head)

    def _possible_copies(self, pull: PullSummary, landed: bool) -> list[Tag]:
        """Return the later tags that may be cut from a copy of the history, where ancestry proves nothing."""
        later = [tag for tag in self.tags if tag.tagged_at >= pull.created_at]
        return [tag for tag in later if not (landed and self.commits.holders[tag.commit] & self._docs_bit)]

    def _first_with_text(self, pull: PullSummary, tags: list[Tag]) -> Tag | None:
        mark = pull.footprint(self.mirror) if tags else None
        if mark is None or mark.added:
            return next((tag for tag in tags if mark and mark.is_in(self.mirror, tag.commit)), None)
        # A deletion shows only where a release had the lines and the next has not.
        has_lines = partial(mark.is_undone_in, self.mirror)
        steps = ((before, tag) for before, tag in pairwise(self.tags) if tag in tags)
        return next((tag for before, tag in steps if has_lines(before.commit) and not has_lines(tag.commit)), None)

    def _text_stands(self, pull: PullSummary) -> bool:
        mark = pull.footprint(self.mirror)
        return bool(
            mark and pull.base_ref not in self.mirror.source.release_branches and mark.is_in(self.mirror, self.tip)
        )

    def _is_left_out(self, pull: PullSummary) -> bool:
        """Return whether the fix is surely unreleased.

        Text that was rewritten since may be released in its later form.
        """
        mark = pull.footprint(self.mirror)
        if mark and not mark.added:
            return mark.is_undone_in(self.mirror, self.tags[-1].commit)
        return bool(mark and mark.is_in(self.mirror, self.branches.get(pull.base_ref, self.tip)))
