"""Group open issues and pull requests that one discussion would settle, and rank the groups by what they unblock."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from triage.match.bags import Rarity, Vectors, bag_of, count_words
from triage.records import Kind
from triage.sentences import gist
from triage.vocabulary import Priority

VERSION = 1
MAX_TOPIC_ITEMS = 10
MAX_NEIGHBOURS = 30  # by wording, or in one section. It keeps the work linear
MAX_BODY_LENGTH = 3000
TITLE_WEIGHT = 3
# Two items' closeness is the cosine of their wording, plus these. Groups join while their average reaches the minimum.
SAME_SECTION, MENTION, SAME_FIX = 0.3, 0.25, 1.0
MIN_CLOSENESS = 0.38
MIN_PEOPLE = 3  # in the discussion of an item that stands alone
PRIORITY_WEIGHTS = {Priority.URGENT: 6.0, Priority.HIGH: 3.0}


class SectionName(NamedTuple):
    repo: str
    path: str
    heading: str


@dataclass(frozen=True, kw_only=True)
class OpenItem:
    key: int
    kind: Kind
    title: str
    body: str = ""
    sections: frozenset[SectionName] = frozenset()  # its firm places
    same_fix: frozenset[int] = frozenset()  # the keys of what it fixes or duplicates
    mentions: frozenset[int] = frozenset()
    people: frozenset[str] = frozenset()
    priority: str = ""
    flagged: bool = False  # somebody asked for the call
    approved: bool = False  # a pull request that waits only for the group
    blocked: bool = False
    unblocked: bool = False  # what it waited for has landed


@dataclass(frozen=True)
class TopicGroup:
    keys: list[int]
    title: str  # the heading of a section that most of them share, or empty
    why: str
    weight: float


def group_topics(items: Sequence[OpenItem]) -> list[TopicGroup]:
    """Return the groups that are worth a call's time, the weightiest first. An item is in one at most."""
    groups = [[items[at] for at in group] for group in _clusters(items, _closeness(items))]
    topics = [_describe(group) for group in groups if _needs_a_call(group)]
    return sorted(topics, key=lambda topic: (-topic.weight, topic.keys))


def _closeness(items: Sequence[OpenItem]) -> dict[tuple[int, int], float]:
    """Return it for the pairs of positions that have anything in common, the lower position first."""
    if len(items) < 2:
        return {}
    texts = (f"{f'{item.title} ' * TITLE_WEIGHT}{gist(item.body[:MAX_BODY_LENGTH])}" for item in items)
    bags = [bag_of(count_words(text)) for text in texts]
    vectors, positions = Vectors(bags, Rarity(bags)), {item.key: at for at, item in enumerate(items)}
    in_section = defaultdict(list)
    for at, item in enumerate(items):
        for section in item.sections:
            in_section[section].append(at)
    closeness: dict[tuple[int, int], float] = {}
    for at, item in enumerate(items):
        wording = vectors.similarities(bags[at])
        beside = {other for section in item.sections for other in in_section[section]}
        near = {*np.argsort(-wording)[:MAX_NEIGHBOURS].tolist()}
        near.update(sorted(beside, key=wording.__getitem__, reverse=True)[:MAX_NEIGHBOURS])
        near.update(positions[key] for key in item.same_fix | item.mentions if key in positions)
        for other in near - {at}:
            closeness[min(at, other), max(at, other)] = float(wording[other]) + _ties(item, items[other])
    return closeness


def _ties(one: OpenItem, other: OpenItem) -> float:
    mention = one.key in other.mentions or other.key in one.mentions
    # Pull requests also meet in lists and indexes, to which each adds a line.
    section = bool(one.sections & other.sections) * (0.5 if one.kind == other.kind == "pull" else 1)
    return SAME_SECTION * section + MENTION * mention + SAME_FIX * _same_fix(one, other)


def _same_fix(one: OpenItem, other: OpenItem) -> bool:
    return one.key in other.same_fix or other.key in one.same_fix


def _clusters(items: Sequence[OpenItem], closeness: dict[tuple[int, int], float]) -> list[list[int]]:
    """Join the closest first. The average keeps a chain of loose ties from becoming one topic."""
    group_of = {at: [at] for at in range(len(items))}
    for (one, other), close in sorted(closeness.items(), key=lambda pair: (-pair[1], pair[0])):
        first, second = group_of[one], group_of[other]
        if close < MIN_CLOSENESS or first is second or len(first) + len(second) > MAX_TOPIC_ITEMS:
            continue
        across = [closeness.get((min(a, b), max(a, b)), 0) for a in first for b in second]
        if _same_fix(items[one], items[other]) or sum(across) / len(across) >= MIN_CLOSENESS:
            group_of.update(dict.fromkeys(first + second, sorted(first + second)))
    return [group for at, group in group_of.items() if group[0] == at]


def _needs_a_call(group: list[OpenItem]) -> bool:
    """An issue with only its own fix needs a review, not a call."""
    if any(item.flagged or item.approved or item.unblocked or len(item.people) >= MIN_PEOPLE for item in group):
        return True
    return any(not _same_fix(one, other) for one, other in combinations(group, 2))


def _describe(group: list[OpenItem]) -> TopicGroup:
    issues = sum(item.kind == "issue" for item in group)
    pulls, people = len(group) - issues, len({person for item in group for person in item.people})
    flagged, approved = sum(item.flagged for item in group), sum(item.approved for item in group)
    blocked, unblocked = sum(item.blocked for item in group), sum(item.unblocked for item in group)
    urgency = max(PRIORITY_WEIGHTS.get(Priority(item.priority), 0) if item.priority else 0 for item in group)
    shared = Counter(section for item in group for section in sorted(item.sections)).most_common(1)
    section, sharing = shared[0] if shared and shared[0][1] > 1 else (None, 0)
    heading = section.heading.rpartition(" > ")[2] if section else ""
    settles = [f"settle {_count(issues, 'issue')}"] * bool(issues)
    settles += [f"unblock {_count(pulls, 'pull request')}"] * bool(pulls)
    reasons = [
        (True, f"It would {' and '.join(settles)}."),
        (flagged, f"{_some(flagged, group)} marked for discussion."),
        (approved, f"{_some(approved, group)} approved, and the group’s consent is all that is missing."),
        (unblocked, "What it waited for has landed."),
        (blocked, "It also waits for something outside the docs."),
        (urgency, "It has been given priority."),
        (sharing, f"{_some(sharing, group)} about “{heading}”."),
        (len(group) > 1 and sharing < len(group), _other_tie(group)),
        (people >= MIN_PEOPLE, f"{people} people have spoken."),
    ]
    weight = issues + 1.5 * pulls + 1.5 * approved + 2 * unblocked - blocked + urgency + people / 4 + 10 * bool(flagged)
    leading_first = sorted(group, key=lambda item: (not item.flagged, item.kind == "pull", -len(item.people), item.key))
    return TopicGroup(
        keys=[item.key for item in leading_first],
        title=heading if 2 * sharing > len(group) else "",
        why=" ".join(words for holds, words in reasons if holds),
        weight=weight,
    )


def _other_tie(group: list[OpenItem]) -> str:
    keys = {item.key for item in group}
    linked = any((item.same_fix | item.mentions) & keys - {item.key} for item in group)
    return "There are links between them." if linked else "Their wording is alike."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _some(number: int, group: list[OpenItem]) -> str:
    if number == len(group):
        return {1: "It is", 2: "Both are"}.get(number, "All are")
    return "One is" if number == 1 else f"{number} are"
