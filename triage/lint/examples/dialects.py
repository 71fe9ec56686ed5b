"""The languages whose examples are compiled, and how each is told and set up."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from triage.lint.checkout import Checkout
from triage.lint.pieces import Piece

PRELUDES = Path(__file__).with_name("preludes")


class Dialect(NamedTuple):
    name: str
    flags: tuple[str, ...]
    prelude: str | None = None  # precompiled once for all of its examples. C++ dialects have one
    preamble: str = ""


HIP = Dialect("HIP", ("-x", "hip", "--cuda-host-only", "-nogpulib", "-nogpuinc", "-std=c++17"), "hip.h")
SYCL = Dialect("SYCL", ("-x", "c++", "-std=c++17"), "sycl.h", "using namespace sycl;")
OPENCL_C = Dialect("OpenCL C", ("-x", "cl", "-cl-std=CL2.0", "--target=spir64"))

_HIP_SIGNS = re.compile(r"\bhip(?:rtc)?[A-Z]|__global__|__device__|<<<")
_SYCL_SIGNS = re.compile(r"\bsycl::|namespace sycl;|\b(?:parallel_for|single_task|submit)\b")
_OPENCL_C_SIGNS = re.compile(r"\b(?:__)?kernel\s++void\b|\bget_(?:global|local)_id\(")
_NOT_OPENCL_C = re.compile(r"::|\b(?:template|class|namespace|auto)\b|\bcl[A-Z]\w+\(|\bcl_\w+ ")


def dialect_of(piece: Piece, code: str, checkout: Checkout) -> Dialect | None:
    if piece.language in ("opencl", "opencl_c", "opencl-c", "cl") or _OPENCL_C_SIGNS.search(code):
        return None if _NOT_OPENCL_C.search(code) else OPENCL_C
    if piece.language == "hip" or _HIP_SIGNS.search(code):
        return HIP
    is_sycl = _SYCL_SIGNS.search(code) and "namespace sycl {" not in code  # not a synopsis of the API itself
    return SYCL if is_sycl and has_sycl_headers(checkout.options.headers) else None


def configured_headers() -> tuple[Path, ...]:
    """Return the folders that TRIAGE_LINT_HEADERS lists, as PATH does."""
    folders = os.environ.get("TRIAGE_LINT_HEADERS", "").split(os.pathsep)
    return tuple(Path(folder.strip()).expanduser() for folder in folders if folder.strip())


def has_sycl_headers(folders: tuple[Path, ...]) -> bool:
    return any((folder / "sycl/sycl.hpp").is_file() for folder in folders)
