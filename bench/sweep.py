"""Looks for cliffs in TreeSHAP over rows, depth, features and outputs: against the fastest peer, and against limpid's
own other paths. Times include preparing the explainer. Up to 100 rows there are three: a temporary explainer, the
first call of one that is kept, and its later calls."""

from __future__ import annotations

import argparse
import functools
from pathlib import Path
from typing import Any

import numpy as np
import tree_peers as peers
import xgboost
from harness import Limpid, Timing, best_time, gap, print_head, print_row, print_setting
from sklearn import ensemble
from workloads import synthetic, trained

# Depth, features, outputs. Trees deeper than 12 are scikit-learn's.
MODELS = [(2, 50, 1), (4, 50, 1), (6, 50, 1), (8, 50, 1), (12, 50, 1), (20, 50, 1), (30, 50, 1)]
MODELS += [(6, 5, 1), (30, 5, 1), (6, 2000, 1), (2, 2000, 1), (6, 50, 3), (6, 50, 10), (20, 50, 10)]
ROWS = [1, 2, 10, 100, 1000, 10_000, 100_000, 1_000_000]
KEPT_ROWS = 100


def train(depth: int, features: int, outputs: int) -> Any:
    x, y = synthetic(5000, features)
    if outputs > 1:
        y = np.digitize(y, np.quantile(y, np.linspace(0, 1, outputs + 1)[1:-1]))
    if depth > 12:
        forest = ensemble.RandomForestClassifier if outputs > 1 else ensemble.RandomForestRegressor
        return forest(5, max_depth=depth, max_features=0.3, random_state=0).fit(x, y)
    settings = {"max_depth": depth, "max_bin": 64} | (
        {"objective": "multi:softprob", "num_class": outputs} if outputs > 1 else {}
    )
    return xgboost.train(settings, xgboost.DMatrix(x, y), max(5, 50 // outputs))


def ratio(theirs: float, ours: float) -> str:
    return f"{theirs / ours:.{1 if theirs < 10 * ours else 0}f}x"


def kept_explainer(limpid: Limpid, file: Path, rows: Any, count: int) -> list[Timing]:
    """The first call with `count` rows, and the later ones."""
    first = limpid("tree_shap_first_call", 0.05, model=file, data=rows[:count])
    if count == 1:
        return [first, limpid("tree_shap_by_row", model=file, data=rows[:50])]
    return [first, limpid("tree_shap_kept", model=file, data=rows[: 9 * count], rows=count)]


def sweep(limpid: Limpid, shape: tuple[int, int, int], seconds: float) -> None:
    model, file = trained("sweep-{}-{}-{}".format(*shape), functools.partial(train, *shape))
    rows = synthetic(min(100_000, 50_000_000 // (shape[1] * shape[2])), shape[1], seed=1)[0]
    rows = np.tile(rows, (10, 1)) if shape[1] * shape[2] <= 50 else rows
    explain, cells, per_row = peers.own(model)[1], [], 0.0
    linear = peers.per_row(explain, rows[:10_000], 0.5)
    by_shapiq = peers.per_row(peers.shapiq_values(model), rows[:16], 0.1).seconds if shape[2] == 1 else np.inf
    for count in ROWS:
        if count > len(rows) or count * per_row > seconds:
            cells.append("")
            continue
        run = functools.partial(limpid, "tree_shap", 0.05, model=file, data=rows[:count])
        ours = run()
        timings = [ours, *(kept_explainer(limpid, file, rows, count) if count <= KEPT_ROWS else [])]
        for timing in timings:
            assert gap(timing.answer[:2], linear.answer[: min(2, len(timing.answer))]) < 1e-4
        per_row = timings[-1].seconds / count
        theirs = (
            best_time(functools.partial(explain, rows[:count]), 0.05).seconds if count <= 10 else linear.seconds * count
        )
        theirs = min(theirs, by_shapiq * count)
        if count >= 10_000 and shape[0] <= 8 and shape[2] == 1 and theirs > 1 and count <= 100_000:
            theirs = min(theirs, best_time(functools.partial(peers.woodelf_values(model), rows[:count]), 0).seconds)
        others = [
            run(table_bias=bias).seconds
            for bias in ((1e9, 4, 0.25) if count <= 1000 else (4, 0.25))
            if KEPT_ROWS < count <= 10_000
        ]
        regret = ours.seconds / min([ours.seconds, *others])
        ratios = " / ".join(ratio(theirs, timing.seconds) for timing in timings)
        cells.append(ratios + (f" ({regret:.1f})" if regret >= 1.25 else ""))
    print_row([*shape, *cells])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run sweep", description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="skip cells in which limpid would take longer")
    seconds = parser.parse_args().seconds
    print_setting()
    limpid = Limpid()
    print_head(["Depth", "Features", "Outputs", *(f"{count:,}" for count in ROWS)])
    for shape in MODELS:
        sweep(limpid, shape, seconds)
    print(f"\nUp to {KEPT_ROWS} rows: a temporary explainer / the first call of a kept one / its later calls.")
    x, y = synthetic(100_000, 20)
    notes = Limpid()("forest_memory", data=x, labels=y, trees=40).notes
    print(f"\n{notes['nodes']:,.0f} nodes: {notes['batch']:.0f} MB for a batch, {notes['one row']:.0f} MB for one row.")


if __name__ == "__main__":
    main()
