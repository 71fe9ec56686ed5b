import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
application = get_wsgi_application()

# Load the views now, and exempt all that is loaded from garbage collection, whose full pass would stall a request.
import_module(settings.ROOT_URLCONF)
gc.freeze()


@receiver(connection_created)
def read_from_memory(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Pages count over whole indexes. Jobs do not, so their memory need not grow with the database."""
    if connection.vendor == "sqlite":
        connection.connection.executescript("PRAGMA cache_size=-32000; PRAGMA mmap_size=268435456")
