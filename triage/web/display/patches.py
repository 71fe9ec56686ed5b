"""Patches as pages show them."""

from typing import Any, NamedTuple

from django.http import HttpRequest

from triage.models import Item
from triage.models.patches import PassageEdit
from triage.queries.patches import own_bundles, own_edits, patch_of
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


def edit_view(edit: PassageEdit) -> PassageView:
    """The new wording, with its new words marked."""
    context = None if edit.context is None else PassageContext.from_json(edit.context)
    return PassageView(edit.path, edit.text, context, compared(edit.original or "", edit.text)[1], edit.start_line)
