"""Recognize a form that is sent again, as by reloading the page that answered it.

Most forms redirect instead. Those that answer with a secret cannot, since they would have to store it on the way.
"""

from django.conf import settings
from django.http import HttpRequest

from triage.services.people import rate_counters


def is_resubmission(request: HttpRequest) -> bool:
    """Record this POST, and return whether it came before. Each showing of a form has a CSRF token of its own."""
    form = f"form of {request.user.pk} to {request.path}: {request.POST.urlencode()}"
    return rate_counters.increment(rate_counters.Counter(form, 1, settings.SESSION_COOKIE_AGE)) > 0
