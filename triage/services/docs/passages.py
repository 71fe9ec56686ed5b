"""The job that reads each place's lines from git, with what rendering needs, their last change and who to ask."""

import time
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from triage import caches
from triage.doctree.excerpts import Excerpts
from triage.git.blame import read_log
from triage.git.mirror import Mirror
from triage.models import Analysis, Passage, Place
from triage.models.analysis import text_fix_key
from triage.models.sources import all_sources
from triage.records import TextFix
from triage.render import Definitions, FileContexts, PassageContext
from triage.services import jobs
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading

MAX_STEP_PLACES = 1000
MAX_STEP_SECONDS = 5
_readers_by_repo: dict[str, "_PassageReader"] = {}
caches.on_empty(_readers_by_repo.clear)


class _PlaceRow(NamedTuple):
    passage_key: str
    commit: str
    path: str
    start_line: int
    end_line: int
    anchor: str | None
    item__state: str
    item__kind: str
    is_stored: bool  # by a release that stored no context


def fill_passages(source_name: str) -> jobs.RunAgain | None:
    mirror = mirror_of(all_sources()[source_name])
    if not mirror.exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    passages: dict[str, Passage] = {}
    fixes = _text_fixes()
    with reading(mirror):
        places, tip = _places_without_passage(mirror), mirror.tip()
        for place in places:
            if place.passage_key not in passages:
                passages[place.passage_key] = _reader(mirror, tip).passage(place)
            if time.monotonic() > deadline:
                break
        for key, fix in _fixes_without_passage(mirror, fixes).items():
            passages[key] = _reader(mirror, tip).fixed_passage(fix)
    Passage.objects.bulk_create(
        passages.values(), update_conflicts=True, unique_fields=["key"], update_fields=["context"]
    )
    left = [place for place in places if place.passage_key not in passages]
    if left or len(places) == MAX_STEP_PLACES:
        return jobs.RunAgain(background=(left or places[-1:])[0].item__state != "open")
    Passage.objects.exclude(key__in=Place.objects.values("passage_key")).exclude(key__in=fixes).delete()
    return None


def _places_without_passage(mirror: Mirror) -> list[_PlaceRow]:
    """Return places without a passage whose commit is mirrored: open items first, then as git reads fastest."""
    waiting = Place.objects.filter(repo=mirror.source.repo).exclude(passage_key="")
    waiting = waiting.exclude(Exists(Passage.objects.filter(key=OuterRef("passage_key"), context__isnull=False)))
    waiting = waiting.annotate(is_stored=Exists(Passage.objects.filter(key=OuterRef("passage_key"))))
    order = ("-item__state", "item__kind", "path", "item__number")
    places: list[_PlaceRow] = []
    present: dict[str, bool] = {}
    for row in waiting.order_by(*order).values_list(*_PlaceRow._fields).iterator():
        place = _PlaceRow._make(row)
        if place.commit not in present:
            present[place.commit] = bool(mirror.resolve(place.commit))
        if present[place.commit]:
            places.append(place)
        if len(places) == MAX_STEP_PLACES:
            break
    return places


def _text_fixes() -> dict[str, TextFix]:
    analyses = Analysis.objects.filter(text_fix_json__isnull=False).only("text_fix_json")
    return {text_fix_key(fix): fix for analysis in analyses if (fix := analysis.text_fix)}


def _fixes_without_passage(mirror: Mirror, fixes: dict[str, TextFix]) -> dict[str, TextFix]:
    read = set(Passage.objects.filter(key__in=fixes).values_list("key", flat=True))
    return {key: fix for key, fix in fixes.items() if fix.repo == mirror.source.repo and key not in read}


def _reader(mirror: Mirror, tip: str) -> "_PassageReader":
    """Return the source's cached reader. Only one thread uses it at a time, since the job has a lease."""
    known = _readers_by_repo.get(mirror.source.repo)
    if not known or (known.mirror, known.tip) != (mirror, tip):
        known = _readers_by_repo[mirror.source.repo] = _PassageReader(mirror, tip)
    return known


class _PassageReader:
    def __init__(self, mirror: Mirror, tip: str) -> None:
        self.mirror, self.tip = mirror, tip
        self._excerpts = Excerpts(mirror, tip)
        self._contexts = lru_cache(1)(
            lambda commit, path: FileContexts(path, mirror.text(commit, path), self._definitions)
        )

    @cached_property
    def _definitions(self) -> Definitions:
        """Those of the tip serve every commit, since reading a tree for each would take too long."""
        return Definitions.of({path: document.text for path, document in self._excerpts.tree.documents.items()})

    def passage(self, place: _PlaceRow) -> Passage:
        """Read one passage. Its history is slow to read, so that is skipped for a closed pull request."""
        with_history = not place.is_stored and (place.item__state == "open" or place.item__kind == "issue")
        excerpt = self._excerpts.at(
            place.commit, place.path, place.start_line, place.end_line, place.anchor, with_history=with_history
        )
        context = self._contexts(place.commit, place.path).of(place.start_line, place.end_line)
        passage = Passage(key=place.passage_key, text=excerpt.text, context=context.as_json())
        passage.published_url, passage.ask = excerpt.published_url, [vars(contact) for contact in excerpt.ask]
        if last := excerpt.last_change:
            passage.changed_commit, passage.changed_at = last.commit, last.at
            passage.changed_subject, passage.changed_by = last.subject, last.author
        return passage

    def fixed_passage(self, fix: TextFix) -> Passage:
        """The text before a fix. It gets no context, and so stays source, if it is not found whole."""
        log = read_log(self.mirror.git, "-1", fix.commit) if self.mirror.resolve(fix.commit) else []
        parent = log[0][0].parents[0] if log and log[0][0].parents else ""
        text = self.mirror.text(parent, fix.path) if parent else ""
        passage = Passage(key=text_fix_key(fix), text=fix.before)
        if (offset := text.find(fix.before)) >= 0:
            lead = self._contexts(parent, fix.path).lead(text.count("\n", 0, offset) + 1)
            definitions = self._definitions.used_by(fix.path, f"{lead}{fix.before}\n{fix.after}")
            passage.context = PassageContext(lead, definitions).as_json()
        return passage
