"""Put a bundle in the outbox as a pull request, and take it out again. What is sent is what was previewed."""

import hashlib
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from triage.drafts.pull_request import word_pull_request
from triage.models import Repository
from triage.models.patches import Bundle, Submission
from triage.models.replies import UNDO_TIME
from triage.queries.patches import pending_submissions
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.patches.picking import PatchConflict, PatchError, remake_bundles
from triage.services.replies.outbox import NotOptedIn, signature_of

State = Submission.State


@dataclass(frozen=True)
class PullPreview:
    base: str
    title: str
    body: str
    message: str
    author_name: str
    author_email: str
    diff: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:32]


def why_not(docs: Repository) -> str:
    """Return why no pull request can be opened in this repository, or nothing if one can."""
    config = docs.source.write_back
    if not config.pull_requests or config.mode == "off":
        return f'Pull requests are off for {docs}. They need mode = "on" and pull_requests = true under its write_back.'
    if not (settings.GITHUB_TOKEN or is_dry_run(docs)):
        return "Opening a pull request needs a token. Set GITHUB_TOKEN and restart."
    return ""


def is_dry_run(docs: Repository) -> bool:
    return settings.DEMO or docs.source.write_back.mode == "dry_run"


def preview(bundle: Bundle) -> PullPreview:
    """Return all that would be published, or raise a PatchError that says what is missing."""
    if reason := why_not(bundle.docs):
        raise NotOptedIn(reason)
    if not bundle.is_made:
        raise PatchConflict("The patch is still being made. Try again in a moment.")
    if not bundle.diff:
        raise PatchError("The patch changes nothing.")
    if bundle.wrongly_fixed:
        raise PatchError(f"The message would close {bundle.wrongly_fixed[0]}, whose fix is not in the patch.")
    if not (bundle.author_name and bundle.author_email):
        raise PatchError("Give the author's name and email address. They will be public in the commit.")
    source, author = bundle.docs.source, f"{bundle.author_name} <{bundle.author_email}>"
    wording = word_pull_request(bundle.message, signature_of(bundle.user), author if source.sign_off else "")
    return PullPreview(source.branch, *wording, bundle.author_name, bundle.author_email, bundle.diff_text)


def submit(bundle: Bundle, digest: str) -> Submission:
    """`digest` is that of the preview which the person saw. A repeated request gets the first one's row."""
    with writing():
        bundle.refresh_from_db()
        if sent := bundle.submissions.filter(state__in=[State.WAITING, State.POSTED]).first():
            return sent
        if bundle.is_closed or bundle.submissions.exclude(claimed_at=None).exists():
            raise PatchConflict("An earlier try is not settled. Take it back first, or try again in a minute.")
        if (shown := preview(bundle)).digest != digest:
            raise PatchConflict("The patch has changed since you previewed it. Look at it again.")
        diff_digest = hashlib.sha256(bundle.diff).hexdigest()
        _refuse_twin(bundle.docs, diff_digest)
        submission = Submission.objects.create(
            **{name: value for name, value in vars(shown).items() if name != "diff"},
            user=bundle.user,
            bundle=bundle,
            commit=bundle.commit,
            diff_digest=diff_digest,
            replacements_json=bundle.replacements_json,
            state=State.DRY_RUN if is_dry_run(bundle.docs) else State.WAITING,
            due_at=timezone.now() + UNDO_TIME,
        )
        if submission.state == State.WAITING:
            Bundle.objects.filter(id=bundle.id).update(is_closed=True)
            remake_bundles(bundle.docs.source_name, bundle.picks)
        jobs.request("pull_requests")
    return submission


def take_back(bundle: Bundle) -> Submission:
    """Cancel its pull request if that has not been opened, so that the bundle can be changed and sent again."""
    with writing():
        submission = bundle.submissions.filter(state__in=[State.WAITING, State.HELD, State.FAILED]).first()
        if not submission or submission.in_flight or not submission.change(state=State.CANCELLED):
            raise PatchConflict("There is no pull request left to take back. It may have gone to GitHub.")
        Bundle.objects.filter(id=bundle.id).update(is_closed=False)
        remake_bundles(bundle.docs.source_name, bundle.picks)
    return submission


def _refuse_twin(docs: Repository, diff_digest: str) -> None:
    if twin := next((each for each in pending_submissions(docs) if each.diff_digest == diff_digest), None):
        raise PatchConflict(f"{twin.user} has sent the same patch already. {twin.url}".strip())
