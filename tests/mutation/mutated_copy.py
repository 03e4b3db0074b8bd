"""Keeps a copy of the project with all the mutants in it, and builds that."""

import hashlib
import math
import pickle
import re
import subprocess
from pathlib import Path

from mutants import Mutant, draw, with_switches
from source import BYTEWISE, COMPILER, ROOT, headers, line_at, parser_flags, text_of, whole_library

WORK = ROOT / "build/mutation"
COPY = WORK / "source"
PROGRAMS = WORK / "programs"
TEST_PROGRAMS = ["limpid_tests", "allocation_tests", "onnx_tests"]
# More mutants are built in than asked for, so that one which does not compile is replaced without another round.
SURPLUS = 1.25


def write_copy(mutants: list[Mutant]) -> None:
    """Leaves the files that are up to date untouched, so that the build is incremental."""
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
    contents = {COPY / name: (ROOT / name).read_bytes() for name in listed.split("\0") if (ROOT / name).is_file()}
    contents |= {COPY / header: with_switches(header, mutants).encode(BYTEWISE) for header in headers(ROOT)}
    for path in list(COPY.rglob("*")):
        if path.is_file() and path not in contents:
            path.unlink()
    for path, content in contents.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def set_aside_culprits(log: str, mutants: list[Mutant]) -> None:
    """Gives an obstacle to each mutant on whose line the compiler's log has an error, or a note on an error."""
    lines: dict[tuple[str, int], list[Mutant]] = {}
    for mutant in mutants:
        if not mutant.obstacle:
            lines.setdefault((str(COPY / mutant.header), line_at(mutant.header, mutant.scope[0])), []).append(mutant)
    error, is_explained, culprits = "", False, []
    for file, line, level, message in re.findall(r"^(\S+):(\d+):\d+: (error|note): (.*)", log, re.MULTILINE):
        if level == "error":
            error, is_explained = message, False
        if not is_explained and (file, int(line)) in lines:
            is_explained = True
            culprits += [(mutant, error) for mutant in lines[file, int(line)]]
    if not culprits:
        raise SystemExit(log)
    for mutant, error in reversed(culprits):
        mutant.obstacle = f"it does not compile: {error[:100]}"


def compiles(command: list[str | Path], mutants: list[Mutant]) -> bool:
    write_copy(mutants)
    outcome = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if outcome.returncode != 0:
        set_aside_culprits(outcome.stdout, mutants)
    return outcome.returncode == 0


def screened_draw(seed: int, count: int) -> list[Mutant]:
    """One pass without code generation finds nearly all the mutants that do not compile."""
    mutants = draw(seed, math.ceil(SURPLUS * count))
    write_copy(mutants)
    unit = WORK / "library.cpp"
    unit.write_text(whole_library(COPY))
    flags = ["-fsyntax-only", "-ferror-limit=0", "-DLIMPID_COMPILED", f"-include{COPY}/tests/mutation/switch.hpp"]
    compiles([COMPILER, *parser_flags(COPY), *flags, unit], mutants)
    return mutants


def build(seed: int, count: int, jobs: int) -> list[Mutant]:
    """Returns the draw up to its `count`th usable mutant. A draw is kept until include/ changes."""
    WORK.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256("".join(map(text_of, headers(ROOT))).encode()).hexdigest()[:12]
    saved = WORK / f"draw-{seed}-{count}-{digest}.pickle"
    mutants = pickle.loads(saved.read_bytes()) if saved.exists() else screened_draw(seed, count)
    saved.write_bytes(pickle.dumps(mutants))

    write_copy(mutants)
    settings = [f"-DCMAKE_CXX_COMPILER={COMPILER}", f"-DCMAKE_PROJECT_limpid_INCLUDE={COPY}/tests/mutation/flags.cmake"]
    settings += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in ("MPI", "PkgConfig")]
    subprocess.run(["cmake", "-GNinja", "-S", COPY, "-B", PROGRAMS, *settings], check=True, stdout=subprocess.DEVNULL)
    while not compiles(["ninja", "-C", PROGRAMS, f"-j{jobs}", "examples/all", "run_docs", *TEST_PROGRAMS], mutants):
        saved.write_bytes(pickle.dumps(mutants))

    usable = [mutant for mutant in mutants if not mutant.obstacle]
    if len(usable) < count:
        raise SystemExit(f"Only {len(usable)} mutants compile; raise SURPLUS.")
    return mutants[: usable[count - 1].number] if count else []
