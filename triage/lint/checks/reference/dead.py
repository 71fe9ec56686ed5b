"""The finding for a reference whose target is not there."""

import posixpath
import re
from collections.abc import Collection

from triage.lint.checkout import Checkout
from triage.lint.defects import DefectKind
from triage.lint.nearest_name import sure_repair
from triage.lint.pieces import Finding, Piece


def dead_name(piece: Piece, match: re.Match[str], noun: str, known: Collection[str]) -> Finding:
    """`match` has the name in its group `name`."""
    return _dead(piece, match, noun, sure_repair(match["name"], known))


def dead_path(
    checkout: Checkout, piece: Piece, match: re.Match[str], path: str, implied_suffix: bool = False
) -> Finding:
    """`path` is where the group `name` leads. The repair is a file beside it, with a near name or another suffix."""
    folder, name = posixpath.split(path)
    beside = [posixpath.basename(other) for other in checkout.files if posixpath.dirname(other) == folder]
    if implied_suffix:
        beside = [posixpath.splitext(other)[0] for other in beside]
    converted = [other for other in beside if posixpath.splitext(other)[0] == posixpath.splitext(name)[0]]
    found = converted[0] if len(converted) == 1 else sure_repair(name, beside)
    return _dead(piece, match, "file", match["name"].removesuffix(name) + found if found else None)


def _dead(piece: Piece, match: re.Match[str], noun: str, right: str | None) -> Finding:
    message = f"There is no {noun} “{' '.join(match['name'].split())}”." + (f" There is “{right}”." if right else "")
    return piece.finding(DefectKind.REFERENCE, match.span("name"), message, right)
