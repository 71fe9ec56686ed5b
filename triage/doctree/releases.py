"""Follow merged pull requests into release branches and release tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal, Self

from triage.doctree.commits import PICKED_COMMIT, Commits, picked_pulls
from triage.doctree.footprint import Footprint, footprint
from triage.doctree.mirror import Mirror
from triage.records import Thread

MOST_COMMITS = 250  # of one pull request, as on GitHub


@dataclass(frozen=True, slots=True)
class Pull:
    """As little of a thread as is needed here, since a whole repository's are held at once."""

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

    def may_be_pick_of(self, original: "Pull", release_branches: Sequence[str]) -> bool:
        """A merged pick of what never merged stands by itself, or the fix would count nowhere."""
        rightly_based = self.base_ref in release_branches and original.base_ref not in release_branches
        return rightly_based and (original.merged or not self.merged)


@dataclass(frozen=True)
class Tag:
    name: str
    commit: str
    tagged_at: datetime


@dataclass(frozen=True)
class Journey:
    """How far a merged pull request has come."""

    state: Literal["released", "unreleased", "unknown"]
    tag: Tag | None = None  # the first that held it
    lacking: tuple[str, ...] = ()  # the release branches that it could go to, and has not


def release_tags(mirror: Mirror) -> list[Tag]:
    """Oldest first. Tags of one date are in the order of their versions."""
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
    def __init__(self, mirror: Mirror, pulls: Iterable[Pull]) -> None:
        self.mirror = mirror
        self.pulls = {pull.number: pull for pull in pulls}
        self.tip = mirror.tip()
        self.tags = release_tags(mirror)
        heads = {name: mirror.resolve(f"refs/heads/{name}") for name in mirror.source.release_branches}
        self.branches = {name: head for name, head in heads.items() if head}
        self.commits = Commits(mirror.git, [*(tag.commit for tag in self.tags), *self.branches.values(), self.tip])
        self._branch_bits = {name: 1 << bit for bit, name in enumerate(self.branches, len(self.tags))}
        self._docs_bit = 1 << len(self.tags) + len(self.branches)

    @cached_property
    def originals(self) -> dict[int, list[int]]:
        """For each pull request to a release branch that is a pick, those that it brings over."""
        picks = [pull for pull in self.pulls.values() if self._is_to_release_branch(pull)]
        return {pick.number: found for pick in picks if (found := self._originals_of(pick))}

    def journey(self, pull: Pull) -> Journey:
        versions, twins = self._versions(pull), self._twins(pull)
        landed = any(map(self.commits.holders.get, versions | twins))
        itself = self.commits.holding(versions) | self.commits.holding_any(twins - versions)
        held = itself | self._held_as_picks(pull, versions | twins)
        stands = bool(itself & self._docs_bit) if landed else self._text_stands(pull)
        absent = [name for name, bit in self._branch_bits.items() if stands and not held & bit]
        if absent:
            held |= self._held_as_equal_patch(pull)
        lacking = tuple(name for name in absent if not held & self._branch_bits[name] and self._lacks(name, pull))
        # A tag on the docs branch holds exactly its ancestors. Any other may be cut from a copy of the history.
        doubtful = [
            tag
            for tag in self.tags
            if tag.tagged_at >= pull.created_at and not (landed and self.commits.holders[tag.commit] & self._docs_bit)
        ]
        by_ancestry = next((tag for bit, tag in enumerate(self.tags) if held >> bit & 1), None)
        earlier = [tag for tag in doubtful if not by_ancestry or tag.tagged_at < by_ancestry.tagged_at]
        if tag := self._first_with_text(pull, earlier) or by_ancestry:
            return Journey("released", tag, lacking)
        awaited = self.tags and (held or stands) and (not doubtful or self._is_left_out(pull))
        return Journey("unreleased" if awaited else "unknown", None, lacking)

    def journey_of_commit(self, commit: str, at: datetime) -> Journey:
        parents = self.commits.parents.get(commit)
        if not parents:
            return Journey("unknown")
        return self.journey(Pull(0, True, at, self.mirror.source.branch, parents[0], commit, commit, (), ()))

    def _is_to_release_branch(self, pull: Pull) -> bool:
        return pull.base_ref in self.mirror.source.release_branches

    def _versions(self, pull: Pull) -> set[str]:
        """The commits that are the pull request itself: its head, and its merge or squash."""
        return {pull.merge_sha, pull.head_sha, *self.commits.landings.get(pull.number, ())} - {""}

    def _twins(self, pull: Pull) -> set[str]:
        head = self.mirror.resolve(pull.head_sha)
        return set(self.commits.twins_of(self.mirror.read(head)) if head else ())

    def _footprint(self, pull: Pull) -> Footprint | None:
        present = self.mirror.resolve(pull.base_sha) and self.mirror.resolve(pull.head_sha)
        return footprint(self.mirror, pull.base_sha, pull.head_sha) if present else None

    def _originals_of(self, pick: Pull) -> list[int]:
        """By what the pull request says, else by what its commits say, else by an equal patch."""
        if named := self._named(pick, pick.picked_pulls, pick.picked_commits):
            return named
        base, head = self.mirror.resolve(pick.base_sha), self.mirror.resolve(pick.head_sha)
        if not (base and head):
            return []
        words = self.mirror.git.text("log", f"-{MOST_COMMITS}", "--format=%B", f"{base}..{head}")
        if named := self._named(pick, picked_pulls(words), PICKED_COMMIT.findall(words)):
            return named
        mark = self._footprint(pick)
        return self._by_patch.get(mark.patch, [])[:1] if mark and mark.patch else []

    def _named(self, pick: Pull, numbers: Sequence[int], commits: Sequence[str]) -> list[int]:
        by_commit = (self._by_commit.get(self.mirror.resolve(commit) or "", 0) for commit in commits)
        named = filter(None, map(self.pulls.get, dict.fromkeys([*numbers, *by_commit])))
        return [pull.number for pull in named if pick.may_be_pick_of(pull, self.mirror.source.release_branches)]

    @cached_property
    def _candidates(self) -> dict[int, Pull]:
        return {number: pull for number, pull in self.pulls.items() if not self._is_to_release_branch(pull)}

    @cached_property
    def _by_commit(self) -> dict[str, int]:
        merged = [pull for pull in self._candidates.values() if pull.merged]
        return {commit: pull.number for pull in merged for commit in self._versions(pull)}

    @cached_property
    def _by_patch(self) -> dict[str, list[int]]:
        """Of those that a release branch does not hold by ancestry or by a message."""
        every_branch = sum(self._branch_bits.values())
        numbers: dict[str, list[int]] = {}
        for number, pull in sorted(self._candidates.items()):
            said = self.commits.holding([*self._versions(pull), *self.commits.picks_of_pull.get(number, ())])
            late = pull.merged and ~said & every_branch
            if late and (mark := self._footprint(pull)):
                numbers.setdefault(mark.patch, []).append(number)
        return numbers

    @cached_property
    def _merged_picks(self) -> dict[int, list[Pull]]:
        picks: dict[int, list[Pull]] = {}
        for number, originals in self.originals.items():
            for original in originals if self.pulls[number].merged else ():
                picks.setdefault(original, []).append(self.pulls[number])
        return picks

    def _held_as_picks(self, pull: Pull, own: set[str]) -> int:
        picks = {*self.commits.picks_of_pull.get(pull.number, ())}
        picks.update(pick for commit in own for pick in self.commits.picks_of(commit))
        held = self.commits.holding_any(picks)
        for pick in self._merged_picks.get(pull.number, ()):
            held |= self.commits.holding(self._versions(pick))
        return held

    def _held_as_equal_patch(self, pull: Pull) -> int:
        mark = self._footprint(pull)
        return self._branch_patches.get(mark.patch, 0) if mark and mark.patch else 0

    @cached_property
    def _branch_patches(self) -> dict[str, int]:
        """Who holds each patch that went to a release branch without saying what it is a pick of."""
        patches: dict[str, int] = {}
        for commit, holders in self.commits.holders.items():
            parents = self.commits.parents[commit]
            own = holders & sum(self._branch_bits.values()) and not holders & self._docs_bit
            unnamed = own and len(parents) == 1 and commit not in self.commits.picks
            if unnamed and (mark := footprint(self.mirror, parents[0], commit)):
                patches[mark.patch] = patches.get(mark.patch, 0) | self.commits.holding([commit])
        return patches

    def _lacks(self, branch: str, pull: Pull) -> bool:
        """A fix to pages that the branch does not have is not missing there, and nor is text that came another way."""
        mark, head = self._footprint(pull), self.branches[branch]
        if mark is None:
            return True
        applies = any(self.mirror.blob(head, path) for path in mark.edited) if mark.edited else bool(mark.patch)
        return applies and not mark.is_in(self.mirror, head)

    def _first_with_text(self, pull: Pull, tags: list[Tag]) -> Tag | None:
        mark = self._footprint(pull) if tags else None
        if mark is None or mark.added:
            return next((tag for tag in tags if mark and mark.is_in(self.mirror, tag.commit)), None)
        # A deletion shows only where a release had the lines and the next has not.
        has_lines = partial(mark.is_undone_in, self.mirror)
        steps = ((before, tag) for before, tag in pairwise(self.tags) if tag in tags)
        return next((tag for before, tag in steps if has_lines(before.commit) and not has_lines(tag.commit)), None)

    def _text_stands(self, pull: Pull) -> bool:
        mark = self._footprint(pull)
        return bool(mark and not self._is_to_release_branch(pull) and mark.is_in(self.mirror, self.tip))

    def _is_left_out(self, pull: Pull) -> bool:
        """Text that was rewritten since may have been released in its later form."""
        mark = self._footprint(pull)
        if mark and not mark.added:
            return mark.is_undone_in(self.mirror, self.tags[-1].commit)
        return bool(mark and mark.is_in(self.mirror, self.branches.get(pull.base_ref, self.tip)))
