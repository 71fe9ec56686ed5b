"""The `topics` job: propose topics for a project's next call."""

import hashlib
from collections import defaultdict
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from triage.match import topics
from triage.match.topics import OpenItem, SectionName, group_topics
from triage.models import Item, Place, Repository
from triage.models.items import ItemQuerySet
from triage.models.topics import ProposedTopic, Topic
from triage.queries.agenda import FLAGGED
from triage.queries.blockers import blocked_items
from triage.queries.outcomes import MAIN_PLACES
from triage.queries.topics import MAX_PROPOSALS, on_agenda, since_last_call
from triage.records import Ref
from triage.references import mentioned
from triage.services.database.locks import writing
from triage.status import Conversation
from triage.vocabulary import Category, Status

MAX_CONSIDERED = 2000  # the most recently active
RESTS_FOR = timedelta(days=90)  # after its topic was dropped or settled, unless somebody asks for the call again
OF_SUBSTANCE = (Category.SEMANTIC_ERROR, Category.CLARIFICATION, Category.NEW_CONTENT)
NOT_FOR_A_CALL = (Status.PARKED, Status.DRAFT, Status.NEEDS_INFO, Status.PROBABLY_FIXED, Status.CAN_CLOSE)


def propose_topics(source_name: str) -> None:
    project = Repository.objects.get(source_name=source_name).project
    repositories = list(Repository.objects.active().filter(project=project))
    landed = {each.item.id: bool(each.landed_at) for each in blocked_items(project)}
    considered = _considered(project, repositories, [key for key in landed if landed[key]])
    rows = list(considered.values_list("id", "changed_at")[:MAX_CONSIDERED])
    settings = [(each.private, each.source.working_group) for each in repositories]
    stamp = hashlib.sha256(repr((topics.VERSION, rows, landed, settings)).encode()).hexdigest()
    if ProposedTopic.objects.filter(project=project, stamp=stamp).exists():
        return
    groups = group_topics(_open_items([key for key, _ in rows], landed))[:MAX_PROPOSALS]
    with writing():
        ProposedTopic.objects.filter(project=project).delete()
        for rank, group in enumerate(groups):
            ProposedTopic.objects.create(
                project=project, title=group.title, why=group.why, rank=rank, order=group.keys, stamp=stamp
            ).items.set(group.keys)


def _considered(project: str, repositories: list[Repository], unblocked: list[int]) -> ItemQuerySet:
    """Return the open items that may need the group, and that no topic has."""
    with_group = [each for each in repositories if each.source.working_group]
    needs_consent = Q(status=Status.READY_TO_MERGE, repository__in=with_group) & ~Q(category=Category.NOT_DOCS)
    of_substance = Q(category__in=OF_SUBSTANCE, original=None) & ~Q(status__in=NOT_FOR_A_CALL)
    of_substance &= Q(repository__in=with_group or repositories)  # an implementation's tracker is not the group's
    ours = Topic.objects.filter(project=project)
    taken = Q(id__in=on_agenda(project).values("id")) | since_last_call(project, "changed_at")
    resting = Q(id__in=ours.filter(changed_at__gt=timezone.now() - RESTS_FOR, items__isnull=False).values("items"))
    items = Item.objects.present().open().awake().filter(repository__in=repositories)
    items = items.filter(FLAGGED | Q(id__in=unblocked) | (needs_consent | of_substance) & ~resting)
    return items.exclude(id__in=ours.filter(taken, items__isnull=False).values("items")).order_by("-updated_at", "id")


def _open_items(keys: list[int], landed: dict[int, bool]) -> list[OpenItem]:
    found = Item.objects.filter(id__in=keys).order_by("id")
    items = list(found.select_related("facts").prefetch_related("repository"))
    by_ref = {(name, item.number): item.id for item in items for name in item.repository.aliases}
    flagged, sections = set(found.filter(FLAGGED).values_list("id", flat=True)), _sections(items)

    def keys_of(refs: set[Ref]) -> set[int]:
        return {key for ref in refs if (key := by_ref.get((ref.repo.lower(), ref.number)))}

    def open_item(item: Item) -> OpenItem:
        thread, source = item.thread, item.repository.source
        posts = Conversation(thread, source).posts
        named = {ref for text in (thread.body, *(post.body for post in posts)) for ref in mentioned(text, thread.repo)}
        same_fix = keys_of({*map(Ref.parse, item.fixes)}) | {item.duplicate_of_id, item.original_id}
        return OpenItem(
            key=item.id,
            kind=thread.kind,
            title=thread.title,
            body=thread.body,
            sections=frozenset(sections[item.id]),
            same_fix=frozenset(filter(None, same_fix)),
            mentions=frozenset(keys_of(named)),
            people=frozenset(filter(None, [thread.author, *(post.author for post in posts)])),
            priority=item.priority,
            flagged=item.id in flagged,
            approved=item.status == Status.READY_TO_MERGE and source.working_group,
            blocked=landed.get(item.id) is False,
            unblocked=landed.get(item.id) is True,
        )

    return [open_item(item) for item in items]


def _sections(items: list[Item]) -> dict[int, set[SectionName]]:
    """Return each item's main sections. One in another source's private docs is left out, as it may become a title."""
    public = set(Repository.objects.filter(private=False).values_list("source_name", flat=True))
    homes, sections = {item.id: item.repository.source_name for item in items}, defaultdict(set)
    for place in Place.objects.filter(MAIN_PLACES, item__in=items):
        if place.section and (place.repo in public or place.repo == homes[place.item_id]):
            sections[place.item_id].add(SectionName(place.repo, place.path, place.section))
    return sections
