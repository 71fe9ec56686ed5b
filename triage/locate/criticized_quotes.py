"""Which of an issue's quotations it finds fault with, as against those that it gives only as context."""

import re

from triage.locate.issue_parts import MAX_CHARACTERS, Quotation, Report, read_report
from triage.locate.quotes import pieces
from triage.records import Thread

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) )")
_FAULT = re.compile(
    r"\b(?:typo|misspel|misnam|spel[lt]|wrong|incorrect|mistake|renam|instead of|rather than|obsolete|undefined"
    r"|underspecified|remove|should (?:\w+ )?(?:be|read|say)|(?:not|n't|no longer) (?:exist|defined)|no such)",
    re.IGNORECASE,
)
# The rest of the sentence, and the block quote or code block that it leads to.
_CONTEXT = re.compile(
    r"\b(?:(?:for|as) (?:context|background|comparison|reference)|(?:correctly|rightly) (?:says|states|has|uses))\b"
    r"[^\n.]*+[.:]?(?:\s*+(?:(?:>.*+\n? *)++|```(?s:.*?)(?:```|\Z)))?",
    re.IGNORECASE,
)


def faulted_quotations(thread: Thread) -> list[Quotation]:
    """Return the quoted sentences, lines of code and names. Context is left out, unless nothing else is quoted."""
    body = thread.body[:MAX_CHARACTERS]
    return _quoted(read_report(thread.title, _CONTEXT.sub("", body))) or _quoted(read_report(thread.title, body))


def _quoted(report: Report) -> list[Quotation]:
    """A lone name mostly says what the issue is about. It counts in the title, or in a sentence that faults it."""
    faulting = " ".join([report.title, *filter(_FAULT.search, _SENTENCE_END.split(report.prose))])
    spans = (Quotation(span, "code") for span in report.code_spans if " " in span or span in faulting)
    return list(dict.fromkeys([*pieces(report), *spans]))
