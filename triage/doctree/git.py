"""Run git on one bare repository: the same way on every machine, never asking and never hanging."""

import os
import subprocess
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

LARGEST_FILE = 4_000_000
READ_SECONDS = 120
SETTINGS = {
    "core.attributesFile": os.devnull,
    "core.bigFileThreshold": str(LARGEST_FILE),  # larger files are diffed as binary
    "core.quotePath": "false",
    "core.packedGitLimit": "128m",
    "core.packedGitWindowSize": "32m",
    "core.deltaBaseCacheLimit": "48m",
}
ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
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
            "GIT_CONFIG_COUNT": str(len(config)),
            **{f"GIT_CONFIG_KEY_{index}": key for index, key in enumerate(config)},
            **{f"GIT_CONFIG_VALUE_{index}": value for index, value in enumerate(config.values())},
        }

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

    def run(self, *arguments: str, stdin: bytes = b"", most: int = 256_000_000) -> bytes:
        with TemporaryFile() as given, TemporaryFile() as said:
            given.write(stdin)
            given.seek(0)
            with self.start(*arguments, stdin=given, stderr=said) as process, _deadline(process, self.seconds):
                assert process.stdout
                output = bytearray()
                while chunk := process.stdout.read(1 << 16):
                    output += chunk
                    if len(output) > most:
                        raise TooMuchOutput(f"git {arguments[0]} gave more than {most:,} bytes.")
                process.wait()
            if process.returncode:
                said.seek(0)
                words = " ".join(decode(said.read(600)).split()) or f"exit status {process.returncode}"
                raise GitRefused(f"git {arguments[0]} failed: {words}", process.returncode)
        return bytes(output)

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return decode(self.run(*arguments, stdin=stdin)).rstrip("\n")

    def lines(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return [line for line in self.text(*arguments, stdin=stdin).split("\n") if line]

    def ask(self, *arguments: str) -> str | None:
        """The output of a command for which exit status 1 means "there is none"."""
        try:
            return self.text(*arguments)
        except GitRefused as error:
            if error.status == 1:
                return None
            raise


@contextmanager
def _deadline(process: subprocess.Popen[bytes], seconds: float) -> Iterator[None]:
    late = threading.Event()

    def stop() -> None:
        late.set()
        process.kill()

    timer = threading.Timer(seconds, stop)
    timer.daemon = True
    timer.start()
    try:
        yield
    except BaseException:
        process.kill()
        raise
    finally:
        timer.cancel()
    if late.is_set():
        raise MirrorError(f"git did not finish in {seconds:g} seconds.")


class Object(NamedTuple):
    id: str
    kind: str
    size: int
    body: bytes


class Objects:
    """A `git cat-file` that stays running, since starting one costs more than reading a file."""

    def __init__(self, git: Git, *, contents: bool) -> None:
        self._git = git
        self._contents = contents
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = 0

    def get(self, name: str) -> Object | None:
        """`name` must be a single line."""
        with self._lock:
            # A process that outlived its mirror may not see the new one, so a failure is worth a fresh start.
            with suppress(MirrorError):
                return self._get(name)
            return self._get(name)

    def close(self) -> None:
        if self._process and self._owner == os.getpid():
            self._stop()
        self._process = None

    def _get(self, name: str) -> Object | None:
        process = self._running()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(name.encode(errors="replace") + b"\n")
            process.stdin.flush()
            header = process.stdout.readline()
            if header.endswith((b" missing\n", b" ambiguous\n")):
                return None
            found, kind, size = header.split()
            body = process.stdout.read(int(size) + 1) if self._contents else b""
            if self._contents and len(body) <= int(size):
                raise ValueError("cut short")
        except BaseException as error:
            self.close()  # an answer may be left in the pipe
            if isinstance(error, OSError | ValueError):
                raise MirrorError("The mirror is missing or damaged. The next sync downloads it again.") from None
            raise
        return Object(found.decode(), kind.decode(), int(size), body[:-1])

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._owner != os.getpid():  # a forked worker must not share the pipes
            mode = "--batch" if self._contents else "--batch-check"
            self._process = self._git.start("cat-file", mode, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            self._owner = os.getpid()
            self._stop = weakref.finalize(self, _end, self._process, self._owner)
        return self._process


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        with suppress(OSError), process:
            process.kill()
