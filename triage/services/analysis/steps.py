"""Analyse one stored item. Each step fails alone, and a step that fails keeps its last good result."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from triage.classify import Classifier, in_scope
from triage.doctree import Docs
from triage.git.mirror import MirrorError
from triage.locate import locate
from triage.locate.changed_quote import find_text_fix
from triage.locate.issues import quoted_sentence
from triage.locate.moved import follow_passage
from triage.models import Analysis, Item, Repository
from triage.models.analysis import FOLLOWED, LABEL, LOCATION, TEXT_FIX, lines_key
from triage.models.docs import MirrorState
from triage.records import Diff, Location
from triage.services.analysis.pipeline import lacks_git, own_mirror, with_changed_files
from triage.services.items.derived_columns import analysis_of
from triage.services.items.fix_labels import stored_fix_labels
from triage.services.items.places import place_decisions

FIRST_RETRY_PAUSE = timedelta(seconds=1)
MAX_RETRY_PAUSE = timedelta(hours=6)
RETRY_GROWTH = 4
log = logging.getLogger(__name__)


def analyze_item(
    item: Item, get_diff: Callable[[], Diff | None], docs: Sequence[Docs], classifier: Classifier
) -> Analysis:
    """Return the item's new analysis, unsaved. If a step failed, it says which, and when to try again."""
    steps = _Steps(item, docs)
    if steps.read_diff(get_diff):
        steps.locate()
        steps.classify(classifier)
    steps.find_text_fix()
    return steps.finish()


def retry_pause(failures: int) -> timedelta:
    """Return how long to wait after so many failures in a row."""
    growth: int = RETRY_GROWTH ** min(failures - 1, 10)
    return min(FIRST_RETRY_PAUSE * growth, MAX_RETRY_PAUSE)


class _Steps:
    """Starts from the stored analysis, and overwrites a result only when its step succeeds."""

    def __init__(self, item: Item, docs: Sequence[Docs]) -> None:
        self.item, self.docs = item, docs
        self.thread, self.source = item.thread, item.repository.source
        self.analysis = copy(analysis_of(item)) or Analysis(item=item)
        self.diff: Diff | None = None
        self.errors: list[str] = []

    def read_diff(self, get_diff: Callable[[], Diff | None]) -> bool:
        """Return whether to classify and locate. Results that were made with a diff beat new ones without."""
        had_diff = self.thread.kind == "pull" and self.analysis.label is not None and not self.analysis.lacked_git
        with self._step("Reading the diff"):
            self.diff = get_diff()
            self.thread = with_changed_files(self.thread, self.diff)
            lacked_git = lacks_git(self.thread, self.source, self.docs)
            if had_diff and lacked_git:
                self._require_own_mirror()  # with a sound mirror, new commits have only yet to be fetched
            self.analysis.lacked_git = lacked_git
            return True
        self.analysis.lacked_git = not had_diff
        return not had_diff

    def classify(self, classifier: Classifier) -> None:
        with self._step("Classifying"):
            quotes = quoted_sentence(self.thread, self.analysis.locations) if self.thread.kind == "issue" else ""
            label = classifier.classify(self.thread, self.source, self.diff, stored_fix_labels(self.item), quotes)
            self.analysis.label_json = LABEL.dump_python(label, mode="json")

    def locate(self) -> None:
        with self._step("Finding the places"):
            try:
                self._locate_in(self.docs)
            except MirrorError:
                if not self.analysis.locations_json:  # the files that it names are better than nothing
                    self._locate_in([Docs(home.source, None) for home in self.docs])
                raise

    def find_text_fix(self) -> None:
        """Look for a change to the text that an open issue quotes.

        A closed issue keeps what was found while it was open.
        """
        if self.thread.kind != "issue" or self.thread.state != "open":
            return
        with self._step("Looking for a fix of the quoted text"):
            known = self.analysis.text_fix
            worth_looking = in_scope(self.thread, self.source) and (self.analysis.locations_json or self.errors)
            fix = find_text_fix(self.thread, self.docs) if worth_looking else None
            self._require_mirrors({known.repo} if known else set())
            self.analysis.text_fix_json = TEXT_FIX.dump_python(fix, mode="json")

    def finish(self) -> Analysis:
        analysis = self.analysis
        analysis.analyzed_at = timezone.now()
        if self.errors:
            analysis.error = " ".join([*self.errors, "Earlier results are kept, and it will be tried again."])
            analysis.failures += 1
            analysis.retry_at = analysis.analyzed_at + retry_pause(analysis.failures)
        else:
            analysis.error, analysis.failures, analysis.retry_at = "", 0, None
        return analysis

    def _locate_in(self, docs: Sequence[Docs]) -> None:
        thread = replace(self.thread, comments=self.thread.human_comments(self.source))
        found = locate(thread, docs, diff=self.diff) if in_scope(self.thread, self.source) else []
        self._require_mirrors({place.repo for place in self.analysis.locations if place.commit})
        self.analysis.followed_json = FOLLOWED.dump_python(self._follow_decided(found, docs), mode="json")
        self.analysis.locations_json = [LOCATION.dump_python(place, mode="json") for place in found]

    def _follow_decided(self, found: list[Location], docs: Sequence[Docs]) -> dict[str, Location | None]:
        """Return where the passages that people decided on are, at the commits of the places that were found."""
        commits = {place.repo: place.commit for place in found if place.commit}
        homes = {home.source.repo: home for home in docs}
        earlier, followed = self.analysis.followed, dict[str, Location | None]()
        repositories = Repository.objects.by_name() if self.item.decisions.all() else {}
        for _, place in place_decisions(self.item, repositories):
            if key := lines_key(place):
                last_seen = earlier.get(key) or place  # its first commit may be lost to a force push
                commit = commits.get(place.repo)
                followed[key] = follow_passage(last_seen, homes[place.repo], commit) if commit else last_seen
        return followed

    def _require_mirrors(self, repos: set[str]) -> None:
        """Raise if a mirror that gave the last result is gone: a search without it finds little, but does not fail."""
        for home in self.docs:
            if repos.intersection(home.source.names) and not home.mirrored:
                raise MirrorError(f"{home.source.repo} has no mirror.")

    def _require_own_mirror(self) -> None:
        """Raise if the source has had a mirror, and it is now damaged or gone."""
        if mirror := own_mirror(self.source, self.docs):
            mirror.tip()
        elif MirrorState.objects.filter(repo=self.source.repo).exists():
            raise MirrorError(f"{self.source.repo} has no mirror.")

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        """Record an error instead of raising it. Its own text stays in the log, since pages may be public."""
        try:
            yield
        except MirrorError as error:
            log.warning("%s: %s failed: %s", self.item, name, error)
            self.errors.append(f"{name} failed, because the mirror could not be read.")
        except Exception as error:
            log.exception("%s: %s failed", self.item, name)
            self.errors.append(f"{name} failed with {type(error).__name__}. The log has the details.")
