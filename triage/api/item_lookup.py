"""From the names in a request to items."""

from collections.abc import Sequence
from typing import Annotated

from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.api.errors import Invalid
from triage.input_text import Storable
from triage.models import Item
from triage.models.items import MAX_NUMBER
from triage.queries.named_items import named_items
from triage.queries.removed_items import why_gone

ITEM = "/items/{owner}/{repo}/{number}"
Key = Annotated[int, Field(ge=1, le=2**53)]


class ItemPath(BaseModel):
    owner: Annotated[Storable, Field(max_length=100, examples=["ROCm"])]
    repo: Annotated[Storable, Field(max_length=100, examples=["hip"], description="A former name works too")]
    number: int = Field(ge=1, le=MAX_NUMBER)

    def ever_seen(self) -> Item:
        name = f"{self.owner}/{self.repo}"
        if item := Item.objects.find(name, self.number):
            return item
        raise HttpError(404, f"{name}#{self.number} is not among the collected items.")

    def item(self) -> Item:
        item = self.ever_seen()
        if reason := why_gone(item):
            raise HttpError(410, reason)
        return item


def referred_to(references: Sequence[str], field: str) -> list[Item]:
    """Return the items with these references, or raise an error that names the first that is missing."""
    try:
        return list(dict.fromkeys(named_items(references, Item.objects.present())))
    except ValueError as error:
        raise Invalid({field: str(error)}) from None
