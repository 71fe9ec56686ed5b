"""Dismiss a defect or accept its word, and take either back."""

from triage.models import User
from triage.models.defects import DefectDecision, StoredDefect
from triage.services.patches.picking import remake_bundles


def dismiss(defect: StoredDefect, user: User, holds: bool = True) -> None:
    """It stays dismissed for as long as its fingerprint is found in this source."""
    _record(defect, user, DefectDecision.Subject.DEFECT, defect.fingerprint, holds)


def accept_word(defect: StoredDefect, user: User, holds: bool = True) -> None:
    """Accept the word throughout the source. Raise ValueError if the defect is not about one."""
    if not defect.word:
        raise ValueError("Only a misspelt word or a name can be accepted. Dismiss this defect instead.")
    _record(defect, user, DefectDecision.Subject.WORD, defect.word, holds)


def restore(defect: StoredDefect, user: User) -> None:
    """Take back whatever sets it aside. The defect must come from `with_decisions`."""
    if defect.dismissed:
        dismiss(defect, user, holds=False)
    if defect.word_accepted:
        accept_word(defect, user, holds=False)


def _record(defect: StoredDefect, user: User, subject: DefectDecision.Subject, key: str, holds: bool) -> None:
    DefectDecision.objects.create(repo=defect.repo, subject=subject, key=key, holds=holds, user=user)
    remake_bundles(defect.repo, None if subject == DefectDecision.Subject.WORD else [f"defect:{key}"])
