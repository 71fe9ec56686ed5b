"""The sort orders of the queue and the API, and the cursors that page through an order."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from django.db.models import Case, Expression, F, IntegerField, Model, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact, GreaterThan

from triage.vocabulary import Priority

Row = TypeVar("Row", bound=Model)
EPOCH, MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
CURSOR_PATTERN = r"^(-?[0-9]{1,7}\.)?(-?[0-9]{1,16})?_[0-9]{1,18}$"  # [RANK.][MICROSECONDS]_KEY


@dataclass(frozen=True)
class Order:
    """Sorts by an integer rank if there is one, then by a column of dates with nulls last, and then by primary key."""

    column: str
    descending: bool = False
    nullable: bool = False
    rank: Expression | None = None
    label: str = ""

    def sort(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        direction = F.desc if self.descending else F.asc
        keys = direction(F(self.column), nulls_last=self.nullable or None), direction(F("pk"))
        return rows.order_by(self.rank, *keys) if self.rank else rows.order_by(*keys)

    def cursor_columns(self) -> tuple[str, str, Expression]:
        """Return what to select of a row for `cursor`."""
        return "pk", self.column, self.rank or Value(0)

    def cursor(self, key: int, moment: datetime | None, rank: int) -> str:
        """Return the text that names a row's position in this order."""
        microseconds = (moment - EPOCH) // MICROSECOND if moment else ""
        return f"{rank}.{microseconds}_{key}" if self.rank else f"{microseconds}_{key}"

    def after(self, rows: QuerySet[Row], cursor: str) -> QuerySet[Row]:
        """Keep the rows that come after the cursor. Raise ValueError if it belongs to another kind of order."""
        rank, _, position = cursor.rpartition(".")
        if bool(rank) != bool(self.rank):
            raise ValueError("This cursor belongs to another sort order.")
        later = self._after_date(*position.split("_"))
        if not self.rank:
            return rows.filter(later)
        return rows.filter(Q(GreaterThan(self.rank, int(rank))) | Q(Exact(self.rank, int(rank)), later))

    def _after_date(self, microseconds: str, key: str) -> Q:
        beyond = "lt" if self.descending else "gt"
        later_key, undated = Q(**{f"pk__{beyond}": int(key)}), Q(**{self.column: None})
        if not microseconds:
            return undated & later_key
        moment = EPOCH + int(microseconds) * MICROSECOND
        dated = Q(**{f"{self.column}__{beyond}e": moment}) & (Q(**{f"{self.column}__{beyond}": moment}) | later_key)
        return dated | undated if self.nullable else dated


_URGENCY = Case(
    When(priority=Priority.URGENT, then=0),
    When(priority=Priority.HIGH, then=1),
    When(priority=Priority.LOW, then=3),
    default=2,
)
_CONFIDENCE_IN_MILLIONTHS = Coalesce(Cast(F("confidence") * 1_000_000, IntegerField()), -1)  # unclassified comes first
_WORDS_CHANGED = Coalesce(F("changes__words"), 9_999_999)  # what is not compared comes last

Sort = Literal["newest", "oldest", "waiting", "active", "quiet", "priority", "unsure", "smallest"]
ITEM_ORDERS: dict[Sort, Order] = {
    "newest": Order("created_at", descending=True, label="Newest"),
    "oldest": Order("created_at", label="Oldest"),
    "waiting": Order("waiting_since", nullable=True, label="Longest waiting"),
    "active": Order("updated_at", descending=True, label="Latest activity"),
    "quiet": Order("updated_at", label="Longest quiet"),
    "priority": Order("created_at", descending=True, rank=_URGENCY, label="Priority"),
    "unsure": Order("created_at", rank=_CONFIDENCE_IN_MILLIONTHS, label="Least sure"),
    "smallest": Order("created_at", rank=_WORDS_CHANGED, label="Smallest"),
}
