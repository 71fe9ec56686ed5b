"""Propose the keys of a new source from what its repository holds."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from triage.sources import Source

PAGE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
DOC_FOLDERS = {"doc", "docs", "documentation", "manual", "guide", "guides", "book", "spec", "specs", "adoc"}
SITE_FILES = {"conf.py", "antora.yml", "book.toml"}  # Sphinx, Antora and mdBook keep these beside their pages
FOREIGN_FOLDER = re.compile(r"\..*|third[-_]?party|3rdparty|vendor|extern(al)?s?|deps|node_modules|tests?|testdata")
DOCS_ONLY_NAME = re.compile(r"(^|[-_.])(docs?|documentation|spec|specification|reference)$", re.IGNORECASE)
TAG_PATTERNS = ("v[0-9]*", "[0-9]*", "release[-/_]*")
MAX_FOLDERS = 10
MIN_LOOSE_PAGES = 3  # in a top-level folder that nothing else marks as docs
MIN_DOCS_ONLY_SHARE = 0.6
MAX_FULL_MIRROR_KILOBYTES = 500_000
MAX_FULL_MIRROR_FILES = 20_000

# A label must match as a whole, apart from a prefix such as "type: " and from punctuation.
_LABEL_PREFIX = re.compile(r"^(?:type|kind|status|state|area|category|component|topic|triage|[a-z])\s*[:/-]\s*")
CATEGORY_LABELS = {
    r"docs?|documentation": "docs",
    r"typos?|spelling|broken links?": "syntax_error",
    r"clarifications?|question": "clarification",
}
DOCS_ONLY_CATEGORY_LABELS = {r"bug|errata|erratum": "semantic_error", r"enhancement|feature( request)?": "new_content"}
STATUS_LABELS = {
    r"(needs?|awaiting|waiting (for|on)) (more )?(info|information|details|repro|reproducer|reproduction|feedback"
    r"|response|reply|reporter)|(more )?info(rmation)? (needed|required)": "needs_info",
    r"confirmed|accepted|triaged|assessed|under investigation|help wanted|good first issue": "confirmed",
    r"agenda|(needs?|for) (discussion|decision)": "for_discussion",
    r"on hold|blocked|postponed|deferred|backlog|parked": "parked",
}


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What GitHub and git say of a repository."""

    repo: str
    default_branch: str
    kilobytes: int = 0
    labels: Collection[str] = ()
    paths: Collection[str] = ()  # of the files on the default branch
    tags: Collection[str] = ()


def propose(survey: Survey) -> tuple[dict[str, Any], list[str]]:
    """Return the keys for the repository's block, and sentences that give the reasons."""
    name = survey.repo.partition("/")[2]
    docs = doc_patterns(survey.paths)
    matched = sum(map(Source(repo=survey.repo, project=name, docs=docs).is_doc, survey.paths))
    docs_only = bool(matched and (matched >= MIN_DOCS_ONLY_SHARE * len(survey.paths) or DOCS_ONLY_NAME.search(name)))
    shallow = survey.kilobytes > MAX_FULL_MIRROR_KILOBYTES or len(survey.paths) > MAX_FULL_MIRROR_FILES
    categories = CATEGORY_LABELS | (DOCS_ONLY_CATEGORY_LABELS if docs_only else {})
    keys = {
        "project": name,
        "branch": survey.default_branch,
        "docs": list(docs),
        "docs_only": docs_only,
        "shallow": shallow,
        "release_tags": _release_tags(survey.tags),
        "category_labels": _meanings(survey.labels, categories),
        "status_labels": _meanings(survey.labels, STATUS_LABELS),
    }
    notes = [f"Its default branch is {survey.default_branch}."]
    if matched:
        notes.append(f"The doc paths match {matched:,} of its {len(survey.paths):,} files.")
    else:
        notes.append("No docs were found. Without doc paths, its items are classified but get no passages.")
    if shallow:
        notes.append("It is too large to clone whole, so only its history and its docs are fetched.")
    return {key: value for key, value in keys.items() if value}, notes


def doc_patterns(paths: Collection[str]) -> tuple[str, ...]:
    """Return patterns for the folders that hold docs, the fullest first, and for the pages at the top."""
    files = [path for path in map(PurePosixPath, paths) if not any(map(_is_foreign, path.parts[:-1]))]
    pages = [path for path in files if path.suffix.lower() in PAGE_SUFFIXES]
    sites = {path.parent for path in files if path.name in SITE_FILES and path.parent.parts}
    folders = Counter(folder for page in pages if (folder := _doc_folder(page, sites)))
    patterns = [f"/{_escaped(folder)}/" for folder, _ in folders.most_common(MAX_FOLDERS)]
    others = [page for page in pages if not _doc_folder(page, sites)]
    loose = Counter((page.parts[0], page.suffix) for page in others if page.parent.parts and not _is_readme(page))
    patterns += [
        f"/{_escaped(folder)}/**/*{suffix}"
        for (folder, suffix), count in loose.most_common(MAX_FOLDERS)
        if count >= MIN_LOOSE_PAGES
    ]
    return (*patterns, *sorted({f"/*{page.suffix}" for page in others if not page.parent.parts}))


def _doc_folder(page: PurePosixPath, sites: Collection[PurePosixPath]) -> str:
    """Return the outermost folder above the page that is named for docs or is the root of a site, if any."""
    marked = (folder for folder in reversed(page.parents) if folder.name.lower() in DOC_FOLDERS or folder in sites)
    return str(next(marked, ""))


def _is_foreign(folder: str) -> bool:
    """Return whether the folder is hidden, or holds tests or other projects' code. A pattern cannot hold a comma."""
    return bool(FOREIGN_FOLDER.fullmatch(folder.lower())) or not re.fullmatch(r"[^\x00-\x1f\\,]+", folder)


def _is_readme(page: PurePosixPath) -> bool:
    return page.stem.lower() in ("readme", "changelog", "license")


def _escaped(folder: str) -> str:
    return re.sub(r"[\[\]?]", r"\\\g<0>", folder)


def _release_tags(tags: Collection[str]) -> str | None:
    """Return the pattern that matches the most tags: a usual one, or a tag's own words before its version."""
    prefixed = {f"{found[1]}[0-9]*" for tag in tags if (found := re.match(r"([A-Za-z][\w-]*?[-_])\d+\.\d", tag))}
    counts = {pattern: sum(fnmatchcase(tag, pattern) for tag in tags) for pattern in (*TAG_PATTERNS, *sorted(prefixed))}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _meanings(labels: Iterable[str], rules: Mapping[str, str]) -> dict[str, str]:
    meanings = {}
    for label in labels:
        words = " ".join(re.findall(r"[a-z]+", _LABEL_PREFIX.sub("", label.casefold())))
        if meaning := next((meaning for rule, meaning in rules.items() if re.fullmatch(rule, words)), None):
            meanings[label] = meaning
    return meanings
