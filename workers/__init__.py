"""The two runners of the jobs in `triage.services.jobs.kinds`."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
