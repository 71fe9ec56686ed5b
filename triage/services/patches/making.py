"""The jobs that make patches at the tip of the docs: one for the open issues, and one for what people type and pick."""

import hashlib
import time
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.db.models import F, Q

from triage.git.mirror import Mirror
from triage.input_text import storable
from triage.lint.changes import compare
from triage.lint.checkout import Checkout
from triage.lint.defects import Defect, LintError
from triage.lint.patches import DocPatch, make_patch
from triage.lint.replacements import Replacement, repair_of
from triage.lint.run import find_defects
from triage.models import Item, Place, Repository
from triage.models.defects import LintPass, StoredDefect
from triage.models.patches import Bundle, IssuePatch, PassageEdit
from triage.patch import VERSION
from triage.patch.bundles import Part, join
from triage.patch.edits import Rewording, replacements_of, with_agreed_wording
from triage.patch.issues import Request, mend, request_of
from triage.queries.defects import not_set_aside
from triage.queries.patches import sent_picks
from triage.records import Location, Ref
from triage.render import Definitions, FileContexts
from triage.services import jobs
from triage.services.docs.checkouts import checkout_of
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading
from triage.services.patches.picking import remake_bundles

MAX_STEP_SECONDS = 3
MAX_PLACES = 3
NO_CHANGE = {
    "edit": "It changes nothing, or has been discarded.",
    "item": "The issue is closed, or no longer has a patch.",
    "defect": "The defect is gone from today’s docs, or has been set aside.",
}


def patch_issues(source_name: str) -> jobs.RunAgain | None:
    docs = Repository.objects.get(source_name=source_name)
    if not (mirror := mirror_of(docs.source)).exists:
        return None
    deadline, stored = time.monotonic() + MAX_STEP_SECONDS, IssuePatch.objects.filter(docs=docs)
    places = {issue: some for issue, some in _places_of_open_issues(docs).items() if _request(issue)}
    dropped = stored.exclude(item__in=list(places)).select_related("item__repository")
    remake_bundles(source_name, [f"item:{patch.item}" for patch in dropped])
    dropped.delete()
    stamps = set(stored.values_list("stamp", flat=True))
    with reading(mirror):
        maker = _Maker(docs, mirror)
        for issue, some in places.items():
            made_from = VERSION, maker.tip, issue.id, _request(issue), some
            if (stamp := hashlib.sha256(ascii(made_from).encode()).hexdigest()) not in stamps:
                values = maker.for_issue(issue, some) | {"stamp": stamp}
                IssuePatch.objects.update_or_create(item=issue, docs=docs, defaults=values)
                remake_bundles(source_name, [f"item:{issue}"])
                if time.monotonic() > deadline:
                    return jobs.RunAgain(background=True)
    return None


def patch_picks(source_name: str) -> jobs.RunAgain | None:
    """Edits come first, since somebody may be typing."""
    docs = Repository.objects.get(source_name=source_name)
    if not (mirror := mirror_of(docs.source)).exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    with reading(mirror):
        maker = _Maker(docs, mirror)
        due = Q(docs=docs) & ~Q(made_revision=F("revision"), commit=maker.tip)
        edits = PassageEdit.objects.filter(due).order_by(F("made_revision") - F("revision"), "-id")
        bundles = Bundle.objects.filter(due, Q(is_closed=False) | Q(made_revision=0))  # sent ones after a restore
        rows: list[PassageEdit | Bundle] = [*edits, *bundles]
        for row in rows:
            try:
                values = maker.for_edit(row) if isinstance(row, PassageEdit) else maker.for_bundle(row)
            except LintError as error:
                values = maker.columns(None) | {"problem": str(error)}
            row.store_made(**{"problem": ""} | values)
            if time.monotonic() > deadline:
                return jobs.RunAgain()
    return None


def _places_of_open_issues(docs: Repository) -> dict[Item, list[Location]]:
    issues = Item.objects.present().docs().open().filter(kind="issue")
    places = Place.objects.filter(repo=docs.source_name, item__in=issues, rank__lt=MAX_PLACES)
    found = defaultdict(list)
    for place in places.exclude(start_line=None).select_related("item__repository", "item__facts"):
        found[place.item].append(place.location)
    return found


def _request(issue: Item) -> Request:
    return request_of(issue.thread, issue.repository.source)


class _Maker:
    """Each `for_` method returns the columns of a row."""

    def __init__(self, docs: Repository, mirror: Mirror) -> None:
        self._docs, self._mirror, self.tip = docs, mirror, mirror.tip()

    def columns(self, patch: DocPatch | None) -> dict[str, Any]:
        if not (patch and patch.diff):
            return {"commit": self.tip, "diff": b"", "replacements_json": [], "made_message": ""}
        message = storable(f"{self._docs.source.commit_prefix or ''} {patch.message}".lstrip())
        return {"commit": self.tip, "diff": patch.diff, "replacements_json": patch.applied, "made_message": message}

    def for_issue(self, issue: Item, places: list[Location]) -> dict[str, Any]:
        try:
            part = self._asked_for(issue, places)
            return self.columns(join(self._checkout, [part]).patch) | {"left_undone": part.left_undone}
        except LintError:
            return self.columns(None)

    def for_edit(self, edit: PassageEdit) -> dict[str, Any]:
        if edit.original is None or edit.context is None:
            self._read_passage(edit)
        patch = make_patch(self._checkout, self._typed(edit), allow_defects=True)
        added = compare(self._checkout, self._checkout.edited(patch.contents)).added if patch.diff else []
        shown = [_shown(defect) for defect in not_set_aside(self._docs.source_name, added)]
        return self.columns(patch) | {"added_defects": shown}

    def for_bundle(self, bundle: Bundle) -> dict[str, Any]:
        if bundle.is_closed and (sent := bundle.submissions.last()):
            replacements = [Replacement(*row) for row in sent.replacements_json]
            patch = make_patch(checkout_of(self._mirror, sent.commit), replacements, allow_defects=True)
            return self.columns(patch) | {"commit": sent.commit}
        parts, left_out, defects, senders = [], {}, self._picked_defects(bundle), sent_picks(self._docs)
        for pick in bundle.picks:
            try:
                if sent := senders.get(pick):
                    raise LintError(f"{sent.user} has sent it already. {sent.url}".strip())
                parts.append(self._part(pick, defects))
            except LintError as error:
                left_out[pick] = str(error)
        joined = join(self._checkout, parts)
        return self.columns(joined.patch) | {"left_out": left_out | joined.left_out}

    def _part(self, pick: str, defects: list[Defect]) -> Part:
        kind, _, name = pick.partition(":")
        if kind == "edit" and (edit := PassageEdit.objects.filter(key=name).first()):
            part = Part(pick, self._typed(edit), self._reference(edit.item), is_typed=True)
        elif kind == "item" and (issue := Item.objects.present().open().find(*Ref.parse(name))):
            places = issue.places.filter(repo=self._docs.source_name, rank__lt=MAX_PLACES)
            part = self._asked_for(issue, [place.location for place in places], pick)
        else:
            part = Part(pick, [repair_of(self._checkout, defect) for defect in defects if defect.fingerprint == name])
        if not part.replacements:
            raise LintError(NO_CHANGE[kind])
        return part

    def _picked_defects(self, bundle: Bundle) -> list[Defect]:
        """Lint their files again, since the stored lines may be older. After a restore, no file is known yet."""
        if not (wanted := {pick.removeprefix("defect:") for pick in bundle.picks if pick.startswith("defect:")}):
            return []
        repo = self._docs.source_name
        stored = StoredDefect.objects.filter(repo=repo, pull=None, fingerprint__in=wanted)
        is_checked = LintPass.objects.filter(repo=repo, pull=None).exists()
        paths = set(stored.values_list("path", flat=True) if is_checked else self._checkout.docs)
        found = find_defects(self._checkout, paths.__contains__)
        return not_set_aside(repo, (defect for defect in found if defect.fingerprint in wanted))

    def _asked_for(self, issue: Item, places: list[Location], name: str = "") -> Part:
        """A place's lines hold at the tip only if its file is still the same. If not, the analysis will move it."""
        blob = self._mirror.blob
        current = [place for place in places if blob(place.commit or "", place.path) == blob(self.tip, place.path)]
        replacements, left_undone = mend(_request(issue), current, self._checkout)
        return Part(name, replacements, self._reference(issue), left_undone=left_undone)

    def _typed(self, edit: PassageEdit) -> list[Replacement]:
        if edit.original is None or edit.original == edit.text:
            return []
        file_then = self._mirror.text(edit.begun_at_commit, edit.path)
        rewording = Rewording(edit.path, file_then, edit.start_line, edit.original, edit.text)
        return replacements_of(rewording, self._checkout)

    def _read_passage(self, edit: PassageEdit) -> None:
        """After a restore only the context is missing. What the person may be typing is never written here."""
        text = self._mirror.text(edit.begun_at_commit, edit.path)
        row = PassageEdit.objects.filter(id=edit.id)
        if edit.original is None:
            original = "\n".join(text.split("\n")[edit.start_line - 1 : edit.end_line]).rstrip("\n")
            if not original.strip():
                raise LintError(f"Lines {edit.start_line} to {edit.end_line} of {edit.path} have no text.")
            edit.original, edit.text = original, with_agreed_wording(original, edit.agreed)
            row.update(original=edit.original, text=edit.text)
        definitions = Definitions.of({path: file.text for path, file in self._checkout.docs.items()})
        row.update(context=FileContexts(edit.path, text, definitions).of(edit.start_line, edit.end_line).as_json())

    def _reference(self, item: Item | None) -> str:
        """A commit must not name an issue that its readers may not see."""
        is_readable = item and (item.repository.private is False or item.repository_id == self._docs.id)
        return str(item) if item and is_readable and item.kind == "issue" else ""

    @cached_property
    def _checkout(self) -> Checkout:
        return checkout_of(self._mirror, self.tip)


def _shown(defect: Defect) -> dict[str, Any]:
    return vars(replace(defect, message=storable(defect.message), wrong=storable(defect.wrong)))
