"""The entry point of `doc-triage` and `manage.py`."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from triage.services.database.safeguards import install_safeguards
from triage.services.database.schema import NewerDatabaseError
from triage.sources import SourcesError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "triage.settings"
    if "--demo" in sys.argv:  # the settings depend on it, and they load before a command sees its flags
        os.environ["TRIAGE_DEMO"] = "1"
    try:
        import_module("triage.settings")
    except (ImproperlyConfigured, SourcesError) as error:
        sys.exit(str(error))
    install_safeguards()
    try:
        execute_from_command_line()
    except NewerDatabaseError as error:  # from one of Django's own commands
        sys.exit(str(error))
