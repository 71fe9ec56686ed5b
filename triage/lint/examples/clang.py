"""Run clang on text from the docs: within limits, and seeing no file but those that it is given."""

import json
import re
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from shutil import which
from typing import NamedTuple

from triage.lint.defects import LintError

MAX_SECONDS = 10  # of processor time, for one run
MAX_SECONDS_FOR_HEADERS = 120
MAX_MEMORY_KB = 3_000_000

_DIAGNOSTIC = re.compile(r"^(.+?):(\d++):(\d++): (?:fatal )?(error|note): (.++)", re.MULTILINE)
_LIMITED = 'ulimit -c 0; ulimit -t "$1"; ulimit -v "$2" 2>/dev/null; shift 2; exec "$@"'
_FLAGS = (
    *("-w", "-fno-spell-checking", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics"),
    *("-fno-diagnostics-show-option", "-ferror-limit=0"),
)


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int  # in bytes, from 1
    message: str
    notes: tuple[str, ...] = ()


def find_clang() -> str | None:
    names = ("clang", *(f"clang-{version}" for version in range(30, 13, -1)))
    return next(filter(None, map(which, names)), None)


@cache
def system_folders(program: str) -> tuple[Path, ...]:
    """Return the folders of the compiler's own headers and the standard library's."""
    try:
        done = subprocess.run([program, "-E", "-v", "-x", "c++", "-"], input="", capture_output=True, text=True)
    except OSError as error:
        raise LintError(f"{program} cannot be started: {error.strerror}.") from None
    listed = done.stderr.partition("#include <...> search starts here:")[2].partition("End of search list")[0]
    return tuple(Path(line.strip()).resolve() for line in listed.splitlines() if line.startswith(" /"))


class Clang:
    """Its file system is `folder`, the header folders and the system's headers. Any other path does not exist."""

    def __init__(self, program: str, folder: Path, headers: Sequence[Path]) -> None:
        self.folder = folder
        includes = [folder / "include", *headers, folder / "missing", *system_folders(program)]
        trusted = {folder, *system_folders(program)}
        visible = [("directory-remap", path) for path in sorted(trusted) if trusted.isdisjoint(path.parents)]
        visible += [("file", path) for path in _files_within(headers) if trusted.isdisjoint(path.parents)]
        roots = [{"type": kind, "name": str(path), "external-contents": str(path)} for kind, path in visible]
        overlay = folder / "overlay.json"
        overlay.write_text(json.dumps({"version": 0, "fallthrough": False, "roots": roots}))
        self._command = [program, *_FLAGS, "-ivfsoverlay", str(overlay), "-nostdinc"]
        self._command += [f"-isystem{path}" for path in includes]

    def run(self, sources: Sequence[Path], flags: Sequence[str], seconds: int = MAX_SECONDS) -> list[Diagnostic] | None:
        """Return the errors, or None if clang crashed, gave up or ran into a limit."""
        # Starting clang costs more than an example does, and its driver would start one for each source.
        inputs = [word for source in sources[1:] for word in ("-Xclang", str(source))] + [str(sources[0])]
        command = ["/bin/sh", "-c", _LIMITED, "sh", str(seconds), str(MAX_MEMORY_KB), *self._command, *flags, *inputs]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=self.folder,
                env={"LC_ALL": "C"},
                timeout=10 * seconds,
            )
        except subprocess.TimeoutExpired:
            return None
        errors = _parse(done.stderr.decode(errors="replace"))
        if len(sources) > 1 and b": fatal error: " in done.stderr:
            return None  # it says nothing of the sources that follow
        return errors if done.returncode == 0 or (done.returncode == 1 and errors) else None


def _files_within(folders: Sequence[Path]) -> list[Path]:
    """Leave out a link that leads elsewhere. A pull request could add one, if the headers are in its repository."""
    files = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    return sorted(path for path in files if not set(folders).isdisjoint(path.resolve().parents))


def _parse(output: str) -> list[Diagnostic]:
    errors: list[Diagnostic] = []
    for file, line, column, level, message in _DIAGNOSTIC.findall(output):
        if level == "error":
            errors.append(Diagnostic(file, int(line), int(column), message))
        elif errors:
            errors[-1] = errors[-1]._replace(notes=(*errors[-1].notes, message))
    return errors
