"""Compare one pull request, and store its passages with what rendering them needs."""

import hashlib
import logging
from collections import Counter
from functools import lru_cache

from django.utils import timezone

from triage.diff.pulls import Comparison, compare_pull
from triage.diff.records import CalloutKind, Op, TooLarge
from triage.doctree import Docs
from triage.doctree.document import Document
from triage.git.mirror import Mirror, MirrorError
from triage.models import Item
from triage.models.changes import CALLOUTS, FILES, PassageContent, PullChanges, PullPassage
from triage.render import Definitions, FileContexts
from triage.services.database.locks import writing
from triage.services.docs.definitions import definitions_of

VERSION = 1
MAX_CALLOUTS = 40
NO_COMMITS = "Its commits are not in the mirror."
log = logging.getLogger(__name__)


def store_changes(item_id: int, docs: Docs, mirror: Mirror) -> None:
    """Raises MirrorError. Any other failure is this pull request's alone, and is stored with it."""
    checked_at = timezone.now()
    item = Item.objects.select_related("facts", "repository").get(id=item_id)
    pull = item.thread
    facts = {
        "checked_at": checked_at,
        "base_ref": pull.base_ref,
        "merge_sha": pull.merge_sha if pull.state == "merged" else "",
    }
    inputs = {"item": item, "version": VERSION, "base_sha": pull.base_sha, "head_sha": pull.head_sha}
    if PullChanges.objects.filter(**inputs, state=PullChanges.State.COMPARED).update(**facts):
        return
    changes, passages = PullChanges(**inputs, **facts, state=PullChanges.State.NOT_COMPARED), []
    try:
        passages = _compare(changes, docs, mirror)
    except TooLarge as limit:
        changes.reason = f"It is too large to show here. {limit}"
    except MirrorError:
        raise
    except Exception as error:
        log.exception("%s could not be compared", item)
        changes.reason = f"Comparing it failed with {type(error).__name__}. The log has the details."
    with writing():
        PullPassage.objects.filter(changes=item.id).delete()
        changes.save()
        PullPassage.objects.bulk_create(passages)


def _compare(changes: PullChanges, docs: Docs, mirror: Mirror) -> list[PullPassage]:
    """Fill in the row, and return its passages."""
    if not (mirror.resolve(changes.head_sha) and mirror.resolve(changes.base_sha)):
        changes.state, changes.reason = PullChanges.State.NO_COMMITS, NO_COMMITS
        return []
    if not (diff := mirror.diff(changes.base_sha, changes.head_sha)):
        changes.reason = "It shares no history with its base."
        return []
    changes.fork_sha = diff.base
    comparison = compare_pull(docs, mirror, diff, changes.head_sha)
    rows = _passage_rows(changes, comparison, definitions_of(mirror, docs))
    _summarize(changes, comparison, rows)
    return rows


def _summarize(changes: PullChanges, comparison: Comparison, rows: list[PullPassage]) -> None:
    passages = comparison.passages
    added, removed, moved = (sum(each.count(op) for each in passages) for op in (Op.ADDED, Op.REMOVED, Op.MOVED_IN))
    changes.words, changes.words_added, changes.words_removed, changes.words_moved = (
        added + removed,
        added,
        removed,
        moved,
    )
    callouts = [(position, callout) for position, passage in enumerate(passages) for callout in passage.callouts]
    # What changes existing text matters more than what a new passage says.
    callouts.sort(key=lambda entry: (not passages[entry[0]].count(Op.REMOVED), list(CalloutKind).index(entry[1].kind)))
    changes.callouts_json = CALLOUTS.dump_python(callouts[:MAX_CALLOUTS], mode="json")
    changes.callout_count, changes.passage_count = len(callouts), len(passages)
    with_passages = {passage.path for passage in passages}
    left_out = [
        file
        for file in comparison.files
        if not file.compared or (file.status != "modified" and file.path not in with_passages)
    ]
    changes.files_json, changes.files_left_out = FILES.dump_python(comparison.files, mode="json"), len(left_out)
    identity = [row.key for row in rows], [(file.path, file.status, file.blob) for file in left_out]
    changes.digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    changes.state = PullChanges.State.COMPARED


def _passage_rows(changes: PullChanges, comparison: Comparison, definitions: Definitions) -> list[PullPassage]:
    @lru_cache(2)
    def section_contexts(document: Document, start: int, end: int) -> FileContexts:
        return FileContexts(document.path, document.lines(start, end), definitions)

    def context(document: Document, line: int, text: str) -> dict[str, object]:
        """No block spans two sections, so the rest of a long file need not be read."""
        section = document.outline[document.index_at(line)]
        first = line - section.start_line + 1
        contexts = section_contexts(document, section.start_line, section.end_line) if text else None
        return contexts.of(first, first + text.count("\n")).as_json() if contexts else {}

    rows, repeats = [], Counter[str]()
    for position, passage in enumerate(comparison.passages):
        old, new, key = passage.old, passage.new, passage.key
        before, after = comparison.versions[passage.path]
        content = PassageContent(passage, context(before, passage.old_line, old), context(after, passage.new_line, new))
        repeats[key] += 1
        rows.append(
            PullPassage(
                changes=changes,
                position=position,
                key=f"{key}-{repeats[key]}",
                size=len(old) + len(new),
                packed=PullPassage.pack(content),
            )
        )
    return rows
