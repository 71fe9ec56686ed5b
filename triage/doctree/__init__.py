"""A git mirror as sections, anchors and symbols, at any commit."""

from triage.doctree.docs import Docs
from triage.doctree.document import Section
from triage.doctree.published import published_url
from triage.doctree.tree import DocTree

__all__ = ["DocTree", "Docs", "Section", "published_url"]
