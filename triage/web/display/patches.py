"""Patches as pages show them."""

from typing import Any, NamedTuple

from django.http import HttpRequest

from triage.models import Item, Repository
from triage.models.patches import Bundle, PassageEdit
from triage.queries.patches import own_bundles, own_edits, patch_of, sent_picks
from triage.render import PassageContext
from triage.web.display.passages import PassageView, compared


class DiffLine(NamedTuple):
    kind: str  # file, hunk, added, removed or same
    text: str


def diff_lines(diff: str) -> list[DiffLine]:
    lines, in_head = [], False
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        in_head = line.startswith("diff --git ") or (in_head and not line.startswith("@@"))
        if not in_head:
            kind = {"@": "hunk", "+": "added", "-": "removed"}.get(line[0], "same")
            lines.append(DiffLine(kind, line.removesuffix("\r")))
        elif line.startswith("+++ "):
            lines.append(DiffLine("file", line[4:].strip('"').removeprefix("b/")))
    return lines


def patch_context(request: HttpRequest, item: Item) -> dict[str, Any]:
    """What an item's page needs."""
    patch, user = patch_of(item), request.user
    context: dict[str, Any] = {"patch": patch, "patch_lines": diff_lines(patch.diff_text) if patch else []}
    if user.is_authenticated and item.kind == "issue":
        context["edits"] = list(own_edits(user).filter(item=item))
        bundles = own_bundles(user).filter(docs=patch.docs) if patch else ()
        context["picked_in"] = next((bundle for bundle in bundles if f"item:{item}" in bundle.picks), None)
    return context


def picked_defects(request: HttpRequest) -> dict[tuple[str, str], str]:
    """Return "Sent" or, for the reader's own picks, "Picked", by a defect's source and fingerprint."""
    if not request.user.is_authenticated:
        return {}
    own = own_bundles(request.user).filter(is_closed=False)
    words = {(bundle.docs, pick): "Picked" for bundle in own for pick in bundle.picks}
    with_bundles = Repository.objects.filter(id__in=Bundle.objects.filter(is_closed=True).values("docs"))
    words |= {(docs, pick): "Sent" for docs in with_bundles for pick in sent_picks(docs)}
    return {(docs.source_name, pick.removeprefix("defect:")): word for (docs, pick), word in words.items()}


def edit_view(edit: PassageEdit) -> PassageView:
    """The new wording, with its new words marked."""
    context = None if edit.context is None else PassageContext.from_json(edit.context)
    return PassageView(edit.path, edit.text, context, compared(edit.original or "", edit.text)[1], edit.start_line)
