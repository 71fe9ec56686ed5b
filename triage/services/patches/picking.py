"""What people type and pick. The dashboard and the API both come through here, and a job then makes the patch."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import F

from triage.drafts.reply import tidy
from triage.input_text import one_line, storable
from triage.models import Item, Passage, Place, Repository, Section, User
from triage.models.defects import LintPass, StoredDefect
from triage.models.patches import Bundle, OwnPatch, PassageEdit
from triage.patch.edits import with_agreed_wording
from triage.queries.patches import agreed_wording, own_bundles, own_edits, patch_of
from triage.services import jobs
from triage.services.database.locks import writing

LINES_AROUND = 8  # a defect, in an edit of it
MAX_LINES = 1000
MAX_TEXT_LENGTH = 200_000
MAX_MESSAGE_LENGTH = 20_000
MAX_NAME_LENGTH = 200
MAX_PICKS = 500
Pickable = Item | PassageEdit | StoredDefect


class PatchError(ValueError):
    """Why something cannot be edited, picked or sent, in words for the person who tried."""


class PatchConflict(PatchError):
    """Something has changed that the person has not seen."""


def begin_edit(user: User, docs: Repository, path: str, lines: range, commit: str, item: Item | None) -> PassageEdit:
    """Return the person's edit of these lines, which are those of the commit or else of today's docs."""
    if not (section := Section.objects.filter(repo=docs.source_name, path=path).first()):
        raise PatchError(f"{path} is not a file of today's docs in {docs}.")
    if not (lines.start > 0 and 0 < len(lines) <= MAX_LINES):
        raise PatchError(f"Choose at least one line, and {MAX_LINES:,} at most.")
    with writing():
        edit, _ = PassageEdit.objects.get_or_create(
            user=user,
            docs=docs,
            item=item,
            path=path,
            start_line=lines.start,
            end_line=lines[-1],
            begun_at_commit=commit or section.commit,
        )
        _take_up_agreement(edit)
        jobs.request("picks", docs.source_name)
    return edit


def edit_around(user: User, defect: StoredDefect) -> PassageEdit:
    if defect.pull_id:
        raise PatchError("This defect is in a pull request, and not in today's docs.")
    docs, check = Repository.objects.get(source_name=defect.repo), LintPass.objects.get(repo=defect.repo, pull=None)
    lines = range(max(defect.line - LINES_AROUND, 1), defect.line + LINES_AROUND + 1)
    return begin_edit(user, docs, defect.path, lines, check.commit, None)


def resume_edit(user: User, place: Place) -> PassageEdit | None:
    """Return the person's edit of this very passage, which may have been begun at another commit and line."""
    passage = Passage.objects.filter(key=place.passage_key).first()
    same = own_edits(user).filter(item=place.item, docs__source_name=place.repo, path=place.path, problem="")
    if edit := same.filter(original=passage.text.rstrip("\n")).first() if passage else None:
        with writing():
            _take_up_agreement(edit)
    return edit


def save_edit(edit: PassageEdit, text: str) -> None:
    if edit.original is None:
        raise PatchConflict("The passage has not been read from git yet.")
    if len(text) > MAX_TEXT_LENGTH:
        raise PatchError(f"A passage may have {MAX_TEXT_LENGTH:,} characters at most.")
    if (text := storable(text).replace("\r\n", "\n").removeprefix("\ufeff").rstrip("\n")) != edit.text:
        with writing():
            _revise(edit, text=text)
            for bundle in _bundles_with(edit):
                _revise(bundle)


def discard_edit(edit: PassageEdit) -> None:
    with writing():
        for bundle in _bundles_with(edit):
            unpick(bundle, f"edit:{edit.key}")
        edit.delete()


def pick(user: User, chosen: Sequence[Pickable]) -> list[Bundle]:
    """Add each to the person's open bundle for its repository, or raise a PatchError and add none."""
    titles: dict[Repository, dict[str, str]] = {}
    for docs, name, title in map(_describe, chosen):
        titles.setdefault(docs, {})[name] = storable(one_line(title))[:MAX_NAME_LENGTH]
    with writing():
        return [_add(user, docs, some) for docs, some in titles.items()]


def unpick(bundle: Bundle, name: str) -> None:
    with writing():
        _require_open(bundle)
        _revise(bundle, picks=[other for other in bundle.picks if other != name])


def remake_bundles(source_name: str, picks: Iterable[str] | None = None) -> None:
    """Have the open bundles with any of these picks, or else all, made again: what they rest on has changed."""
    names = None if picks is None else set(picks)
    for bundle in Bundle.objects.filter(docs__source_name=source_name, is_closed=False):
        if names is None or names.intersection(bundle.picks):
            _revise(bundle)


def describe_commit(bundle: Bundle, message: str, author_name: str, author_email: str) -> None:
    """A message that is empty, or is the one that was made, goes on following the picks."""
    message, name, email = tidy(message), one_line(storable(author_name)), author_email.strip()
    if len(message) > MAX_MESSAGE_LENGTH:
        raise PatchError(f"A commit message may have {MAX_MESSAGE_LENGTH:,} characters at most.")
    if len(name) > MAX_NAME_LENGTH or set(name) & set("<>"):
        raise PatchError(f"The author's name may have {MAX_NAME_LENGTH} characters at most, and no < or >.")
    if email:
        try:
            validate_email(email)
        except ValidationError:
            raise PatchError("The author's address is not an email address.") from None
    with writing():
        _require_open(bundle)
        bundle.typed_message = "" if message == tidy(bundle.made_message) else message
        bundle.author_name, bundle.author_email = name, email
        bundle.save(update_fields=["typed_message", "author_name", "author_email"])


def discard_bundle(bundle: Bundle) -> None:
    with writing():
        _require_open(bundle)
        if bundle.submissions.exclude(claimed_at=None).exists():
            raise PatchConflict("It is not known yet whether its pull request was opened. Try again in a minute.")
        bundle.submissions.all().delete()
        bundle.delete()


def _take_up_agreement(edit: PassageEdit) -> None:
    """A call may have agreed since the edit was begun. What the person has typed stays."""
    edit.refresh_from_db()
    if edit.item and (agreed := agreed_wording(edit.item)) != edit.agreed:
        _revise(edit, agreed=agreed)
        if edit.text == edit.original:
            save_edit(edit, with_agreed_wording(edit.text, agreed))


def _describe(chosen: Pickable) -> tuple[Repository, str, str]:
    """Return its repository, its name among the picks and its title."""
    if isinstance(chosen, PassageEdit):
        purpose = f", for {chosen.item}" if chosen.item else ""
        return chosen.docs, f"edit:{chosen.key}", f"Your edit of {chosen.path}, line {chosen.start_line}{purpose}"
    if isinstance(chosen, Item):
        if not (patch := patch_of(chosen)):
            raise PatchError(f"{chosen} has no patch. Edit its passage instead.")
        return patch.docs, f"item:{chosen}", str(chosen)
    if chosen.right is None or chosen.pull_id:
        raise PatchError(f"The defect in {chosen.path}, line {chosen.line}, has no sure repair in today's docs.")
    docs = Repository.objects.get(source_name=chosen.repo)
    return docs, f"defect:{chosen.fingerprint}", f"{chosen.path}:{chosen.line}: {chosen.message}"


def _add(user: User, docs: Repository, titles: dict[str, str]) -> Bundle:
    if not (bundle := own_bundles(user).filter(docs=docs, is_closed=False).first()):
        last = own_bundles(user).exclude(author_email="").first()
        name, email = (last.author_name, last.author_email) if last else (user.get_full_name(), "")
        bundle = Bundle.objects.create(user=user, docs=docs, author_name=name, author_email=email)
    picks = list(dict.fromkeys([*bundle.picks, *titles]))
    if len(picks) > MAX_PICKS:
        raise PatchError(f"A patch may have {MAX_PICKS} picks at most.")
    _revise(bundle, picks=picks, titles=bundle.titles | titles)
    return bundle


def _bundles_with(edit: PassageEdit) -> list[Bundle]:
    bundles = Bundle.objects.filter(user=edit.user, is_closed=False)
    return [bundle for bundle in bundles if f"edit:{edit.key}" in bundle.picks]


def _require_open(bundle: Bundle) -> None:
    bundle.refresh_from_db()
    if bundle.is_closed:
        raise PatchConflict("This patch has been sent, and can no longer be changed.")


def _revise(row: OwnPatch, **values: Any) -> None:
    type(row)._default_manager.filter(pk=row.pk).update(revision=F("revision") + 1, **values)
    row.refresh_from_db()
    jobs.request("picks", row.docs.source_name)
