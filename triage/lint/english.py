"""What English has: the words of pyspellchecker's dictionary, and the misspellings that `typos` knows."""

import gzip
import json
import subprocess
import sysconfig
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from shutil import which
from string import ascii_lowercase

from triage.lint.defects import LintError


@cache
def _dictionary() -> dict[str, int]:
    """The library's own class takes three times as long to load the same file."""
    words: dict[str, int] = json.loads(gzip.decompress((files("spellchecker") / "resources/en.json.gz").read_bytes()))
    return words


def frequency(word: str) -> int:
    """Return how often the word stands in the text that the dictionary was made from, and 0 if it is not a word."""
    return _dictionary().get(word.lower(), 0)


def one_slip_from(word: str) -> set[str]:
    """Return the words of the dictionary that have a letter more, less or changed, or two letters swapped."""
    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    near = [head + tail[1:] for head, tail in cuts] + [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    near += [head + letter + rest for head, tail in cuts for rest in (tail, tail[1:]) for letter in ascii_lowercase]
    return (_dictionary().keys() & near) - {word}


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
