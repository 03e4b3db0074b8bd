"""Talks to the C++ driver, times peers by the same rule, and prints the tables."""

from __future__ import annotations

import contextlib
import io
import json
import os
import platform
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "bench"
BUDGET = 1.0  # Seconds. A job repeats until they are spent, and its best run counts.

warnings.filterwarnings("ignore")


@dataclass
class Timing:
    seconds: float
    answer: Any
    notes: dict[str, float] = field(default_factory=dict)


class Limpid:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        pipe = subprocess.PIPE
        self._driver = subprocess.Popen([BUILD / "bench_driver"], stdin=pipe, stdout=pipe, text=True)

    def __call__(self, job: str, budget: float = BUDGET, **arguments: Any) -> Timing:
        out = Path(self._folder.name) / "out"
        request = {"job": job, "budget": budget, "out": str(out)}
        request |= {key: self._encode(key, value) for key, value in arguments.items() if value is not None}
        assert self._driver.stdin and self._driver.stdout
        print(json.dumps(request), file=self._driver.stdin, flush=True)
        reply = json.loads(self._driver.stdout.readline())
        return Timing(reply["seconds"], np.fromfile(out).reshape(reply["rows"], -1), reply["notes"])

    def _encode(self, key: str, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return str(value) if isinstance(value, Path) else value
        table = np.ascontiguousarray(value, dtype=np.float64).reshape(len(value), -1)
        table.tofile(path := f"{self._folder.name}/{key}")
        return {"path": path, "rows": table.shape[0], "cols": table.shape[1]}


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        yield


def best_time(work: Callable[[], Any], budget: float = BUDGET) -> Timing:
    timing, spent = Timing(float("inf"), None), 0.0
    while spent == 0 or spent < budget:
        with quiet():
            start = time.perf_counter()
            timing.answer = work()
            seconds = time.perf_counter() - start
        timing.seconds, spent = min(timing.seconds, seconds), spent + seconds
    return timing


def duration(seconds: float) -> str:
    unit, size = next(
        (unit, size) for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= size
    )
    return f"{float(f'{seconds / (size or 1e-9):.3g}'):g} {unit}"


def gap(ours: Any, theirs: Any) -> float:
    """The largest difference over the rows that the peer computed."""
    theirs = np.asarray(theirs, dtype=np.float64)
    return float(np.abs(ours[: len(theirs)] - theirs.reshape(len(theirs), -1)).max())


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(cells: Sequence[str]) -> None:
    print()
    print_row(cells)
    print_row(["---"] * len(cells))


def cpu_flags() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.read_text() if cpuinfo.exists() else ""


def print_setting(*more_packages: str) -> None:
    model = next((line.split(": ")[1] for line in cpu_flags().splitlines() if "model name" in line), platform.machine())
    simd = next((name for name in ("avx512bw", "avx2") if name in cpu_flags()), "baseline")
    names = ["xgboost-cpu", "xgboost", "lightgbm", "catboost", "scikit-learn", "shap", "shapiq", "woodelf_explainer"]
    names += ["lime", "dice_ml", "alibi", *more_packages]
    installed = {d.name: d.version for d in metadata.distributions()}
    versions = [f"{name} {installed[name]}" for name in names if name in installed]
    print(f"{model}, {os.cpu_count()} cores, {simd}. " + ", ".join(versions) + ".")


class Scoreboard:
    """One row per job and peer. Answers that disagree fail the run; a missed target is only marked."""

    def __init__(self) -> None:
        self.disagreements = 0
        print_head(["Job", "Peer", "Peer's time", "limpid", "Ratio", "Target", "Largest difference"])

    def add(self, job: str, peer: str, theirs: float, ours: float, target: float, error: float, limit: float) -> None:
        ratio, agrees = theirs / ours, error <= limit
        self.disagreements += not agrees
        goal = f"{target:g}x" + ("" if ratio >= target else ", missed")
        verdict = f"{error:.0e}" + ("" if agrees else " DISAGREES")
        print_row([job, peer, duration(theirs), duration(ours), f"{ratio:,.{1 if ratio < 20 else 0}f}x", goal, verdict])
