"""A commit of a source's mirror, as lint and patches read it."""

from triage.git.mirror import Mirror
from triage.lint.checkout import Checkout, LintOptions
from triage.lint.examples.clang import find_clang
from triage.lint.examples.dialects import configured_headers
from triage.lint.files import mirror_files


def lint_options(mirror: Mirror) -> LintOptions:
    return LintOptions(mirror.source.is_doc, headers=configured_headers(), clang=find_clang())


def checkout_of(mirror: Mirror, commit: str) -> Checkout:
    return Checkout(mirror_files(mirror, commit), lint_options(mirror))
