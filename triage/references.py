"""Which pull request is said to fix which issue. GitHub reads "Fixes #N" only on the default branch, so we do too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from triage.records import Ref, Thread
from triage.sentences import sentences
from triage.sources import Source

_NAME = r"[A-Za-z0-9][\w-]{0,38}/[\w.-]{1,100}"
_NUMBER = r"[1-9]\d{0,8}(?!\w)"
_REF = re.compile(
    rf"https?://(?!gitlab)[\w.:-]{{1,100}}/({_NAME})/(?:issues|pull)/({_NUMBER})(?:[/#?][\w/#=-]{{0,100}})?"
    rf"|(?:(?<![\w/&.-])(?:({_NAME})?#|GH-)|(?<=\bPR)#|(?<=\bissue)#)({_NUMBER})",
    re.IGNORECASE | re.ASCII,
)
_ELSEWHERE = re.compile(r"\b(?:internal|gitlab|jira|bugzilla)(?: \w+){0,2}:? ?$", re.IGNORECASE)

# The wordings below are matched against text in which each reference is this one character.
_MARK = "\N{OBJECT REPLACEMENT CHARACTER}"
_NOUN = r"(?:the )?(?:(?:public|github|open) )?(?:issues?|bugs?|prs?|pull requests?)"
_LIST = rf"(?:{_NOUN}:? ?)?[(\[]?{_MARK}(?:(?: ?[,&+] ?| |\]\[)(?:and )?(?:also )?(?:{_NOUN} )?{_MARK}){{0,30}}"
_WORD = rf"[^\s{_MARK}]{{1,30}}"
_SHARE = rf"(?:{_WORD} ){{0,2}}?(?:parts?|some|most|half|one|points?|items?)(?: {_WORD}){{0,4}}? (?:of|in|from)"
_REPORTED = rf"(?:{_WORD} ){{1,4}}?(?:described|reported|raised|noted|pointed out) in"
_FIXES = re.compile(
    r"\b(?:fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)(?! to)|(?:re)?solv(?:e[sd]?|ing)"
    r"|(?P<weak>address(?:e[sd]|ing)?|contributes|towards?))"
    rf"(?: for| of| to)?[:\]]? ?(?:(?P<share>{_SHARE}) )?(?:both |the following(?: issues)?: |{_REPORTED} )?{_LIST}",
    re.IGNORECASE,
)
_FIXED_BY = re.compile(
    r"\b(?:fix(?:ed)?|resolved|solved|addressed|corrected|clarified|closed|done|implemented|handled|taken care of)"
    rf"(?: {_WORD}){{0,3}}? (?:by|in|via|with|through|here):? (?:merging |the merge of )?{_LIST}"
    rf"|\b(?:fix|pr|pull request)(?: for this)?(?: is)?(?:(?: up| here)?:| (?:created|opened|submitted):?) {_LIST}"
    rf"|\b(?:opened|created|submitted|sent|posted) {_LIST} for (?:this|it|that)\b"
    rf"|{_LIST},?(?: {_WORD}){{0,3}}? (?:fix(?:e[sd])?|resolve[sd]?|address(?:e[sd])?|close[sd]?|corrects?"
    rf"|clarif(?:y|ies)|takes? care of) (?:(?P<share>{_SHARE}) )?(?:this|it|that|these|both|the (?:issue|problem))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(rf"[\n,;:(]|\bbut\b|\band\b|{_MARK}")
_DENIED = re.compile(r"\b(?:not|never|cannot|nor|neither|without|no longer|whether|if|unless|thought)\b|n't\b", re.I)
_WHOLLY = re.compile(r"\b(?:fully|completely|entirely)\b", re.IGNORECASE)
_PARTLY = re.compile(r"\b(?:partial(?:ly)?|partly|in part|mostly|part of|half of|some of|first step)\b", re.IGNORECASE)
_PARTLY_AFTER = re.compile(r",? ?\(?(?:but )?(?:only )?(?:partial(?:ly)?|partly|in part|part \d)\b", re.IGNORECASE)
_ASKED = re.compile(r"[^\n]{0,20}\?")
_ANOTHER_SUBJECT = re.compile(rf"(?:{_MARK}(?: |,? which )(?:already |also |will |should )?|\brevert\b.*)$", re.I)
_CONTEXT = 60


@dataclass(frozen=True)
class Claim:
    issue: Ref
    pull: Ref
    partial: bool


def fix_claims(thread: Thread, source: Source) -> list[Claim]:
    """Return the issues that a pull request says it fixes, or the fixes that an issue's comments name."""
    comments = thread.human_comments(source)
    if thread.kind == "pull":
        own = [post.body for post in comments if post.author and post.author == thread.author]
        named = [(ref, False) for ref in thread.closes]
        named += [
            found for text in (thread.title, thread.body, *own) for found in _references_in(text, _FIXES, thread.repo)
        ]
    else:
        named = [found for post in comments for found in _references_in(post.body, _FIXED_BY, thread.repo)]
    claims: dict[Ref, Claim] = {}
    for ref, partial in named:
        key = Ref(ref.repo.lower(), ref.number)
        issue, pull = (ref, thread.ref) if thread.kind == "pull" else (thread.ref, ref)
        claims[key] = Claim(issue, pull, partial or (key in claims and claims[key].partial))
    claims.pop(Ref(thread.repo.lower(), thread.number), None)
    return list(claims.values())


def mentioned(markdown: str, repo: str) -> set[Ref]:
    """Return every item that a text refers to, whatever it says of it."""
    return set(_replace_references(markdown, repo)[1].values()) if _REF.search(markdown) else set()


def _references_in(markdown: str, wording: re.Pattern[str], repo: str) -> Iterator[tuple[Ref, bool]]:
    """Yield each reference that the wording matches, and whether the fix is only partial."""
    if not _REF.search(markdown):
        return
    text, refs = _replace_references(markdown, repo)
    read = 0
    for match in wording.finditer(text):
        before, read = text[max(read, match.start() - _CONTEXT) : match.start()], match.end()
        clause = _CLAUSE_END.split(before)[-1] + match[0]
        denied = _DENIED.search(clause)
        if (denied and not _WHOLLY.search(clause)) or _ASKED.match(text, read) or _ANOTHER_SUBJECT.search(before):
            continue
        partial = denied or any(match.groupdict().values()) or _PARTLY.search(clause) or _PARTLY_AFTER.match(text, read)
        yield from ((refs[at], bool(partial)) for at in range(*match.span()) if at in refs)


def _replace_references(markdown: str, repo: str) -> tuple[str, dict[int, Ref]]:
    """Return the text with a sentence on each line and a mark for each reference, and the references by position."""
    prose = "\n".join(sentence.said for sentence in sentences(markdown)).replace(_MARK, "")
    text, refs, read = "", {}, 0
    for match in _REF.finditer(prose):
        text += prose[read : match.start()]
        read = match.end()
        listed = prose[read : read + 1] in ("", "\n", ",") or text.endswith(":\n")
        if listed and text.endswith((":\n", f"{_MARK}\n", f"{_MARK},\n")):
            text = text[:-1] + " "
        if match[1] or match[3] or not _ELSEWHERE.search(text[-_CONTEXT:]):
            refs[len(text)] = Ref(match[1] or match[3] or repo, int(match[2] or match[4]))
            text += _MARK
    return text + prose[read:], refs
