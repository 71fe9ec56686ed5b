"""Apply maintainers' decisions on places to the places that the locator found. Nothing here writes or calls git."""

from collections.abc import Mapping
from dataclasses import replace

from triage.models import Decision, Item, Repository
from triage.models.analysis import LOCATION, lines_key
from triage.models.decisions import in_force
from triage.records import Location
from triage.services.items.decision_fields import PLACE_FIELDS
from triage.services.items.derived_columns import analysis_of

MAX_PATH_BYTES = 2000  # PostgreSQL cannot index a much longer one
Repositories = Mapping[str, Repository]  # by every lower-case name that they have had


def effective_places(item: Item, repositories: Repositories) -> list[tuple[Location, str]]:
    """Return the places that a "person" chose, and then those of the "model" that nobody has decided on."""
    analysis = analysis_of(item)
    followed = analysis.followed if analysis else {}
    found = _found_places(item, repositories)
    chosen: list[Location] = []
    decided_on: set[Location] = set()
    for decision, as_decided in place_decisions(item, repositories):
        current = followed.get(lines_key(as_decided), as_decided)
        if current:
            place = replace(current, repo=as_decided.repo)
            meant = _meant_by(place, [*found, *chosen])
        else:  # its text has been deleted
            place = as_decided
            meant = [other for other in chosen if lines_key(other) == lines_key(place)]
        decided_on.update(meant)
        chosen = [other for other in chosen if other not in meant]
        if decision.field == "add_place":
            shown = _as_shown(place, [other for other in found if other in meant])
            chosen.append(replace(shown, reason=f"chosen by {decision.user}", weak=False))
    undecided = [place for place in found if place not in decided_on]
    return [(place, "person") for place in chosen] + [(place, "model") for place in undecided]


def place_decisions(item: Item, repositories: Repositories) -> list[tuple[Decision, Location]]:
    """Return the decisions on places that are in force, oldest first, each with its place."""
    return [
        (decision, _with_current_repo(LOCATION.validate_python(decision.value), repositories))
        for decision in in_force(item.decisions.all())
        if decision.field in PLACE_FIELDS and decision.value
    ]


def needs_following(item: Item, repositories: Repositories) -> bool:
    """Return whether a decision names lines of another commit than the places, and no analysis has followed them.

    That happens when it was made on an old page, or comes from a backup.
    """
    analysis = analysis_of(item)
    if not analysis or analysis.error:
        return False
    followed = analysis.followed
    new = [place for _, place in place_decisions(item, repositories) if lines_key(place) not in ("", *followed)]
    return any(
        other.repo == place.repo and other.commit not in (None, place.commit)
        for place in new
        for other in _found_places(item, repositories)
    )


def _found_places(item: Item, repositories: Repositories) -> list[Location]:
    analysis = analysis_of(item)
    found = analysis.locations if analysis else []
    return [_with_current_repo(place, repositories) for place in found if len(place.path.encode()) <= MAX_PATH_BYTES]


def _with_current_repo(place: Location, repositories: Repositories) -> Location:
    repository = repositories.get(place.repo.lower())
    return replace(place, repo=repository.source_name) if repository else place


def _meant_by(decided: Location, places: list[Location]) -> list[Location]:
    """Return the places that a decision is about. One without lines is about all the passages of its section."""
    in_file = [place for place in places if (place.repo, place.path) == (decided.repo, decided.path)]
    in_section = [place for place in in_file if (place.section or "") == (decided.section or "")]
    if not (start := decided.start_line):
        return in_section
    if same := [place for place in in_file if _lines_compare(decided, place) and _same_passage(decided, place)]:
        return same
    # Git has not followed the lines from one commit to the other, so the nearest passage of the section must do.
    others = [place for place in in_section if not _lines_compare(decided, place)]
    return sorted(others, key=lambda place: abs((place.start_line or 0) - start))[:1]


def _lines_compare(decided: Location, place: Location) -> bool:
    """Return whether both count their lines in one version of the file. Lines without a commit are taken as current."""
    return bool(decided.start_line and place.start_line) and decided.commit in (None, place.commit)


def _same_passage(decided: Location, place: Location) -> bool:
    """Return whether the decided lines cover most of the place or, in the same section, mostly lie within it."""
    ours, theirs = _lines(decided), _lines(place)
    shared = len(range(max(ours.start, theirs.start), min(ours.stop, theirs.stop)))
    in_one_section = decided.section in (None, place.section)
    return 2 * shared > len(theirs) or (in_one_section and 2 * shared > len(ours))


def _lines(place: Location) -> range:
    return range(place.start_line or 0, (place.end_line or 0) + 1)


def _as_shown(decided: Location, found: list[Location]) -> Location:
    """Return a chosen place with what the locator knows of it today: its commit, heading and quotations."""
    if not found or (not decided.start_line and not decided.section):
        return decided
    if not _lines_compare(decided, found[0]):
        return found[0]
    if len(found) > 1 or not _same_passage(found[0], decided):
        return decided
    return replace(found[0], start_line=decided.start_line, end_line=decided.end_line)
