"""Tell which pull requests are cherry-picks of which, and which heads hold a fix as a pick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from triage.git.commits import PICKED_COMMIT, Commits, picked_pulls
from triage.git.mirror import Mirror
from triage.records import Thread
from triage.releases.same_change import Footprint, footprint

MAX_COMMITS = 250  # of one pull request, as on GitHub


@dataclass(frozen=True, slots=True)
class PullSummary:
    """The few fields of a pull request that are needed here, since a whole repository's are held at once."""

    number: int
    merged: bool
    created_at: datetime
    base_ref: str
    base_sha: str
    head_sha: str
    merge_sha: str
    picked_pulls: tuple[int, ...]
    picked_commits: tuple[str, ...]

    @classmethod
    def of(cls, thread: Thread) -> Self:
        words = f"{thread.title}\n{thread.body}"
        return cls(
            thread.number,
            thread.state == "merged",
            thread.created_at,
            thread.base_ref,
            thread.base_sha,
            thread.head_sha,
            thread.merge_sha,
            tuple(picked_pulls(words)),
            tuple(named.lower() for named in PICKED_COMMIT.findall(words)),
        )

    def may_be_pick_of(self, original: "PullSummary", release_branches: Sequence[str]) -> bool:
        """Return whether this could be a backport of the original.

        A merged one of an unmerged original stands by itself.
        """
        rightly_based = self.base_ref in release_branches and original.base_ref not in release_branches
        return rightly_based and (original.merged or not self.merged)

    def versions(self, commits: Commits) -> set[str]:
        """Return the commits that are the pull request itself: its head, and its merge or squash."""
        return {self.merge_sha, self.head_sha, *commits.landings(self.number, self.created_at)} - {""}

    def footprint(self, mirror: Mirror) -> Footprint | None:
        """Return the lines by which this change can be recognised, or None while the mirror lacks its commits."""
        present = mirror.resolve(self.base_sha) and mirror.resolve(self.head_sha)
        return footprint(mirror, self.base_sha, self.head_sha) if present else None


@dataclass
class Picks:
    mirror: Mirror
    commits: Commits
    pulls: Mapping[int, PullSummary]
    branch_bits: int  # the release branches, among the heads of `commits`
    docs_bit: int

    @cached_property
    def originals(self) -> dict[int, list[int]]:
        """Map each backport pull request to the pull requests that it brings to its release branch."""
        picks = [pull for pull in self.pulls.values() if pull.base_ref in self.mirror.source.release_branches]
        return {pick.number: found for pick in picks if (found := self._originals_of(pick))}

    def _originals_of(self, pick: PullSummary) -> list[int]:
        """Find a backport's originals by what it says, or else by what its commits say, or else by an equal patch."""
        if named := self._named(pick, pick.picked_pulls, pick.picked_commits):
            return named
        base, head = self.mirror.resolve(pick.base_sha), self.mirror.resolve(pick.head_sha)
        if not (base and head):
            return []
        words = self.mirror.git.text("log", f"-{MAX_COMMITS}", "--format=%B", f"{base}..{head}")
        if named := self._named(pick, picked_pulls(words), PICKED_COMMIT.findall(words)):
            return named
        mark = pick.footprint(self.mirror)
        return self._by_patch.get(mark.patch, [])[:1] if mark and mark.patch else []

    def _named(self, pick: PullSummary, numbers: Sequence[int], commits: Sequence[str]) -> list[int]:
        by_commit = (self._by_commit.get(self.mirror.resolve(commit) or "", 0) for commit in commits)
        named = filter(None, map(self.pulls.get, dict.fromkeys([*numbers, *by_commit])))
        return [pull.number for pull in named if pick.may_be_pick_of(pull, self.mirror.source.release_branches)]

    @cached_property
    def _candidates(self) -> dict[int, PullSummary]:
        return {
            number: pull
            for number, pull in self.pulls.items()
            if pull.base_ref not in self.mirror.source.release_branches
        }

    @cached_property
    def _by_commit(self) -> dict[str, int]:
        merged = [pull for pull in self._candidates.values() if pull.merged]
        return {commit: pull.number for pull in merged for commit in pull.versions(self.commits)}

    @cached_property
    def _by_patch(self) -> dict[str, list[int]]:
        """Map each patch to its merged pull requests, of those that a release branch does not hold by ancestry or
        message.
        """
        numbers: dict[str, list[int]] = {}
        for number, pull in sorted(self._candidates.items()):
            said = self.commits.holding([*pull.versions(self.commits), *self.commits.picks_of_pull.get(number, ())])
            late = pull.merged and ~said & self.branch_bits
            if late and (mark := pull.footprint(self.mirror)):
                numbers.setdefault(mark.patch, []).append(number)
        return numbers

    @cached_property
    def _merged_picks(self) -> dict[int, list[PullSummary]]:
        picks: dict[int, list[PullSummary]] = {}
        for number, originals in self.originals.items():
            for original in originals if self.pulls[number].merged else ():
                picks.setdefault(original, []).append(self.pulls[number])
        return picks

    def holding_by_message(self, pull: PullSummary, own: set[str]) -> int:
        picks = {*self.commits.picks_of_pull.get(pull.number, ())}
        picks.update(pick for commit in own for pick in self.commits.picks_of(commit))
        held = self.commits.holding_any(picks)
        for pick in self._merged_picks.get(pull.number, ()):
            held |= self.commits.holding(pick.versions(self.commits))
        return held

    def holding_by_patch(self, pull: PullSummary) -> int:
        mark = pull.footprint(self.mirror)
        return self._branch_patches.get(mark.patch, 0) if mark and mark.patch else 0

    @cached_property
    def _branch_patches(self) -> dict[str, int]:
        """Map each patch that reached a release branch without naming its original to the heads that hold it."""
        patches: dict[str, int] = {}
        for commit, holders in self.commits.holders.items():
            parents = self.commits.parents[commit]
            own = holders & self.branch_bits and not holders & self.docs_bit
            unnamed = own and len(parents) == 1 and commit not in self.commits.picks
            if unnamed and (mark := footprint(self.mirror, parents[0], commit)):
                patches[mark.patch] = patches.get(mark.patch, 0) | self.commits.holding([commit])
        return patches
