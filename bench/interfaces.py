"""Times every method through every interface, on tables that no other benchmark uses."""

from __future__ import annotations

import argparse
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from harness import BUILD, Limpid, best_time, duration, print_head, print_row, print_setting
from sklearn import datasets, linear_model
from workloads import synthetic, trained, workload

MOST_STREAMING_SLOWDOWN = 1.7  # Of `explain shap` over the library call.
BUDGET = 0.2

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


def two_classes(rows: int, features: int) -> tuple[Any, Any]:
    x, y = synthetic(rows, features, seed=7)
    return x, (y > np.median(y)).astype(int)


@dataclass
class Table:
    name: str
    make: Callable[[], tuple[Any, Any]]
    cases: int
    background: int


TALL = Table("tall", lambda: two_classes(100_000, 12), 5, 20)
TABLES = [
    Table("iris", lambda: datasets.load_iris(return_X_y=True), 20, 20),
    Table("digits", lambda: datasets.load_digits(return_X_y=True), 2, 20),
    Table("narrow", lambda: two_classes(500_000, 3), 20, 100),
    TALL,
    Table("wide", lambda: two_classes(500, 2000), 1, 1),
]


def tree_model(table: Table) -> Path:
    return trained(table.name, lambda: lightgbm.LGBMClassifier(verbose=-1).fit(*table.make()).booster_)[1]


def write_csv(name: str, x: Any, y: Any = None) -> Path:
    path = BUILD / "models" / f"{name}.csv"
    if not path.exists():
        frame = pd.DataFrame(x.astype(np.float32), columns=[f"f{j}" for j in range(x.shape[1])])
        (frame if y is None else frame.assign(label=y)).to_csv(path, index=False)
    return path


def multiple(ratio: float) -> str:
    return f"{ratio:.2g}" if ratio < 99 else f"{ratio:,.0f}"


def time_program(arguments: str, budget: float = BUDGET) -> float:
    command = [str(BUILD / "explain"), *arguments.split()]
    return best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), budget).seconds


def time_table(limpid: Limpid, table: Table, only: str) -> None:
    x, y = table.make()
    model = tree_model(table)
    linear = linear_model.RidgeClassifier(alpha=len(x)).fit(x, y)
    weights = np.column_stack([np.atleast_2d(linear.coef_), linear.intercept_])
    task = {"data": x, "labels": y, "cases": table.cases, "background": table.background}
    files = f"--model {model} --data {write_csv(table.name, x, y)} --label label --threads 1 --format json"
    background = write_csv(f"{table.name}-background", x[-table.background :])

    def cell(method: str, **interface: Any) -> str:
        if method == "tree" and "model" not in interface:
            return ""
        ours = limpid("interface", BUDGET, method=method, **task, **interface)
        return duration(ours.seconds) + (
            f" ({multiple(ours.seconds / ours.notes['model'])})" if method != "tree" else ""
        )

    for method, arguments in METHODS.items():
        title = f"{table.name}, {method}"
        if not re.search(only, title) or (method == "exact" and x.shape[1] > 20):
            continue
        options = "" if method in OF_ALL_ROWS else f"--rows 0-{table.cases - 1}"
        options += f" --background {background}" if method in SHAP else ""
        cells = [
            cell(method, weights=weights),
            cell(method, weights=weights, float_columns=True),
            cell(method, weights=weights, batch=True),
            cell(method, model=model),
        ]
        print_row([title, *cells, duration(time_program(f"{arguments} {files} {options}")) if arguments else ""])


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
    only = parser.parse_args().only
    print_setting()
    limpid = Limpid()
    print_head(["Table, method", "Row lambda", "The same, float columns", "Batch callable", "Tree model", "`explain`"])
    for table in TABLES:
        if any(re.search(only, f"{table.name}, {method}") for method in METHODS):
            time_table(limpid, table, only)
    if re.search(only, "growth"):
        time_growth(limpid)
    if re.search(only, "streaming"):
        time_streaming(limpid)


if __name__ == "__main__":
    main()
