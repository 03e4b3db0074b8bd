"""Compares bare trees with their estimator before they are written, since their file holds no checks."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from .checks import own_answers
from .labels import Json
from .trees import Categories, categories_of, thresholds_of, tree_method


def _made_up_rows(model: Json, categories: dict[int, Categories]) -> Any:
    """Returns rows with values beside the thresholds. A categorical feature holds positions among its categories."""
    count = 64
    random = np.random.default_rng(0)
    rows = np.zeros((count, model["features"]))
    for column, thresholds in enumerate(thresholds_of(model)):
        if column in categories:
            rows[:, column] = random.integers(max(1, len(categories[column].values)), size=count)
        elif len(thresholds):
            near = random.choice(thresholds, count)
            rows[:, column] = near + random.choice([-1e-4, 1e-4], count) * np.maximum(np.abs(near), 1e-4)
    return rows


def _file_answers(model: Json, rows: Any) -> Any:
    """Returns what limpid will predict from the file, for rows in which nothing is missing."""
    rows = rows.astype(np.float32).astype(float) if model.get("round_to_float32") else rows
    sums = np.zeros((len(rows), len(model["base"])))
    for saved in model["trees"]:
        first, width = saved.get("output", 0), saved["width"]
        for row, row_sums in zip(rows.tolist(), sums, strict=True):
            node = 0
            while saved["feature"][node] >= 0:
                value = row[saved["feature"][node]]
                which = saved["category_set"][node] if "category_set" in saved else -1
                goes_left = (
                    value in saved["category_sets"][which] if which >= 0 else value <= float(saved["threshold"][node])
                )
                node = saved["left" if goes_left else "right"][node]
            row_sums[first : first + width] += saved["values"][node * width : (node + 1) * width]
    margins = model.get("link_scale", 1) * (model["base"] + sums / model.get("divisor", 1))
    link = model.get("link", "identity")
    if link == "softmax":
        return np.exp(margins - np.logaddexp.reduce(margins, axis=1, keepdims=True))
    if link == "sigmoid":
        return np.exp(-np.logaddexp(0, -margins))
    return margins if link == "identity" else np.exp(margins) * (-1 if link == "negative_exp" else 1)


def check_trees(estimator: Any, model: Json) -> None:
    """Catches whatever makes the estimator more than its trees, be it a subclass or a new release of scikit-learn."""
    categories = categories_of(estimator)
    rows = _made_up_rows(model, categories)
    table: Any = rows.astype(object) if categories else rows
    for column, known in categories.items():
        table[:, column] = [known.values[int(position)] if known.values else math.nan for position in rows[:, column]]
        if known.are_codes:
            rows[:, column] = table[:, column]
    if hasattr(estimator, "feature_names_in_"):
        import pandas as pd

        table = pd.DataFrame(table, columns=estimator.feature_names_in_).infer_objects()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        own = own_answers(estimator, tree_method(estimator), table)
    written = _file_answers(model, rows)
    if own.shape != written.shape or not np.allclose(own, written, rtol=1e-9, atol=1e-9 * np.abs(own).max()):
        raise ValueError(
            f"the trees of the {type(estimator).__name__} do not give its own predictions, so the file would hold "
            "another model; give limpid a function that calls the estimator instead"
        )
