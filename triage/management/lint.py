"""`doc-triage lint`. It runs in other projects' CI, so it starts without Django's apps and opens no database."""

import os
import posixpath
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from traceback import print_exc
from typing import TYPE_CHECKING

from triage.git.command import MirrorError
from triage.input_text import one_line
from triage.lint import formats
from triage.lint.changes import compare
from triage.lint.checkout import Checkout, LintOptions
from triage.lint.defects import Defect, LintError
from triage.lint.examples.clang import find_clang
from triage.lint.examples.dialects import configured_headers, has_sycl_headers
from triage.lint.files import Files, FolderFiles, committed_files, fork_point
from triage.lint.patches import make_patch
from triage.lint.replacements import repair_of
from triage.lint.run import find_defects

if TYPE_CHECKING:
    from triage.sources import Source

HELP = "Find errors in a folder of docs, or in a source's mirror. Exits with 0 if clean, 1 with defects, 2 on failure."
CLEAN, DEFECTS, FAILED = 0, 1, 2


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="by default the mirror of --repo, or else the current folder")
    add("--repo", metavar="OWNER/NAME", help="a source, whose settings say which files are docs")
    add("--ref", metavar="COMMIT", help="check this commit, and not the files on disk or the mirror's tip")
    add("--base", metavar="COMMIT", help="report only what has been added since this commit")
    add("--path", action="append", default=[], help="report only on this file or folder; may be repeated")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="do not read these, as in .gitignore")
    add("--accept", action="append", default=[], metavar="WORD", help="a word or a name that is right as it is")
    add("--headers", action="append", default=[], type=Path, metavar="FOLDER", help="more headers, such as SYCL's")
    add("--no-compile", action="store_true", help="do not compile the examples")
    add("--format", choices=("text", "json", "sarif", "github", "patch"), default="text")
    add("--demo", action="store_true", help="use the sources of the sample data")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(prog="doc-triage lint", description=HELP, allow_abbrev=False)
    add_arguments(parser)
    return run(parser.parse_args(arguments))


def run(options: Namespace) -> int:
    try:
        return _lint(options)
    except (LintError, MirrorError) as error:
        _say(f"Could not check: {error}")
    except KeyboardInterrupt:
        _say("Stopped.")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:  # Python would exit with 1, which means defects
        print_exc()
        _say("Could not check, because of a fault in doc-triage.")
    return FAILED


def _lint(options: Namespace) -> int:
    folder = options.folder or (None if options.repo else Path())
    source, files, base_files = (
        _from_source(options) if options.repo else (None, *_from_folder(folder or Path(), options))
    )
    lint_options = _lint_options(source, options)
    base = Checkout(base_files, lint_options) if base_files is not None else None
    checkout = base.at(files) if base else Checkout(files, lint_options)
    is_wanted = _path_filter(checkout, [_within(folder, path) for path in options.path])
    if base:
        added, removed = ([found for found in side if is_wanted(found.path)] for side in compare(base, checkout))
        defects, summary = added, f"The change adds {_counted(len(added), 'defect')} and removes {len(removed)}."
    else:
        defects = find_defects(checkout, is_wanted)
        summary = f"{_counted(len(defects), 'defect')} in {_counted(sum(map(is_wanted, checkout.docs)), 'file')}."
    sys.stdout.buffer.write(_output(checkout, defects, options.format, source, folder))
    sys.stdout.flush()
    for line in (summary, *_not_read(checkout, is_wanted), *_not_compiled(checkout, options)):
        _say(line)
    return DEFECTS if defects else CLEAN


def _from_folder(folder: Path, options: Namespace) -> tuple[Files, Files | None]:
    if not folder.is_dir():
        raise LintError(f"{folder} is not a folder. To check one file, name its folder and add --path.")
    files = committed_files(folder, options.ref) if options.ref else FolderFiles(folder)
    if options.base is None:
        return files, None
    fork = fork_point(folder, options.base, options.ref or "HEAD")
    base_files = committed_files(folder, fork or options.base)
    if not fork:
        _say(f"The clone does not show where the branch left {options.base}, so the two are compared as they are.")
    return files, base_files


def _from_source(options: Namespace) -> "tuple[Source, Files, Files | None]":
    from triage.management.lint_source import find_source, from_mirror  # a plain folder does without Django

    source = find_source(options.repo)
    if options.folder:
        return source, *_from_folder(options.folder, options)
    return source, *from_mirror(source, options.ref or "HEAD", options.base, _say)


def _lint_options(source: "Source | None", options: Namespace) -> LintOptions:
    headers = (*options.headers, *configured_headers())
    if missing := [folder for folder in headers if not folder.is_dir()]:
        raise LintError(f"There is no folder of headers {missing[0]}.")
    clang = None if options.no_compile else find_clang()
    chosen = LintOptions(exclude=tuple(options.exclude), words=frozenset(options.accept), headers=headers, clang=clang)
    return replace(chosen, is_doc=source.is_doc) if source else chosen


def _within(folder: Path | None, path: str) -> str:
    """Return a path from the folder that is checked. It may be given from there or from the current one."""
    if not folder or (not os.path.isabs(path) and os.path.lexists(folder / path)) or not os.path.lexists(path):
        return path
    return os.path.relpath(path, folder)


def _path_filter(checkout: Checkout, paths: list[str]) -> Callable[[str], bool]:
    if not checkout.docs:
        raise LintError("There are no docs here in Markdown, reStructuredText, AsciiDoc or C headers.")
    prefixes = tuple(f"{posixpath.normpath(path)}/".removeprefix("./") for path in paths)
    for prefix in prefixes:
        if not any(f"{path}/".startswith(prefix) for path in checkout.docs):
            raise LintError(
                f"There are no docs at {prefix.rstrip('/')}. A path is relative to the folder that is checked."
            )
    return lambda path: not prefixes or f"{path}/".startswith(prefixes)


def _output(
    checkout: Checkout, defects: list[Defect], form: str, source: "Source | None", folder: Path | None
) -> bytes:
    if form == "patch":
        patch = make_patch(checkout, [repair_of(checkout, defect) for defect in defects if defect.right is not None])
        _say(f"The patch has {_counted(len(patch.applied), 'repair')}.")
        return patch.message.encode(errors="replace") + b"---\n" + patch.diff if patch.diff else b""
    if form == "json":
        return formats.as_json_lines(defects, source.repo if source else None).encode()
    if folder and folder.resolve().is_relative_to(Path.cwd()):  # editors and GitHub look for a file from here
        defects = [replace(defect, path=os.path.relpath(folder.resolve() / defect.path)) for defect in defects]
    write = {"text": formats.as_text, "sarif": formats.as_sarif, "github": formats.as_annotations}[form]
    return write(defects).encode(errors="replace")


def _not_read(checkout: Checkout, is_wanted: Callable[[str], bool]) -> list[str]:
    paths = [path for path, file in checkout.docs.items() if is_wanted(path) and b"\0" in file.data]
    return [f"{path} was not checked, because it is not text in UTF-8." for path in paths]


def _not_compiled(checkout: Checkout, options: Namespace) -> list[str]:
    if options.no_compile:
        return []
    if not checkout.options.clang:
        return ["The examples were not compiled, because clang is not installed."]
    if (
        not has_sycl_headers(checkout.options.headers)
        and checkout.word_counts["sycl"]
        and checkout.word_counts["parallel_for"]
    ):
        return ["SYCL's examples were not compiled. Name the folder that has sycl/sycl.hpp with --headers."]
    return []


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _say(message: str) -> None:
    print("\n".join(map(one_line, message.splitlines())), file=sys.stderr)
