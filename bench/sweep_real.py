"""TreeSHAP beside the fastest peer, by the number of rows, on default models of real tables. As in sweep.py, times
include preparing the explainer, except for up to 100 rows."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import tree_peers as peers
import xgboost
from fresh_tables import CARAVAN, CHILE, LOANS, RealTable
from harness import Limpid, best_time, print_head, print_row
from interface_peers import fit_pipeline
from interfaces import ratio
from sklearn import ensemble, pipeline
from sweep import KEPT_ROWS
from workloads import trained

ROWS = [1, 2, 10, 100, 1000, 10_000]
MOST_SECONDS = 3  # Cells in which limpid would take longer stay empty, and a peer's longer times are extrapolated.

Train = Callable[[Any, Any, int], Any]  # It takes the rows, the labels and the number of categorical columns.


def by_xgboost(x: Any, y: Any, _: int) -> Any:
    return xgboost.XGBClassifier().fit(x, y).get_booster()


def by_lightgbm(x: Any, y: Any, categories: int) -> Any:
    categorical = list(range(x.shape[1] - categories, x.shape[1]))
    return lightgbm.LGBMClassifier(verbose=-1).fit(x, y, categorical_feature=categorical).booster_


def by_catboost(x: Any, y: Any, _: int) -> Any:
    return catboost.CatBoostClassifier(verbose=0, allow_writing_files=False).fit(x, y)


def by_forest(x: Any, y: Any, _: int) -> Any:
    return ensemble.RandomForestClassifier(random_state=0).fit(x, y)


# The table, the model, and whether shapiq and Woodelf take part: they do for one output and plain numeric splits.
MODELS: list[tuple[str, RealTable, str, Train, bool]] = [
    ("caravan", CARAVAN, "XGBoost", by_xgboost, True),
    ("caravan", CARAVAN, "CatBoost", by_catboost, True),
    ("caravan", CARAVAN, "forest", by_forest, True),
    ("chile", CHILE, "XGBoost", by_xgboost, False),
    ("loans", LOANS, "LightGBM", by_lightgbm, False),
    ("chile", CHILE, "pipeline", fit_pipeline, False),
    ("loans", LOANS, "pipeline", fit_pipeline, False),
]


def own_peer(model: Any) -> peers.Explain:
    if not isinstance(model, pipeline.Pipeline):
        return peers.own(model)[1]
    explain = peers.own(model[-1])[1]
    return lambda x: explain(model[0].transform(x))


def sweep(limpid: Limpid, model: Any, file: Path, rows: Any, has_others: bool) -> list[str]:
    explain = own_peer(model)
    by_shapiq = peers.per_row(peers.shapiq_values(model), rows[:16], 0.1).seconds if has_others else np.inf
    cells, our_pace = [], 0.0
    timed_rows, timed_seconds, further_row = 0, 0.0, 0.0  # The peer's longest run, and what a further row costs it.
    for count in ROWS:
        if count * our_pace > MOST_SECONDS:
            cells.append("")
            continue
        if count <= KEPT_ROWS:
            ours = limpid("kept_pipeline_shap", 0.1, model=file, data=rows[: max(50, 3 * count)], rows=count)
        else:
            ours = limpid("pipeline_shap", 0.1, model=file, data=rows[:count])
        our_pace = ours.seconds / count
        if count <= KEPT_ROWS or count * further_row < MOST_SECONDS:
            own = best_time(functools.partial(explain, rows[:count]), 0.1)
            further_row = (own.seconds - timed_seconds) / (count - timed_rows)
            timed_rows, timed_seconds = count, own.seconds
            # A pipeline's players differ from its peer's, but the sum of their values does not.
            sums = np.reshape(own.answer, (count, -1)).sum(axis=1)
            assert np.abs(ours.answer.sum(axis=1) - sums).max() < 1e-4
        theirs = min(timed_seconds + (count - timed_rows) * further_row, count * by_shapiq)
        if has_others and count == ROWS[-1] and theirs > 1 and isinstance(model, xgboost.Booster):
            theirs = min(theirs, best_time(functools.partial(peers.woodelf_values(model), rows[:count]), 0).seconds)
        cells.append(ratio(theirs / ours.seconds))
    return cells


def main() -> None:
    limpid = Limpid()
    print_head(["Table", "Model", *(f"{count:,}" for count in ROWS)])
    for name, table, kind, train, has_others in MODELS:
        x, y = table.load()
        model, file = trained(f"sweep-{name}-{kind}", functools.partial(train, x, y, table.categories()))
        rows = np.resize(x, (ROWS[-1], x.shape[1]))  # A shorter table is repeated.
        print_row([name, kind, *sweep(limpid, model, file, rows, has_others)])


if __name__ == "__main__":
    main()
