"""All that an item's page shows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from triage.api.changes import MergeOut, merge_fields
from triage.api.defects import ItemDefectsOut
from triage.api.item_schemas import ItemOut, PlaceOut, listed
from triage.diff.records import Applies
from triage.drafts.reply import Draft
from triage.models import Item, Passage, Place, User
from triage.models.decisions import in_force
from triage.models.github import Write
from triage.models.matches import MIN_CONFIDENT, LikelyFix, Review
from triage.models.visibility import visible_places
from triage.queries.changes import merge_outlook
from triage.queries.defects import defects_of
from triage.queries.drafts import draft_reply
from triage.queries.likely_fixes import likely_fixes_of
from triage.queries.redaction import redact_reason, visible_text_fix
from triage.queries.related import Relation, related
from triage.queries.releases import FixProgress, delivery_of
from triage.records import ChangedFile, EditedPassage, Part, Post, TextFix
from triage.services.items.derived_columns import analysis_of
from triage.vocabulary import Status


class Contact(BaseModel):
    name: str
    reason: str


class PassageOut(BaseModel, from_attributes=True):
    text: str
    published_url: str
    changed_commit: str
    changed_subject: str
    changed_by: str
    changed_at: datetime | None
    ask: list[Contact] = Field(description="Who knows this passage")


@dataclass
class PlaceDetail(PlaceOut):
    quotes: Annotated[list[str], Field(description="Stretches of the passage that the report quotes")]
    passage: PassageOut | None


class Note(BaseModel):
    id: int = Field(description="The decision's")
    user: str
    text: str
    created_at: datetime


class RelatedItem(BaseModel):
    item: str
    title: str
    status: Status
    reason: str


class RelatedItems(BaseModel):
    duplicates: list[RelatedItem] = Field(description="Likely ones")
    overlaps: list[RelatedItem] = Field(description="Open pull requests that change the same lines")
    discussions: list[RelatedItem] = Field(description="Of the same passage")


class LikelyFixOut(BaseModel):
    item: str | None = Field(description="The pull request, or null for a bare commit")
    commit: str | None = Field(description="The bare commit, or the one that merged the pull request")
    repo: str
    title: str
    state: Literal["open", "merged"]
    confidence: float = Field(description=f"From 0 to 1. {MIN_CONFIDENT} or more is confident")
    reason: str
    accepted: bool = Field(description="By a maintainer")
    passage: EditedPassage | None = Field(description="Of those that it edits, the closest to the issue")


class WriteOut(BaseModel, from_attributes=True):
    target: Literal["label", "assignee"]
    value: str
    adds: bool
    outcome: Write.Outcome
    summary: str
    created_at: datetime


class ItemDetail(ItemOut):
    places: list[PlaceDetail] = Field(description="Best first")  # type: ignore[assignment]
    body: str
    labels: list[str]
    milestone: str | None
    comments: list[Post] = Field(
        description="One that is `hidden` on GitHub has no body, and neither has such a review"
    )
    reviews: list[Post]
    files: list[ChangedFile]
    unread: list[Part] = Field(
        description="Parts that have not been fetched: for want of a token, as not needed, or as set aside"
    )
    text_fix: TextFix | None = Field(description="The commit that changed the faulty text that an issue quotes")
    likely_fixes: list[LikelyFixOut] = Field(description="Fixes that do not name the issue, best first")
    applies: Applies | None = Field(description="Whether an open pull request merges into the tip of its branch")
    merge: MergeOut | None = Field(description="The details of `applies`")
    defects: ItemDefectsOut | None = Field(description="Null if it is closed, or a pull request not yet checked")
    release: FixProgress = Field(description="Which release first held the fix, and which release branches lack it")
    backports: list[str] = Field(description="Pull requests that bring this one to a release branch")
    duplicates: list[str] = Field(description="Items that a maintainer has marked as duplicates of this one")
    related: RelatedItems
    write_back: list[WriteOut] = Field(description="What write-back did on GitHub, or would have done")
    draft_reply: Draft | None = Field(description="The reply that its next step calls for, if there is one")
    analysis_error: str | None
    notes: list[Note] | None = Field(description="Null unless a maintainer asks")


def detailed(item: Item, reader: User | None) -> ItemDetail:
    thread, analysis = item.thread, analysis_of(item)
    more = {
        "places": _places(list(item.places.filter(visible_places()))),
        "milestone": thread.milestone or None,
        "comments": _without_hidden_text(thread.comments),
        "reviews": _without_hidden_text(thread.reviews),
        "text_fix": visible_text_fix(item),
        "likely_fixes": [_likely_fix(fix) for fix in likely_fixes_of(item)],
        **merge_fields(merge_outlook(item)),
        "defects": defects_of(item),
        "release": delivery_of(item),
        "backports": _names(item.backports.present()),
        "duplicates": _names(item.duplicates.present()),
        "related": {kind: [_related(each) for each in some] for kind, some in vars(related(item)).items()},
        "write_back": list(item.writes.all()),
        "draft_reply": draft_reply(item, reader),
        "analysis_error": (analysis and redact_reason(analysis.error)) or None,
        "notes": _notes(item) if reader else None,
    }
    return ItemDetail.model_validate(vars(thread) | vars(listed([item])[0]) | more)


def _without_hidden_text(posts: Iterable[Post]) -> list[Post]:
    return [replace(post, body="") if post.hidden else post for post in posts]


def _places(places: list[Place]) -> list[dict[str, Any]]:
    passages = Passage.objects.in_bulk([place.passage_key for place in places])
    return [vars(place) | {"passage": passages.get(place.passage_key)} for place in places]


def _names(items: QuerySet[Item]) -> list[str]:
    return [str(item) for item in items.select_related("repository").order_by("created_at", "id")]


def _likely_fix(fix: LikelyFix) -> LikelyFixOut:
    return LikelyFixOut(
        item=str(fix.pull) if fix.pull else None,
        commit=fix.commit or None,
        repo=fix.repository.name,
        title=fix.title,
        state="merged" if fix.merged_at else "open",
        confidence=fix.confidence,
        reason=fix.reason,
        accepted=fix.review == Review.ACCEPTED,
        passage=fix.passage,
    )


def _related(relation: Relation) -> RelatedItem:
    item = relation.item
    return RelatedItem(item=str(item), title=item.title, status=Status(item.status), reason=relation.reason)


def _notes(item: Item) -> list[Note]:
    return [
        Note(id=line.id, user=line.user.username, text=line.value, created_at=line.created_at)
        for line in in_force(item.decisions.select_related("user"))
        if line.field == "note"
    ]
