"""The WSGI application that the web server loads."""

import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from triage.services.database.safeguards import install_safeguards

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
install_safeguards()
application = get_wsgi_application()

# Load the views now, and exempt all that is loaded from garbage collection, whose full pass would stall a request.
import_module(settings.ROOT_URLCONF)
gc.freeze()
# A page makes thousands of objects. By default each 700 start a collection, and one of 50,000 would stall a request.
gc.set_threshold(5_000)


@receiver(connection_created)
def enlarge_sqlite_cache(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Give SQLite more memory in the web server only: pages count over whole indexes, and jobs do not."""
    if connection.vendor == "sqlite":
        connection.connection.executescript("PRAGMA cache_size=-32000; PRAGMA mmap_size=268435456")
