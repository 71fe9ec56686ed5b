"""Ask the workers to collect sources and update their mirrors now, ahead of the schedule."""

from collections.abc import Iterable

from triage.services import jobs


def request_sync(source_names: Iterable[str]) -> None:
    for name in source_names:
        jobs.request("collect", name)
        jobs.request("mirror", name)
