"""The two runners of the jobs in `triage.services.catalogue`."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
