"""What a team leaves in the database, so that no page of `benchmarks.pages` is empty. It is drawn with a fixed seed."""

import random
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from triage.digest.delivery import send_now
from triage.models import Decision, Item, Place, Repository, User
from triage.models.calls import Call
from triage.models.patches import IssuePatch, PassageEdit
from triage.models.replies import Reply
from triage.models.sources import AddedSource, SourceProposal, all_sources
from triage.models.topics import CallOutcome, Topic, TopicEdit
from triage.queries.defects import linted_repos, tip_defects
from triage.services.calls.outcomes import NewOutcome, record_outcome
from triage.services.calls.topic_log import replay
from triage.services.calls.topics import add_note, add_topic
from triage.services.items.decide import Changes, decide
from triage.services.patches import making, picking
from triage.services.people.saved_views import save_view
from triage.services.people.subscriptions import SubscriptionRequest, subscribe

ADMIN = "benchmark"
TOPICS_A_CALL = 6
OUTCOMES = [
    NewOutcome(kind="agreed", sentence="Say which error is returned.", owner=ADMIN),
    NewOutcome(kind="needs_information", sentence="Ask for an example."),
    NewOutcome(kind="deferred", until="4.0"),
]
draw = random.Random(0)


def on_items() -> None:
    """Decide on an item in ten, and on a third of the open ones. Reply to one in fifty."""
    admin = User.objects.create_user(ADMIN, "benchmark@example.org", is_staff=True)
    every, still_open = (
        list(items.order_by("id")) for items in (Item.objects.counted(), Item.objects.counted().open())
    )
    for changes in ({"category": "clarification"}, {"note": "Ask the editor."}):
        decide(admin, draw.sample(every, min(len(every) // 20, 500)), Changes.model_validate(changes))
    for changes in ({"priority": "high"}, {"owner": ADMIN}, {"category": "semantic_error"}, {"snooze": "activity"}):
        decide(admin, draw.sample(still_open, min(len(still_open) // 12, 500)), Changes.model_validate(changes))
    Decision.objects.update(created_at=F("created_at") - timedelta(days=30))
    Reply.objects.bulk_create(
        Reply(item=item, user=admin, body="Thank you.", action="comment", state="posted", seen_at=item.updated_at)
        for item in draw.sample(every, len(every) // 50)
    )
    Reply.objects.update(created_at=timezone.now() - timedelta(days=1))


def in_calls(calls: int) -> None:
    """Hold so many weekly calls for each project, and list the topics of the next."""
    admin = User.objects.get(username=ADMIN)
    for project in all_sources().projects:
        issues = list(Item.objects.counted().open().filter(kind="issue", repository__project=project).order_by("id"))
        draw.shuffle(issues)
        for weeks_ago in range(calls, -1, -1):
            chosen, issues = issues[:TOPICS_A_CALL], issues[TOPICS_A_CALL:]
            topics = [add_topic(admin, project, [issue])[0] for issue in chosen]
            for topic in topics:
                add_note(admin, topic, "Two implementations differ here.")
            if weeks_ago:
                _settle(admin, project, topics, weeks_ago)


def _settle(admin: User, project: str, topics: list[Topic], weeks_ago: int) -> None:
    held_at = timezone.now() - timedelta(weeks=weeks_ago)
    for topic in topics:
        record_outcome(admin, topic, draw.choice(OUTCOMES))
    TopicEdit.objects.filter(topic__in=topics).update(created_at=held_at)
    CallOutcome.objects.filter(topic__in=topics).update(created_at=held_at, done_at=held_at if weeks_ago > 4 else None)
    Call.objects.create(project=project, user=admin, held_at=held_at)
    replay(topics)


def on_the_rest() -> None:
    admin = User.objects.get(username=ADMIN)
    _make_patches(admin)
    save_view(admin, "Errors", "category=semantic_error")
    subscribe(admin, SubscriptionRequest(address=admin.email))
    subscribe(None, SubscriptionRequest(address="docs@example.org"))
    for _ in range(3):
        send_now("docs@example.org")
    keys = {"project": all_sources().projects[0]}
    AddedSource.objects.create(repo="example/added", keys=keys, added_by=ADMIN)
    SourceProposal.objects.create(asked_for="example/proposed", repo="example/proposed", keys=keys)


def _make_patches(admin: User) -> None:
    at_tip = Q(rank=0, weak=False, start_line__isnull=False, item__kind="issue", item__state="open")
    for docs in Repository.objects.filter(source_name__in=linted_repos()):
        place = Place.objects.filter(at_tip, repo=docs.source_name).order_by("id").first()
        repairable = list(tip_defects([docs.source_name]).exclude(right=None).order_by("id")[:10])
        if not (place and repairable):
            continue
        lines = range(place.start_line, place.end_line + 1)
        edit = picking.begin_edit(admin, docs, place.path, lines, place.commit, place.item)
        making.patch_picks(docs.source_name)
        edit.refresh_from_db()
        picking.save_edit(edit, f"{edit.text}\n\nOne more sentence.")
        [bundle] = picking.pick(admin, [edit, *repairable])
        picking.describe_commit(bundle, "", "Benchmark", admin.email)
        making.patch_picks(docs.source_name)
    _give_issues_patches()


def _give_issues_patches() -> None:
    """Few real issues have one, so those that were tried for one get an edit's."""
    made = PassageEdit.objects.exclude(diff=b"").values("diff", "replacements_json", "made_message")[0]
    IssuePatch.objects.update(**made)
