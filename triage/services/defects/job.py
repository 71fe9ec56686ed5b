"""The job that lints a source's docs at the tip, and then its open pull requests."""

import gc
import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Exists, OuterRef
from django.utils import timezone

from triage import caches
from triage.git.mirror import Mirror
from triage.input_text import storable
from triage.lint.changes import compare
from triage.lint.checkout import Checkout
from triage.lint.defects import VERSION, Defect, DefectKind, LintError
from triage.lint.files import mirror_files, mirror_fork_point
from triage.lint.run import find_defects
from triage.models import Item, Place, Repository
from triage.models.defects import LintPass, StoredDefect
from triage.services import jobs
from triage.services.database.locks import writing
from triage.services.docs.checkouts import lint_options
from triage.services.docs.mirror_cache import mirror_of
from triage.services.docs.mirror_updates import reading

MAX_STEP_SECONDS = 5
MAX_CONTEXT = 80  # characters on either side of a defect
MAX_WORD_LENGTH = 200
MAX_PULL_DEFECTS = 500  # that are stored, of the added and of the removed
_last_checkout: dict[tuple[Mirror, str], Checkout] = {}  # the only one, by its mirror and setup
caches.on_empty(_last_checkout.clear)


def lint_docs(source_name: str) -> jobs.RunAgain | None:
    repository = Repository.objects.get(source_name=source_name)
    mirror = mirror_of(repository.source)
    if not mirror.exists:
        return None
    deadline = time.monotonic() + MAX_STEP_SECONDS
    with reading(mirror):
        linter = _Linter(repository, mirror)
        linter.check_tip()
        pulls = linter.unchecked_pulls()
        for done, pull in enumerate(pulls):
            if done and time.monotonic() > deadline:
                return jobs.RunAgain(f"{len(pulls) - done:,} pull requests left to lint")
            linter.check_pull(pull)
    return None


class _Linter:
    def __init__(self, repository: Repository, mirror: Mirror) -> None:
        self._repository, self._mirror, self._repo = repository, mirror, repository.source_name
        self._options = lint_options(mirror)
        setup = VERSION, mirror.source.docs, self._options.headers, bool(self._options.clang)
        self._setup = hashlib.sha256(repr(setup).encode()).hexdigest()[:16]
        self._tip = mirror.tip()

    def check_tip(self) -> None:
        last = LintPass.objects.filter(repo=self._repo, pull=None).first()
        if last and (last.setup, last.error) == (self._setup, "") and self._reads_the_same(last.commit):
            return
        try:
            checkout = self._checkout(self._tip)
            rows, error = self._rows(checkout, find_defects(checkout)), ""
        except LintError as failure:
            rows, error = None, str(failure)
        with writing():
            if rows is not None:
                self._keep_history(rows, is_news=last is not None and last.setup == self._setup and not last.error)
            self._record(None, self._tip, "", error)

    def unchecked_pulls(self) -> list[Item]:
        """Return the open pull requests that change the docs and have been pushed to since their last check."""
        closed = self._repository.items.exclude(state="open")
        StoredDefect.objects.filter(pull__in=closed).delete()
        LintPass.objects.filter(pull__in=closed).delete()
        passes = LintPass.objects.filter(repo=self._repo, setup=self._setup).values_list("pull", "commit", "base")
        checked = set(passes)
        in_docs = Exists(Place.objects.filter(item=OuterRef("id"), repo=self._repo))
        pulls = self._repository.items.filter(in_docs, kind="pull", state="open", gone="").select_related("facts")
        return [
            pull
            for pull in pulls.order_by("-number")
            if (pull.id, pull.thread.head_sha, pull.thread.base_sha) not in checked
            and self._mirror.has_pull(pull.thread)
        ]

    def check_pull(self, pull: Item) -> None:
        head_sha, base_sha = pull.thread.head_sha, pull.thread.base_sha
        try:
            base = self._checkout(mirror_fork_point(self._mirror, base_sha, head_sha))
            head = base.at(mirror_files(self._mirror, head_sha))
            added, removed = compare(base, head)
            rows, error = self._rows(head, added[:MAX_PULL_DEFECTS], pull), ""
            rows += self._rows(base, removed[:MAX_PULL_DEFECTS], pull, is_removed=True)
        except LintError as failure:
            rows, error = [], str(failure)
        with writing():
            pull.defects.all().delete()
            StoredDefect.objects.bulk_create(rows)
            self._record(pull, head_sha, base_sha, error)

    def _checkout(self, commit: str) -> Checkout:
        """Return a commit, with the parsed files of the last one. Pull requests come in order, so most are the same."""
        key, files = (self._mirror, self._setup), mirror_files(self._mirror, commit)
        last = _last_checkout.get(key)
        _last_checkout.clear()
        if last:
            last.forget_sibling()
            gc.collect()  # a file and its pieces refer to each other, and a version of the docs takes up to 100 MB
        _last_checkout[key] = last.at(files) if last else Checkout(files, self._options)
        return _last_checkout[key]

    def _reads_the_same(self, commit: str) -> bool:
        """In a large repository most commits leave the docs alone, and a shallow mirror lists only those."""
        return bool(self._mirror.resolve(commit)) and self._mirror.files(commit) == self._mirror.files(self._tip)

    def _keep_history(self, rows: list[StoredDefect], is_news: bool) -> None:
        """Replace the tip's defects. One that was there before keeps its id and its date, wherever it is now."""
        stored = StoredDefect.objects.filter(repo=self._repo, pull=None)
        earlier = defaultdict(list)
        for old in stored.order_by("-path", "-line"):
            earlier[old.fingerprint].append(old)
        for row in rows:
            if earlier[row.fingerprint]:
                old = earlier[row.fingerprint].pop()
                row.id, row.found_at, row.is_new = old.id, old.found_at, old.is_new
            else:
                row.is_new = is_news
        stored.delete()
        StoredDefect.objects.bulk_create(rows)

    def _record(self, pull: Item | None, commit: str, base: str, error: str) -> None:
        values = {"commit": commit, "base": base, "setup": self._setup, "compiled": bool(self._options.clang)}
        more = {"error": storable(error), "checked_at": timezone.now()}
        LintPass.objects.update_or_create(repo=self._repo, pull=pull, defaults=values | more)

    def _rows(
        self, checkout: Checkout, defects: Iterable[Defect], pull: Item | None = None, is_removed: bool = False
    ) -> list[StoredDefect]:
        rows, now = [], timezone.now()
        for defect in defects:
            file = checkout.file(defect.path)
            start = file.line_starts[defect.line - 1] + defect.column - 1
            end = start + len(defect.wrong)
            is_word = defect.kind in (DefectKind.SPELLING, DefectKind.SYMBOL) and len(defect.wrong) <= MAX_WORD_LENGTH
            values = vars(defect) | {
                "word": defect.wrong.lower() if is_word else "",
                "before": _before(file.text, start),
                "after": _after(file.text, end),
            }
            values = {key: storable(value) if isinstance(value, str) else value for key, value in values.items()}
            rows.append(StoredDefect(repo=self._repo, pull=pull, is_removed=is_removed, found_at=now, **values))
        return rows


def _before(text: str, start: int) -> str:
    """Return the line up to the offset. If that is too long, its first words give way to an ellipsis."""
    line = text[max(start - MAX_CONTEXT, 0) : start].rpartition("\n")[2]
    return line.lstrip() if len(line) < MAX_CONTEXT else f"…{line.split(' ', 1)[-1]}"


def _after(text: str, end: int) -> str:
    line = text[end : end + MAX_CONTEXT].partition("\n")[0]
    return line if len(line) < MAX_CONTEXT else f"{line.rsplit(' ', 1)[0]}…"
