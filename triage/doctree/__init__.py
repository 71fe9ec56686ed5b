"""A git mirror as sections, anchors and symbols, at any commit."""

from triage.doctree.document import DocSection
from triage.doctree.published_urls import published_url
from triage.doctree.tree import DocTree
from triage.doctree.versions import Docs

__all__ = ["DocSection", "DocTree", "Docs", "published_url"]
