"""Search the files of a commit."""

from collections.abc import Sequence

from triage.git.mirror import Mirror

MAX_NAMED_PATHS = 1000  # with more, git searches every file


def files_containing(mirror: Mirror, commit: str, paths: Sequence[str], words: Sequence[str]) -> list[str]:
    """Return those of the paths whose text contains all of the words. Letter case is ignored in ASCII only."""
    if not paths:
        return []
    patterns = [argument for word in words or [""] for argument in ("-e", word)]
    options = ("--files-with-matches", "-z", "-I", "--ignore-case", "--all-match", "--fixed-strings")
    named = paths if len(paths) <= MAX_NAMED_PATHS else ()
    listing = mirror.git.ask("grep", *options, *patterns, commit, "--", *named) or ""
    found = {name.removeprefix(f"{commit}:") for name in listing.split("\0")}
    return [path for path in paths if path in found]
