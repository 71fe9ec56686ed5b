"""A file as typed blocks: which of its lines are prose, code, a table and so on."""

from triage.doctree.blocks.block import Block, BlockKind
from triage.doctree.blocks.files import blocks_of

__all__ = ["Block", "BlockKind", "blocks_of"]
