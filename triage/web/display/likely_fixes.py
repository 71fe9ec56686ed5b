"""An issue's likely fixes, and the commit that changed its quoted text, as the item's page shows them."""

from typing import Any, NamedTuple

from triage.models import Item
from triage.models.matches import LikelyFix, Review
from triage.queries.likely_fixes import likely_fixes_of
from triage.queries.redaction import visible_text_fix
from triage.render import PassageContext
from triage.web.display.passages import PassageView, compared, text_fix_views

MIN_SHOWN_CONFIDENCE = 0.3  # weaker matches are folded away, and the keys do not reach them


class ShownFix(NamedTuple):
    fix: LikelyFix
    change: tuple[PassageView, PassageView] | None
    has_keys: bool


def fixes_context(item: Item) -> dict[str, Any]:
    fixes, text_fix = likely_fixes_of(item), visible_text_fix(item)
    accepted = [fix for fix in fixes if fix.review == Review.ACCEPTED]
    pending = [fix for fix in fixes if fix.review == Review.PENDING]
    changed_text = [fix for fix in fixes if text_fix and fix.commit == text_fix.commit]
    likely = [fix for fix in pending if fix.confidence >= MIN_SHOWN_CONFIDENCE or fix in changed_text]
    if accepted:
        likely = []  # the issue has its fix, so a second press of the key must not accept another
    weak = [fix for fix in pending if fix not in likely]
    if any(fix in changed_text for fix in (*accepted, *likely)):
        text_fix = None  # it is shown once
    return {
        "likely_fixes": [_shown(fix, has_keys=fix in likely[:1]) for fix in (*accepted, *likely)],
        "weak_fixes": [_shown(fix, has_keys=False) for fix in weak],
        "text_fix": text_fix,
        "change": text_fix_views(text_fix) if text_fix else None,
    }


def _shown(fix: LikelyFix, has_keys: bool) -> ShownFix:
    if not (passage := fix.passage):
        return ShownFix(fix, None, has_keys)
    context = None if fix.context is None else PassageContext.from_json(fix.context)
    removed, added = compared(passage.before, passage.after)
    views = (
        PassageView(passage.path, passage.before, context, removed),
        PassageView(passage.path, passage.after, context, added),
    )
    return ShownFix(fix, views, has_keys)
