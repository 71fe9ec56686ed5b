"""Which branches and tags hold which commits, and what commit messages say of each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from triage.doctree.git import Git

PICKED_COMMIT = re.compile(r"cherry[ -]?picked from (?:commit )?([0-9a-f]{7,40})\b", re.IGNORECASE)
PICKED_PULLS = re.compile(
    r"\b(?:cherry[ -]?pick|back[ -]?port)(?:ed|s)?:? (?:(?:of|from|for) )?(?:PRs? ?)?"
    r"(#\d{1,9}(?:(?:,? and |, ?| )#\d{1,9})*+)",
    re.IGNORECASE,
)
LANDED_PULL = re.compile(r"^Merge pull request #(\d{1,9}) |\(#(\d{1,9})\)$")
REVERTED = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)
AUTHOR = re.compile(r"^author [^<\n]*+<([^>\n]*+)> (\d+)", re.MULTILINE)
SHORT = 7


def picked_pulls(message: str) -> list[int]:
    return [int(number) for listed in PICKED_PULLS.findall(message) for number in re.findall(r"\d+", listed)]


class Commits:
    """The history of some heads. A set of heads is a bit mask, in the order in which they were given."""

    def __init__(self, git: Git, heads: Sequence[str]) -> None:
        self.holders: dict[str, int] = defaultdict(int)
        self.parents: dict[str, list[str]] = {}
        self.landings: dict[int, list[str]] = defaultdict(list)  # by pull request: its merge or its squash
        self.picks_of_pull: dict[int, list[str]] = defaultdict(list)
        self.picks: set[str] = set()  # the commits that say which commit they are a pick of
        self._picks_of_commit: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._reverts: dict[str, list[str]] = defaultdict(list)
        self._by_identity: dict[tuple[str, str], list[str]] = defaultdict(list)
        for bit, head in enumerate(heads):
            self.holders[head] |= 1 << bit
        log = git.text(
            "log", "--stdin", "--topo-order", "-z", "--format=%H %P%n%ae %at%n%B", stdin="\n".join(heads).encode()
        )
        for entry in filter(None, log.split("\0")):
            ids, author, message = entry.split("\n", 2)
            commit, *parents = ids.split()
            self.parents[commit] = parents
            for parent in parents:
                self.holders[parent] |= self.holders[commit]
            self._read(commit, message)
            self._by_identity[author, message.partition("\n")[0]].append(commit)
        for commit, reverts in list(self._reverts.items()):
            if len(self.parents.get(commit, ())) > 1:  # reverting a merge takes back all that it brought
                for brought in git.lines("rev-list", f"{self.parents[commit][0]}..{commit}")[1:]:
                    self._reverts[brought] = self._reverts[brought] + reverts

    def holding(self, versions: Iterable[str]) -> int:
        """The heads that hold any version of one change, and no revert of it that stands."""
        held = undone = 0
        for commit in versions:
            held |= self.holders.get(commit, 0)
            for revert in self._reverts.get(commit, ()):
                undone |= self.holding([revert])
        return held & ~undone

    def holding_any(self, copies: Iterable[str]) -> int:
        """The heads that hold one of these commits unreverted, whatever became of the others."""
        return reduce(or_, (self.holding([commit]) for commit in copies), 0)

    def picks_of(self, commit: str) -> list[str]:
        return [pick for named, pick in self._picks_of_commit.get(commit[:SHORT], ()) if commit.startswith(named)]

    def twins_of(self, raw_commit: str) -> list[str]:
        """A rebase or a plain cherry-pick keeps a commit's author, date and subject."""
        headers, _, message = raw_commit.partition("\n\n")
        author = AUTHOR.search(headers)
        return self._by_identity.get((f"{author[1]} {author[2]}", message.partition("\n")[0]), []) if author else []

    def _read(self, commit: str, message: str) -> None:
        if landed := LANDED_PULL.search(message.partition("\n")[0].rstrip()):
            self.landings[int(landed[1] or landed[2])].append(commit)
        for other in REVERTED.findall(message):
            self._reverts[other].append(commit)
        if not message.startswith("Revert"):  # a revert repeats the subject of what it takes back
            for number in picked_pulls(message):
                self.picks_of_pull[number].append(commit)
        for named in PICKED_COMMIT.findall(message):
            self.picks.add(commit)
            self._picks_of_commit[named[:SHORT].lower()].append((named.lower(), commit))
