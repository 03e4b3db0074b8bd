"""The error of Partition SHAP per coalition, beside shap's Partition explainer on the same hierarchy."""

from __future__ import annotations

from typing import Any

import numpy as np
import shap
from harness import Limpid, print_head, print_row, print_setting
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from workloads import synthetic, tumour_table, workload

ROWS = 20
BUDGETS = [50, 100, 250, 500]
ENOUGH = 10**6  # Both are exact with this many coalitions.


def relative_error(values: Any, exact: Any) -> float:
    return float(np.mean(np.square(values - exact).sum(axis=1) / np.square(exact).sum(axis=1)))


def compare(limpid: Limpid, name: str, train: Any) -> None:
    model, rows, baseline = workload(name).file, workload(name).rows[:ROWS], train.mean(axis=0, keepdims=True)
    distances = squareform(1 - np.abs(np.corrcoef(train.T)), checks=False)
    linkage = hierarchy.linkage(np.sqrt(distances), "ward")
    explainer = shap.PartitionExplainer(
        lambda x: limpid("predict", 0, model=model, data=x).answer[:, 0],
        shap.maskers.Partition(baseline, clustering=linkage),
    )

    def ours(budget: int) -> list[Any]:
        found = limpid(
            "partition_shap", 0, model=model, data=rows, background=baseline, linkage=linkage, coalitions=budget
        )
        return np.hsplit(found.answer, 2)

    def theirs(budget: int) -> Any:
        np.random.seed(0)  # shap breaks ties with NumPy's global generator.
        return explainer(rows, max_evals=budget, silent=True).values

    exact = theirs(ENOUGH)
    assert np.abs(ours(ENOUGH)[0] - exact).max() < 1e-9, "the exact values differ"
    for budget in BUDGETS:
        values, errors = ours(budget)
        covered = np.mean(np.abs(values - exact) <= 2 * errors + 1e-9)
        figures = [f"{relative_error(found, exact):.2g}" for found in (values, theirs(budget))]
        print_row([name, str(budget), *figures, f"{covered:.0%}"])


def main() -> None:
    print_setting()
    limpid = Limpid()
    print_head(["Model", "Coalitions", "limpid", "shap", "Within two errors"])
    compare(limpid, "tumours", tumour_table("train")[0])
    for name in ("boosted-6", "leafwise"):
        compare(limpid, name, synthetic(1000, seed=2)[0])


if __name__ == "__main__":
    main()
