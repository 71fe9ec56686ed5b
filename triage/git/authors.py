"""The people behind a repository's commits. One person signs with several names and addresses over the years."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import NamedTuple

from triage.git.blobless import MAILMAP
from triage.git.command import Git
from triage.git.mirror import Mirror

MAX_COMMITS = 100_000
MAX_IDLE = timedelta(days=365)  # before the repository's latest commit
MIN_HANDLE_LENGTH = 6
MAX_SPELLINGS = 10  # an address with more names belongs to a machine
_NO_REPLY = re.compile(r"(?:(\d+)\+)?([^@]+)@users\.noreply\.github\.com", re.IGNORECASE)


class Signature(NamedTuple):
    name: str
    email: str

    @property
    def login(self) -> str:
        """Return the GitHub login, which only a no-reply address gives away."""
        match = _NO_REPLY.fullmatch(self.email)
        return match[2] if match else ""


@dataclass(frozen=True)
class CommitAuthor:
    name: str
    login: str
    last_commit_at: datetime | None = None
    active: bool = False


def commit_authors(mirror: Mirror, tip: str) -> dict[Signature, CommitAuthor]:
    """Return the person behind each signature in a branch's history."""
    git = Git(mirror.folder, settings={"mailmap.blob": f"{tip}:{MAILMAP}"})
    last_used: dict[Signature, int] = {}
    mapped: dict[Signature, Signature] = {}
    for line in git.lines("log", f"-{MAX_COMMITS}", "--format=%an%x00%ae%x00%aN%x00%aE%x00%ct", tip):
        name, email, proper_name, proper_email, seconds = line.split("\0")
        signature = Signature(name, email)
        mapped[signature] = Signature(proper_name, proper_email)
        last_used[signature] = max(last_used.get(signature, 0), int(seconds or 0))
    latest = max(last_used.values(), default=0)
    authors: dict[Signature, CommitAuthor] = {}
    for group in _same_people(mapped):
        group.sort(key=last_used.__getitem__, reverse=True)
        names = [mapped[signature].name for signature in group]
        logins = (each.login for signature in group for each in (mapped[signature], signature))
        author = CommitAuthor(
            name=next((name for name in names if " " in name), names[0]),
            login=next(filter(None, logins), ""),
            last_commit_at=datetime.fromtimestamp(last_used[group[0]], UTC),
            active=latest - last_used[group[0]] <= MAX_IDLE.total_seconds(),
        )
        authors |= dict.fromkeys(group, author)
    return authors


def _same_people(mapped: dict[Signature, Signature]) -> list[list[Signature]]:
    """Group the signatures that share a key, directly or through others."""
    shared = _shared_addresses(set(mapped.values()))
    handles = _handles(set(mapped.values()))
    holders = defaultdict(list)
    keys = {signature: list(_keys(proper, shared, handles)) for signature, proper in mapped.items()}
    for signature, own in keys.items():
        for key in own:
            holders[key].append(signature)
    groups = []
    while keys:
        group, waiting = [], [next(iter(keys))]
        while waiting:
            if (signature := waiting.pop()) in keys:
                group.append(signature)
                waiting += (other for key in keys.pop(signature) for other in holders.pop(key, []))
        groups.append(group)
    return groups


def _keys(signature: Signature, shared_addresses: set[str], handles: set[str]) -> Iterator[tuple[str, ...]]:
    """Yield what tells a person: an address, a GitHub account or a full name. A first name alone does not."""
    email, words = signature.email.lower(), _words(signature.name)
    yield "signature", email, *words
    if "@" in email and email not in shared_addresses:
        yield "address", email
    if account := _NO_REPLY.fullmatch(email):
        yield "login", account[2]
        yield "account", account[1] or account[2]  # the number outlasts a change of login
    if len(words) > 1:
        yield "name", *sorted(words)
    for handle in handles & {signature.name.lower(), email.partition("@")[0]}:
        yield "login", handle


def _handles(signatures: set[Signature]) -> set[str]:
    """Return the logins and one-word names that are too unusual to be two people's."""
    common = {word for name, _ in signatures if " " in name for word in _words(name)}
    names = {name.lower() for each in signatures for name in (each.name, each.login) if " " not in name}
    return {name for name in names - common if len(name) >= MIN_HANDLE_LENGTH}


def _shared_addresses(signatures: set[Signature]) -> set[str]:
    """Return the addresses that several people sign with, as a build server's is."""
    full_names = defaultdict(set)
    for name, email in signatures:
        if " " in name and not _NO_REPLY.fullmatch(email):
            full_names[email.lower()].add(frozenset(_words(name)))
    return {
        email
        for email, names in full_names.items()
        if len(names) > MAX_SPELLINGS or any(one.isdisjoint(other) for one, other in combinations(names, 2))
    }


def _words(name: str) -> list[str]:
    """Return a name's words without case, accents and initials."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]{2,}", bare.casefold())
