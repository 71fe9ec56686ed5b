"""What English has: the words of pyspellchecker's dictionary, and the misspellings that `typos` knows."""

import json
import subprocess
import sysconfig
from collections.abc import Collection
from functools import cache
from shutil import which

from spellchecker import SpellChecker

from triage.lint.defects import LintError


@cache
def dictionary() -> SpellChecker:
    return SpellChecker(distance=1)


def frequency(word: str) -> int:
    """Return how often the word stands in the text that the dictionary was made from, and 0 if it is not a word."""
    return int(dictionary()[word.lower()])


def known_misspellings(words: Collection[str]) -> dict[str, list[str]]:
    """Return the corrections of those words that `typos` takes for misspelt."""
    if not words:
        return {}
    program = which("typos", path=sysconfig.get_path("scripts")) or "typos"
    command = [program, "--isolated", "--format=json", "-"]
    try:
        done = subprocess.run(command, input="\n".join(words), capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise LintError(f"typos, which is installed with doc-triage, cannot be started: {error.strerror}.") from None
    if done.returncode not in (0, 2):
        raise LintError(f"typos failed: {done.stderr.strip()[:300]}")
    reports = map(json.loads, done.stdout.splitlines())
    return {report["typo"]: report["corrections"] or [] for report in reports if report["type"] == "typo"}
