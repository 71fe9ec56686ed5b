"""A maintainer's subscription, an admin's mailing lists, and the pages behind the links in mails."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import ValidationError

from triage.digest.schedule import next_time
from triage.models import User
from triage.models.digests import Subscription, Weekday
from triage.models.sources import all_sources
from triage.queries.workload import CATEGORIES
from triage.services.people import subscriptions
from triage.services.people.subscriptions import SubscriptionError, SubscriptionRequest
from triage.web.auth.guards import maintainer, maintainer_required
from triage.web.forms.answers import tell_saved
from triage.web.forms.faults import PlainWords, fault_in_words
from triage.web.pages.digest import digest_page

page_or_form = require_http_methods(["GET", "HEAD", "POST"])


class SubscriptionForm(PlainWords, forms.Form):
    address = forms.EmailField(error_messages={"invalid": subscriptions.ONE_ADDRESS})
    projects = forms.MultipleChoiceField(
        choices=lambda: {project: project for project in all_sources().projects},
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    categories = forms.MultipleChoiceField(
        choices={category: category.label for category in CATEGORIES},
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    paths = forms.CharField(
        widget=forms.Textarea({"rows": 2, "placeholder": "docs/how-to"}),
        required=False,
        help_text="Files or folders of the docs, or links to them on GitHub, one a line. Leave it empty to get all.",
    )
    weekday = forms.ChoiceField(choices={day: day.label for day in Weekday})
    time_zone = forms.ChoiceField(choices=lambda: {zone: zone for zone in subscriptions.time_zones().values()})

    def save_for(self, user: User | None) -> Subscription | None:
        if not self.is_valid():
            return None
        lines = [line for line in self.cleaned_data["paths"].splitlines() if line.strip()]
        given = self.cleaned_data | {"paths": lines}
        try:
            return subscriptions.subscribe(user, SubscriptionRequest.model_validate(given))
        except ValidationError as error:
            for fault in error.errors():
                self.add_error(str(fault["loc"][0]), fault_in_words(fault))
        except SubscriptionError as error:
            self.add_error("address", str(error))
        return None


@maintainer_required
@page_or_form
def mine(request: HttpRequest) -> HttpResponse:
    user = maintainer(request)
    own = Subscription.objects.filter(user=user)
    if "end" in request.POST:
        tell_saved(request, "You are unsubscribed.", changed=own.filter(ended_at=None).exists())
        subscriptions.end(own)
        return redirect("subscription")
    subscription = own.first()
    form = _form(request, subscription or Subscription(address=user.email))
    if saved := form.save_for(user):
        _say_saved(request, saved, subscription)
        return redirect("subscription")
    return _form_page(request, "subscription", form, subscription)


@maintainer_required
@page_or_form
def lists(request: HttpRequest, key: int | None = None) -> HttpResponse:
    if not maintainer(request).is_staff:
        raise PermissionDenied("Only an admin manages mailing lists.")
    subscription = None if key is None else get_object_or_404(Subscription.objects.lists(), id=key)
    if subscription and "end" in request.POST:
        subscriptions.remove_list(subscription)
        messages.success(request, f"{subscription.address} is removed.")
        return redirect("mailing-lists")
    form = _form(request, subscription or Subscription())
    form.fields["address"].disabled = subscription is not None
    if saved := form.save_for(None):
        _say_saved(request, saved, subscription)
        return redirect("mailing-lists")
    rows = [] if subscription else [(each, subscriptions.warnings(each)) for each in Subscription.objects.lists()]
    return _form_page(request, "lists", form, subscription, lists=rows)


# The secret in these two links stands in for a session and a CSRF token. A GET only asks: scanners follow links.
@login_not_required
@csrf_exempt
@never_cache
@page_or_form
def unsubscribe(request: HttpRequest, secret: str) -> HttpResponse:
    linked = Subscription.objects.filter(unsubscribe_secret=secret)
    if request.method == "POST":
        subscriptions.end(linked)
    return _link_page(request, "unsubscribe", linked.first())


@login_not_required
@csrf_exempt
@never_cache
@page_or_form
def confirm(request: HttpRequest, secret: str) -> HttpResponse:
    if request.method == "POST":
        subscriptions.confirm(secret)
    return _link_page(request, "confirm", Subscription.objects.live().filter(confirm_secret=secret).first())


def _form(request: HttpRequest, subscription: Subscription) -> SubscriptionForm:
    initial = model_to_dict(subscription, list(SubscriptionForm.base_fields)) | {"paths": "\n".join(subscription.paths)}
    return SubscriptionForm(request.POST if request.method == "POST" else None, initial=initial, label_suffix="")


def _form_page(
    request: HttpRequest, template: str, form: SubscriptionForm, subscription: Subscription | None, **more: Any
) -> HttpResponse:
    due_at = subscription and next_time(subscription, timezone.now())
    status = 400 if form.errors else 200
    warnings = subscriptions.warnings(subscription) if subscription and not subscription.ended_at else []
    context = {"form": form, "subscription": subscription, "due_at": due_at, "warnings": warnings}
    return digest_page(request, template, status, **context, **more)


def _say_saved(request: HttpRequest, saved: Subscription, before: Subscription | None) -> None:
    if saved.state == "unconfirmed":
        messages.success(request, f"Saved. Confirm it by the link mailed to {saved.address}.")
    else:
        tell_saved(request, "Saved.", changed=not before or model_to_dict(before) != model_to_dict(saved))


def _link_page(request: HttpRequest, template: str, subscription: Subscription | None) -> HttpResponse:
    context = {"subscription": subscription}
    return render(request, f"digest/pages/{template}.html", context, status=200 if subscription else 404)


urlpatterns = [
    path("digest/subscription", mine, name="subscription"),
    path("digest/lists", lists, name="mailing-lists"),
    path("digest/lists/<int:key>", lists, name="mailing-list"),
    path("digest/unsubscribe/<slug:secret>", unsubscribe, name="unsubscribe"),
    path("digest/confirm/<slug:secret>", confirm, name="confirm-subscription"),
]
