"""Combine items' facts, analysis and decisions, and write the result: their columns, places and assignments."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Prefetch
from django.utils import timezone

from triage.models import Assignment, Decision, FixLink, Item, Place, Repository, User
from triage.models.analysis import LOCATION, passage_key
from triage.models.decisions import latest
from triage.models.items import ItemQuerySet
from triage.models.matches import MatchRequest
from triage.models.sources import reload_sources
from triage.records import Ref
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.items import derived_columns, fix_links
from triage.services.items.duplicates import DuplicateMarks
from triage.services.items.fix_labels import fix_labels
from triage.services.items.fix_links import Key, key_of
from triage.services.items.likely_fixes import request_matching, update_reviews
from triage.services.items.places import effective_places, needs_following
from triage.status import Fix

COLUMNS = [field.attname for field in Item._meta.concrete_fields if not field.primary_key]


def recompute(item_ids: Collection[int]) -> None:
    """Update these items, and those linked to them, in the transaction that changed their facts, analysis or log."""
    with writing():
        reload_sources()  # another process may have found a maintainer since this one's step began
        changed = _load(Item.objects.filter(id__in=item_ids))
        marks = DuplicateMarks(changed.values())
        changed |= _load(Item.objects.filter(id__in=_outdated_originals(changed.values(), marks)))
        _resolve_references(changed.values(), marks)
        affected = fix_links.relink(list(changed.values())) | set(changed)
        claims = fix_links.touching(affected)
        known = changed | _load(Item.objects.numbered((affected | fix_links.ends(claims)) - set(changed)))
        linked = _LinkedFixes(claims, known)
        labels_before = {key: fix_labels(known[key], known) for key in affected & set(known)}
        to_save = []
        for key in sorted(affected & set(known)):
            item, before = known[key], _column_values(known[key])
            derived_columns.set_columns(item, linked.fixes_of(item))
            item.fixes = linked.issues_of(item)
            item.fixed_by = [str(fix.pull.ref) for fix in linked.open_or_merged_fixes_of(item)]
            if key in changed or _column_values(item) != before:
                item.changed_at = timezone.now()
                to_save.append(item)
        save_items(to_save)
        for key, before_labels in labels_before.items():
            if fix_labels(known[key], known) != before_labels:
                _analyze_again(known[key])
        _rewrite_places(list(changed.values()))
        _rewrite_assignments(list(changed.values()))
        update_reviews(to_save)
        analyzed = [item for item in changed.values() if not item.analysis_due_at]  # the others come here again
        request_matching(MatchRequest.Step.FINGERPRINT, [(item.id, item.repository_id) for item in analyzed])


def save_items(items: Sequence[Item]) -> None:
    """Insert or overwrite whole rows, which is far quicker than `bulk_update`. Only safe inside `writing`."""
    Item.objects.bulk_create(items, update_conflicts=True, unique_fields=["id"], update_fields=COLUMNS)


class _LinkedFixes:
    """The links that really join a pull request to an issue. A fix is partial if any claim says so."""

    def __init__(self, claims: list[FixLink], known: dict[Key, Item]) -> None:
        self.known = known
        self.names = dict(Repository.objects.values_list("id", "name"))
        self.pulls: dict[Key, dict[Key, bool]] = defaultdict(dict)
        self.issues: dict[Key, set[Key]] = defaultdict(set)
        for claim in claims:
            issue, pull = known.get(claim.issue_key), known.get(claim.pull_key)
            if pull and pull.kind == "pull" and not pull.gone and (not issue or issue.kind == "issue"):
                self.pulls[claim.issue_key][claim.pull_key] = (
                    self.pulls[claim.issue_key].get(claim.pull_key, False) or claim.partial
                )
                self.issues[claim.pull_key].add(claim.issue_key)

    def fixes_of(self, issue: Item) -> list[Fix]:
        return [
            Fix(pull=self.known[key].thread, standing=derived_columns.status_of(self.known[key])[0], partial=partial)
            for key, partial in sorted(self.pulls[key_of(issue)].items())
        ]

    def open_or_merged_fixes_of(self, issue: Item) -> list[Fix]:
        return [fix for fix in self.fixes_of(issue) if fix.pull.state != "closed"]

    def issues_of(self, pull: Item) -> list[str]:
        return [str(Ref(self.names[repository], number)) for repository, number in sorted(self.issues[key_of(pull)])]


def _load(items: ItemQuerySet) -> dict[Key, Item]:
    decisions = Prefetch("decisions", Decision.objects.select_related("user"))
    loaded = items.select_related("facts", "analysis").prefetch_related("repository", decisions)
    return {key_of(item): item for item in loaded}


def _column_values(item: Item) -> list[Any]:
    return [getattr(item, column) for column in COLUMNS]


def _outdated_originals(items: Iterable[Item], marks: DuplicateMarks) -> set[int]:
    """Return the items whose own mark starts or stops counting, because these items close or open a ring."""
    originals = set()
    for item in items:
        originals.update(marks.chain(item))
        if former := item.duplicate_of:
            originals.update([former, *marks.chain(former)])
    return {original.id for original in originals if original.duplicate_of != marks.original_of(original)}


def _resolve_references(items: Iterable[Item], marks: DuplicateMarks) -> None:
    """Set each item's owner and original. Decisions hold their names, which mean the same in any database."""
    for item in items:
        decided = latest(item.decisions.all())
        item.owner = User.objects.filter(username=decided["owner"].value).first() if "owner" in decided else None
        item.duplicate_of = marks.original_of(item)


def _rewrite_places(items: list[Item]) -> None:
    repositories = Repository.objects.by_name()
    Place.objects.filter(item__in=items).delete()
    Place.objects.bulk_create(
        Place(item=item, rank=rank, source=source, passage_key=passage_key(place), **LOCATION.dump_python(place))
        for item in items
        for rank, (place, source) in enumerate(effective_places(item, repositories))
    )
    for item in items:
        if not item.analysis_due_at and needs_following(item, repositories):
            _analyze_again(item)


def _analyze_again(item: Item) -> None:
    Item.objects.filter(id=item.id).update(analysis_due_at=timezone.now())
    jobs.request("analyze", item.repository.source_name)


def _rewrite_assignments(items: list[Item]) -> None:
    Assignment.objects.filter(item__in=items).delete()
    Assignment.objects.bulk_create(
        Assignment(item=item, handle=handle)
        for item in items
        for handle in {login.lower() for login in item.assignees} | ({item.owner.handle} if item.owner else set())
    )
