"""A git mirror as sections, anchors and symbols, at any commit."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from triage.doctree.document import DocSection
    from triage.doctree.published_urls import published_url
    from triage.doctree.tree import DocTree
    from triage.doctree.versions import Docs

__all__ = ["DocSection", "DocTree", "Docs", "published_url"]
_MODULES = {"DocSection": "document", "DocTree": "tree", "Docs": "versions", "published_url": "published_urls"}


def __getattr__(name: str) -> object:
    """Load a module when its name is asked for. Lint needs only the parsers, and NumPy is slow to load."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
