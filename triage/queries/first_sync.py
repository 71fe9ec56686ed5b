"""How far each source's first sync with a token has come, and how long the rest should take."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from triage.models import Repository
from triage.models.github import Walk
from triage.records import Kind

KINDS: tuple[Kind, ...] = ("issue", "pull")
MIN_MEASURED = 20  # threads; the time of fewer is mostly that of the request itself


@dataclass(frozen=True)
class FirstSync:
    read: int
    left: int
    at_most: bool  # GitHub cannot count the pull requests since `history_since`, so all are counted
    time_left: timedelta | None  # None until enough has been read to tell

    @property
    def summary(self) -> str:
        most = "at most " if self.at_most else ""
        count = f"First sync: {self.read:,} of {most}{self.read + self.left:,} issues and pull requests read."
        if self.time_left is None:
            return f"{count} The time it takes is not known yet."
        return f"{count} {_roughly(self.time_left, self.at_most)} to go, at the speed so far."


@dataclass
class _Remainder:
    read: int = 0
    left: int = 0
    at_most: bool = False
    seconds: float | None = 0


def first_syncs(repositories: Iterable[Repository]) -> dict[int, FirstSync]:
    """Return the first syncs that are going on, by the id of their repository. Pass all that share the token."""
    walks: dict[int, dict[str, Walk]] = defaultdict(dict)
    for walk in Walk.objects.filter(repository__in=list(repositories)).defer("wanted", "unfinished", "missing"):
        walks[walk.repository_id][walk.name] = walk
    everyone = [walk for own in walks.values() for walk in own.values()]
    remainders = {key: each for key, own in walks.items() if (each := _remainder(own, everyone)).left}
    seconds = [each.seconds for each in remainders.values() if each.seconds is not None]

    def time_left(own: float | None) -> timedelta | None:
        """Sources take turns, so each other one takes as long as this one does, or until it is done."""
        return None if own is None else timedelta(seconds=sum(min(own, other) for other in seconds))

    return {key: FirstSync(r.read, r.left, r.at_most, time_left(r.seconds)) for key, r in remainders.items()}


def _remainder(walks: dict[str, Walk], everyone: list[Walk]) -> _Remainder:
    remainder = _Remainder()
    for kind in KINDS:
        opened, closed, older = (walks.get(f"{state}_{kind}s") for state in ("open", "closed", "older"))
        has_older = bool(older and (older.active or older.finished_at))
        # The total of the older list counts every closed thread.
        for group in ([opened], [closed, older] if has_older else [closed]):
            lists = [walk for walk in group if walk]
            if not lists or lists[-1].total is None:
                continue
            read = sum(walk.read for walk in lists)
            remainder.read += read
            if not any(walk.active and not walk.finished_at for walk in lists):
                continue
            left = max(lists[-1].total - read, 0)
            speed = _seconds_a_thread(lists) or _seconds_a_thread([w for w in everyone if w.name.endswith(f"_{kind}s")])
            remainder.left += left
            remainder.at_most |= kind == "pull" and bool(lists[-1].since) and not has_older
            if left > MIN_MEASURED or speed:
                known = speed and remainder.seconds is not None
                remainder.seconds = (remainder.seconds or 0) + left * speed if known else None
    return remainder


def _seconds_a_thread(walks: list[Walk]) -> float:
    """Return the speed of these walks, or 0 if they have read too little."""
    read = sum(walk.read for walk in walks if walk.seconds)
    return sum(walk.seconds for walk in walks) / read if read >= MIN_MEASURED else 0


def _roughly(span: timedelta, at_most: bool) -> str:
    minutes, about = span / timedelta(minutes=1), "Up to" if at_most else "About"
    if minutes < 1.5:
        return "A minute or so"
    if minutes < 100:
        return f"{about} {round(minutes) if minutes < 15 else 5 * round(minutes / 5)} minutes"
    return f"{about} {round(minutes / 60)} hours"
