"""Gits that stay running and answer line by line, since starting one costs more than most answers."""

import os
import secrets
import subprocess
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from typing import NamedTuple, TypeVar, cast

from triage.git.command import MAX_FILE_BYTES, Git, MirrorError, TooMuchOutput, read_chunks

T = TypeVar("T")


class Object(NamedTuple):
    id: str
    kind: str
    body: bytes = b""


class Batch:
    """One running git that answers requests. It is safe to share between threads, and across a fork."""

    def __init__(self, git: Git, *arguments: str) -> None:
        self._git = git
        self._arguments = arguments
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = 0

    def header(self, name: str) -> Object | None:
        """Return an object's id and kind, from `cat-file --batch-check`."""
        return self._ask(name, lambda process: _read_object(_output(process), with_body=False))

    def contents(self, name: str) -> Object | None:
        """Return an object with its body, from `cat-file --batch`."""
        return self._ask(name, lambda process: _read_object(_output(process), with_body=True))

    def answer(self, line: str, most: int) -> bytes:
        """Return the output of `diff-tree --stdin`. It echoes a line that names no commit, which marks the end."""
        end = f"end-{secrets.token_hex(16)}"

        def read(process: subprocess.Popen[bytes]) -> bytes:
            output = bytearray()
            for chunk in read_chunks(process, self._git.seconds):
                output += chunk
                if len(output) > most:
                    raise TooMuchOutput(f"git {self._arguments[0]} gave more than {most:,} bytes.")
                if output.endswith(f"{end}\n".encode()):
                    return bytes(output[: -len(end) - 1])
            raise EOFError

        return self._ask(f"{line}\n{end}", read)

    def close(self) -> None:
        with self._lock:
            self._close()

    def _ask(self, line: str, read: Callable[[subprocess.Popen[bytes]], T]) -> T:
        with self._lock:
            # A process that outlived its mirror may choke on the old files, so a failure is worth a fresh start.
            with suppress(OSError, EOFError):
                return self._ask_once(line, read)
            try:
                return self._ask_once(line, read)
            except (OSError, EOFError):
                raise MirrorError("The mirror is missing or damaged. The next sync downloads it again.") from None

    def _ask_once(self, line: str, read: Callable[[subprocess.Popen[bytes]], T]) -> T:
        if self._process is None or self._owner != os.getpid():
            self._process = self._git.start(*self._arguments, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            self._owner = os.getpid()
            self._stop = weakref.finalize(self, _end, self._process, self._owner)
        assert self._process.stdin
        try:
            self._process.stdin.write(line.encode(errors="replace") + b"\n")
            self._process.stdin.flush()
            return read(self._process)
        except BaseException:
            self._close()  # an answer may be left in the pipe
            raise

    def _close(self) -> None:
        if self._process:
            self._stop()
        self._process = None


def _output(process: subprocess.Popen[bytes]) -> BufferedReader:
    return cast(BufferedReader, process.stdout)


def _read_object(output: BufferedReader, with_body: bool) -> Object | None:
    header = output.readline()
    if not header.endswith(b"\n"):
        raise EOFError
    if header.endswith((b" missing\n", b" ambiguous\n")):
        return None
    found, kind, size = header.decode().split()
    if not with_body:
        return Object(found, kind)
    if int(size) > MAX_FILE_BYTES:
        raise TooMuchOutput(f"A file has more than {MAX_FILE_BYTES:,} bytes.")
    body = output.read(int(size))
    if output.read(1) != b"\n":
        raise EOFError
    return Object(found, kind, body)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        with suppress(OSError), process:
            process.kill()
