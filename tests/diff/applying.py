"""Check a comparison from outside: apply what it shows to the old text."""

from itertools import accumulate


def applied(old, passages):
    """The old text with each passage's old side replaced by its new side."""
    old = old.removesuffix("\n") + "\n"
    line_starts = list(accumulate((len(line) + 1 for line in old.split("\n")), initial=0))
    parts, position = [], 0
    for passage in passages:
        start = old.index(passage.old, max(position, line_starts[passage.old_line - 1]))
        parts += old[position:start], passage.new
        position = start + len(passage.old)
    return "".join([*parts, old[position:]])


def hides_nothing(old, new, passages):
    same = [run for passage in passages for run in passage.runs if run.op == "same"]
    return applied(old, passages).split() == new.split() and all(run.old.split() == run.new.split() for run in same)
