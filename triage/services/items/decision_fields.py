"""What a maintainer can decide. Forms, the API, backups and the history all take each field from here."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from triage.input_text import Storable
from triage.models.items import MAX_NUMBER
from triage.vocabulary import Category, Priority, Status, Term

MAX_NOTE_LENGTH = 10_000
LineNumber = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
Name = Annotated[Storable, Field(min_length=1, max_length=500)]
Note = Annotated[Storable, Field(max_length=MAX_NOTE_LENGTH), AfterValidator(str.strip)]


@dataclass(frozen=True)
class DecisionField:
    """What there is to know of a field of `Changes` besides its values. Its words follow a person's name."""

    words: Callable[[Any, Any], str]  # from the value, and the one that the person saw before
    withdrawn: str = ""  # the words for null
    records_old_value: bool = False  # as `Decision.was`, from the item's column of the same name
    cumulative: bool = False  # decisions add up instead of replacing each other, and only an undo takes one back
    private: bool = False  # only those who have signed in may read it
    names_place: bool = False


def _term_field(name: str, terms: type[Term]) -> DecisionField:
    def words(value: str, was: str | None) -> str:
        if was == value:
            return f"confirmed the {name} {terms(value).label}"
        if was in list(terms):
            return f"changed the {name} from {terms(was).label} to {terms(value).label}"
        return f"set the {name} to {terms(value).label}"

    return DecisionField(words, withdrawn=f"withdrew the {name}", records_old_value=True)


def _place_words(verb: str, place: dict[str, Any], was: None) -> str:
    name = (place.get("section") or "").rpartition(" > ")[2] or place["path"]
    lines = f", lines {place['start_line']}–{place['end_line']}" if place.get("start_line") else ""
    return f"{verb} the place “{name}”{lines}"


def _short_name(fix: str) -> str:
    repo, at, commit = fix.partition("@")
    return f"{repo}{at}{commit[:7]}"


_OWNER = DecisionField(lambda name, _: f"made {name} the owner", withdrawn="removed the owner")
_DUPLICATE_OF = DecisionField(
    lambda original, _: f"marked it as a duplicate of {original}", withdrawn="withdrew the mark of a duplicate"
)
_SNOOZE = DecisionField(
    lambda until, _: f"snoozed until {'new activity' if until == 'activity' else until}", withdrawn="ended the snooze"
)
_NOTE = DecisionField(lambda text, _: "left a note", cumulative=True, private=True)
_ADD_PLACE = DecisionField(partial(_place_words, "chose"), cumulative=True, names_place=True)
_REMOVE_PLACE = DecisionField(partial(_place_words, "removed"), cumulative=True, names_place=True)
_SKIP_BACKPORT = DecisionField(
    lambda skip, _: "dismissed the backport" if skip else "restored the backport", withdrawn="restored the backport"
)
_ACCEPT_FIX = DecisionField(lambda name, _: f"accepted {_short_name(name)} as the fix", cumulative=True)
_REJECT_FIX = DecisionField(lambda name, _: f"rejected {_short_name(name)} as the fix", cumulative=True)


class ChosenPlace(BaseModel):
    """A passage or a whole file. Other keys are ignored, so that a place can be sent back as it was read."""

    repo: Name
    path: Name
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{7,64}$")] | None = None
    section: Annotated[Storable, Field(max_length=2000)] | None = None
    anchor: Annotated[Storable, Field(max_length=500)] | None = None
    start_line: LineNumber | None = None
    end_line: LineNumber | None = None


class Changes(BaseModel):
    """What a person decides. Only the keys that are given count, and null withdraws an earlier decision."""

    model_config = ConfigDict(extra="forbid")

    category: Annotated[Category | None, _term_field("category", Category)] = None
    status: Annotated[Status | None, _term_field("status", Status)] = None
    priority: Annotated[Priority | None, _term_field("priority", Priority)] = None
    owner: Annotated[Name | None, _OWNER] = Field(None, description="A maintainer's user name")
    duplicate_of: Annotated[Name | None, _DUPLICATE_OF] = Field(
        None, description="OWNER/NAME#NUMBER, NAME#NUMBER, #NUMBER, or the item's URL"
    )
    snooze: Annotated[date | Literal["activity"] | None, _SNOOZE] = Field(
        None, description="A date, or `activity`. Activity ends both"
    )
    note: Annotated[Note | None, _NOTE] = None
    add_place: Annotated[ChosenPlace | None, _ADD_PLACE] = Field(None, description="Adds a place, or confirms one")
    remove_place: Annotated[ChosenPlace | None, _REMOVE_PLACE] = None
    skip_backport: Annotated[bool | None, _SKIP_BACKPORT] = Field(
        None, description="True if no release branch needs this fix"
    )
    accept_fix: Annotated[Name | None, _ACCEPT_FIX] = Field(
        None, description="A pull request, in any form that `duplicate_of` takes, or the `commit` of a likely fix"
    )
    reject_fix: Annotated[Name | None, _REJECT_FIX] = Field(None, description="The same. It is never suggested again")


FIELDS = {
    name: next(entry for entry in info.metadata if isinstance(entry, DecisionField))
    for name, info in Changes.model_fields.items()
}
PRIVATE_FIELDS = [name for name, field in FIELDS.items() if field.private]
PLACE_FIELDS = [name for name, field in FIELDS.items() if field.names_place]


def describe(field: str, value: Any, was: Any = None) -> str:
    """Return what somebody did, in words that follow their name."""
    return FIELDS[field].withdrawn if value is None else FIELDS[field].words(value, was)
