"""Check an installation. Nothing is changed, and nothing needs a working database."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial

from django.db import connection

from triage.models.sources import all_sources
from triage.services.doctor import machine, sources, storage
from triage.services.doctor.diagnosis import MAX_SECONDS, Diagnosis, failed

log = logging.getLogger(__name__)


def diagnose() -> Iterator[tuple[str, Diagnosis]]:
    """Yield each check's name and result, as they become known."""
    local = {"git": machine.check_git, "data folder": storage.check_data_folder, "database": storage.check_database}
    results = dict(_run(local))
    yield from results.items()
    has_tables = results["database"].can_go_on
    servers = {"redis": machine.check_redis, "mail": machine.check_mail}
    yield from _run(servers | ({"workers": storage.check_workers} if has_tables else {}))

    api = sources.ApiChecks(has_tables)
    yield from _run({"github": api.check_token})
    yield from _run({name: partial(api.check_source, source) for name, source in all_sources().items()})


def _run(checks: Mapping[str, Callable[[], Diagnosis]]) -> Iterator[tuple[str, Diagnosis]]:
    """Run the checks side by side. One that hangs is left behind in a thread that ends with the process."""
    futures = {name: Future[Diagnosis]() for name in checks}
    for name, check in checks.items():
        threading.Thread(target=_attempt, args=(check, futures[name]), daemon=True).start()
    deadline = time.monotonic() + MAX_SECONDS
    for name, future in futures.items():
        try:
            yield name, future.result(max(deadline - time.monotonic(), 0))
        except TimeoutError:
            yield name, failed(f"No answer in {MAX_SECONDS} seconds. Check its address, the network and any proxy.")


def _attempt(check: Callable[[], Diagnosis], future: Future[Diagnosis]) -> None:
    try:
        future.set_result(check())
    except Exception as error:
        log.exception("A check broke off")
        future.set_result(failed(f"The check broke off with {type(error).__name__}. The details are above."))
    finally:
        connection.close()
