"""Times every method through every interface, beside its peer, on tables that no other benchmark uses."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import lightgbm
import numpy as np
import pandas as pd
from fresh_tables import CARAVAN, CHILE, LOANS
from harness import BUILD, Limpid, Timing, best_time, duration, gap, print_head, print_row, print_setting
from interface_peers import OF_THE_RECOURSE_ENVIRONMENT, filled, fit_pipeline
from sklearn import datasets, linear_model
from threadpoolctl import threadpool_limits
from workloads import synthetic, trained, workload

MOST_STREAMING_SLOWDOWN = 1.7  # Of `explain shap` over the library call.
BUDGET = 0.2
LEAST_RATIO = 3  # The target for every method through every interface.
# A peer is stopped once it has run for this many seconds and for this many times as long as limpid.
PEER_SECONDS, PEER_MULTIPLE = 1, 5

# The name of each method, and the explain program's arguments for it.
METHODS = {
    "importance": "importance --repeats 2",
    "pd": "effects --feature f2",
    "ale": "effects --feature f2 --method ale",
    "strength": None,
    "tree": "shap",
    "exact": "shap --scale prediction --method exact",
    "kernel": "shap --scale prediction --method kernel",
    "permutation": "shap --scale prediction --method permutation",
    "lime": "lime",
    "counterfactual": "counterfactual",
    "anchor": "anchor",
}
OF_ALL_ROWS = ("importance", "pd", "ale", "strength", "tree")
SHAP = ("exact", "kernel", "permutation")
MOST_EXACT_FEATURES = 20

# The name of each kind of callable, and the driver's arguments for it.
CALLABLES: dict[str, dict[str, Any]] = {
    "Row lambda": {},
    "The same, float columns": {"float_columns": True},
    "Batch callable": {"batch": True},
}
TREES = "Trees or pipeline"


def two_classes(rows: int, features: int) -> tuple[Any, Any]:
    x, y = synthetic(rows, features, seed=7)
    return x, (y > np.median(y)).astype(int)


@dataclass
class Table:
    name: str
    make: Callable[[], tuple[Any, Any]]
    cases: int
    background: int
    categories: int = 0  # So many of the last columns hold codes.
    is_pipeline: bool = False


TALL = Table("tall", lambda: two_classes(100_000, 12), 5, 20)
TABLES = [
    Table("iris", lambda: datasets.load_iris(return_X_y=True), 20, 20),
    Table("digits", lambda: datasets.load_digits(return_X_y=True), 2, 20),
    Table("narrow", lambda: two_classes(500_000, 3), 20, 100),
    TALL,
    Table("wide", lambda: two_classes(500, 2000), 1, 1),
    Table("caravan", CARAVAN.load, 2, 20),
    Table("chile", CHILE.load, 10, 20, CHILE.categories()),
    Table("chile-pipeline", CHILE.load, 10, 20, CHILE.categories(), is_pipeline=True),
    Table("loans-pipeline", LOANS.load, 2, 20, LOANS.categories(), is_pipeline=True),
]


def tree_model(table: Table) -> Path:
    def train() -> Any:
        x, y = table.make()
        if table.is_pipeline:
            return fit_pipeline(x, y, table.categories)
        categorical = list(range(x.shape[1] - table.categories, x.shape[1]))
        return lightgbm.LGBMClassifier(verbose=-1).fit(x, y, categorical_feature=categorical).booster_

    return trained(table.name, train)[1]


def write_csv(name: str, x: Any, y: Any = None) -> Path:
    path = BUILD / "models" / f"{name}.csv"
    if not path.exists():
        frame = pd.DataFrame(x.astype(np.float32), columns=[f"f{j}" for j in range(x.shape[1])])
        (frame if y is None else frame.assign(label=y)).to_csv(path, index=False)
    return path


def ratio(value: float, is_bound: bool = False) -> str:
    """A ratio under the target is bold."""
    text = ("over " if is_bound else "") + f"{value:,.{1 if value < 10 else 0}f}x"
    return text if value >= LEAST_RATIO else f"**{text}**"


class Peers:
    """Runs interface_peers.py in this environment, and in the one that has alibi and DiCE."""

    def __init__(self, recourse_python: str) -> None:
        script, pipe = Path(__file__).with_name("interface_peers.py"), subprocess.PIPE
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        self._workers = [
            subprocess.Popen([python, script], stdin=pipe, stdout=pipe, text=True, env=one_thread)
            for python in (sys.executable, recourse_python)
        ]

    def __call__(self, file: Path, interface: str, method: str, ours: float) -> Timing:
        """The answer is the model's own for the first rows."""
        worker = self._workers[method in OF_THE_RECOURSE_ENVIRONMENT]
        limit = max(PEER_SECONDS, PEER_MULTIPLE * ours)
        assert worker.stdin and worker.stdout
        job = {"file": str(file), "interface": interface, "method": method, "limit": limit}
        print(json.dumps(job), file=worker.stdin, flush=True)
        reply = json.loads(worker.stdout.readline())
        return Timing(reply["seconds"], reply["outputs"], {"was stopped": not reply["has_ended"]})


def time_program(arguments: str, budget: float = BUDGET) -> float:
    command = [str(BUILD / "explain"), *arguments.split()]
    return best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), budget).seconds


class TableRun:
    """Makes the rows of one table. `misses` gains a row for each library call that falls short of the target."""

    def __init__(self, limpid: Limpid, peers: Peers, table: Table, misses: list[list[str]]) -> None:
        self.limpid, self.peers, self.table, self.misses = limpid, peers, table, misses
        self.x, self.y = table.make()
        self.model = tree_model(table)
        self.complete = filled(self.x)  # The callables take no missing values.
        linear = linear_model.RidgeClassifier(alpha=len(self.x)).fit(self.complete, self.y)
        self.weights = np.column_stack([np.atleast_2d(linear.coef_), linear.intercept_])
        self.data_file = write_csv(table.name, self.x, self.y)
        self.background_file = write_csv(f"{table.name}-background", self.x[-table.background :])
        self.task_file = BUILD / "models" / f"{table.name}.npz"
        self.sizes: dict[str, Any] = {"cases": table.cases, "background": table.background}
        model: dict[str, Any] = {"weights": self.weights, "model": str(self.model), "categories": table.categories}
        np.savez(self.task_file, x=self.x, y=self.y, **model, **self.sizes)
        # The peer of `explain` reads the same files, and for SHAP only the rows that it needs. It writes nothing, and
        # Python has started already.
        with threadpool_limits(1):
            self.reading_all = best_time(lambda: self.read(None), BUDGET).seconds
            self.reading_cases = best_time(lambda: self.read(table.cases), BUDGET).seconds
            self.reading_cases += best_time(lambda: pd.read_csv(self.background_file), BUDGET).seconds

    def read(self, rows: int | None) -> Any:
        is_pickled = self.table.is_pipeline
        model = (
            joblib.load(self.model.with_suffix(".joblib")) if is_pickled else lightgbm.Booster(model_file=self.model)
        )
        return model, pd.read_csv(self.data_file, nrows=rows).to_numpy()

    def call(self, method: str, data: Any, **interface: Any) -> Timing:
        return self.limpid("interface", BUDGET, method=method, data=data, labels=self.y, **self.sizes, **interface)

    def cell(self, method: str, interface: str, ours: Timing, theirs: Timing) -> str:
        assert gap(ours.answer, theirs.answer) < 1e-6, "The peer has another model."
        text = ratio(theirs.seconds / ours.seconds, bool(theirs.notes["was stopped"]))
        if theirs.seconds < LEAST_RATIO * ours.seconds:
            times = map(duration, (theirs.seconds, ours.seconds, ours.notes["model"]))
            self.misses.append([f"{self.table.name}, {method}", interface, *times])
        return f"{duration(ours.seconds)}, {text}"

    def callable_cells(self, method: str) -> list[str]:
        if method == "tree" or self.table.is_pipeline:
            return [""] * len(CALLABLES)
        ours = {name: self.call(method, self.complete, weights=self.weights, **how) for name, how in CALLABLES.items()}
        theirs = self.peers(self.task_file, "callable", method, max(timing.seconds for timing in ours.values()))
        return [self.cell(method, name, timing, theirs) for name, timing in ours.items()]

    def tree_cells(self, method: str) -> list[str]:
        interface, key = ("pipeline", "pipeline") if self.table.is_pipeline else ("trees", "model")
        ours = self.call(method, self.x, **{key: self.model})
        program = self.time_explain(method) if METHODS[method] else 0
        theirs = self.peers(self.task_file, interface, method, max(ours.seconds, program))
        cell = self.cell(method, TREES, ours, theirs)
        if not program:
            return [cell, ""]
        with_files = theirs.seconds + (self.reading_cases if method in SHAP else self.reading_all)
        return [cell, f"{duration(program)}, {ratio(with_files / program, bool(theirs.notes['was stopped']))}"]

    def time_explain(self, method: str) -> float:
        options = f"--model {self.model} --data {self.data_file} --label label --threads 1 --format json"
        options += "" if method in OF_ALL_ROWS else f" --rows 0-{self.table.cases - 1}"
        options += f" --background {self.background_file}" if method in SHAP else ""
        return time_program(f"{METHODS[method]} {options}")


def time_tables(limpid: Limpid, peers: Peers, only: str) -> None:
    misses: list[list[str]] = []
    print_head(["Table, method", *CALLABLES, TREES, "`explain`"])
    for table in TABLES:
        methods = [method for method in METHODS if re.search(only, f"{table.name}, {method}")]
        if not methods:
            continue
        run = TableRun(limpid, peers, table, misses)
        for method in methods:
            if method != "exact" or run.x.shape[1] <= MOST_EXACT_FEATURES:
                print_row([f"{table.name}, {method}", *run.callable_cells(method), *run.tree_cells(method)])
    if misses:
        print_head([f"Under {LEAST_RATIO}x", "Interface", "Peer", "limpid", "limpid's model alone, for as many rows"])
        for miss in misses:
            print_row(miss)


def time_growth(limpid: Limpid) -> None:
    x, y = two_classes(1_000_000, 12)
    model = tree_model(TALL)

    def growth(method: str, **interface: Any) -> str:
        task = {"method": method, "cases": 1, "background": 1, **interface}
        small, large = (limpid("interface", BUDGET, data=x[:n], labels=y[:n], **task) for n in (100_000, None))
        return f"{large.seconds / small.seconds:.1f}x"

    print_head(["1,000,000 rows over 100,000", "Row lambda", "Tree model"])
    for method in ("importance", "pd", "ale", "tree", "lime"):
        by_row = "" if method == "tree" else growth(method, weights=np.ones((1, 13)))
        print_row([method, by_row, growth(method, model=model)])


def time_streaming(limpid: Limpid) -> None:
    w, x = workload("boosted-6"), synthetic(1_000_000, seed=2)[0]
    files = f"--model {w.file} --data {write_csv('million', x)}"
    forms = ["`explain` to CSV", "`explain` to JSON"]
    print_head(["SHAP of 1,000,000 rows of boosted-6", "Library call", *forms, "Target"])
    for threads, name in ((1, "One thread"), (2, "Two threads")):
        library = limpid("tree_shap", 0, model=w.file, data=x, threads=threads).seconds
        times = [time_program(f"shap {files} --threads {threads} --format {form}", 0) for form in ("csv", "json")]
        target = f"{MOST_STREAMING_SLOWDOWN}x" + (", missed" if max(times) > MOST_STREAMING_SLOWDOWN * library else "")
        print_row([name, duration(library), *(f"{duration(t)} ({t / library:.1f}x)" for t in times), target])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run interfaces", description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help='such as "wide, lime", "growth" or "streaming"')
    parser.add_argument(
        "--recourse-python", default=str(BUILD / "venv-recourse/bin/python"), help="the Python that has alibi and DiCE"
    )
    arguments = parser.parse_args()
    only = arguments.only
    print_setting()
    limpid = Limpid()
    time_tables(limpid, Peers(arguments.recourse_python), only)
    if re.search(only, "growth"):
        time_growth(limpid)
    if re.search(only, "streaming"):
        time_streaming(limpid)


if __name__ == "__main__":
    main()
