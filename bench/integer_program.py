"""The nearest point of the other class as an integer program, solved by SciPy's HiGHS. It shares no code with limpid.

Each distinct threshold of a column has a binary variable that says whether the point lies above it, and each leaf has
a variable that says whether the point reaches it (Kantchelian, Tygar and Joseph, 2016). It needs SciPy 1.9 or later.
"""

from __future__ import annotations

import time
from itertools import pairwise
from typing import Any

import numpy as np
from plain_trees import Columns, Ensemble
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import lil_array

OPTIMAL, OUT_OF_TIME, INFEASIBLE = 0, 1, 2  # The statuses of `milp`.


class IntegerProgram:
    """The variables, and the constraints that do not depend on the row."""

    def __init__(self, model: Ensemble, columns: Columns) -> None:
        self.model, self.columns = model, columns
        self.indicators = {j for group in columns.groups for j in group}
        splits = {
            self.split(j, threshold)
            for tree in model.trees
            for j, threshold in zip(tree.feature, tree.threshold, strict=True)
            if j >= 0
        }
        splits |= {(j, 0) for j in self.indicators}
        leaves = [(number, leaf) for number, tree in enumerate(model.trees) for leaf in tree.leaves_below()]
        self.above = {split: i for i, split in enumerate(sorted(splits))}
        self.reached = {leaf: len(splits) + i for i, leaf in enumerate(leaves)}
        self.values = np.array([0] * len(splits) + [model.trees[number].value[leaf] for number, leaf in leaves])
        self.thresholds: dict[int, list[float]] = {}
        for j, threshold in self.above:
            self.thresholds.setdefault(j, []).append(threshold)
        self.routing = self.routing_constraints()

    def split(self, column: int, threshold: float) -> tuple[int, float]:
        is_whole = self.columns.has_whole_numbers or column in self.indicators
        return column, np.floor(threshold) if is_whole else threshold

    def any_leaf_below(self, number: int, node: int) -> dict[int, int]:
        return {self.reached[number, leaf]: 1 for leaf in self.model.trees[number].leaves_below(node)}

    def routing_constraints(self) -> LinearConstraint:
        # Each constraint is (coefficients by variable, lower bound, upper bound).
        constraints: list[tuple[dict[int, int], float, float]] = []
        for low, high in pairwise(self.above):
            if low[0] == high[0]:  # A value above one threshold is above all lower ones.
                constraints.append(({self.above[low]: 1, self.above[high]: -1}, 0, np.inf))
        for group in self.columns.groups:
            constraints.append(({self.above[j, 0]: 1 for j in group}, 1, 1))
        for number, tree in enumerate(self.model.trees):
            constraints.append((self.any_leaf_below(number, 0), 1, 1))
            for node, feature in enumerate(tree.feature):
                if feature >= 0:
                    above = self.above[self.split(feature, tree.threshold[node])]
                    constraints.append((self.any_leaf_below(number, tree.left[node]) | {above: 1}, -np.inf, 1))
                    constraints.append((self.any_leaf_below(number, tree.right[node]) | {above: -1}, -np.inf, 0))
        matrix = lil_array((len(constraints), len(self.values)))
        for i, (coefficients, _, _) in enumerate(constraints):
            matrix[i, list(coefficients)] = list(coefficients.values())
        return LinearConstraint(matrix.tocsr(), [c[1] for c in constraints], [c[2] for c in constraints])

    def least_distance(self, row: Any, seconds: float = np.inf) -> tuple[float, float]:
        """A lower bound and the least distance that was found. They are equal unless the time ran out."""
        # A point below every threshold costs `constant`, and each threshold that it is above adds a difference.
        costs, constant = np.zeros(len(self.values)), 0.0
        for j, thresholds in self.thresholds.items():
            stretches = self.columns.costs_of_stretches(j, thresholds, row[j])
            first = self.above[j, thresholds[0]]
            costs[first : first + len(thresholds)] = np.diff(stretches)
            constant += stretches[0]
        way = self.model.way_to_other_class(row)
        gains, needed = way * self.values, self.model.clearance - way * self.model.base
        constraints, deadline = [self.routing, LinearConstraint(gains, needed, np.inf)], time.perf_counter() + seconds
        while True:
            # The default relative gap would be a share of the objective without its constant, which is far too wide.
            result = milp(
                costs,
                constraints=constraints,
                integrality=np.arange(len(costs)) < len(self.above),
                bounds=Bounds(0, 1),
                options={"mip_rel_gap": 0, "time_limit": max(deadline - time.perf_counter(), 0)},
            )
            if result.status not in (OPTIMAL, OUT_OF_TIME, INFEASIBLE):
                raise RuntimeError(result.message)
            if result.x is None:
                return np.inf if result.status == INFEASIBLE else 0, np.inf
            point = result.x.round()
            if gains @ point >= needed:
                distance = costs @ point + constant
                return distance if result.status == OPTIMAL else result.mip_dual_bound + constant, distance
            # The point passes the cutoff only within the solver's tolerances, so its leaves are ruled out together.
            point[: len(self.above)] = 0
            constraints.append(LinearConstraint(point, -np.inf, len(self.model.trees) - 1))
