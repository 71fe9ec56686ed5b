"""The job that opens pull requests: it forks, pushes and opens, one of these at a step.

The opening is claimed in the database before it is asked for, as a reply is. The branch has a name of its own, by which
every step first looks for the pull request.
"""

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from triage.git.mirror import MirrorError
from triage.github.client import Client, Json
from triage.github.errors import GitHubError, NotFound, RateLimited, Refused, Unavailable
from triage.github.forks import Contributor, ForkNotReady, NewCommit, NewFile
from triage.github.replying import own_login
from triage.lint.patches import contents_after
from triage.lint.replacements import Replacement
from triage.models.patches import Bundle, Submission
from triage.models.replies import SETTLING_TIME
from triage.services.docs.checkouts import checkout_of
from triage.services.docs.mirror_cache import mirror_of
from triage.services.github.connection import connected, pause
from triage.services.github.webhook import hint
from triage.services.jobs import RunAgain
from triage.services.patches import submitting
from triage.services.replies import rate_limit

MAX_TRIES_FOR_FORK = 9  # with the growing pauses, more than the five minutes that GitHub says it may take
NO_ACCESS = "The token may not fork {repo} or open a pull request there. That takes a classic token with public_repo."
State = Submission.State


def open_pull_requests() -> RunAgain | None:
    unsettled = Submission.objects.filter(Q(state=State.WAITING) | Q(claimed_at__isnull=False))
    submission = unsettled.select_related("bundle__docs", "user").order_by("due_at", "id").first()
    if not submission or submission.due_at > timezone.now():
        return RunAgain(at=submission.due_at) if submission else None
    docs = submission.bundle.docs
    if submission.state == State.WAITING and (reason := _why_hold(submission)):
        submission.change(state=State.HELD, error=reason)
    elif not (settings.GITHUB_TOKEN and docs.github_id):
        submission.postpone("The repository has not been read from GitHub yet.")
    elif waiting := pause():
        return waiting
    elif turn := rate_limit.next_turn():
        return RunAgain(at=turn)
    else:
        with connected(docs) as client:
            _try_step(client, Contributor(client, docs.github_id), submission)
    return RunAgain()


def _why_hold(submission: Submission) -> str:
    docs = submission.bundle.docs
    if reason := submitting.why_not(docs):
        return reason
    if submitting.is_dry_run(docs):
        return f"{docs} was switched to a dry run."
    if not submission.user.has_access:
        return f"{submission.user} no longer has access."
    mirror, paths = mirror_of(docs.source), {path for path, *_ in submission.replacements_json}
    try:
        changed = [path for path in paths if mirror.blob(submission.commit, path) != mirror.blob(mirror.tip(), path)]
    except MirrorError as error:
        return str(error)
    return f"{min(changed)} has changed since you previewed the patch." if changed else ""


def _try_step(client: Client, contributor: Contributor, submission: Submission) -> None:
    try:
        _step(client, contributor, submission)
    except RateLimited as error:
        submission.postpone(str(error))
        raise
    except Unavailable as error:
        if isinstance(error, ForkNotReady) and submission.failures >= MAX_TRIES_FOR_FORK:
            _fail(submission, str(error))
        else:
            submission.postpone(str(error))
    except GitHubError as error:
        is_barred = isinstance(error, NotFound) or (isinstance(error, Refused) and "not accessible" in str(error))
        _fail(submission, NO_ACCESS.format(repo=submission.bundle.docs) if is_barred else str(error))
    except Exception:
        submission.postpone("An unexpected error. The log has the details.")  # or it would hold up all that follow
        raise


def _step(client: Client, contributor: Contributor, submission: Submission) -> None:
    may_yet_show = submission.in_flight  # as of before the reading, which may be slow
    owner = submission.fork.partition("/")[0] or own_login(client)
    if pull := contributor.find_pull(owner, submission.branch):
        _opened(submission, pull)
    elif may_yet_show:
        submission.postpone(submission.error)
    elif submission.change(claimed_at=None) and submission.state == State.WAITING:
        rate_limit.take_turn()
        if not submission.fork:
            submission.change(fork=contributor.fork(), failures=0, error="")
        elif not submission.is_pushed:
            contributor.push(submission.fork, submission.branch, _commit(submission))
            submission.change(is_pushed=True, failures=0, error="")
        elif submission.claim():
            _open(contributor, submission, owner)


def _open(contributor: Contributor, submission: Submission, owner: str) -> None:
    try:
        pull = contributor.open_pull(owner, submission.branch, submission.base, submission.title, submission.body)
    except Unavailable:
        submission.change(claimed_at=timezone.now())  # it may have taken effect, or be about to
        raise
    except GitHubError:
        submission.change(claimed_at=timezone.now() - SETTLING_TIME)  # look once more: it may say "already exists"
        raise
    _opened(submission, pull)


def _commit(submission: Submission) -> NewCommit:
    mirror = mirror_of(submission.bundle.docs.source)
    replacements = [Replacement(*row) for row in submission.replacements_json]
    files = [
        NewFile(path, mirror.git.text("ls-tree", submission.commit, "--", path).split()[0], data)
        for path, data in contents_after(checkout_of(mirror, submission.commit), replacements).items()
    ]
    tree = mirror.git.text("rev-parse", f"{submission.commit}^{{tree}}").strip()
    author = {"name": submission.author_name, "email": submission.author_email}
    return NewCommit(submission.commit, tree, files, submission.message, author)


def _opened(submission: Submission, pull: Json) -> None:
    """Record it whatever has become of the row meanwhile, since it is a fact."""
    values = {"state": State.POSTED, "url": pull["html_url"], "error": "", "claimed_at": None}
    Submission.objects.filter(id=submission.id).update(**values)
    Bundle.objects.filter(id=submission.bundle_id).update(is_closed=True)
    hint(submission.bundle.docs, [pull["number"]])


def _fail(submission: Submission, why: str) -> None:
    if submission.state == State.WAITING:
        submission.change(state=State.FAILED, error=why)
    submission.postpone(why)  # the next look, if a claim is unresolved
