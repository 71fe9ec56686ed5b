"""What a thread waits for outside the docs, by the labels and links that its source names."""

import re
from dataclasses import dataclass

from triage.records import Ref, Thread
from triage.references import mentioned
from triage.sentences import sentences
from triage.sources import Source
from triage.vocabulary import BlockerKind

MAX_LINKS = 5  # of one kind, the latest
# Most links to a test suite only say where the question came up.
_WAITS = re.compile(
    r"\b(?:block(?:ed|er|s)|wait(?:s|ing)?|await\w+|pending|on hold|depends|dependent|until|once)\b"
    r"|\b(?:needs?|requires?)\b(?! to\b).{0,60}\b(?:first|before|merged|to (?:land|merge))\b"
    r"|\b(?:corresponding|companion|matching|associated) (?:\w+ ){0,2}(?:tests?|pr|changes?|implementation)\b"
    r"|^\W*(?:cts|tests?|implementation)(?: \w+){0,2}:",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?:\b(?:not|no longer|no need|never|without)|n't) (?:\w+ ){0,2}(?:block|wait|depend|pending)", re.I
)


@dataclass(frozen=True)
class Awaited:
    """One sign that a thread waits: a label or a link."""

    kind: BlockerKind
    label: str = ""
    link: Ref | None = None


def awaited_by(thread: Thread, source: Source) -> list[Awaited]:
    """A link counts if its sentence says that something waits, or if the thread has a label of the same kind."""
    texts = [thread.body, *(post.body for post in thread.human_comments(source))]
    links = [link for text in texts for link in _links(text, thread.repo)] if source.blockers else []
    found = []
    for kind, signs in source.blockers.items():
        labels = [label for label in thread.labels if label.casefold() in signs.labels]
        repos = {repo.lower(): repo for repo in signs.repos}
        refs = [
            Ref(repos[ref.repo.lower()], ref.number)
            for ref, waits in links
            if ref.repo.lower() in repos and (waits or labels)
        ]
        found += [Awaited(kind, label=label) for label in labels]
        found += [Awaited(kind, link=ref) for ref in list(dict.fromkeys(refs))[-MAX_LINKS:]]
    return found


def _links(markdown: str, repo: str) -> list[tuple[Ref, bool]]:
    """Return each reference, and whether its sentence, or the line that introduces it, says that something waits."""
    found, introduction = [], ""
    for sentence in sentences(markdown) if mentioned(markdown, repo) else ():
        words = f"{introduction} {sentence.said}".strip()
        waits = bool(_WAITS.search(words)) and not _DENIED.search(words)
        found += [(ref, waits) for ref in sorted(mentioned(sentence.said, repo))]
        introduction = sentence.said if sentence.said.endswith(":") else ""
    return found
