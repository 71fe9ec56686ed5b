from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.management.base import CommandError, CommandParser

from triage.management.base import TriageCommand
from triage.models import Repository
from triage.models.sources import all_sources
from triage.queries.skipped_threads import set_aside_threads
from triage.services.docs.path_checks import unmatched_docs_warning
from triage.services.github.job import read_all_again, start_pass
from triage.services.jobs.sync import sync


class Command(TriageCommand):
    help = "Make one whole pass over the sources, analysis included."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repo", metavar="OWNER/NAME", action="append", help="only this source")
        parser.add_argument("--full", action="store_true", help="read every thread again, changed or not")

    def handle(self, *, repo: list[str] | None, full: bool, **options: Any) -> None:
        repositories = [self._repository(name) for name in repo or all_sources()]
        names = [repository.source_name for repository in repositories]
        start_pass(names)
        if full:
            read_all_again(names)
        failed = sync([repository.source for repository in repositories], two_cores=True)
        for repository in map(self._repository, names):  # afresh, since the pass may have met a rename
            items = repository.items.present()
            self.stdout.write(
                f"{repository}: {items.count():,} items, {items.counted().open().count():,} open about the docs"
            )
        for job in failed:
            if job.name == "mirror":
                self.stderr.write(f"Warning: the docs of {job.key} could not be fetched. {job.error}")
        warnings = ThreadPoolExecutor().map(unmatched_docs_warning, [repository.source for repository in repositories])
        for repository, warning in zip(repositories, warnings, strict=True):
            if warning:
                self.stderr.write(f"Warning: {repository}: {warning}")
            if numbers := ", ".join(f"#{thread.number}" for thread in set_aside_threads(repository)):
                self.stderr.write(f"Warning: {repository}: GitHub cannot serve all of {numbers}. The rest was read.")
        if errors := [f"{job}: {job.error}" for job in failed if job.name != "mirror"]:
            raise CommandError("\n".join(["The pass is incomplete, and the next one resumes it.", *errors]))

    def _repository(self, name: str) -> Repository:
        if repository := Repository.objects.active().named(name):
            return repository
        raise CommandError(f"{name} is not a source. They are {', '.join(all_sources())}.")
