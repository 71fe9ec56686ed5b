"""Whether a thread in a shared tracker or a monorepo is about our component."""

import re
from collections.abc import Iterator
from functools import cache

from triage.classify.feature_types import quoted
from triage.classify.text import DOC_URL, MAX_TITLE_LENGTH, URL, without_code, without_template
from triage.records import Label, Thread
from triage.sources import Scope, Source
from triage.vocabulary import Category

_PRODUCT = re.compile(r"\b(?:[a-z]{2,8}[A-Z]{3,8}[a-z]{0,2}|[A-Z]{3,8}[a-z]{3,8}[A-Z]?)\b")  # cuBLAS, MIOpen
_PAGE_ENDINGS = (".md", ".rst", ".adoc", ".asciidoc")
_IN_COMPONENT = re.compile(r"[\w-]+/docs?/")  # a path that is cut short, such as "doc/Guide.md", may be ours
_DOC_NOUN = r"(?:'s)?(?: \w{1,20}){0,2} (?i:docs?|documentation|guides?|manual|reference|faq|readme|page|tutorial)\b"


def in_scope(thread: Thread, source: Source) -> bool:
    """Return whether anything in the thread points at our component, even in passing."""
    if not (scope := source.scope):
        return True
    if thread.files and scope.paths:
        return any(scope.covers(file.path) for file in thread.files)
    if not (scope.words or scope.labels):
        return True
    title, body = _text(thread)
    return _labelled(thread, scope) or _links_here(f"{title} {body}", source) or _mentions(f"{title} {body}", scope)


def outside_scope(thread: Thread, source: Source) -> Label | None:
    """Return the `not_docs` label for a thread of another component, or None if the thread is ours."""
    if not (scope := source.scope):
        return None
    by_files = thread.files and scope.paths
    if not in_scope(thread, source):
        reason = f"changes no file of {source.project}" if by_files else f"does not mention {source.project}"
        return Label(category=Category.NOT_DOCS, confidence=0.95, reasons=(reason,))
    title, body = _text(thread)
    if by_files or _labelled(thread, scope) or _mentions(title, scope) or _links_here(body, source):
        return None
    if not scope.words:
        return _by_named_pages(title, body, source, scope)
    prose = without_code(body)
    if re.search(f"(?:{_scope_word_pattern(scope.words).pattern}){_DOC_NOUN}", prose):
        return None
    passing = f"mentions {source.project} only in passing"
    if other := next(_other_components(thread, title, body, source, scope), None):
        return Label(category=Category.NOT_DOCS, confidence=0.85, reasons=(other, passing))
    if not _mentions(re.sub(r"(?m)^.{0,40}[:|] ?\S{0,20}\d\S{0,30}$", "", prose), scope):
        return Label(
            category=Category.NOT_DOCS, confidence=0.7, reasons=(f"{passing}, in output or a list of versions",)
        )
    return None


def _by_named_pages(title: str, body: str, source: Source, scope: Scope) -> Label | None:
    """Return `not_docs` for an issue if every doc page that it names belongs to another component."""
    text = re.sub(rf"(?i)https?://[^/\s]+/{re.escape(source.repo)}/(?:blob|blame)/[^/\s]+/", " ", f"{title} {body}")
    named = [word.rstrip(".") for word in re.findall(r"[\w./-]+", URL.sub(" ", without_code(text)))]
    pages = [path for path in named if path.endswith(_PAGE_ENDINGS)]
    if not (scope.paths and pages) or source.project.casefold() in title.casefold():
        return None
    if any(scope.covers(path) or not _IN_COMPONENT.match(path) for path in pages):
        return None
    reason = f"names {quoted(pages[0])}, and no page of {source.project}"
    return Label(category=Category.NOT_DOCS, confidence=0.7, reasons=(reason,), doubtful=True)


def _text(thread: Thread) -> tuple[str, str]:
    return thread.title[:MAX_TITLE_LENGTH], without_template(thread.body)


def _labelled(thread: Thread, scope: Scope) -> bool:
    return any(label.casefold() in scope.labels for label in thread.labels_and_type)


def _mentions(text: str, scope: Scope) -> bool:
    return bool(scope.words and _scope_word_pattern(scope.words).search(text))


@cache
def _scope_word_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern that, for "hip", matches HIP, __HIP_ARCH__ and hipMalloc, but neither "ship" nor hipBLAS."""
    either = "|".join(map(re.escape, words))
    return re.compile(rf"(?<![A-Za-z0-9])(?i:{either})(?:(?![A-Za-z])|[A-Z][a-z]\w*)")


def _links_here(text: str, source: Source) -> bool:
    words = source.scope.words if source.scope else ()
    return any(
        links_to_docs(url, source)
        or (words and links_to_owners_docs(url, source) and _scope_word_pattern(words).search(url.partition("#")[0]))
        for url in URL.findall(text)
    )


def _other_components(thread: Thread, title: str, body: str, source: Source, scope: Scope) -> Iterator[str]:
    families = tuple(label.partition(":")[0] + ":" for label in scope.labels if ":" in label)
    yield from (f"is labelled {quoted(label)}" for label in thread.labels if label.casefold().startswith(families))
    yield from (f"the title names {name}" for name in _PRODUCT.findall(title) if name not in source.repo.split("/"))
    # Components sit side by side: in the folder that holds ours, and under "projects" on a Read the Docs site.
    for parent in sorted({"projects", *(path.strip("/").rpartition("/")[0] for path in scope.paths)} - {""}):
        for name in re.findall(rf"\b{re.escape(parent)}/([\w-]{{1,40}})/", body):
            if not _mentions(name, scope):
                yield f"points at the files or pages of {name}"


def links_to_docs(url: str, source: Source) -> bool:
    return source.published is not None and source.published.page_of(url) is not None


def links_to_owners_docs(url: str, source: Source) -> bool:
    """Return whether a link leads to docs of the source's owner, rather than to another vendor's or to none."""
    if links_to_docs(url, source):
        return True
    host, _, path = url.casefold().partition("://")[2].partition("/")
    site = path.partition("/")[0] if host == "github.com" else host
    owners = (name.partition("/")[0].casefold() for name in source.names)
    hosts = (prefix.partition("/")[0] for prefix in source.published.prefixes) if source.published else ()
    return bool(DOC_URL.search(url)) and (any(owner in site for owner in owners) or host in hosts)
