"""Join many picks into one patch."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from triage.input_text import one_line
from triage.lint.checkout import Checkout
from triage.lint.patches import DocPatch, make_patch
from triage.lint.replacements import Replacement
from triage.patch.corrections import Correction


class Part(NamedTuple):
    name: str
    replacements: Sequence[Replacement]
    fixes: str = ""  # the issue that it answers
    is_typed: bool = False  # a person's wording stands, whatever lint says of it
    left_undone: Sequence[Correction] = ()  # with any, the issue must stay open

    @property
    def trailer(self) -> str:
        return f"{'See' if self.left_undone else 'Fixes'} {self.fixes}\n" if self.fixes else ""


class Joined(NamedTuple):
    patch: DocPatch
    left_out: dict[str, str]  # the reason, by the part's name


def join(checkout: Checkout, parts: Sequence[Part]) -> Joined:
    """A part is in the patch whole or not at all. Where two overlap, a person's wording wins, and then the earlier."""
    taken: list[Part] = []
    left_out = {}
    for part in sorted(parts, key=lambda part: not part.is_typed):
        if any(_clash(one, other) for one in part.replacements for each in taken for other in each.replacements):
            left_out[part.name] = "It changes the same words as another pick."
        else:
            taken.append(part)
    while refused := make_patch(checkout, _distinct([part for part in taken if not part.is_typed])).refused:
        reasons = {replacement[:4]: reason for replacement, reason in refused.items()}
        left_out |= {part.name: reasons[one[:4]] for part in taken for one in part.replacements if one[:4] in reasons}
        taken = [part for part in taken if part.name not in left_out]
    patch = make_patch(checkout, _distinct(taken), allow_defects=True)
    if patch.diff and any(part.is_typed for part in taken):
        patch = patch._replace(message=_as_revision(patch))
    trailers = "".join(dict.fromkeys(part.trailer for part in taken))
    return Joined(patch._replace(message=f"{patch.message}\n{trailers}") if trailers else patch, left_out)


def _as_revision(patch: DocPatch) -> str:
    """Return the message with a subject that does not call a person's new wording an error."""
    [path, *others], (_, _, rest) = patch.contents, patch.message.partition("\n")
    place = f"{len(patch.contents)} files of the docs" if others else one_line(posixpath.basename(path))
    return f"Revise {place}\n{rest}"


def _distinct(parts: Sequence[Part]) -> list[Replacement]:
    return list({one[:4]: one for part in parts for one in part.replacements}.values())


def _clash(one: Replacement, other: Replacement) -> bool:
    overlap = (one.start < other.end and other.start < one.end) or one.start == other.start
    return one.path == other.path and overlap and one[:4] != other[:4]
