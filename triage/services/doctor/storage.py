"""Check the data folder, the database, and what the database says of the workers."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile

from django.conf import settings
from django.db import Error, connection

from triage.models.sources import reload_sources
from triage.queries.health import health
from triage.services.database.schema import NewerDatabaseError, has_pending_migrations
from triage.services.database.snapshots import snapshot_folder
from triage.services.doctor.diagnosis import Diagnosis, failed, fine, warning

MIN_FREE_GIGABYTES = 5


def check_data_folder() -> Diagnosis:
    folder = settings.DATA_DIR
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        return failed(f"{folder} cannot be written to: {error.strerror}. Check its owner, or set TRIAGE_DATA_DIR.")
    free = shutil.disk_usage(folder).free / 1e9
    if free < MIN_FREE_GIGABYTES:
        return warning(f"{folder} has only {free:.1f} GB free, which the mirrors of large sources may use up.")
    return fine(f"{folder} has {free:,.0f} GB free.")


def check_database() -> Diagnosis:
    """Also load the sources that are kept in it, if its tables are this release's."""
    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite and not Path(connection.settings_dict["NAME"]).exists():
        return fine("There is none yet. The first `up` or `sync` makes it.")
    try:
        if has_pending_migrations():
            return warning("It is empty or from an older release. The next `up`, `sync` or `migrate` upgrades it.")
        if is_sqlite and (damage := _sqlite_damage()):
            raise Error(damage)
        reload_sources()
    except NewerDatabaseError as error:
        return failed(str(error))
    except Error as error:
        if is_sqlite:
            advice = f"Move the file aside, then put back a snapshot from {snapshot_folder()} or restore a backup."
            return failed(f"{connection.settings_dict['NAME']} cannot be read: {error}. {advice}")
        return failed(f"{str(error).splitlines()[0].rstrip('.')}. Check DATABASE_URL, and that PostgreSQL is running.")
    return fine(f"{connection.display_name} answers, and has this release's tables.", can_go_on=True)


def _sqlite_damage() -> str:
    with connection.cursor() as cursor:
        (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
    return "" if verdict == "ok" else str(verdict)


def check_workers() -> Diagnosis:
    now = health()
    if faults := now.site_faults:
        return warning(f"The {faults[0].name} job failed: {faults[0].error}")
    if now.worker_running:
        return fine("A worker has been at work in the last minutes.")
    advice = "Start Celery's workers and beat." if settings.REDIS_URL else "`up` starts one."
    return warning(f"None is running, so the data is not kept current. {advice}")
