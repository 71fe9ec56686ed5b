"""Check the token, and that each source can be read through the API and through git."""

import threading
from contextlib import closing

from django.conf import settings

from triage.git.mirror import MirrorError
from triage.git.remote_listing import default_branch, require_branch
from triage.github.client import Client
from triage.github.errors import GitHubError, NotFound, RateLimited, TokenRefused, without_promise_to_retry
from triage.github.rate_limit import Pace
from triage.github.token_access import RepositoryAccess, read_access, read_budget, try_thread_query
from triage.models import Job
from triage.models.github import Allowance
from triage.models.sources import declared_sources
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.path_checks import unmatched_docs_warning
from triage.services.doctor.diagnosis import Diagnosis, failed, fine, warning
from triage.sources import Source

MIN_SPARE_REQUESTS = 30  # with fewer left, none is spent on the sources
MAX_GIT_SECONDS = 10


class ApiChecks:
    """Call `check_token` first: the sources are asked about only if it found requests to spare."""

    def __init__(self, has_tables: bool) -> None:
        self._has_tables, self._may_ask, self._one_at_a_time = has_tables, False, threading.Lock()
        self._paces = {token: self._stored_pace(token) for token in (settings.GITHUB_TOKEN, "")}

    def check_token(self) -> Diagnosis:
        if settings.DEMO:
            return fine("Not used: the demo makes no requests.")
        try:
            with closing(self._client(settings.GITHUB_TOKEN)) as client:
                budget = read_budget(client)
                self._may_ask = budget is None or budget.remaining >= MIN_SPARE_REQUESTS
                if self._may_ask and client.has_token:
                    try_thread_query(client, next(iter(declared_sources())))
        except RateLimited as error:
            return warning(f"{error} Run this again then.")
        except GitHubError as error:
            return failed(without_promise_to_retry(error))
        left = f"{budget.remaining:,} of the hour's {budget.limit:,} are left" if budget else "there is no rate limit"
        if not settings.GITHUB_TOKEN:
            return warning(f"There is no token, and {left}. Set GITHUB_TOKEN, or a first sync takes days.")
        if budget and not self._may_ask:
            return warning(f"The token works, but only {left} until {budget.resets_at:%H:%M} UTC.")
        return fine(f"The token works, and {left}.")

    def check_source(self, source: Source) -> Diagnosis:
        """Return the findings of the API, of git and of the last jobs, at the level of the worst."""
        if settings.DEMO:
            return fine("Sample data.")
        found = [self._check_api(source), *([_check_git(source)] if source.docs else [])]
        if self._has_tables and all(each.level != "FAIL" for each in found):
            jobs = Job.objects.filter(key=source.repo).exclude(error="")
            found += [warning(f"Its last {job.name} job failed: {job.error}") for job in jobs]
        worst = max(found, key=lambda each: ("ok", "warn", "FAIL").index(each.level))
        return Diagnosis(worst.level, " ".join(each.words for each in found))

    def _check_api(self, source: Source) -> Diagnosis:
        if not self._may_ask:
            return warning("The API was not asked about it.")
        try:
            try:
                return _describe(source, self._reach(source, settings.GITHUB_TOKEN))
            except TokenRefused as refusal:
                self._reach(source, "")
                return warning(
                    f"Its organization refuses the token ({refusal.reason.rstrip('.')}), so it is read slowly without "
                    "one. Make a token that the organization allows."
                )
        except NotFound:
            advice = "that the token may read it" if settings.GITHUB_TOKEN else "set GITHUB_TOKEN if it is private"
            return failed(f"GitHub shows no such repository. Check its name, and {advice}.")
        except RateLimited as error:
            return warning(str(error))
        except GitHubError as error:
            return failed(without_promise_to_retry(error))

    def _reach(self, source: Source, token: str) -> RepositoryAccess:
        with self._one_at_a_time, closing(self._client(token)) as client:
            return read_access(client, source.repo)

    def _client(self, token: str) -> Client:
        return Client(settings.GITHUB_API_URL, token, self._paces[token])

    def _stored_pace(self, token: str) -> Pace:
        """Return the waits that GitHub has asked of the workers, which hold for us too."""
        return Allowance.of(token).pace if self._has_tables else Pace()


def _describe(source: Source, reach: RepositoryAccess) -> Diagnosis:
    words = f"The API reads it{', and it is private' if reach.private else ''}."
    if reach.name.lower() != source.repo.lower():
        words += f" It is now called {reach.name}."
    if source.write_back.mode == "on" and not settings.GITHUB_TOKEN:
        return failed(f"{words} Write-back is on, which needs GITHUB_TOKEN.")
    if source.write_back.mode == "on" and reach.may_triage is False:
        return warning(f"{words} Write-back is on, but the token's account may not label or close its issues.")
    return fine(words)


def _check_git(source: Source) -> Diagnosis:
    mirror = mirror_of(source)
    try:
        if declared_sources()[source.repo].has_branch_key or mirror.exists:
            require_branch(mirror.remote, MAX_GIT_SECONDS)
            branch = source.branch
        elif not (branch := default_branch(mirror.remote)):
            return failed("The repository is empty, so it has no docs.")
    except MirrorError as error:
        return failed(str(error))
    if unmatched := unmatched_docs_warning(source):
        return warning(unmatched)
    return fine(f"Git reads its branch {branch}.")
