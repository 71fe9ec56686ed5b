"""The two runners of the jobs in `triage.services.jobs.kinds`. Importing either sets Django up."""

import os

import django

from triage.services.database.safeguards import install_safeguards

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
install_safeguards()
django.setup()
