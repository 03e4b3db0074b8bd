"""Runs the test cases of the mutated copy, each in a process of its own."""

import contextlib
import os
import pickle
import re
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from mutated_copy import COPY, PROGRAMS, TEST_PROGRAMS, WORK

PROFILES = WORK / "profiles"
LIMITS = ["prlimit", f"--as={8 << 30}", f"--fsize={1 << 30}", "--core=0"]
# A mutated writer may replace a file such as /dev/null, so no test runs as root.
USER = 65534 if os.geteuid() == 0 else None
# A case hangs if it takes this many times its unmutated time, and this many seconds more.
SLOWDOWN, GRACE_SECONDS = 5, 10
UNMUTATED_SECONDS = 600


@dataclass
class Case:
    name: str
    command: list[str | Path]
    seconds: float = 0
    reaches: set[int] = field(default_factory=set)


def cases_of(program: Path) -> list[Case]:
    """The slow ones are left out, as in this build they would add minutes for each survivor that they reach."""
    environment = os.environ | {"LLVM_PROFILE_FILE": os.devnull}
    command = [str(program), "--list-test-names-only", "~[slow]"]
    # Catch2's exit status is the number of cases.
    listing = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    return [
        Case(name, [program, "--abort", "--warn", "NoTests", re.sub(r'^-|[\\,\[\]"~]', r"\\\g<0>", name)])
        for name in listing.stdout.splitlines()
    ]


def pages_of_docs() -> list[Case]:
    """A page is a case too, since the outputs that it shows are checked."""
    pages = [page for page in [COPY / "README.md", *sorted(COPY.glob("docs/**/*.md"))] if "```cpp" in page.read_text()]
    names = [str(page.relative_to(COPY)) for page in pages]
    return [Case(name, [PROGRAMS / "run_docs", COPY, ".", name]) for name in names]


def shared_folder(path: Path) -> Path:
    """Returns an empty folder in which the tests' user may write."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    path.chmod(0o777)
    return path


def failure_of(case: Case, variables: dict[str, str], seconds: float) -> str:
    """Returns how the case went wrong, or nothing if it passed."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = shared_folder(Path(temporary))
        process = subprocess.Popen(
            [*LIMITS, *case.command],
            env=os.environ | {"TMPDIR": temporary, "LLVM_PROFILE_FILE": os.devnull} | variables,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            user=USER,
            group=USER,
            process_group=0,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return "hangs"
        finally:
            # The programs that the case started are in its process group.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return "crashes" if status < 0 else "fails" if status > 0 else ""


def failure_with(mutant: int, case: Case) -> str:
    return failure_of(case, {"LIMPID_MUTANT": str(mutant)}, SLOWDOWN * case.seconds + GRACE_SECONDS)


def passes_unmutated(case: Case) -> bool:
    """Also notes the case's time and the mutants that it reaches, and adds to the counts for line coverage."""
    with tempfile.TemporaryDirectory() as temporary:
        reached = shared_folder(Path(temporary))
        start = time.monotonic()
        variables = {"LIMPID_REACHED": temporary, "LLVM_PROFILE_FILE": str(PROFILES / "%m.profraw")}
        failure = failure_of(case, variables, UNMUTATED_SECONDS)
        case.seconds = time.monotonic() - start
        case.reaches = {int(entry.name) for entry in reached.iterdir()}
    if failure:
        print(f"Left out, as it {failure} without any mutant: {case.name}")
    return not failure


def unmutated_pass(jobs: int) -> list[Case]:
    """Returns the cases that pass, cheapest first. The answer is kept until something is rebuilt."""
    saved = WORK / "cases.pickle"
    if not saved.exists() or any(program.stat().st_mtime > saved.stat().st_mtime for program in all_programs()):
        shared_folder(PROFILES)
        shared_folder(PROGRAMS / "gallery")
        shared_folder(PROGRAMS / "received")
        cases = [case for program in TEST_PROGRAMS for case in cases_of(PROGRAMS / program)] + pages_of_docs()
        with ThreadPoolExecutor(jobs) as pool:
            passing = [case for case, passes in zip(cases, pool.map(passes_unmutated, cases), strict=True) if passes]
        print(f"{len(passing)} of {len(cases)} test cases pass without any mutant.")
        saved.write_bytes(pickle.dumps(sorted(passing, key=lambda case: case.seconds)))
    return pickle.loads(saved.read_bytes())


def all_programs() -> list[Path]:
    return sorted(path for path in PROGRAMS.iterdir() if path.is_file() and os.access(path, os.X_OK))
