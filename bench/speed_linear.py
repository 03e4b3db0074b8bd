"""SHAP values of a linear model beside shap's LinearExplainer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shap
from harness import Limpid, Scoreboard, best_time, gap
from speed_trees import Job

COLUMNS = 50


def linear_task(rows: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    sizes = {"coefficients": 1, "data": rows, "background": 10_000}
    return {name: random.normal(size=(count, COLUMNS)) for name, count in sizes.items()}


def peer(task: dict[str, Any]) -> Any:
    masker = shap.maskers.Independent(task["background"], max_samples=len(task["background"]))
    return shap.LinearExplainer((task["coefficients"][0], 0.0), masker)


def whole_table(limpid: Limpid, board: Scoreboard, title: str) -> None:
    task = linear_task(100_000)
    ours = limpid("linear_shap", **task)
    theirs = best_time(lambda: peer(task).shap_values(task["data"]))
    board.add(title, "shap", theirs.seconds, ours.seconds, 1, gap(ours.answer, theirs.answer), 1e-12)


def single_rows(limpid: Limpid, board: Scoreboard, title: str) -> None:
    rows = 1000
    task = linear_task(rows)
    ours, explainer = limpid("linear_shap", row_by_row=1, **task), peer(task)
    theirs = best_time(lambda: [explainer.shap_values(row) for row in task["data"]])
    board.add(title, "shap", theirs.seconds / rows, ours.seconds / rows, 1, gap(ours.answer, theirs.answer), 1e-12)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "Linear SHAP, 100,000 rows of 50 columns against 10,000", whole_table
    yield "Linear SHAP, one row", single_rows
