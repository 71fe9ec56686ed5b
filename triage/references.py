"""Which pull request is said to fix which issue. GitHub reads "Fixes #N" only on the default branch, so we do too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from triage.prose import sentences
from triage.records import Ref, Thread

_NAME = r"[A-Za-z0-9][\w-]{0,38}/[\w.-]{1,100}"
_NUMBER = r"[1-9]\d{0,8}(?!\w)"
_REF = re.compile(
    rf"https?://[\w.:-]{{1,100}}/({_NAME})/(?:issues|pull)/({_NUMBER})(?:[/#?][\w/#=-]{{0,100}})?"
    rf"|(?<![\w/&])(?:({_NAME})?#|GH-)({_NUMBER})",
    re.IGNORECASE,
)
_MARK = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for a reference while the words around it are read
_NOUN = r"(?:(?:the|public|github|open) )?(?:issues?|bugs?|prs?|pull requests?)"
_LIST = rf"(?:{_NOUN}:? ?)?\(?{_MARK}(?:(?: ?[,&+] ?| )(?:and )?(?:also )?(?:{_NOUN} )?{_MARK})*"
_SHARE = r"(?:part|some|most|half|one|the (?:\w+ ){1,2}?(?:part|half|point|item)|(?:point|item) \w+)s? (?:of|in|from)"
_FIXES = re.compile(
    r"\b(?:fix(?:e[sd]|ing)?|clos(?:e[sd]?|ing)|(?:re)?solv(?:e[sd]?|ing)|(?P<weak>address(?:e[sd]|ing)?|towards?))"
    rf"(?: for| of| to)?:? ?(?:(?P<share>{_SHARE}) )?{_LIST}",
    re.IGNORECASE,
)
_FIXED_BY = re.compile(
    r"\b(?:fix(?:ed)?|resolved|solved|addressed|corrected|clarified|closed|done|implemented|documented|handled|covered)"
    rf"(?: (?!{_MARK})\S+){{0,3}}? (?:by|in|via|with|through|at|here):? (?:merging |the merge of )?{_LIST}"
    rf"|\b(?:fix|pr|pull request)(?: for this)?(?: is)?(?: up| here)?: {_LIST}"
    rf"|{_LIST},?(?: (?!{_MARK})\S+){{0,4}}? (?:fix(?:e[sd])?|resolve[sd]?|address(?:e[sd])?|close[sd]?|corrects?"
    r"|clarif(?:y|ies)|takes? care of) (?:this|it|that|these|the (?:issue|problem))\b",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?:\b(?:not|never|cannot|nor|neither|without|no longer|whether|if|unless|thought)|n't)\b[^,;:()]*$", re.IGNORECASE
)
_PARTLY = re.compile(r"\b(?:partial(?:ly)?|partly|in part|mostly|part of|first step|step towards?)\b", re.IGNORECASE)
_WHOLLY = re.compile(r"\b(?:fully|completely|entirely)\b", re.IGNORECASE)
_PARTLY_AFTER = re.compile(r",? ?\(?(?:but )?(?:only )?(?:partial(?:ly)?|partly|in part)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"\b(?:internal|gitlab|jira|bugzilla)(?: \w+){0,2}:? ?$", re.IGNORECASE)
_BY_ANOTHER = re.compile(rf"(?:{_MARK},? (?:which |that |already |also )*|\brevert\b.*)$", re.IGNORECASE)
_CONTEXT = 40


@dataclass(frozen=True)
class Claim:
    issue: Ref
    pull: Ref
    partial: bool


def fix_claims(thread: Thread) -> list[Claim]:
    """The issues that a pull request says it fixes, or the pull requests that an issue's comments name as its fix."""
    if thread.kind == "pull":
        own = [post.body for post in thread.comments if post.author and post.author == thread.author]
        named = [(ref, False) for ref in thread.closes]
        named += [found for text in (thread.title, thread.body, *own) for found in _named(text, _FIXES, thread.repo)]
    else:
        human = [post.body for post in thread.comments if not (post.author or "").endswith("[bot]")]
        named = [found for text in human for found in _named(text, _FIXED_BY, thread.repo)]
    last_word = {Ref(ref.repo.lower(), ref.number): (ref, partial) for ref, partial in named}
    last_word.pop(Ref(thread.repo.lower(), thread.number), None)
    return [
        Claim(ref, thread.ref, partial) if thread.kind == "pull" else Claim(thread.ref, ref, partial)
        for ref, partial in last_word.values()
    ]


def _named(markdown: str, wording: re.Pattern[str], repo: str) -> Iterator[tuple[Ref, bool]]:
    if not _REF.search(markdown):
        return
    text, refs = _marked(markdown, repo)
    for match in wording.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start()].rpartition("\n")[2]
        clause = re.split(rf"[,;]|\bbut\b|{_MARK}", before)[-1] + match[0]
        if match.re is _FIXES and _BY_ANOTHER.search(before) and not _continues(text, match.start()):
            continue
        denied = bool(_DENIED.search(clause.partition(_MARK)[0]) or _DENIED.search(match[0]))
        if (denied and not _WHOLLY.search(clause)) or text[match.end() : match.end() + 1] == "?":
            continue
        partial = (
            denied
            or any(match.groupdict().values())
            or _PARTLY.search(clause)
            or _PARTLY_AFTER.match(text, match.end())
        )
        yield from ((refs[at], bool(partial)) for at in range(*match.span()) if at in refs)


def _continues(text: str, at: int) -> bool:
    """In "fixes #1, fixes #2" the second verb is still the author's, unlike in "#1 fixes #2"."""
    return any(_FIXES.finditer(text[max(0, at - _CONTEXT) : at].rpartition("\n")[2]))


def _marked(markdown: str, repo: str) -> tuple[str, dict[int, Ref]]:
    """A sentence a line, a list of references joined to its lead-in, and each reference as one mark."""
    prose = "\n".join(sentence.said for sentence in sentences(markdown)).replace(_MARK, "")
    text, refs, read = "", {}, 0
    for match in _REF.finditer(prose):
        between, read = prose[read : match.start()], match.end()
        text += between.removesuffix("\n") + " " if between.endswith("\n") and "." not in between[-2:] else between
        if not match[1] and not match[3] and _ELSEWHERE.search(text[-_CONTEXT:]):
            text += "elsewhere"
        else:
            refs[len(text)] = Ref(match[1] or match[3] or repo, int(match[2] or match[4]))
            text += _MARK
    return text + prose[read:], refs
