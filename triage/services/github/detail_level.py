"""How much of a list's threads is read. In a monorepo most belong to other components, and get only an outline."""

from functools import cached_property

from triage.classify import in_scope
from triage.github.queries import Listing, Start, ThreadQuery
from triage.models import Repository
from triage.records import Thread


class Depth:
    """Without a listing, as for threads that have changed, everything is read and stored."""

    def __init__(self, repository: Repository, listing: Listing | None) -> None:
        self.repository, self.source, self.listing = repository, repository.source, listing
        self.older = bool(listing and listing.older)

    @property
    def query(self) -> ThreadQuery:
        if not (listing := self.listing):
            return ThreadQuery()
        scope = self.source.scope
        by_text = bool(scope and (scope.words or scope.labels))
        by_files = listing.kind == "pull" and (self.older or bool(scope and scope.paths))
        start: Start = "outline" if by_text or by_files else "whole"
        return ThreadQuery((listing.kind,), readiness=listing.open, reopening=False, start=start)

    def needs_conversation(self, outline: Thread) -> bool:
        if outline.number in self._called_docs_by_a_person:
            return True
        if self.older and outline.files and not any(self.source.is_doc(file.path) for file in outline.files):
            return False
        return self._may_be_ours(outline)

    def is_worth_storing(self, thread: Thread) -> bool:
        """From before `history_since`, another component's thread is kept only if it closes an issue."""
        return not self.older or bool(thread.closes) or self._may_be_ours(thread)

    def _may_be_ours(self, thread: Thread) -> bool:
        return "files" in thread.unread or in_scope(thread, self.source)

    @cached_property
    def _called_docs_by_a_person(self) -> set[int]:
        return set(self.repository.items.docs().filter(category_source="person").values_list("number", flat=True))
