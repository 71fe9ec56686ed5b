"""How far each source's first sync with a token has come, and how long the rest should take."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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


@dataclass(frozen=True)
class _ListProgress:
    read: int
    left: int
    at_most: bool
    seconds_left: float | None


def first_syncs(repositories: Iterable[Repository]) -> dict[int, FirstSync]:
    """Return the first syncs that are going on, by the id of their repository. Pass all that share the token."""
    all_walks = list(Walk.objects.filter(repository__in=list(repositories)).defer("wanted", "unfinished", "missing"))
    walks: dict[int, dict[str, Walk]] = defaultdict(dict)
    for walk in all_walks:
        walks[walk.repository_id][walk.name] = walk
    progress = {key: list(_lists(own, all_walks)) for key, own in walks.items()}
    seconds = {key: sum(each.seconds_left or 0 for each in lists) for key, lists in progress.items()}

    def first_sync(key: int, lists: list[_ListProgress]) -> FirstSync:
        # Sources take turns, so each other one runs for as long as this one does, or until it is done.
        with_turns = timedelta(seconds=sum(min(seconds[key], other) for other in seconds.values()))
        measured = all(each.seconds_left is not None or each.left < MIN_MEASURED for each in lists)
        return FirstSync(
            read=sum(each.read for each in lists),
            left=sum(each.left for each in lists),
            at_most=any(each.at_most for each in lists),
            time_left=with_turns if measured else None,
        )

    return {key: first_sync(key, lists) for key, lists in progress.items() if any(each.left for each in lists)}


def _lists(walks: dict[str, Walk], all_walks: list[Walk]) -> Iterator[_ListProgress]:
    """Yield a source's open and closed lists. The older threads count as closed ones, and their total has them all."""
    for kind in KINDS:
        same_kind = [walk for walk in all_walks if walk.name.endswith(f"_{kind}s")]
        for states in (["open"], ["closed", "older"]):
            found = (walks.get(f"{state}_{kind}s") for state in states)
            begun = [walk for walk in found if walk and (walk.active or walk.finished_at)]
            if not begun or (total := begun[-1].total) is None:
                continue
            read = sum(walk.read for walk in begun)
            left = 0 if all(walk.finished_at for walk in begun) else max(total - read, 0)
            speed = _seconds_a_thread(begun) or _seconds_a_thread(same_kind)
            cut_off = kind == "pull" and len(begun) == 1 and begun[0].since is not None
            yield _ListProgress(read, left, cut_off and left > 0, left * speed if speed else None)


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
