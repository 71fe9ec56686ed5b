import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
application = get_wsgi_application()

# Load the views now, and exempt all that is loaded from garbage collection, whose full pass would stall a request.
import_module(settings.ROOT_URLCONF)
gc.freeze()
