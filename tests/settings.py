"""The product's settings, kept away from the user's data and from GitHub. Only DATABASE_URL passes through."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("TRIAGE_", "GITHUB_")) or name in ("REDIS_URL", "EMAIL_URL"):
        del os.environ[name]
_folder = tempfile.mkdtemp(prefix="doc-triage-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ |= {
    "TRIAGE_DATA_DIR": _folder,
    "GITHUB_API_URL": "http://127.0.0.1:9",
    "GITHUB_SERVER_URL": "http://127.0.0.1:9",
    "OMP_NUM_THREADS": "1",  # each core has a worker of its own
}

from triage.settings import *  # noqa: E402, F403
from triage.settings import ALLOWED_HOSTS, DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # a file, which threads and processes can share
ALLOWED_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
