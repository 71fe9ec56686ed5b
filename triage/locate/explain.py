"""Say why a passage was chosen, and whether it is more than a guess."""

from collections.abc import Sequence

from triage.doctree.parsers.outline import looks_like_code
from triage.locate import quotes, shared_words
from triage.locate.clues import Clue, Search
from triage.locate.issue_parts import Report
from triage.locate.passages import CandidatePassage
from triage.records import Location

MAX_REASONS = 3
MAX_WORDS = 4
MAX_QUOTE_LENGTH = 90
TELLING, DIRECT = 0.3, 8  # a clue's strength: enough to be given as a reason, and to stand alone
LIKELY = 0.5


def explain(
    passage: CandidatePassage, report: Report, clues: Sequence[tuple[float, Clue]], search: Search
) -> Location | None:
    """Return the passage as a place with its reasons, or None if next to nothing speaks for it."""
    path, start, end = passage.span
    source = search.tree.documents[path].lines(start, end)
    quoted = quotes.quoted_in(source, report)
    strengths = sorted(((weight * clue.strength_at(passage.span), clue.reason) for weight, clue in clues), reverse=True)
    reasons = [_quote_reason(quote) for quote in quoted[:1]]
    reasons += dict.fromkeys(reason for strength, reason in strengths if strength >= TELLING)
    is_likely = passage.likelihood >= LIKELY or any(strength >= DIRECT for strength, _ in strengths)
    firm = is_likely and bool(set(reasons) - {clue.reason for _, clue in clues if clue.may_be_theirs})
    if len(reasons) < 2:
        reasons += _word_reasons(shared_words.shared_words(report, source, search.index), " ".join(reasons))
    if not reasons:
        return None
    section = search.tree.section_at(path, passage.focus)
    return Location(
        repo=search.docs.source.repo,
        path=path,
        commit=search.tree.commit,
        section=section.heading,
        anchor=next(iter(section.anchors), None),
        start_line=start,
        end_line=end,
        reason="; ".join(reasons[:MAX_REASONS]),
        quotes=tuple(dict.fromkeys(quote.source for quote in quoted)),
        weak=not firm,
    )


def _quote_reason(quote: quotes.Quoted) -> str:
    """Return a reason that quotes the reporter's words, which may differ from today's text."""
    words = " ".join(quote.text.replace("`", "").replace("**", "").split())
    shown = words if len(words) <= MAX_QUOTE_LENGTH else f"{words[:MAX_QUOTE_LENGTH].rsplit(' ', 1)[0]}…"
    return f"quotes “{shown}”" if quote.exact else f"quotes “{shown}”, which is close to this text"


def _word_reasons(words: list[str], said: str) -> list[str]:
    if len(words) > 1:
        return [f"shares the words {', '.join(words[:MAX_WORDS])}"]
    return [f"mentions {word}" for word in words if looks_like_code(word) and word not in said]
