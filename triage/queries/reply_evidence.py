"""Gather the evidence for a reply. It is read as the thread's own readers would see it, whoever is signed in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from triage.drafts.evidence import Evidence, Link, NamedFix
from triage.models import Item, Repository, User
from triage.models.visibility import Reader, reading_as
from triage.queries.changes import MergeOutlook, merge_outlook
from triage.queries.fix_deliveries import Delivery, deliveries, place_title, sure_places
from triage.queries.likely_fixes import fixing_commit, likely_fixes_of
from triage.queries.named_items import collected
from triage.queries.place_urls import source_url
from triage.queries.redaction import may_see_docs
from triage.records import TextFix
from triage.vocabulary import Status


@dataclass(frozen=True)
class ThreadReader(Reader):
    """Anybody who can read one repository on GitHub: they see that one and the public ones."""

    repository_id: int

    def may_see(self, repository: Repository) -> bool:
        return repository.private is False or repository.id == self.repository_id


class _Fixes(NamedTuple):
    named: list[NamedFix]  # the best evidence of a fix that there is
    merged_pulls: list[Item]  # among them


def evidence_for(items: Sequence[Item], sender: User | None) -> list[Evidence]:
    """Return each item's evidence. The items of one repository share their queries."""
    found: dict[int, Evidence] = {}
    for repository in {item.repository_id for item in items}:
        with reading_as(ThreadReader(signed_in=False, repository_id=repository)):
            some = [item for item in items if item.repository_id == repository]
            lookups = _Lookups(some)
            found |= {item.id: _evidence(item, sender, lookups) for item in some}
    return [found[item.id] for item in items]


class _Lookups:
    """What the evidence of some items is made from, by their keys."""

    def __init__(self, items: list[Item]) -> None:
        issues = [item for item in items if item.kind == "issue"]
        self.reported = {key: places[:1] for key, places in sure_places(issues).items()}
        originals = {item.duplicate_of_id for item in items} - {None}
        self.originals = Item.objects.present().select_related("repository").in_bulk(originals) if originals else {}
        self.fixes = _fixes(issues)
        fixed = [issue for issue in issues if any(fix.merged for fix in self.fixes[issue.id].named)]
        self.deliveries = deliveries({issue: self.fixes[issue.id].merged_pulls for issue in fixed}, self.reported)


def _evidence(item: Item, sender: User | None, lookups: _Lookups) -> Evidence:
    outlook, places = merge_outlook(item), lookups.reported.get(item.id)
    original, fixes = lookups.originals.get(item.duplicate_of_id), lookups.fixes.get(item.id, _Fixes([], []))
    return Evidence(
        thread=item.thread,
        source=item.repository.source,
        status=Status(item.status),
        now=timezone.now(),
        category=item.category,
        sender=sender.handle if sender else "",
        fixes=_superseding(item, outlook) if outlook else tuple(fixes.named),
        conflicts=bool(outlook and outlook.applies == "conflict"),
        superseded=bool(outlook and outlook.superseded),
        is_duplicate=bool(item.duplicate_of_id) and item.status == Status.CAN_CLOSE,
        original=original.ref if original else None,
        passage=Link(place_title(places[0]), source_url(item, places[0])) if places else None,
        new_home=_new_home(item),
        **lookups.deliveries.get(item.id, Delivery())._asdict(),
    )


def _fixes(issues: list[Item]) -> dict[int, _Fixes]:
    names = [name for issue in issues for name in issue.fixed_by]
    commits = {issue.id: fixing_commit(issue) for issue in issues if issue.status == Status.PROBABLY_FIXED}
    names += [name for commit in commits.values() if commit and (name := _pull_named_by(commit))]
    pulls = collected(names, Item.objects.present().select_related("facts"))
    return {issue.id: _best_fixes(issue, commits.get(issue.id), pulls) for issue in issues}


def _best_fixes(issue: Item, commit: TextFix | None, pulls: dict[str, Item]) -> _Fixes:
    if linked := _linked_pulls(issue, pulls):
        merged = [pull for pull in linked if pull.status == Status.MERGED]
        return _Fixes([_named(pull, certain=True) for pull in linked], merged)
    if commit and may_see_docs(commit.repo):
        pull = pulls.get(_pull_named_by(commit))
        if pull and pull.status == Status.MERGED and pull.thread.merge_sha == commit.commit:
            return _Fixes([_named(pull, certain=commit.accepted)], [pull])
        home = Repository.objects.named(commit.repo)
        repo = home.name if home else commit.repo
        return _Fixes([NamedFix(repo=repo, commit=commit.commit, title=commit.subject, certain=commit.accepted)], [])
    if likely := next((fix for fix in likely_fixes_of(issue)[:1] if fix.confident and fix.merged_at), None):
        if likely.pull:
            return _Fixes([_named(likely.pull, certain=False)], [likely.pull])
        named = NamedFix(repo=likely.repository.name, commit=likely.commit, title=likely.title, certain=False)
        return _Fixes([named], [])
    return _Fixes([], [])


def _superseding(pull: Item, outlook: MergeOutlook) -> tuple[NamedFix, ...]:
    """Return what made a pull request's change, if git shows that."""
    if outlook.applied_by:
        return (_named(outlook.applied_by, certain=True),)
    return (NamedFix(repo=pull.repository.name, commit=outlook.applied_in, title=""),) if outlook.applied_in else ()


def _linked_pulls(issue: Item, by_name: dict[str, Item]) -> list[Item]:
    """A backport is the same fix again, so it is named only when its original is not."""
    pulls = sorted((by_name[name] for name in issue.fixed_by if name in by_name), key=lambda pull: pull.created_at)
    return [pull for pull in pulls if not pull.original_id] or pulls


def _pull_named_by(commit: TextFix) -> str:
    """Return the pull request that a squashed commit names at the end of its subject, as in "Fix a typo (#12)"."""
    number = commit.subject.rpartition("(#")[2].removesuffix(")")
    return f"{commit.repo}#{number}" if re.fullmatch("[1-9][0-9]{0,8}", number) else ""


def _named(pull: Item, certain: bool) -> NamedFix:
    merged = pull.status == Status.MERGED
    return NamedFix(repo=pull.repository.name, number=pull.number, title=pull.title, merged=merged, certain=certain)


def _new_home(item: Item) -> Link | None:
    source, files = item.repository.source, item.thread.files
    changes_no_docs = item.kind == "pull" and not any(source.is_doc(file.path) for file in files)
    if not (move := source.moved_to) or changes_no_docs or not may_see_docs(move.repo):
        return None
    folder = f"/tree/HEAD/{move.prefix}" if move.prefix else ""
    return Link(f"{move.repo}/{move.prefix}".rstrip("/"), f"{settings.GITHUB_SERVER_URL}/{move.repo}{folder}")
