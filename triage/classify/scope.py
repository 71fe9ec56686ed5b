"""Whether a thread in a shared tracker or a monorepo is about our component."""

import re
from functools import cache

from triage.classify.text import LONGEST_TITLE, without_template
from triage.records import Thread
from triage.sources import Source


def in_scope(thread: Thread, source: Source) -> bool:
    if not (scope := source.scope):
        return True
    if thread.files and scope.paths:
        return any(scope.covers(file.path) for file in thread.files)
    text = f"{thread.title[:LONGEST_TITLE]} {without_template(thread.body)}".lower()
    return any(label.casefold() in scope.labels for label in thread.labels) or any(w in text for w in scope.words)


def links_to_docs(url: str, source: Source) -> bool:
    return bool(source.published and source.published.prefixes and _served_at(source.published.prefixes).match(url))


@cache
def _served_at(prefixes: tuple[str, ...]) -> re.Pattern[str]:
    patterns = (re.escape(prefix.rstrip("/")).replace(r"\*", "[^/]+") for prefix in prefixes)
    return re.compile(rf"https?://(?:{'|'.join(patterns)})(?![\w-])", re.IGNORECASE)
