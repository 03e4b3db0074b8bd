"""LIME, counterfactuals and anchors with a squashed linear model, on wide and on long tables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Limpid, Scoreboard, best_time, gap
from lime import lime_tabular
from speed_trees import Job


def wide_lime(limpid: Limpid, board: Scoreboard, title: str) -> None:
    """limpid's time includes summarising the table, and the package's does not."""
    random = np.random.default_rng(0)
    table, weights = random.normal(size=(1000, 1000)), random.normal(size=1000) / np.sqrt(1000)
    ours = limpid("cheap_local", method="LIME", data=table[3:4], background=table, weights=weights)
    explainer = lime_tabular.LimeTabularExplainer(
        table,
        mode="regression",
        discretize_continuous=False,
        sample_around_instance=True,
        feature_selection="none",
        random_state=0,
    )
    theirs = best_time(lambda: explainer.explain_instance(table[3], lambda x: 1 / (1 + np.exp(-x @ weights))))
    slopes = np.array([slope for _, slope in sorted(theirs.answer.as_map()[1])]) / table.std(axis=0)
    error = float(np.abs(ours.answer[0] - slopes).max())  # Sampling error.
    board.add(title, "lime", theirs.seconds, ours.seconds, 5, error, 0.01)


def long_table(method: str, limpid: Limpid, board: Scoreboard, title: str) -> None:
    """The long table may cost three times what its first 5,000 rows do."""
    random = np.random.default_rng(0)
    table, weights = random.normal(size=(500_000, 10)), random.normal(size=10) / np.sqrt(10)
    row = np.sign(weights)[np.newaxis]  # It lies well inside a class, so that it has an anchor.
    short = limpid("cheap_local", method=method, data=row, background=table[:5000], weights=weights)
    long = limpid("cheap_local", method=method, data=row, background=table, weights=weights)
    board.add(title, "itself on 5,000 rows", short.seconds, long.seconds, 0.33, gap(long.answer, short.answer), 0.01)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "LIME, squashed linear, 1,000 features, 5,000 samples", wide_lime
    for method in ("LIME", "counterfactual", "anchor"):
        yield f"One {method}, squashed linear, a table of 500,000 rows of 10", partial(long_table, method)
