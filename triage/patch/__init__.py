"""From what a report or a person says to replacements in the docs. `triage.lint.patches` makes the diff of them."""

VERSION = 4  # raise it when a change should make the stored patches again
