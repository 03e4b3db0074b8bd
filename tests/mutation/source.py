"""The headers of include/, as text and as libclang's syntax tree."""

import functools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, Diagnostic, Index

ROOT = Path(__file__).resolve().parents[2]
COMPILER = "clang++-19"
# One character for each byte, so that libclang's offsets index the text.
BYTEWISE = "latin-1"


def headers(root: Path) -> list[str]:
    return sorted(str(path.relative_to(root)) for path in (root / "include").rglob("*.hpp"))


@functools.cache
def text_of(header: str) -> str:
    return (ROOT / header).read_text(BYTEWISE)


def line_at(header: str, offset: int) -> int:
    return text_of(header).count("\n", 0, offset) + 1


def readable(text: str) -> str:
    """Returns bytewise text as one line of Unicode."""
    return " ".join(text.encode(BYTEWISE).decode().split())


def whole_library(root: Path) -> str:
    """Returns a translation unit that includes every header, the public ones first."""
    ordered = sorted(headers(root), key=lambda header: "/detail/" in header)
    return "".join(f'#include "{root / header}"\n' for header in ordered)


def parser_flags(root: Path) -> list[str]:
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    onnx = Path(os.environ["CMAKE_INCLUDE_PATH"]) / "onnxruntime"
    return ["-std=c++20", "-w", f"-I{root}/include", f"-I{onnx}", f"-I{onnx}/core/session", *eigen]


def declarations() -> Iterator[tuple[str, Cursor]]:
    """Yields each outermost declaration of the library, with its header."""
    resources = subprocess.check_output([COMPILER, "-print-resource-dir"], text=True).strip()
    flags = [*parser_flags(ROOT), f"-resource-dir={resources}"]
    unit = Index.create().parse("library.cpp", flags, [("library.cpp", whole_library(ROOT))])
    errors = [str(problem) for problem in unit.diagnostics if problem.severity >= Diagnostic.Error]
    if errors:
        raise SystemExit("\n".join(errors))
    for cursor in unit.cursor.get_children():
        file = cursor.location.file
        if file and Path(file.name).is_relative_to(ROOT / "include"):
            yield str(Path(file.name).relative_to(ROOT)), cursor
