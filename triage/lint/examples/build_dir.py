"""A temporary folder with the headers of a checkout, in which its examples are compiled."""

import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path, PurePosixPath

from triage.lint import c_code
from triage.lint.checkout import Checkout
from triage.lint.declarations import HEADER_SUFFIXES
from triage.lint.defects import LintError
from triage.lint.examples.clang import MAX_SECONDS, MAX_SECONDS_FOR_HEADERS, Clang, Diagnostic
from triage.lint.examples.dialects import HIP, PRELUDES, Dialect
from triage.lint.examples.fragments import translation_unit

BATCH_SIZE = 16
MAX_COMPILERS = 4
MAX_SECONDS_FOR_ANOTHER = 2  # example of a batch

_INCLUDED = re.compile(r"#\s*+include\s*+[<\"](hip(?:/\w[\w.]*+)++)[>\"]")
_UNDECLARED = re.compile(r"use of undeclared identifier '(\w++)'")
_UNKNOWN_TYPE = re.compile(r"unknown type name '(\w++)'")
_LAUNCH = re.compile(r">>>\s*+(\([^()]*+\))")
_PLAIN_ARGUMENT = re.compile(r"[(,]\s*+(?!(?:true|false|nullptr|NULL|this)\b)([A-Za-z]\w*+)(?=\s*+[,)])")
# Stands for a variable or a type that a fragment does not declare, so that the rest of a call is still checked.
_ANY_VALUE = """
struct doc_triage_any {
  template <typename T> operator T() const;
  doc_triage_any operator&() const;
};
"""


class BuildDir:
    def __init__(self, program: str, folder: Path, checkout: Checkout, dialect: Dialect) -> None:
        self._checkout = checkout
        self._dialect = dialect
        self._clang = Clang(program, folder, [path.resolve() for path in checkout.options.headers])
        self._flags = [*dialect.flags, "-fsyntax-only"]
        if dialect is HIP:
            self._copy_headers()
        if dialect.prelude:
            self._precompile(dialect.prelude)

    def errors_of(self, examples: list[str]) -> list[list[Diagnostic]]:
        """Return the errors on each example's own lines.

        In C++ an example that lacks declarations is compiled again with stand-ins, so that its calls are checked too.
        """
        errors = self._compile(examples, dict.fromkeys(range(len(examples)), ""))
        if self._dialect.prelude:
            stand_ins = {index: _stand_ins(examples[index], found) for index, found in errors.items()}
            again = self._compile(examples, {index: text for index, text in stand_ins.items() if text})
            errors = {index: list(dict.fromkeys(found + again.get(index, []))) for index, found in errors.items()}
        return [errors.get(index, []) for index in range(len(examples))]

    def _precompile(self, prelude: str) -> None:
        source = self._write(prelude, (PRELUDES / prelude).read_text() + _ANY_VALUE)
        output = f"{source}.pch"
        tolerant = ("-Xclang", "-fallow-pch-with-compiler-errors")  # one bad line in a header spoils only itself
        flags = (*self._dialect.flags, "-S", "-Xclang", "-emit-pch", *tolerant, "-o", output)
        errors = self._clang.run([source], flags, MAX_SECONDS_FOR_HEADERS)
        if not Path(output).exists():
            reason = errors[0].message if errors else "it crashed or ran into a limit"
            raise LintError(f"clang cannot read the headers of {self._dialect.name}: {reason}. Try --no-compile.")
        self._flags += ("-Xclang", "-include-pch", "-Xclang", output, *tolerant)

    def _compile(self, examples: list[str], declarations: dict[int, str]) -> dict[int, list[Diagnostic]]:
        """Compile the examples that `declarations` has an entry for."""
        sources = []
        for index, text in declarations.items():
            unit = translation_unit(examples[index], f"example{index}", f"{self._dialect.preamble} {text}")
            sources.append(self._write(f"unit{index}", unit))
        batches = [sources[start : start + BATCH_SIZE] for start in range(0, len(sources), BATCH_SIZE)]
        by_file = defaultdict(list)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_COMPILERS)) as pool:
            for error in chain.from_iterable(pool.map(self._run, batches)):
                by_file[error.file].append(error)
        return {index: by_file[f"example{index}"] for index in declarations}

    def _run(self, sources: list[Path]) -> list[Diagnostic]:
        """An example that stops clang gets no verdict, and does not cost the others theirs."""
        errors = self._clang.run(sources, self._flags, MAX_SECONDS + MAX_SECONDS_FOR_ANOTHER * (len(sources) - 1))
        if errors is None and len(sources) > 1:
            return [error for source in sources for error in self._run([source])]
        return errors or []

    def _copy_headers(self) -> None:
        """Copy what is under `include/hip/`. A header that these include and that nobody has is left empty."""
        for file in self._checkout.files_named(*HEADER_SUFFIXES):
            _, found, name = f"/{file.path}".rpartition("/include/hip/")
            if found and ".." not in PurePosixPath(name).parts:
                self._write(f"include/hip/{name}", file.text)
                for included in _INCLUDED.findall(file.text):
                    self._write(f"missing/{included}", "")

    def _write(self, name: str, text: str) -> Path:
        path = self._clang.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
        return path


def _stand_ins(example: str, errors: list[Diagnostic]) -> str:
    """Return declarations of the plain variables and the types that an example lacks."""
    code = c_code.code_of(example)
    types = {match[1] for error in errors if (match := _UNKNOWN_TYPE.fullmatch(error.message))}
    unknown = {match[1] for error in errors if (match := _UNDECLARED.fullmatch(error.message))} - types
    sizes = set(re.findall(r"\bdim3\(([A-Za-z]\w*+)\)", code))  # a value of any type would fit several constructors
    if unknown:  # after an error between <<< and >>>, clang says nothing of the rest. A local name hides ours
        unknown.update(sizes)
        unknown.update(name for launch in _LAUNCH.findall(code) for name in _PLAIN_ARGUMENT.findall(launch))
    values = [name for name in sorted(unknown) if not re.search(rf"\b{name}\s*+(?:[(<:.\[]|->|[*&\s]*+\w)", code)]
    declarations = [f"typedef doc_triage_any {name};" for name in sorted(types) if not name.startswith("__")]
    declarations += (f"extern {'unsigned' if name in sizes else 'doc_triage_any'} {name};" for name in values)
    return " ".join(declarations)
