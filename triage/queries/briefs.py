"""Gather an item's brief from what the current reader may see."""

from collections.abc import Iterator

from triage.drafts.brief import Brief, BriefDefect, BriefPassage, RelatedLine, write_brief
from triage.models import Item, Passage
from triage.models.decisions import in_force
from triage.models.sources import all_sources
from triage.models.visibility import current_reader, visible_places
from triage.queries.defects import defects_of
from triage.queries.likely_fixes import likely_fixes_of
from triage.queries.named_items import collected
from triage.queries.patches import agreed_wording, patch_of
from triage.queries.place_urls import source_url
from triage.queries.redaction import redact
from triage.queries.related import related
from triage.status.conversation import Conversation, last_resolution

MAX_PASSAGES = 3
MAX_DEFECTS = 20


def brief_of(item: Item) -> str:
    [item] = redact([item])
    thread, source = item.thread, item.repository.source
    conversation = Conversation(thread, source)
    decisions = in_force(item.decisions.all()) if current_reader().signed_in else []
    passages, patch, found = _passages(item), patch_of(item), defects_of(item)
    defects = [*found.reported, *found.added][:MAX_DEFECTS] if found else []
    docs = patch.docs.source if patch else all_sources().get(passages[0].place.repo) if passages else None
    brief = Brief(
        thread=thread,
        url=item.url,
        category=item.category,
        status=item.status,
        status_reason=item.status_reason,
        comments=[post for post in conversation.visible_comments if not conversation.by_bot(post)],
        resolution=last_resolution(thread, source),
        agreed=agreed_wording(item),
        patch=patch.diff_text if patch else "",
        is_patch_partial=bool(patch and patch.left_undone),
        passages=passages,
        defects=[BriefDefect(defect.path, defect.line, defect.message) for defect in defects],
        docs=docs,
        related=list(_related(item)),
        notes=[line.value for line in decisions if line.field == "note"],
    )
    return write_brief(brief)


def _passages(item: Item) -> list[BriefPassage]:
    """Return the firm places, or else the best guess."""
    visible = item.places.filter(visible_places())
    places = list(visible.filter(weak=False)[:MAX_PASSAGES] or visible[:1])
    texts = dict(Passage.objects.filter(key__in=[place.passage_key for place in places]).values_list("key", "text"))
    return [BriefPassage(p.location, texts.get(p.passage_key, ""), source_url(item, p)) for p in places]


def _related(item: Item) -> Iterator[RelatedLine]:
    linked = collected([*item.fixed_by, *item.fixes], Item.objects.present())
    for tie, names in (("Fixed by", item.fixed_by), ("Fixes", item.fixes)):
        for name in names:
            yield RelatedLine(tie, name, linked[name].title if name in linked else "not collected")
    if item.duplicate_of:
        yield RelatedLine("Duplicate of", str(item.duplicate_of), item.duplicate_of.title)
    for fix in likely_fixes_of(item):
        if fix.confident:
            yield RelatedLine("Likely fix", str(fix.pull or f"{fix.repository.name}@{fix.commit}"), fix.title)
    found = related(item)
    ties = {"Likely duplicate": found.duplicates, "Same lines": found.overlaps, "Same passage": found.discussions}
    for tie, relations in ties.items():
        yield from (RelatedLine(tie, str(other), other.title) for other, _ in relations)
