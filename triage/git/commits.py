"""Which branches and tags hold which commits, and what commit messages say of each other."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import reduce
from io import BytesIO
from operator import or_

from triage.git.command import Git

PICKED_COMMIT = re.compile(r"cherry[ -]?picked from (?:commit )?([0-9a-f]{7,40})\b", re.IGNORECASE)
PICKED_PULLS = re.compile(
    r"\b(?:cherry[ -]?pick|back[ -]?port)(?:ed|s)?:? (?:(?:of|from|for) )?(?:PRs? ?)?"
    r"(#\d{1,9}(?:(?:,? and |, ?| )#\d{1,9})*+)",
    re.IGNORECASE,
)
LANDED_PULL = re.compile(r"^Merge pull request #(\d{1,9}) |\(#(\d{1,9})\)$")
REVERTED = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)
AUTHOR = re.compile(r"^author [^<\n]*+<([^>\n]*+)> (\d+)", re.MULTILINE)
SHORT_ID_LENGTH = 7


def picked_pulls(message: str) -> list[int]:
    return [int(number) for listed in PICKED_PULLS.findall(message) for number in re.findall(r"\d+", listed)]


class Commits:
    """The history of some heads. A set of heads is a bit mask, in the order in which they were given.

    With `only`, all else is left out but the heads. That keeps a monorepo's history out of memory.
    """

    def __init__(self, git: Git, heads: Sequence[str], only: Collection[str] | None = None) -> None:
        self.holders: dict[str, int] = {}
        self.parents: dict[str, list[str]] = {}
        self.picks_of_pull: dict[int, list[str]] = defaultdict(list)
        self.picks: set[str] = set()  # the commits that say which commit they are a pick of
        self._landings: dict[int, list[tuple[str, int]]] = defaultdict(list)  # by pull request, with commit times
        self._picks_of_commit: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._reverts: dict[str, list[str]] = defaultdict(list)
        self._by_identity: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._is_monorepo = only is not None
        self._walk(git, heads, None if only is None else {*only, *heads})
        log = git.text("log", "--stdin", "--no-walk=unsorted", "-z", "--format=%H %ct%n%ae %at%n%B", stdin=self.parents)
        for entry in filter(None, log.split("\0")):
            header, author, message = entry.split("\n", 2)
            commit, seconds = header.split(" ")
            self._read(commit, int(seconds or 0), message)
            self._by_identity[author, message.partition("\n")[0]].append(commit)
        for commit, reverts in list(self._reverts.items()):
            if len(self.parents.get(commit, ())) > 1:  # reverting a merge takes back all that it brought
                for brought in git.lines("rev-list", f"{self.parents[commit][0]}..{commit}")[1:]:
                    self._reverts[brought] = self._reverts[brought] + reverts

    def _walk(self, git: Git, heads: Sequence[str], kept: set[str] | None) -> None:
        """Hand each head's bit down from children to parents."""
        pending: dict[str, int] = defaultdict(int)
        for bit, head in enumerate(heads):
            pending[head] |= 1 << bit
        for line in BytesIO(git.run("rev-list", "--stdin", "--topo-order", "--parents", stdin=heads)):
            commit, *parents = line.decode().split()
            holders = pending.pop(commit)
            for parent in parents:
                pending[parent] |= holders
            if kept is None or commit in kept:
                self.holders[commit], self.parents[commit] = holders, parents

    def landings(self, number: int, opened_at: datetime) -> list[str]:
        """Return the merges and squashes whose subjects name a pull request.

        A monorepo holds the histories of other repositories, whose older commits name other pull requests.
        """
        earliest = opened_at.timestamp() if self._is_monorepo else 0
        return [commit for commit, seconds in self._landings.get(number, ()) if seconds >= earliest]

    def holding(self, versions: Iterable[str]) -> int:
        """Return the heads that hold any version of one change, and have not reverted it."""
        held = undone = 0
        for commit in versions:
            held |= self.holders.get(commit, 0)
            for revert in self._reverts.get(commit, ()):
                undone |= self.holding([revert])
        return held & ~undone

    def holding_any(self, copies: Iterable[str]) -> int:
        """Return the heads that hold at least one of these commits unreverted."""
        return reduce(or_, (self.holding([commit]) for commit in copies), 0)

    def picks_of(self, commit: str) -> list[str]:
        return [
            pick for named, pick in self._picks_of_commit.get(commit[:SHORT_ID_LENGTH], ()) if commit.startswith(named)
        ]

    def twins_of(self, raw_commit: str) -> list[str]:
        """Return the commits with the same author, date and subject, as a rebase or a cherry-pick makes them."""
        headers, _, message = raw_commit.partition("\n\n")
        author = AUTHOR.search(headers)
        return self._by_identity.get((f"{author[1]} {author[2]}", message.partition("\n")[0]), []) if author else []

    def _read(self, commit: str, seconds: int, message: str) -> None:
        if landed := LANDED_PULL.search(message.partition("\n")[0].rstrip()):
            self._landings[int(landed[1] or landed[2])].append((commit, seconds))
        for other in REVERTED.findall(message):
            self._reverts[other].append(commit)
        if not message.startswith("Revert"):  # a revert repeats the subject of what it takes back
            for number in picked_pulls(message):
                self.picks_of_pull[number].append(commit)
        for named in PICKED_COMMIT.findall(message):
            self.picks.add(commit)
            self._picks_of_commit[named[:SHORT_ID_LENGTH].lower()].append((named.lower(), commit))
