"""Prints the least counterfactual distances that test_counterfactual.cpp compares the default search with.

For each listed test row of the reference forest, an integer program finds the nearest point on the other side of 0.5.
It shares no code with limpid. It needs SciPy 1.9 or later, and about a minute: python3 tests/local/optimal_distances.py

Each distinct threshold of a feature has a binary variable that says whether the point lies above it, and each leaf has
a variable that says whether the point reaches it. The cost of a feature is the distance to the furthest threshold that
it crosses, in median absolute deviations. That is an infimum, since a rising value must pass the threshold by a little.
"""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import lil_array

FOLDER = Path(__file__).resolve().parents[2] / "examples/data/tumours"
ROWS = [10, 2, 4, 3, 17, 18, 6, 0]
CUTOFF = 0.5
STRICTLY = 1e-5  # How far past the cutoff the sum of the leaves must be. It is above the solver's tolerance.


def read_features(name: str) -> Any:
    return np.loadtxt(FOLDER / name, delimiter=",", skiprows=1)[:, :-1]


def leaves_below(tree: dict[str, Any], node: int) -> list[int]:
    if tree["feature"][node] < 0:
        return [node]
    return leaves_below(tree, tree["left"][node]) + leaves_below(tree, tree["right"][node])


def is_above(value: float, threshold: float) -> bool:
    """scikit-learn rounds a value to float32 before it compares."""
    return float(np.float32(value)) > threshold


def leaf_value(tree: dict[str, Any], row: Any) -> float:
    node = 0
    while (feature := tree["feature"][node]) >= 0:
        node = tree["right" if is_above(row[feature], tree["threshold"][node]) else "left"][node]
    return tree["values"][node]


class Program:
    """The variables, and the constraints that do not depend on the row."""

    def __init__(self, trees: list[dict[str, Any]]) -> None:
        self.trees = trees
        splits = sorted(
            {(j, t) for tree in trees for j, t in zip(tree["feature"], tree["threshold"], strict=True) if j >= 0}
        )
        leaves = [(number, leaf) for number, tree in enumerate(trees) for leaf in leaves_below(tree, 0)]
        self.above = {split: i for i, split in enumerate(splits)}
        self.reached = {leaf: len(splits) + i for i, leaf in enumerate(leaves)}
        self.size = len(splits) + len(leaves)

        # Each constraint is (coefficients by variable, lower bound, upper bound).
        constraints: list[tuple[dict[int, int], float, float]] = []
        for low, high in pairwise(splits):
            if low[0] == high[0]:  # A value above one threshold is above all lower ones.
                constraints.append(({self.above[low]: 1, self.above[high]: -1}, 0, np.inf))
        for number, tree in enumerate(trees):
            constraints.append((self.any_leaf_below(number, 0), 1, 1))
            for node, feature in enumerate(tree["feature"]):
                if feature >= 0:
                    above = self.above[feature, tree["threshold"][node]]
                    constraints.append((self.any_leaf_below(number, tree["left"][node]) | {above: 1}, -np.inf, 1))
                    constraints.append((self.any_leaf_below(number, tree["right"][node]) | {above: -1}, -np.inf, 0))
        matrix = lil_array((len(constraints), self.size))
        for i, (coefficients, _, _) in enumerate(constraints):
            matrix[i, list(coefficients)] = list(coefficients.values())
        self.routing = LinearConstraint(matrix.tocsr(), [c[1] for c in constraints], [c[2] for c in constraints])

    def any_leaf_below(self, number: int, node: int) -> dict[int, int]:
        return {self.reached[number, leaf]: 1 for leaf in leaves_below(self.trees[number], node)}

    def other_class(self, row: Any) -> LinearConstraint:
        values = np.zeros(self.size)
        for (number, leaf), variable in self.reached.items():
            values[variable] = self.trees[number]["values"][leaf]
        edge = CUTOFF * len(self.trees)
        if sum(leaf_value(tree, row) for tree in self.trees) > edge:
            return LinearConstraint(values, -np.inf, edge - STRICTLY)
        return LinearConstraint(values, edge + STRICTLY, np.inf)

    def least_distance(self, row: Any, spreads: Any) -> float:
        # Crossing a threshold costs the way to it from the previous one, or from the row's own value.
        costs, constant = np.zeros(self.size), 0.0
        for feature, own in enumerate(row):
            thresholds = [t for j, t in self.above if j == feature]
            for previous, t in pairwise([own] + [t for t in thresholds if not is_above(own, t)]):
                costs[self.above[feature, t]] = (t - previous) / spreads[feature]
            for previous, t in pairwise([own] + [t for t in reversed(thresholds) if is_above(own, t)]):
                costs[self.above[feature, t]] = (t - previous) / spreads[
                    feature
                ]  # It is paid unless the variable is 1.
                constant += (previous - t) / spreads[feature]
        # The default relative gap would be a share of the objective without its constant, which is far too wide.
        result = milp(
            costs,
            constraints=[self.routing, self.other_class(row)],
            integrality=np.arange(self.size) < len(self.above),
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        if not result.success:
            raise RuntimeError(result.message)
        return result.fun + constant


def main() -> None:
    program = Program(json.loads((FOLDER / "forest.json").read_text())["trees"])
    train, test = read_features("train.csv"), read_features("test.csv")
    spreads = np.median(np.abs(train - np.median(train, axis=0)), axis=0)
    for row in ROWS:
        print(f"{{.row = {row}, .distance = {program.least_distance(test[row], spreads):.3f}}},", flush=True)


if __name__ == "__main__":
    main()
