"""The models and rows of the benchmarks, made from a seed. Trained models are kept in the build folder."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from export_sklearn import export
from harness import BUILD, ROOT
from sklearn import ensemble


@dataclass
class Workload:
    model: Any
    file: Path
    rows: Any


def synthetic(rows: int, features: int = 50, seed: int = 0, missing: bool = False, categories: int = 0) -> Any:
    """Normal columns, and a target with main effects, pairs and a triple. The last columns can be categories."""
    random, shape = np.random.default_rng(seed), np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    y = x @ (shape.normal(size=features) / np.sqrt(1 + np.arange(features))) + 0.5 * random.normal(size=rows)
    for a, b in shape.integers(features, size=(10, 2)):
        y += 0.5 * x[:, a] * np.sin(2 * x[:, b])
    y += x[:, 0] * x[:, 1] * (x[:, 2] > 0)
    for j in range(features - categories, features):
        x[:, j] = random.integers(24, size=rows)
        y += 0.5 * shape.normal(size=24)[x[:, j].astype(int)]
    if missing:
        x[random.random(x.shape) < 0.1] = np.nan
    return x.astype(np.float32).astype(np.float64), y  # Peers that round to float then see the same rows.


@functools.cache
def tumour_table(part: str) -> tuple[Any, Any]:
    table = np.loadtxt(ROOT / "examples/data/tumours" / f"{part}.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1].astype(int)


def tumour_forest() -> Any:
    return ensemble.RandomForestClassifier(300, min_samples_leaf=2, random_state=42).fit(*tumour_table("train"))


def save(model: Any, path: Path) -> None:
    if isinstance(model, catboost.CatBoost):
        model.save_model(str(path), format="json")
    elif isinstance(model, (xgboost.Booster, xgboost.XGBModel, lightgbm.Booster)):
        model.save_model(path)
    else:
        export(model, path)


def trained(name: str, train: Callable[[], Any]) -> tuple[Any, Path]:
    folder = BUILD / "models"
    folder.mkdir(exist_ok=True)
    kept, file = folder / f"{name}.joblib", folder / f"{name}.json"
    if not kept.exists():
        model = train()
        save(model, file)
        joblib.dump(model, kept)
    return joblib.load(kept), file


@functools.cache
def workload(name: str) -> Workload:
    """boosted-6, boosted-8, leafwise, symmetric, deep or tumours; ", missing" adds those (and categories)."""
    kind, missing = name.split(",")[0], name.endswith("missing")
    shape: dict[str, Any] = {"missing": missing, "categories": 5 if missing and kind == "leafwise" else 0}

    def train() -> Any:
        x, y = synthetic(50_000, **shape)
        if kind.startswith("boosted"):
            depth = int(kind[-1])
            return xgboost.train({"max_depth": depth, "eta": 0.1}, xgboost.DMatrix(x, y), {6: 100, 8: 300}[depth])
        if kind == "leafwise":
            data = lightgbm.Dataset(x, y, categorical_feature=list(range(50 - shape["categories"], 50)))
            return lightgbm.train({"num_leaves": 63, "verbose": -1}, data, 200)
        if kind == "symmetric":
            return catboost.CatBoostRegressor(300, depth=6, verbose=0, allow_writing_files=False).fit(x, y)
        if kind == "deep":
            forest = ensemble.RandomForestRegressor(20, random_state=0, n_jobs=-1).fit(x[:20_000], y[:20_000])
            return forest.set_params(n_jobs=1)
        return tumour_forest()

    rows = tumour_table("test")[0] if kind == "tumours" else synthetic(100_000, seed=1, **shape)[0]
    return Workload(*trained(name.replace(", ", "-"), train), rows)


def frame(rows: Any) -> Any:
    """For Woodelf, which sends the float32 just below a threshold the other way than XGBoost. A little less than each
    value goes the right way."""
    lowered = rows - 0.4 * np.abs(np.spacing(rows.astype(np.float32)))
    return pd.DataFrame(lowered, columns=[f"f{j}" for j in range(rows.shape[1])])
