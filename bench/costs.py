"""Refits the costs by which TreeSHAP chooses between tables and edges (`Costs` in detail/tree_shap/costs.hpp).

It times forests of several depths on few and many rows, in both games, with the choice pushed either way. The cutter's
estimate of each job is a sum of costs times amounts of work, so least squares on the relative errors gives the costs.
It changes no file: copy the values that you trust, and check them with `bench/run sweep`."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Limpid, Timing, print_head, print_row, print_setting
from scipy.optimize import nnls
from workloads import synthetic

DEPTHS = [2, 4, 6, 8, 10, 13]
WIDE_FEATURES = 2000  # A few more jobs have this many in place of 20.
BACKGROUND_ROWS = [0, 10, 100]  # With none, the game is path-dependent.
BATCHES = [("batch", 100), ("batch", 1000), ("batch", 8000), ("pairs", 400)]
TABLE_BIASES = [0.1, 1, 10]
# Work that does not depend on the choice is fitted too, so that it is not blamed on the costs.
OVERHEADS = ["nodes", "results"]
# Doubling a cost counts as much as an error of this share in one job, so costs that the jobs cannot tell apart stay
# near their values.
PULL = 0.5


def observe(limpid: Limpid, seconds: float) -> Iterator[Timing]:
    training, labels = synthetic(3000, 20)
    rows = synthetic(max(count for _, count in BATCHES), 20, seed=1)[0]
    jobs = [(mode, count, bias) for mode, count in BATCHES for bias in TABLE_BIASES] + [("single rows", 512, 1)]
    for depth, background, (mode, count, bias) in itertools.product(DEPTHS, BACKGROUND_ROWS, jobs):
        forest = {"training": training, "labels": labels, "depth": depth, "trees": max(2, 400 >> depth)}
        job = {"data": rows[:count], "background": training[:background] if background else None, "mode": mode}
        yield limpid("tree_shap_costs", seconds, table_bias=bias, **forest, **job)
    training, labels = synthetic(300, WIDE_FEATURES)
    rows = synthetic(1500, WIDE_FEATURES, seed=1)[0]
    for depth, bias in itertools.product([5, 7], TABLE_BIASES):
        forest = {"training": training, "labels": labels, "depth": depth, "trees": 40}
        yield limpid("tree_shap_costs", seconds, table_bias=bias, data=rows, mode="batch", **forest)


def fit(work: Any, overheads: Any) -> tuple[Any, Any]:
    """Returns a factor for each column of `work`, and each job's relative error. Both tables have a row for each job,
    divided by the job's time, so an exact fit adds up to 1 in every row."""
    jobs, costs = work.shape
    pulls = np.hstack([PULL * np.eye(costs), np.zeros((costs, overheads.shape[1]))])
    design = np.hstack([work, overheads / overheads.max(axis=0)])
    factors = nnls(np.vstack([design, pulls]), np.concatenate([np.ones(jobs), np.full(costs, PULL)]))[0]
    return factors[:costs], np.abs(design @ factors - 1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run costs", description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.2, help="repeat each job for this long, and take its best")
    seconds = parser.parse_args().seconds
    print_setting()
    runs = list(observe(Limpid(), seconds))
    names = [key.removeprefix("value ") for key in runs[0].notes if key.startswith("value ")]
    cycles = np.array([[run.notes[f"cycles {name}"] / run.seconds for name in names] for run in runs])
    overheads = np.array([[run.notes[name] / run.seconds for name in OVERHEADS] for run in runs])
    is_estimated = cycles.sum(axis=1) > 0  # The cutter does not look at the smallest jobs.
    cycles, overheads = cycles[is_estimated], overheads[is_estimated]

    # Only the costs' ratios matter, so the clock is taken to be the one under which the present costs fit best.
    totals = cycles.sum(axis=1, keepdims=True)
    (correction,), errors_before = fit(totals / np.median(totals), overheads)
    hertz = np.median(totals) / correction
    factors, errors_after = fit(cycles / hertz, overheads)

    print_head(["Cost", "In use", "Fitted", "Largest share of a job"])
    for name, factor, share in zip(names, factors, (cycles / totals).max(axis=0), strict=True):
        value = runs[0].notes[f"value {name}"]
        print_row([f"`{name}`", f"{value:.4g}", f"{value * factor:.4g}", f"{share:.0%}"])
    print(
        f"\nIn cycles at {hertz / 1e9:.1f} GHz, from {len(cycles)} jobs. The median error of the estimate is "
        f"{np.median(errors_before):.0%} with the costs in use and {np.median(errors_after):.0%} with the fitted ones."
    )


if __name__ == "__main__":
    main()
