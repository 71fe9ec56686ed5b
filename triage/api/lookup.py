"""From the names in a request to items."""

from typing import Annotated

from ninja.errors import HttpError
from pydantic import BaseModel, Field

from triage.models import Item
from triage.models.items import LARGEST_NUMBER
from triage.text import Storable

ITEM = "/items/{owner}/{repo}/{number}"


class ItemPath(BaseModel):
    owner: Annotated[Storable, Field(max_length=100, examples=["ROCm"])]
    repo: Annotated[Storable, Field(max_length=100, examples=["hip"], description="A former name works too")]
    number: int = Field(ge=1, le=LARGEST_NUMBER)

    def ever_seen(self) -> Item:
        name = f"{self.owner}/{self.repo}"
        if item := Item.objects.find(name, self.number):
            return item
        raise HttpError(404, f"{name}#{self.number} is not among the collected items.")

    def item(self) -> Item:
        item = self.ever_seen()
        if item.gone:
            raise HttpError(410, f"{item} was {item.gone} on GitHub. Its decisions are kept.")
        if not item.repository.active:
            raise HttpError(410, f"{item.repository} is no longer a source. Its decisions are kept.")
        return item
