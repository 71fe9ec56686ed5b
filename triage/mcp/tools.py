"""The tools. Each runs on behalf of the current reader, and a ValueError is a refusal in words for the agent."""

from typing import Annotated, Any, Literal

from pydantic import Field

from triage.git.mirror import Mirror
from triage.input_text import Storable
from triage.lint.changes import compare
from triage.lint.run import find_defects
from triage.models import Item, Section
from triage.models.visibility import find_source, visible_places, visible_sources
from triage.queries.briefs import brief_of
from triage.queries.defects import not_set_aside
from triage.queries.filters import ItemFilter
from triage.queries.named_items import named_items
from triage.queries.redaction import redact
from triage.queries.sections import search_sections
from triage.records import Kind
from triage.services.docs.checkouts import checkout_of
from triage.services.docs.mirror_cache import mirror_of
from triage.vocabulary import Category, Status

MAX_RESULTS = 100
MAX_LINES = 400
MAX_TEXT_LENGTH = 2_000_000
Json = dict[str, Any]
Name = Annotated[Storable, Field(max_length=500)]
Reference = Annotated[Name, Field(description="OWNER/NAME#NUMBER, or a URL on GitHub")]
Repo = Annotated[Name, Field(description="OWNER/NAME")]
Limit = Annotated[int, Field(ge=1, le=MAX_RESULTS)]


def search_items(
    query: Name = "",
    repo: Repo = "",
    path: Annotated[Name, Field(description="A file or folder of the docs")] = "",
    kind: Kind | None = None,
    state: Literal["open", "closed", "all"] = "open",
    category: Category | None = None,
    status: Status | None = None,
    limit: Limit = 20,
) -> Json:
    """Search the issues and pull requests about the docs, newest first."""
    choices = {"repo": repo, "kind": kind, "category": category, "status": status}
    chosen = {name: [value] for name, value in choices.items() if value}
    items = ItemFilter.model_validate(chosen | {"q": query, "path": path, "state": state}).items()
    newest = items.select_related("repository").order_by("-created_at", "id")[:limit]
    return {"count": items.count(), "items": [_summary(item) for item in redact(newest)]}


def get_item(item: Reference) -> Json:
    """Get an issue or a pull request, with its category, status and places in the docs."""
    [found] = redact([_find(item)])
    places = [vars(place.location) for place in found.places.filter(visible_places())[:MAX_RESULTS]]
    return _summary(found) | {"body": found.thread.body, "fixed_by": found.fixed_by, "places": places}


def get_brief(item: Reference) -> str:
    """Get all that is needed to finish an item: report, comments, passage, resolution, and how to check the result."""
    return brief_of(_find(item))


def search_passages(query: Name, repo: Repo = "", limit: Limit = 20) -> Json:
    """Find sections of today's docs by words of their headings, path or anchor."""
    sections = search_sections(query, [find_source(repo).repo] if repo else list(visible_sources()))
    return {"sections": list(sections.values("repo", "path", "heading", "start_line", "end_line")[:limit])}


def get_passage(repo: Repo, path: Name, start_line: Annotated[int, Field(ge=1)] = 1, end_line: int = 0) -> Json:
    """Read lines of a file of today's docs, 400 at most. Without `end_line` they run to the end of the section."""
    mirror = _mirror(repo, path)
    lines = mirror.text(mirror.tip(), path).removesuffix("\n").split("\n")
    around = Section.objects.filter(repo=mirror.source.repo, path=path, start_line__lte=min(start_line, len(lines)))
    section = around.order_by("-start_line").first()
    end = min(end_line or (section.end_line if section else len(lines)), len(lines), start_line + MAX_LINES - 1)
    if end < start_line:
        raise ValueError(f"{path} has {len(lines)} lines, and end_line may not be before start_line.")
    text = "\n".join(lines[start_line - 1 : end])
    return {"commit": mirror.tip(), "start_line": start_line, "end_line": end, "text": text}


def lint(repo: Repo, path: Name, text: Annotated[Storable | None, Field(max_length=MAX_TEXT_LENGTH)] = None) -> Json:
    """List the defects of a file of today's docs. Given its whole new `text`, list those that it adds and removes."""
    mirror = _mirror(repo, path, may_be_new=text is not None)
    checkout = checkout_of(mirror, mirror.tip())
    if text is None:
        found = {"defects": find_defects(checkout, path.__eq__)}
    else:
        found = compare(checkout, checkout.edited({path: text.encode()}))._asdict()
    listed = {name: list(map(vars, not_set_aside(mirror.source.repo, some))) for name, some in found.items()}
    return {**listed, "examples_compiled": bool(checkout.options.clang)}


TOOLS = (search_items, get_item, get_brief, search_passages, get_passage, lint)


def _find(reference: str) -> Item:
    return named_items([reference], Item.objects.present())[0]


def _mirror(repo: str, path: str, may_be_new: bool = False) -> Mirror:
    mirror = mirror_of(find_source(repo))
    mirror.close()  # another process may have fetched since the last call
    if not (mirror.source.is_doc(path) and (may_be_new or mirror.blob(mirror.tip(), path))):
        raise ValueError(f"{path} is not a file of the docs of {mirror.source.repo}.")
    return mirror


def _summary(item: Item) -> Json:
    names = ("url", "kind", "state", "title", "author", "category", "status", "status_reason", "updated_at")
    return {"item": str(item)} | {name: getattr(item, name) for name in names}
