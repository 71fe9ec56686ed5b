"""Search all the files of a commit, whether they are docs or not."""

from collections.abc import Sequence

from triage.git.mirror import Mirror


def files_containing(mirror: Mirror, commit: str, words: Sequence[str]) -> list[str]:
    """Return the text files that contain all of the words. Letter case is ignored in ASCII only."""
    patterns = [argument for word in words or [""] for argument in ("-e", word)]
    options = ("--files-with-matches", "-z", "-I", "--ignore-case", "--all-match", "--fixed-strings")
    listing = mirror.git.ask("grep", *options, *patterns, commit, "--") or ""
    return [name.removeprefix(f"{commit}:") for name in listing.split("\0") if name]
