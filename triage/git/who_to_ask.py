"""Who to ask about a passage."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from codeowners import CodeOwners

from triage.git.blame import LastChange
from triage.git.blobless import OWNERS_FILES
from triage.git.mirror import Mirror
from triage.sources import Source
from triage.vocabulary import is_bot

MAX_CONTACTS = 3
HALF_LIFE_DAYS = 365
MIN_WEIGHT_SHARE = 0.1  # of the first contact's weight


@dataclass(frozen=True)
class PersonToAsk:
    name: str
    reason: str


def owners(mirror: Mirror, tip: str, path: str) -> list[PersonToAsk]:
    """Return today's code owners of a file, unless their rule is a catch-all."""
    blob = next(filter(None, (mirror.blob(tip, name) for name in OWNERS_FILES)), None)
    for rule in _rules(mirror.read(blob) if blob else ""):
        found, line, pattern, _ = rule.matching_line(path)
        if line is not None:
            specific = pattern and pattern.strip("/*")
            return [PersonToAsk(name, f"owns {pattern} in CODEOWNERS") for _, name in found if specific]
    return []


@lru_cache(8)
def _rules(text: str) -> list[CodeOwners]:
    """Return the rules of CODEOWNERS, the last first, since it wins. Like GitHub, skip invalid lines."""
    rules = []
    for line in reversed(text.split("\n")):
        with suppress(ValueError, IndexError, re.error):
            rules.append(CodeOwners(line.partition(" #")[0]))
    return rules


def writers(source: Source, changes: list[LastChange]) -> list[PersonToAsk]:
    """Return those who wrote the most of a passage by its blame, with recent lines counting more."""
    human = [change for change in changes if not _made_by_bot(source, change)]
    if not human:
        return []
    latest = {change.author: change for change in sorted(human, key=lambda change: change.at)}
    newest = max(change.at for change in human)
    weights = dict.fromkeys(latest, 0.0)
    for change in human:
        weights[change.author] += 0.5 ** ((newest - change.at).days / HALF_LIFE_DAYS)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_CONTACTS]
    lines = Counter(change.author for change in human)
    return [
        PersonToAsk(
            f"@{latest[name].login}" if latest[name].login else name,
            f"wrote {lines[name]} of these lines, last in {latest[name].at:%B %Y}",
        )
        for name in ranked
        if weights[name] >= MIN_WEIGHT_SHARE * weights[ranked[0]]
    ]


def _made_by_bot(source: Source, change: LastChange) -> bool:
    return is_bot(change.author, source) or is_bot(change.login, source)
