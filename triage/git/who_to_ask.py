"""Who to ask about a passage."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from codeowners import CodeOwners

from triage.git.authors import CommitAuthor, Signature
from triage.git.blame import LastChange
from triage.git.blobless import OWNERS_FILES
from triage.git.mirror import Mirror
from triage.sources import Source
from triage.vocabulary import is_bot

MAX_CONTACTS = 3
HALF_LIFE_DAYS = 365
MIN_WEIGHT_SHARE = 0.1  # of the greatest weight
IDLE_SHARE = 0.2  # what the lines of someone who is no longer active count for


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
            names = {name.lower(): name for _, name in found}.values()
            return [PersonToAsk(name, f"owns {pattern} in CODEOWNERS") for name in names if specific]
    return []


@lru_cache(8)
def _rules(text: str) -> list[CodeOwners]:
    """Return the rules of CODEOWNERS, the last first, since it wins. Like GitHub, skip invalid lines."""
    rules = []
    for line in reversed(text.split("\n")):
        with suppress(ValueError, IndexError, re.error):
            rules.append(CodeOwners(line.partition(" #")[0]))
    return rules


def writers(source: Source, changes: list[LastChange], authors: Mapping[Signature, CommitAuthor]) -> list[PersonToAsk]:
    """Return those who wrote the most of a passage by its blame. Recent lines count more, and active people lead."""
    written = defaultdict(list)
    for change in changes:
        signature = Signature(change.author, change.email)
        author = authors.get(signature) or CommitAuthor(signature.name, signature.login)
        if not any(is_bot(name, source) for name in (signature.name, author.name, author.login)):
            written[author].append(change.at)
    if not written:
        return []
    newest = max(map(max, written.values()))
    weights = {
        author: sum(0.5 ** ((newest - at).days / HALF_LIFE_DAYS) for at in dates) * (1 if author.active else IDLE_SHARE)
        for author, dates in written.items()
    }
    ranked = sorted(weights, key=lambda author: (author.active, weights[author]), reverse=True)
    telling = [author for author in ranked if weights[author] >= MIN_WEIGHT_SHARE * max(weights.values())]
    return [
        PersonToAsk(f"@{author.login}" if author.login else author.name, _reason(author, written[author]))
        for author in telling[:MAX_CONTACTS]
    ]


def _reason(author: CommitAuthor, dates: list[datetime]) -> str:
    wrote = f"wrote {len(dates)} of these lines, last in {max(dates):%B %Y}"
    idle = author.last_commit_at and not author.active
    return f"{wrote}; no commit here since {author.last_commit_at:%B %Y}" if idle else wrote
