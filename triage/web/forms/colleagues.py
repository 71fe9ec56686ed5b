"""Warn of what colleagues have done since a form's page was loaded."""

from collections.abc import Collection, Sequence

from django.http import QueryDict
from django.utils.html import strip_tags
from django.utils.text import Truncator

from triage.models import Decision
from triage.services.items.decision_fields import describe
from triage.web.display.template_tags import ago, short_ref, version_of
from triage.web.forms.answers import NeedsConsent

MAX_NAMED = 4
MAX_QUOTED_LENGTH = 200


def last_seen(form: QueryDict) -> int:
    """Return the id of the last decision that the form's page knew of. A form that does not say has seen none."""
    given = form.get("last_decision", "")
    return int(given) if given.isdecimal() and len(given) < 19 else 0


def require_consent(unseen: Sequence[Decision], go_on: str, items: Collection[str] = (), name: str = "item") -> None:
    """Raise NeedsConsent if there are unseen decisions. With the form's `items`, offer to leave theirs out."""
    if not unseen:
        return
    choices = {go_on: {"last_decision": [str(max(line.id for line in unseen))]}}
    taken = {str(line.item_id) for line in unseen}
    if others := [value for value in items if value.partition(":")[0] not in taken]:
        choices[f"Only the other {len(others)}"] = {name: others}
    sentences = [f"{short_ref(line.item)}: {deed(line)}." for line in unseen[:MAX_NAMED]]
    if rest := unseen[MAX_NAMED:]:
        sentences.append(f"And {len(rest)} more by {' and '.join(sorted({line.user.username for line in rest}))}.")
    raise NeedsConsent("\n".join(["Since your page was loaded:", *sentences]), choices)


def deed(line: Decision) -> str:
    """Return who did what and when, as in "jonas set the priority to High 2min ago"."""
    subject = line.undoes or line
    words = describe(subject.field, subject.value, subject.was)
    if line.undoes:
        words = f"undid “{words}”"
    quotation = f": “{shortened(line.value)}”" if line.field == "note" else ""
    return f"{line.user} {words} {strip_tags(ago(line.created_at))}{quotation}"


def shortened(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(MAX_QUOTED_LENGTH)


def require_version(form: QueryDict, stored: object, words: str) -> None:
    """Raise NeedsConsent if the form's `version` says that it showed something else than is stored now."""
    if form.get("version", version := version_of(stored)) != version:
        raise NeedsConsent(words, {"Overrule": {"version": [version]}})
