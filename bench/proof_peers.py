"""oceanpy and Veritas, given the same trees and the same problem as the integer program."""

from __future__ import annotations

import time
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import ocean.cp
import pandas as pd
import veritas
from ocean.abc import Mapper
from ocean.feature import Feature
from plain_trees import Columns, Ensemble, Tree


def as_scikit_learn(tree: Tree, offset: float) -> SimpleNamespace:
    """What oceanpy reads of a tree. Class 0 scores 0, as in its own reader of XGBoost's models."""
    nodes = SimpleNamespace(
        node_count=len(tree.feature),
        max_depth=0,
        feature=np.array(tree.feature),
        threshold=np.array(tree.threshold),
        children_left=np.array(tree.left),
        children_right=np.array(tree.right),
        n_node_samples=np.zeros(len(tree.feature)),
        value=np.array([[[0, value + offset]] for value in tree.value]),
    )
    return SimpleNamespace(tree_=nodes)


def mapper_of(columns: Columns) -> Mapper:
    """The columns in oceanpy's terms. A number is named by its position, and a one-hot group by its first."""
    features, names = {}, []
    for j in range(len(columns.spreads)):
        group = next((group for group in columns.groups if j in group), None)
        if group is None:
            features[str(j)] = Feature(Feature.Type.CONTINUOUS, levels=(-np.inf, np.inf))
        elif j == group[0]:
            features[str(j)] = Feature(Feature.Type.ONE_HOT_ENCODED, codes=map(str, group))
        names.append((str(group[0]), str(j)) if group else (str(j), ""))
    return Mapper(features, columns=pd.MultiIndex.from_tuples(names))


class Ocean(ocean.cp.Explainer):
    """oceanpy's CP-SAT model, unchanged but for the costs of its intervals and the clearance at the cutoff."""

    def __init__(self, model: Ensemble, columns: Columns) -> None:
        trees = [as_scikit_learn(tree, model.base if i == 0 else 0) for i, tree in enumerate(model.trees)]
        super().__init__(trees, mapper=mapper_of(columns))
        self.plain_model, self.plain_columns = model, columns
        self.column_of = {id(variable): int(name) for name, variable in self.mapper.items()}

    def Lp(self, x: float, v: Any, code: str | None = None, *, norm: int = 1) -> Any:
        self.column = self.column_of[id(v)]  # oceanpy does not tell `get_intervals_cost` the column.
        return super().Lp(x, v, code, norm=norm)

    def get_intervals_cost(self, levels: Any, x: float, *, norm: int = 1) -> list[int]:
        costs = self.plain_columns.costs_of_stretches(self.column, levels[1:-1], x)
        return [round(cost * self._obj_scale) for cost in costs]

    def set_majority_class(self, y: int, *, op: int = 0) -> None:
        lead = self.function[op, y] - self.function[op, 1 - y]
        self.add_garbage(self.Add(lead >= round(self.plain_model.clearance * self.score_scale)))

    def least_distance(self, row: Any, seconds: float) -> tuple[float, float]:
        """A lower bound and the least distance that was found. They are equal unless the time ran out."""
        other_class = int(self.plain_model.way_to_other_class(row) > 0)
        self.explain(row, y=other_class, norm=1, max_time=seconds, num_workers=1)
        status = self.get_solving_status()
        if status in ("INFEASIBLE", "UNKNOWN"):
            return np.inf if status == "INFEASIBLE" else 0, np.inf
        return self.solver.BestObjectiveBound() / self._obj_scale, self.get_objective_value()


def intervals(lower: Any, upper: Any) -> list[Any]:
    """A box for Veritas that includes both corners."""
    return list(map(veritas.Interval, lower, np.nextafter(upper, np.inf)))


class Veritas:
    def __init__(self, model: Ensemble) -> None:
        trees = veritas.AddTree(1, veritas.AddTreeType.REGR)
        trees.set_base_score(0, model.base)
        for tree in model.trees:
            self.copy_node(tree, 0, copy := trees.add_tree(), copy.root())
        self.signed_trees = {1: trees, -1: trees.negate_leaf_values()}

    @classmethod
    def copy_node(cls, tree: Tree, node: int, copy: Any, place: int) -> None:
        if tree.feature[node] < 0:
            copy.set_leaf_value(place, 0, tree.value[node])
            return
        copy.split(place, tree.feature[node], np.nextafter(tree.threshold[node], np.inf))
        cls.copy_node(tree, tree.left[node], copy, copy.left(place))
        cls.copy_node(tree, tree.right[node], copy, copy.right(place))

    def search(self, sign: int, box: list[Any], deadline: float, **settings: float) -> tuple[Any, bool]:
        """Maximises the margin times `sign`. Returns the search, and whether it came to its end."""
        steps_between_checks = 100
        config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
        for name, value in settings.items():
            setattr(config, name, value)
        search = config.get_search(self.signed_trees[sign], box)
        reason = veritas.StopReason.NONE
        while reason == veritas.StopReason.NONE and time.perf_counter() < deadline:
            reason = search.steps(steps_between_checks)
        return search, reason not in (veritas.StopReason.NONE, veritas.StopReason.OUT_OF_MEMORY)

    def extremes(self, signs: Sequence[int], box: list[Any], seconds: float, focal_eps: float) -> list[float] | None:
        """The least margin in a box for a sign of -1, and the greatest for 1; nothing if the time ran out."""
        deadline, ends = time.perf_counter() + seconds, []
        for sign in signs:
            search, has_ended = self.search(sign, box, deadline, focal_eps=focal_eps)
            if not has_ended:
                return None
            ends.append(sign * search.get_solution(0).output)
        return ends

    def premises(
        self, case: list[Any], way: int, free: list[Any], order: Sequence[int], seconds: float, focal_eps: float
    ) -> Any:
        """Frees each column in turn, unless that lets in a margin with the sign `way`. Returns a 1 for the rest."""
        deadline, box, is_premise = time.perf_counter() + seconds, list(case), np.zeros(len(case))
        # A margin of 0 has class 0. A forest's votes reach it, and their sum may be rounded either way.
        least = way * 1e-9
        for j in order:
            box[j] = free[j]
            search, has_ended = self.search(
                way,
                box,
                deadline,
                focal_eps=focal_eps,
                ignore_state_when_worse_than=least,
                stop_when_num_solutions_exceeds=1,
            )
            if not has_ended:
                return None
            if search.num_solutions() > 0 and search.get_solution(0).output >= least:
                box[j], is_premise[j] = case[j], 1
        return is_premise
