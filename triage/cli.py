"""The entry point of `doc-triage` and `manage.py`."""

import atexit
import gc
import os
import sys
from importlib import import_module


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "triage.settings"
    if "--demo" in sys.argv:  # the settings depend on it, and they load before a command sees its flags
        os.environ["TRIAGE_DEMO"] = "1"
    # Each branch imports what it needs: lint checks a pull request in less time than Django takes to start.
    if sys.argv[1:2] == ["lint"]:
        gc.disable()  # it keeps nearly all that it reads, and then exits
        from triage.management import lint

        status = lint.main(sys.argv[2:])
        gc.freeze()  # or Python would search all of that for cycles on its way out
        sys.exit(status)
    gc.set_threshold(100_000)  # starting up makes many small objects and few cycles
    _run_django_command()


def _run_django_command() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from triage.services.database.safeguards import install_safeguards
    from triage.services.database.schema import NewerDatabaseError
    from triage.sources import SourcesError

    try:
        import_module("triage.settings")
    except (ImproperlyConfigured, SourcesError) as error:
        sys.exit(str(error))
    atexit.register(gc.freeze)  # or the interpreter spends a tenth of a second on freeing what is about to go
    install_safeguards()
    try:
        execute_from_command_line()
    except NewerDatabaseError as error:  # from one of Django's own commands
        sys.exit(str(error))
