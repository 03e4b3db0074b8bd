"""A pipeline over trees, beside the same trees on columns that have been transformed already."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import xgboost
from harness import Limpid, Scoreboard, gap
from sklearn import compose, ensemble, impute, pipeline, preprocessing
from speed_trees import Job
from workloads import synthetic, trained

NUMBERS, CATEGORIES = 15, 5
MOST_SLOWDOWN = 1.5


class Pair(NamedTuple):
    whole: Path
    bare: Path
    steps: Any


def steps(kind: str) -> Any:
    """Five numbers have one-hot bins in the kind "binned", which therefore does not fold."""
    third = (
        preprocessing.KBinsDiscretizer(8, encode="onehot-dense")
        if kind == "binned"
        else preprocessing.QuantileTransformer(output_distribution="normal")
    )
    scalers = [preprocessing.StandardScaler(), preprocessing.PowerTransformer(), third]
    numeric = [
        (f"numbers {i}", pipeline.make_pipeline(impute.SimpleImputer(), scaler), list(range(i, NUMBERS, len(scalers))))
        for i, scaler in enumerate(scalers)
    ]
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return compose.ColumnTransformer([*numeric, ("labels", one_hot, list(range(NUMBERS, NUMBERS + CATEGORIES)))])


def table(rows: int, seed: int) -> Any:
    return synthetic(rows, NUMBERS + CATEGORIES, seed, categories=CATEGORIES)


@functools.cache
def pair(kind: str) -> Pair:
    def train() -> Any:
        if kind == "deep":
            return pipeline.make_pipeline(steps(kind), forest).fit(*table(2000, 0))
        return pipeline.make_pipeline(steps(kind), xgboost.XGBRegressor(learning_rate=0.1)).fit(*table(20_000, 0))

    forest = ensemble.RandomForestRegressor(500, max_features=0.2, random_state=0)
    model, whole = trained(f"pipeline-{kind}", train)
    return Pair(whole, trained(f"pipeline-{kind}-bare", lambda: model[-1])[1], model[0])


def tree_shap(kind: str, count: int) -> Job:
    def job(limpid: Limpid, board: Scoreboard, title: str) -> None:
        files, rows = pair(kind), table(count, 1)[0]
        ours = limpid("pipeline_shap", model=files.whole, data=rows)
        bare = limpid("pipeline_shap", model=files.bare, data=files.steps.transform(rows))
        assert bool(ours.notes["is folded"]) == (kind != "binned")
        # The players differ, but not the sum of their values.
        error = gap(ours.answer.sum(axis=1, keepdims=True), bare.answer.sum(axis=1))
        board.add(title, "bare trees", bare.seconds, ours.seconds, round(1 / MOST_SLOWDOWN, 2), error, 1e-9)

    return job


def loading(limpid: Limpid, board: Scoreboard, title: str) -> None:
    files, rows = pair("deep"), table(100, 1)[0]
    ours = limpid("pipeline_load", model=files.whole, data=rows)
    bare = limpid("pipeline_load", model=files.bare, data=files.steps.transform(rows))
    board.add(title, "bare trees", bare.seconds, ours.seconds, 0.5, gap(ours.answer, bare.answer), 1e-12)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "Pipeline, TreeSHAP, boosted, folded, 20,000 rows", tree_shap("boosted", 20_000)
    yield "Pipeline, TreeSHAP, boosted, not folded, 20,000 rows", tree_shap("binned", 20_000)
    yield "Pipeline, TreeSHAP, 500 deep trees, 50 rows", tree_shap("deep", 50)
    yield "Pipeline, loading and folding 500 deep trees", loading
