"""Try each open pull request against the tip of its branch, again whenever either has moved."""

import hashlib
import logging
from functools import cache

from django.utils import timezone

from triage.diff.records import Applies, Cause, WordingToday
from triage.diff.still_in_docs import MAX_EDITS, wording_today
from triage.diff.trial_merge import try_merge
from triage.doctree import Docs
from triage.git.history import follow
from triage.git.merges import CannotMerge
from triage.git.mirror import Mirror
from triage.models import Item, Repository
from triage.models.changes import CONFLICTS, WORDINGS, MergeCheck, PullChanges
from triage.models.sources import all_sources
from triage.services.database.locks import writing
from triage.services.docs.mirror_cache import mirror_of

VERSION = 1
log = logging.getLogger(__name__)


class MergeChecker:
    def __init__(self, repository: Repository, docs: Docs, mirror: Mirror) -> None:
        self._repository, self._docs, self._mirror = repository, docs, mirror
        self._target = cache(self._branch_and_tip)
        self._about_docs = set(repository.items.filter(kind="pull").open().docs().values_list("id", flat=True))
        self._move = mirror.source.moved_to
        new_home = all_sources().get(self._move.repo) if self._move else None
        moved = mirror_of(new_home) if new_home and new_home.docs else None
        self._moved_tip = moved.resolve("HEAD") if moved else None
        self._moved_docs = Docs(moved.source, moved) if moved else None

    def _branch_and_tip(self, base_ref: str) -> tuple[str, str]:
        """The branch that a pull request asks to go into, or the docs branch if the mirror does not have that."""
        tip = self._mirror.resolve(f"refs/heads/{base_ref}") if base_ref else None
        return (base_ref, tip) if tip else (self._mirror.source.branch, self._mirror.tip())

    def _stamp(self, changes: PullChanges) -> str:
        inputs = (
            VERSION,
            changes.version,
            changes.head_sha,
            changes.fork_sha,
            self._target(changes.base_ref),
            self._moved_tip,
            changes.pk in self._about_docs,
        )
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    def due(self) -> list[PullChanges]:
        """Those about the docs come first."""
        stamps = dict(
            MergeCheck.objects.filter(item__repository=self._repository, item__state="open").values_list(
                "item", "stamp"
            )
        )
        pulls = PullChanges.objects.filter(item__repository=self._repository, item__state="open", item__gone="")
        pulls = pulls.exclude(fork_sha="").defer("files_json", "callouts_json")
        due = [changes for changes in pulls if stamps.get(changes.pk) != self._stamp(changes)]
        return sorted(due, key=lambda changes: changes.pk not in self._about_docs)

    def check(self, changes: PullChanges) -> None:
        """Raises MirrorError."""
        branch, tip = self._target(changes.base_ref)
        earlier = MergeCheck.objects.filter(item=changes.pk).first()
        check = MergeCheck(
            item_id=changes.pk, stamp=self._stamp(changes), head_sha=changes.head_sha, branch=branch, tip=tip
        )
        try:
            check.applies, conflicts, applied_in = try_merge(
                self._mirror, changes.files, changes.head_sha, tip, self._causes(earlier, check)
            )
            check.conflicts_json = CONFLICTS.dump_python(list(conflicts), mode="json")
            check.applied_in = applied_in or ""
        except CannotMerge as error:
            log.info(
                "Pull request %s of %s cannot be merged here: %s", changes.head_sha, self._repository, error.__cause__
            )
            check.applies, check.reason = Applies.UNKNOWN, str(error)
        wordings = self._wordings(changes, check)
        check.wordings_json = WORDINGS.dump_python(wordings, mode="json")
        # The newest home of the docs decides. A file whose change is not in the words may still be wanted.
        words_are_there = bool(wordings) and wordings[-1].all_made and not changes.files_left_out
        check.superseded = words_are_there or (check.applies == Applies.ALREADY_APPLIED and bool(changes.files_json))
        with writing():
            check.save()
            if not earlier or (earlier.applies, earlier.superseded) != (check.applies, check.superseded):
                Item.objects.filter(id=changes.pk).update(changed_at=timezone.now())

    def _causes(self, earlier: MergeCheck | None, check: MergeCheck) -> dict[str, Cause]:
        """What caused a conflict stays the cause while the branch only grows."""
        if not earlier or earlier.head_sha != check.head_sha or not earlier.conflicts_json:
            return {}
        causes = {conflict.path: conflict.cause for conflict in earlier.conflicts if conflict.cause}
        return causes if self._mirror.is_ancestor(earlier.tip, check.tip) else {}

    def _wordings(self, changes: PullChanges, check: MergeCheck) -> list[WordingToday]:
        """What the branch says today if git cannot apply the change, and then what the docs' new repository says."""
        here = check.applies in (Applies.CONFLICT, Applies.UNKNOWN)
        if not (here or self._moved_tip) or changes.pk not in self._about_docs or changes.passage_count > MAX_EDITS:
            return []
        passages = [row.content.passage for row in changes.passages.all()]
        source, found = self._mirror.source, []
        homes = {
            file.path: [*follow(self._mirror, file.old_path, check.tip), file.path]
            if source.is_doc(file.old_path)
            else [file.path]
            for file in changes.files
        }
        if not any(map(source.is_doc, homes)):
            return []
        if here:
            found.append(wording_today(passages, self._docs, check.tip, homes, source.is_doc))
        if self._move and self._moved_docs and self._moved_tip:
            moved = {path: [self._move.prefix + name for name in names] for path, names in homes.items()}
            found.append(wording_today(passages, self._moved_docs, self._moved_tip, moved, source.is_doc))
        return [wording for wording in found if wording]
