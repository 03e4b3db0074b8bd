"""Kernel SHAP of a cheap callable, a logistic model against one baseline row. Times are per row.

The last column is limpid's squared error, as a share of the exact values' sum of squares.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shap
from harness import Limpid, Scoreboard, best_time
from speed_trees import Job


def logistic_task(features: int, rows: int, outputs: int = 1) -> dict[str, Any]:
    random = np.random.default_rng(0)
    return {
        "data": random.normal(size=(rows, features)),
        "background": random.normal(size=(1, features)),
        "weights": random.normal(size=(outputs, features)) / np.sqrt(features),
    }


def exact_values(weights: Any, row: Any, baseline: Any) -> Any:
    """The logistic function less 1/2 is the integral of sin(f x) / sinh(pi f) over the frequencies f > 0.

    Each wave is a product over the players, whose Shapley values are Owen's integral over the chance of being present.
    """
    nodes, shares = np.polynomial.legendre.leggauss(96)
    chances, shares = (nodes + 1) / 2, shares / 2
    highest = 10  # The waves above this frequency add under 1e-13.
    values = np.zeros(len(row))
    for frequency, share in zip(highest * chances, highest * shares, strict=True):
        steps = np.expm1(1j * frequency * weights * (row - baseline))
        factors = 1 + chances[:, None] * steps
        wave = np.exp(1j * frequency * (weights @ baseline)) * steps * ((shares * factors.prod(axis=1)) @ (1 / factors))
        values += share * wave.imag / np.sinh(np.pi * frequency)
    return values


def relative_error(values: Any, task: dict[str, Any]) -> float:
    baseline = task["background"][0]
    exact = np.array([[exact_values(weights, row, baseline) for weights in task["weights"]] for row in task["data"]])
    return float(np.mean(np.square(values.reshape(exact.shape) - exact).sum(axis=2) / np.square(exact).sum(axis=2)))


def beside_shap(features: int, rows: int, coalitions: int, target: float, limit: float) -> Job:
    def job(limpid: Limpid, board: Scoreboard, title: str) -> None:
        task = logistic_task(features, rows)
        ours = limpid("kernel_shap_of_callable", coalitions=coalitions, **task)
        explainer = shap.KernelExplainer(lambda x: 1 / (1 + np.exp(-x @ task["weights"][0])), task["background"])
        options = {"nsamples": coalitions or "auto", "l1_reg": False, "silent": True}
        theirs = best_time(lambda: explainer.shap_values(task["data"], **options))
        error = relative_error(ours.answer, task)
        board.add(title, "shap", theirs.seconds / rows, ours.seconds / rows, target, error, limit)

    return job


def ten_outputs(limpid: Limpid, board: Scoreboard, title: str) -> None:
    rows = 10
    task = logistic_task(40, rows, outputs=10)
    ten = limpid("kernel_shap_of_callable", **task)
    one = limpid("kernel_shap_of_callable", **logistic_task(40, rows))
    error = relative_error(ten.answer, task)
    board.add(title, "3 times one output", 3 * one.seconds / rows, ten.seconds / rows, 1, error, 1e-4)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "Default Kernel SHAP, logistic callable, 40 features", beside_shap(40, 10, 0, 10, 1e-4)
    yield "Kernel SHAP, logistic callable, 1,000 features, 8,000 coalitions", beside_shap(1000, 2, 8000, 5, 1e-2)
    yield "Default Kernel SHAP, logistic callable, 40 features, ten outputs", ten_outputs
