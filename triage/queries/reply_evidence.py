"""Gather the evidence for a reply. It is read as the thread's own readers would see it, whoever is signed in."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils import timezone

from triage.doctree.inverted_index import whole_terms_of
from triage.drafts.evidence import Evidence, Link, NamedFix
from triage.locate.shared_words import TALK
from triage.models import Item, Passage, Place, Repository, Section, User
from triage.models.sources import all_sources
from triage.models.visibility import Reader, reading_as, visible_places
from triage.queries.changes import MergeOutlook, merge_outlook
from triage.queries.likely_fixes import fixing_commit, likely_fixes_of
from triage.queries.named_items import collected
from triage.queries.place_urls import source_url
from triage.queries.redaction import may_see_docs
from triage.queries.related import SWEEPING
from triage.queries.releases import delivery_of
from triage.vocabulary import Status


@dataclass(frozen=True)
class ThreadReader(Reader):
    """Anybody who can read one repository on GitHub: they see that one and the public ones."""

    repository_id: int

    def may_see(self, repository: Repository) -> bool:
        return repository.private is False or repository.id == self.repository_id


def evidence_for(item: Item, sender: User | None) -> Evidence:
    with reading_as(ThreadReader(signed_in=False, repository_id=item.repository_id)):
        outlook = merge_outlook(item)
        fixes, pulls = _fixes(item)
        original = Item.objects.present().filter(id=item.duplicate_of_id).first() if item.duplicate_of_id else None
        places = list(item.places.filter(visible_places(), weak=False)[:1]) if item.kind == "issue" else []
        return Evidence(
            thread=item.thread,
            source=item.repository.source,
            status=Status(item.status),
            now=timezone.now(),
            category=item.category,
            sender=sender.handle if sender else "",
            fixes=_superseding(item, outlook) if outlook else tuple(fixes),
            conflicts=bool(outlook and outlook.applies == "conflict"),
            superseded=bool(outlook and outlook.superseded),
            is_duplicate=bool(item.duplicate_of_id) and item.status == Status.CAN_CLOSE,
            original=original.ref if original else None,
            passage=Link(_title(places[0]), source_url(item, places[0])) if places else None,
            new_home=_new_home(item),
            **(_delivery(item, pulls, places) if any(fix.merged for fix in fixes) else {}),
        )


def _fixes(item: Item) -> tuple[list[NamedFix], list[Item]]:
    """Return the best evidence of a fix that there is, and the merged pull requests among it."""
    if item.kind == "pull":
        return [], []
    if pulls := _linked_pulls(item):
        return [_named(pull, certain=True) for pull in pulls], [pull for pull in pulls if pull.status == Status.MERGED]
    commit = fixing_commit(item)
    if commit and may_see_docs(commit.repo) and item.status == Status.PROBABLY_FIXED:
        home = Repository.objects.named(commit.repo)
        if pull := _pull_of(commit.commit, commit.subject, home):
            return [_named(pull, certain=commit.accepted)], [pull]
        repo = home.name if home else commit.repo
        return [NamedFix(repo=repo, commit=commit.commit, title=commit.subject, certain=commit.accepted)], []
    if likely := next((fix for fix in likely_fixes_of(item)[:1] if fix.confident and fix.merged_at), None):
        if likely.pull:
            return [_named(likely.pull, certain=False)], [likely.pull]
        return [NamedFix(repo=likely.repository.name, commit=likely.commit, title=likely.title, certain=False)], []
    return [], []


def _superseding(pull: Item, outlook: MergeOutlook) -> tuple[NamedFix, ...]:
    """Return what made a pull request's change, if git shows that."""
    if outlook.applied_by:
        return (_named(outlook.applied_by, certain=True),)
    return (NamedFix(repo=pull.repository.name, commit=outlook.applied_in, title=""),) if outlook.applied_in else ()


def _linked_pulls(issue: Item) -> list[Item]:
    """A backport is the same fix again, so it is named only when its original is not."""
    if not issue.fixed_by:
        return []
    pulls = sorted(collected(issue.fixed_by, Item.objects.present()).values(), key=lambda pull: pull.created_at)
    return [pull for pull in pulls if not pull.original_id] or pulls


def _pull_of(commit: str, subject: str, home: Repository | None) -> Item | None:
    """Return the pull request that a squashed commit names at the end of its subject, as in "Fix a typo (#12)"."""
    number = subject.rpartition("(#")[2].removesuffix(")")
    if not (home and number.isascii() and number.isdecimal() and len(number) < 10):
        return None
    pull = Item.objects.present().filter(repository=home, number=int(number), status=Status.MERGED).first()
    return pull if pull and pull.thread.merge_sha == commit else None


def _named(pull: Item, certain: bool) -> NamedFix:
    merged = pull.status == Status.MERGED
    return NamedFix(repo=pull.repository.name, number=pull.number, title=pull.title, merged=merged, certain=certain)


def _delivery(item: Item, pulls: list[Item], places: list[Place]) -> dict[str, Any]:
    """Return the release, and the published page if it shows the fix."""
    progress = delivery_of(pulls[0] if len(pulls) == 1 else item)
    return {
        "release": f"{progress.tag} or earlier" if progress.or_earlier else progress.tag or "",
        "unreleased": progress.state == "unreleased",
        "published": _published(_fixed_places(item, pulls, places), progress.state == "released"),
    }


def _fixed_places(issue: Item, pulls: list[Item], reported: list[Place]) -> list[Place]:
    """Return the sections in which the fix can be read, best first. Of a sweeping fix's, only those that fit count."""
    if not pulls:
        return reported
    changed = list(Place.objects.filter(visible_places(), item__in=pulls, weak=False).exclude(section=None))
    sections, subject = {(place.path, place.section) for place in reported}, set(whole_terms_of(issue.title)) - TALK

    def fit(place: Place) -> tuple[bool, int]:
        return (place.path, place.section) in sections, len(subject & set(whole_terms_of(place.section or "")))

    fitting = [place for place in changed if len(changed) <= SWEEPING or any(fit(place))]
    in_changed_file = [place for place in reported if any(place.path == other.path for other in changed)]
    return [
        *sorted(fitting, key=lambda place: (fit(place), len(place.quotes)), reverse=True)[:SWEEPING],
        *in_changed_file,
    ]


def _published(places: list[Place], released: bool) -> Link | None:
    """Docs without releases are published at once. A section that has since been renamed would make a dead link."""
    current = {source.repo for source in all_sources().values() if released or not source.release_tags}
    if not (places := [place for place in places if place.repo in current]):
        return None
    urls = dict(Passage.objects.filter(key__in=[p.passage_key for p in places]).values_list("key", "published_url"))
    for place in places:
        url = urls.get(place.passage_key)
        if url and Section.objects.filter(repo=place.repo, path=place.path, anchor=place.anchor or "").exists():
            return Link(_title(place), url)
    return None


def _title(place: Place) -> str:
    return (place.section or "").rpartition(" > ")[2] or place.path


def _new_home(item: Item) -> Link | None:
    source, files = item.repository.source, item.thread.files
    changes_no_docs = item.kind == "pull" and not any(source.is_doc(file.path) for file in files)
    if not (move := source.moved_to) or changes_no_docs or not may_see_docs(move.repo):
        return None
    folder = f"/tree/HEAD/{move.prefix}" if move.prefix else ""
    return Link(f"{move.repo}/{move.prefix}".rstrip("/"), f"{settings.GITHUB_SERVER_URL}/{move.repo}{folder}")
