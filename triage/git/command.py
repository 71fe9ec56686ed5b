"""Run git on one bare repository: the same way on every machine, never asking and never hanging."""

import copy
import os
import re
import select
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

MAX_FILE_BYTES = 4_000_000
MAX_OUTPUT_BYTES = 256_000_000
READ_SECONDS = 120
OBJECT_ID = re.compile(r"[0-9a-fA-F]{40}")
SETTINGS = {
    "core.attributesFile": os.devnull,
    "core.bigFileThreshold": str(MAX_FILE_BYTES),  # larger files are diffed as binary
    "core.quotePath": "false",
    "core.packedGitLimit": "32m",
    "core.packedGitWindowSize": "8m",
    "core.deltaBaseCacheLimit": "16m",
}
ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_DEFAULT_REF_FORMAT": "files",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # only a download reaches out, and it says so
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "LC_ALL": "C",
}


class MirrorError(Exception):
    """A mirror cannot be read or updated. The message is for the user."""


class GitRefused(MirrorError):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class TooMuchOutput(MirrorError):
    pass


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


class Git:
    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, str] | None = None,
        environment: Mapping[str, str] | None = None,
        seconds: float = READ_SECONDS,
        objects: Path | None = None,
    ) -> None:
        self.folder = folder.absolute()
        self.seconds = seconds
        # Settings travel in the environment, which unlike arguments and config files is private to the process.
        config = {**SETTINGS, **(settings or {})}
        self._environment = {
            **{key: value for key, value in os.environ.items() if not key.startswith("GIT_") or "_SSL_" in key},
            **ENVIRONMENT,
            **(environment or {}),
            "GIT_DIR": str(self.folder),
            **({"GIT_OBJECT_DIRECTORY": str(objects)} if objects else {}),
            "GIT_CONFIG_COUNT": str(len(config)),
            **{f"GIT_CONFIG_KEY_{index}": key for index, key in enumerate(config)},
            **{f"GIT_CONFIG_VALUE_{index}": value for index, value in enumerate(config.values())},
        }

    def with_pathspec_magic(self) -> Self:
        """Return a git that understands `:(glob)`. By default a path is only a path, whatever it looks like."""
        git = copy.copy(self)
        git._environment = self._environment | {"GIT_LITERAL_PATHSPECS": "0"}
        return git

    def start(self, *arguments: str, stdin: IO[bytes] | int, stderr: IO[bytes] | int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *arguments],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=self._environment,
                cwd=self.folder.anchor,  # git would read .gitattributes and .mailmap from the working directory
            )
        except FileNotFoundError:
            raise MirrorError("git is not installed, or is not on the PATH.") from None
        except (OSError, ValueError) as error:
            raise MirrorError(f"git could not be started: {error}") from None

    def run(
        self, *arguments: str, stdin: bytes | Iterable[str] = b"", most: int = MAX_OUTPUT_BYTES, also_fine: int = 0
    ) -> bytes:
        """Return a command's output. `stdin` is bytes, or lines without their ends. `also_fine` is an exit status."""
        with TemporaryFile() as given, TemporaryFile() as said:
            given.write(stdin if isinstance(stdin, bytes) else "".join(f"{line}\n" for line in stdin).encode())
            given.seek(0)
            output = bytearray()
            with self.start(*arguments, stdin=given, stderr=said) as process:
                try:
                    for chunk in read_chunks(process, self.seconds):
                        output += chunk
                        if len(output) > most:
                            raise TooMuchOutput(f"git {arguments[0]} gave more than {most:,} bytes.")
                finally:
                    process.kill()
            if process.returncode not in (0, also_fine):
                said.seek(0)
                words = " ".join(decode(said.read(600)).split()) or f"exit status {process.returncode}"
                raise GitRefused(f"git {arguments[0]} failed: {words}", process.returncode)
        return bytes(output)

    def text(self, *arguments: str, stdin: bytes | Iterable[str] = b"") -> str:
        return decode(self.run(*arguments, stdin=stdin)).rstrip("\n")

    def lines(self, *arguments: str, stdin: bytes | Iterable[str] = b"") -> list[str]:
        return [line for line in self.text(*arguments, stdin=stdin).split("\n") if line]

    def ask(self, *arguments: str) -> str | None:
        """Return a command's output, or None if it exits with 1, by which git means that it found nothing."""
        try:
            return self.text(*arguments)
        except GitRefused as error:
            if error.status == 1:
                return None
            raise


def read_chunks(process: subprocess.Popen[bytes], seconds: float) -> Iterator[bytes]:
    """Yield a git's output as it comes, until it has exited. Raise MirrorError once that takes too long."""
    assert process.stdout
    deadline, output = time.monotonic() + seconds, select.poll()
    output.register(process.stdout, select.POLLIN)
    with suppress(subprocess.TimeoutExpired):
        while (left := deadline - time.monotonic()) > 0 and output.poll(left * 1000):
            if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                process.wait(left)
                return
            yield chunk
    raise MirrorError(f"git did not finish in {seconds:g} seconds.")
