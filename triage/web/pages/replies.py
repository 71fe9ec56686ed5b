"""Replying from the browser: to one item or to many, and the outbox in which the replies can be followed."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.contrib import messages
from django.db.models import Q, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from triage.models import Item
from triage.models.items import with_repositories
from triage.models.replies import UNDO_TIME, Reply
from triage.queries.likely_fixes import likely_fixes_prefetch
from triage.queries.outbox import shown_replies
from triage.queries.queue import Queue
from triage.services.database.locks import writing
from triage.services.items.overruling import STATUS_FIELDS, decided_since, last_decision_id
from triage.services.replies import outbox
from triage.services.replies.outbox import Outgoing, ReplyError, ThreadChanged
from triage.web.auth.guards import maintainer, maintainer_required, refuse
from triage.web.display.composer import composers_for, draft_in, signing
from triage.web.display.queue_urls import with_query
from triage.web.display.reply_review import review_card
from triage.web.display.template_tags import short_ref
from triage.web.forms.answers import NeedsConsent, ask, done, go_to
from triage.web.forms.colleagues import last_seen, require_consent
from triage.web.forms.faults import filter_in_words, in_words

MAX_REVIEWED = 50
MAX_LISTED = 50
DRAFTED_FROM = (*STATUS_FIELDS, "reject_fix", "category", "add_place", "remove_place")
KEYS, BATCHES = TypeAdapter(list[Annotated[int, Field(ge=1, lt=2**63)]]), TypeAdapter(list[UUID])
MOMENT: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)


@require_safe
@never_cache
@maintainer_required
def show(request: HttpRequest) -> HttpResponse:
    replies = shown_replies().select_related("item__repository", "user")
    others = set(Reply.State) - {Reply.State.POSTED, Reply.State.DRY_RUN}  # this way round, for the index of the order
    finished = replies.exclude(state__in=others).order_by("-created_at", "-id")
    lists = {"stuck": list(replies.stuck()), "waiting": list(replies.waiting()), "finished": finished[:MAX_LISTED]}
    return render(request, "replies/outbox.html", lists)


@require_safe
@maintainer_required
def banner(request: HttpRequest) -> HttpResponse:
    return render(request, "replies/banner.html")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@maintainer_required
def review(request: HttpRequest) -> HttpResponse:
    """Show the drafts of the items of a list of the queue, or of those that `item` names."""
    try:
        keys = KEYS.validate_python(
            [value.partition(":")[0] for value in (request.POST or request.GET).getlist("item")]
        )
        queue = Queue.parse(request.GET)
    except ValidationError as error:
        return refuse(request, filter_in_words(error))
    if request.method == "POST":  # the queue's selection
        return go_to(request, with_query(request.path, {"item": keys}))
    last_decision = last_decision_id()
    items = Item.objects.present().filter(id__in=keys).order_by("-created_at") if keys else queue.ordered()
    unsent = items.exclude(id__in=Reply.objects.waiting().values("item"))
    user, first = maintainer(request), with_repositories(unsent[:MAX_REVIEWED])
    prefetch_related_objects(first, "facts", "analysis", "decisions", "replies", "merge_check", likely_fixes_prefetch())
    cards = sorted(map(review_card, composers_for(first, user)), key=lambda card: not card.ticked)
    context = {"cards": cards, "more": unsent.count() - len(cards), "last_decision": last_decision, **signing(user)}
    return render(request, "replies/review.html", context | {"can_post": any(not c.composer.why_not for c in cards)})


@require_POST
@maintainer_required
def send(request: HttpRequest) -> HttpResponse:
    user, form = maintainer(request), request.POST
    try:
        with writing():
            if form.get("signature", "") != outbox.signature_of(user):
                raise ThreadChanged("The line that names the sender has changed since this page showed it.")
            outgoing = _outgoing(form)
            unseen = decided_since(user, [each.item.id for each in outgoing], DRAFTED_FROM, last_seen(form))
            require_consent(unseen, "Post anyway", form.getlist("reply_to"), "reply_to")
            replaced = KEYS.validate_python(form.getlist("replaces"))
            if earlier := list(
                Reply.objects.stuck().filter(id__in=replaced, item__in=[each.item for each in outgoing])
            ):
                outbox.cancel(earlier)
            replies = outbox.send(user, outgoing)
    except NeedsConsent as question:
        return ask(request, question)
    except (ValidationError, ReplyError) as error:
        return _refused(request, error)
    waiting = {str(reply.batch) for reply in replies if reply.state == Reply.State.WAITING}
    messages.success(request, _summary(replies), extra_tags=f"recall:{','.join(waiting)}" if waiting else "")
    if "review" in form:
        return go_to(request, reverse("replies"))
    return done(request, undo=",".join(waiting), undoAt=reverse("cancel-replies"))


@require_POST
@maintainer_required
def cancel(request: HttpRequest) -> HttpResponse:
    """Cancel whole batches, or single replies."""
    try:
        batches = BATCHES.validate_python(request.POST["batches"].split(",") if "batches" in request.POST else [])
        wanted = Q(batch__in=batches) | Q(id__in=KEYS.validate_python(request.POST.getlist("reply")))
        replies = list(Reply.objects.filter(wanted).exclude(state=Reply.State.CANCELLED))
        cancelled = outbox.cancel(replies)
    except (ValidationError, ReplyError) as error:
        return _refused(request, error)
    late = len(replies) - sum(reply.state == Reply.State.CANCELLED for reply in cancelled)
    what = f"the reply to {short_ref(cancelled[0].item)}" if len(cancelled) == 1 else f"{len(cancelled)} replies"
    if late:
        messages.warning(request, f"Stopped {what}, but {late} had already reached GitHub.")
    else:
        messages.success(request, f"Cancelled {what}. Nothing was posted.")
    return done(request, undo="")


def _outgoing(form: QueryDict) -> list[Outgoing]:
    keys = KEYS.validate_python(form.getlist("reply_to"))
    items = Item.objects.in_bulk(keys)
    if not keys or len(items) != len(set(keys)):
        raise ReplyError("Some of these items are unknown. Reload the page." if keys else "Tick a reply first.")
    return [
        Outgoing(items[key], draft_in(form, f"-{key}"), MOMENT.validate_python(form.get(f"seen-{key}"))) for key in keys
    ]


def _summary(replies: list[Reply]) -> str:
    subject = short_ref(replies[0].item) if len(replies) == 1 else f"{len(replies)} replies"
    if all(reply.state == Reply.State.DRY_RUN for reply in replies):
        return f"{subject}: recorded as a dry run. Nothing goes to GitHub."
    if all(reply.state == Reply.State.POSTED for reply in replies):
        return f"{subject}: this has been posted already."
    verb = "posting and closing" if all(reply.closes for reply in replies) else "posting"
    return f"{subject}: {verb} in {UNDO_TIME.seconds} seconds."


def _refused(request: HttpRequest, error: ValidationError | ReplyError) -> HttpResponse:
    return refuse(request, in_words(error), 409 if isinstance(error, ThreadChanged) else 400)


urlpatterns = [
    path("replies", show, name="replies"),
    path("replies/banner", banner, name="replies-banner"),
    path("replies/review", review, name="review-replies"),
    path("replies/send", send, name="send-replies"),
    path("replies/cancel", cancel, name="cancel-replies"),
]
