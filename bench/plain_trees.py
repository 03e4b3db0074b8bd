"""A tree classifier and its columns in the form that the solvers are given. It shares no code with limpid."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

STRICTLY = 1e-5  # The least clearance. It is above the solvers' tolerances, and makes a tie of votes no answer.


@dataclass
class Tree:
    """A value goes left if it is at most the threshold. The root is node 0, and a leaf's feature is -1."""

    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]

    def leaves_below(self, node: int = 0) -> list[int]:
        if self.feature[node] < 0:
            return [node]
        return self.leaves_below(self.left[node]) + self.leaves_below(self.right[node])

    def value_at(self, row: Any) -> float:
        node = 0
        while (feature := self.feature[node]) >= 0:
            node = self.left[node] if row[feature] <= self.threshold[node] else self.right[node]
        return self.value[node]


@dataclass
class Ensemble:
    """The class is 1 if the margin, which is `base` plus the sum of the leaves, is above 0."""

    trees: list[Tree]
    base: float
    clearance: float = STRICTLY  # How far past 0 a counterfactual must bring the margin.

    def way_to_other_class(self, row: Any) -> int:
        """The sign of the margins that have another class than the row."""
        return -1 if self.base + sum(tree.value_at(row) for tree in self.trees) > 0 else 1

    def difference_by(self, column: int, twin: int) -> Ensemble:
        """The margin less what it would be if `column` had the value of a further column, `twin`."""
        trees = []
        for tree in self.trees:
            if column in tree.feature:
                features = [twin if j == column else j for j in tree.feature]
                trees += [tree, replace(tree, feature=features, value=[-value for value in tree.value])]
        return Ensemble(trees, 0)


@dataclass
class Columns:
    """What a change costs. A change of a one-hot group costs 1, and that of a number its size over the spread."""

    spreads: Any
    has_whole_numbers: bool = False
    groups: list[list[int]] = field(default_factory=list)

    def costs_of_stretches(self, column: int, thresholds: Sequence[float], own: float) -> Any:
        """The cost from `own` into each stretch between the rising thresholds, the two unbounded ones included."""
        if any(column in group for group in self.groups):
            return np.abs(np.array([0, 1]) - own) / 2  # A change sets one column and unsets another.
        ends = np.floor(thresholds) if self.has_whole_numbers else np.array(thresholds)
        starts = ends + 1 if self.has_whole_numbers else np.nextafter(ends, np.inf)
        return np.abs(np.clip(own, [-np.inf, *starts], [*ends, np.inf]) - own) / self.spreads[column]


def last_double_rounded_to(single: np.float32) -> float:
    """Both libraries round a value to float32 before they compare it."""
    middle = (float(single) + float(np.nextafter(single, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == single else float(np.nextafter(middle, -np.inf))


def read_forest(file: Path) -> Ensemble:
    """Reads a random forest of two classes that export_sklearn.py wrote. The margin counts votes beyond half."""

    def edge(threshold: float) -> float:
        single = np.float32(threshold)
        if float(single) > threshold:
            single = np.nextafter(single, np.float32(-np.inf))
        return last_double_rounded_to(single)

    trees = [
        Tree(tree["feature"], [edge(t) for t in tree["threshold"]], tree["left"], tree["right"], tree["values"])
        for tree in json.loads(file.read_text())["trees"]
    ]
    return Ensemble(trees, -len(trees) / 2)


def read_xgboost(file: Path) -> Ensemble:
    """Reads a binary:logistic model without categorical splits. The margin is the log-odds."""

    def convert(tree: dict[str, Any]) -> Tree:
        left, numbers = tree["left_children"], np.array(tree["split_conditions"], dtype=np.float32)
        features = [j if child >= 0 else -1 for j, child in zip(tree["split_indices"], left, strict=True)]
        edges = [last_double_rounded_to(below) for below in np.nextafter(numbers, np.float32(-np.inf))]
        return Tree(features, edges, left, tree["right_children"], numbers.tolist())

    learner = json.loads(file.read_text())["learner"]
    start = float(learner["learner_model_param"]["base_score"].strip("[]"))
    trees = [convert(tree) for tree in learner["gradient_booster"]["model"]["trees"]]
    return Ensemble(trees, float(np.log(start / (1 - start))))
