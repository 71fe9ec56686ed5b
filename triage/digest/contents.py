"""What a digest says, as plain data: the mail and the dashboard render it.

Past digests store it, so a new field needs a default.
"""

from collections.abc import Iterator
from datetime import date

from pydantic import BaseModel

MAX_LINES = 5
MAX_GROUPS = 12  # of lists in a chapter, warnings and rows: there are as many as the sources file makes


class DigestLine(BaseModel):
    title: str
    url: str  # on the dashboard, without its address
    facts: list[str] = []
    note: str = ""
    place: str = ""
    quote: str = ""


class DigestList(BaseModel):
    title: str
    total: int
    url: str
    lines: list[DigestLine]
    tone: str = ""
    advice: str = ""  # what to do about them, and the link that starts it
    button: str = ""
    button_url: str = ""

    @property
    def more(self) -> int:
        return self.total - len(self.lines)


class Chapter(BaseModel):
    title: str
    listings: list[DigestList]


class ProjectChange(BaseModel):
    project: str
    url: str
    open: int
    opened: int
    closed: int

    @property
    def net(self) -> str:
        return f"{self.opened - self.closed:+,}".replace("-", "−") if self.opened != self.closed else "±0"


class Contents(BaseModel):
    scope: str
    narrowed_to: str
    since: date
    until: date
    figures: dict[str, int]
    quiet: bool
    warnings: list[str]
    chapters: list[Chapter]
    changes: list[ProjectChange]
    notices: list[str] = []  # about choices of the subscription that match nothing
    abridged: bool = False  # a past digest without its figures, which count a private or removed source

    @property
    def listings(self) -> list[DigestList]:
        return [listing for chapter in self.chapters for listing in chapter.listings]

    @property
    def lines(self) -> list[DigestLine]:
        return [line for listing in self.listings for line in listing.lines]

    @property
    def headline(self) -> str:
        return ", ".join(f"{count:,} {words}" for words, count in self.figures.items() if count) or "no news"

    @property
    def subject(self) -> str:
        if self.abridged:
            return f"{self.scope} docs (in part)"
        remarks = {" (some data is out of date)": self.warnings, " (check the subscription)": self.notices}
        return f"{self.scope} docs: {self.headline}" + "".join(remark for remark, due in remarks.items() if due)

    def remove_lines(self, urls: set[str]) -> None:
        """Remove the lines with these URLs, and the lists and chapters that this leaves empty."""
        for listing in self.listings:
            kept = [line for line in listing.lines if line.url not in urls]
            listing.total, listing.lines = listing.more + len(kept), kept
        for chapter in self.chapters:
            chapter.listings = [listing for listing in chapter.listings if listing.total]
        self.chapters = [chapter for chapter in self.chapters if chapter.listings]

    def shortened_versions(self) -> Iterator["Contents"]:
        """Yield it whole, then with fewer and fewer lines, and at last with links that carry no filter."""
        shorter = self.model_copy(deep=True)
        for limit in range(MAX_LINES, -1, -1):
            for listing in shorter.listings:
                del listing.lines[limit:]
            yield shorter
        linked: list[DigestList | ProjectChange] = [*shorter.listings, *shorter.changes]
        for each in linked:
            each.url = each.url.partition("?")[0]
        for listing in shorter.listings:
            listing.button_url = listing.url
        yield shorter
