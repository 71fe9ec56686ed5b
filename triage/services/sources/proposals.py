"""The job that looks at a repository which an admin wants to add, and proposes its keys."""

from contextlib import suppress

from django.conf import settings

from triage.git.mirror import MirrorError
from triage.git.remote_listing import list_paths_and_tags
from triage.github.errors import TokenRefused, without_promise_to_retry
from triage.github.repository_info import RepositoryOverview, read_overview
from triage.models import Repository
from triage.models.sources import AddedSource, SourceProposal
from triage.services import jobs
from triage.services.docs.mirror_paths import git_url
from triage.services.github.connection import connected, pause
from triage.services.sources.editing import SourceConflict
from triage.sources import Source, SourcesError, normalize
from triage.sources.proposal import Survey, propose


def ask_for_proposal(typed: str) -> SourceProposal:
    """Have the workers look at a repository, given as OWNER/NAME or as its address. Raises SourcesError."""
    try:
        name = normalize.repo_name(typed.strip())
    except ValueError as error:
        raise SourcesError(f"{error}.") from None
    if settings.DEMO:
        raise SourceConflict("The demo makes no requests to GitHub, so it cannot look at a repository.")
    if known := Repository.objects.active().named(name):
        raise SourceConflict(f"{known} is a source already.")
    blank: dict[str, object] = {"repo": name, "keys": None, "notes": [], "error": ""}
    proposal, _ = SourceProposal.objects.update_or_create(asked_for=name.lower(), defaults=blank)
    jobs.request("propose")
    return proposal


def propose_next() -> jobs.RunAgain | None:
    """Answer the oldest open request. A failure is its answer too, since the admin is waiting."""
    waiting = SourceProposal.objects.filter(keys__isnull=True, error="")
    if not (proposal := waiting.order_by("id").first()):
        return None
    try:
        if again := pause():
            return again
        _fill_in(proposal)
    except (jobs.JobError, SourceConflict) as error:
        proposal.error = without_promise_to_retry(error)
    answer = {name: getattr(proposal, name) for name in ("repo", "keys", "notes", "error")}
    waiting.filter(id=proposal.id).update(**answer)  # the admin may have discarded it meanwhile
    return jobs.RunAgain() if waiting.exists() else None


def _fill_in(proposal: SourceProposal) -> None:
    overview = _read_overview(proposal.repo)
    active = Repository.objects.active()
    if known := active.filter(github_id=overview.id).first() or active.named(overview.name):
        raise SourceConflict(f"{proposal.repo} is another name of {known}, which is a source already.")
    keys, notes = _propose(overview)
    if proposal.asked_for != overview.name.lower():
        keys["former_names"] = [proposal.repo]
        notes.insert(0, f"{proposal.repo} is now called {overview.name}.")
    if earlier := AddedSource.objects.filter(repo__iexact=overview.name).first():
        keys, notes = earlier.keys, ["These are the settings that it had when it was removed."]
    if overview.private:
        notes.append("It is private. Everybody who can sign in here will see its items and docs.")
    proposal.repo, proposal.keys, proposal.notes = overview.name, keys, notes


def _read_overview(name: str) -> RepositoryOverview:
    repository = Repository(name=name, source_name=name)
    with connected(repository) as client, suppress(TokenRefused):
        return read_overview(client, name)
    with connected(repository, token="") as client:  # as the collector will read it
        return read_overview(client, name)


def _propose(overview: RepositoryOverview) -> tuple[dict[str, object], list[str]]:
    source = Source(repo=overview.name, project=overview.name, branch=overview.default_branch)
    try:
        paths, tags = list_paths_and_tags(git_url(source), source, settings.GITHUB_TOKEN)
        trouble = []
    except MirrorError as error:
        paths, tags, trouble = [], [], [str(error)]
    survey = Survey(
        repo=overview.name,
        default_branch=overview.default_branch,
        kilobytes=overview.kilobytes,
        labels=overview.labels,
        paths=paths,
        tags=tags,
    )
    keys, notes = propose(survey)
    return keys, [*trouble, *notes]
