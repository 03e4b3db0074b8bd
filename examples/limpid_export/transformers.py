"""Sends symbolic columns through scikit-learn's transformers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn import compose, decomposition, feature_selection, impute, pipeline, preprocessing

from . import scalers
from .columns import Column, Mixture, Table
from .encoders import encode
from .labels import is_nan, plain_values
from .maps import Map, linear, lookup, standardise
from .refusals import refuse_overrides

_STANDARD_RANGE = (-1.0, 1.0)  # Where a scaler puts the bulk of its column.


def unwrapped(estimator: Any) -> Any:
    """Returns the estimator to which searches and frozen estimators pass every call."""
    while True:
        is_frozen = type(estimator).__name__ == "FrozenEstimator"
        inner = estimator.estimator if is_frozen else getattr(estimator, "best_estimator_", None)
        if inner is None:
            return estimator
        refuse_overrides(estimator)
        estimator = inner


def is_skipped(step: Any) -> bool:
    """A sampler of imbalanced-learn acts only in training."""
    return step is None or step == "passthrough" or (hasattr(step, "fit_resample") and not hasattr(step, "transform"))


def _chain(steps: Any, table: Table) -> Table:
    for _, step in steps.steps:
        table = transform(step, table)
    return table


def _weighted(step: Any, name: str, table: Table) -> list[Column]:
    weight = (step.transformer_weights or {}).get(name)
    return table.columns if weight is None else [column.then(linear(weight)) for column in table.columns]


def _by_column(step: Any, table: Table) -> Table:
    columns: list[Column] = []
    for name, part, _ in step.transformers_:
        positions = step._transformer_to_input_indices[name]
        if part != "drop" and len(positions):
            columns += _weighted(step, name, transform(part, table.select(positions)))
    return Table(columns, step.sparse_output_)


def _union(step: Any, table: Table) -> Table:
    parts = {name: transform(part, table) for name, part in step.transformer_list if part != "drop"}
    columns = [column for name, part in parts.items() for column in _weighted(step, name, part)]
    return Table(columns, any(part.is_sparse for part in parts.values()))


def _indicators(step: Any, table: Table) -> Table:
    columns = [column.indicator(step.missing_values) for column in table.select(step.features_).columns]
    return Table(columns, table.is_sparse if step.sparse == "auto" else step.sparse)


def _impute(step: Any, table: Table) -> Table:
    kept = [j for j, value in enumerate(step.statistics_) if step.keep_empty_features or not is_nan(value)]
    values = plain_values(step.statistics_[kept].astype(getattr(step, "_fill_dtype", step.statistics_.dtype)))
    columns = [table.columns[j].filled(step.missing_values, value) for j, value in zip(kept, values, strict=True)]
    if step.add_indicator:
        columns += [column.indicator(step.missing_values) for column in table.select(step.indicator_.features_).columns]
    return Table(columns, table.is_sparse)


def _scale(step: Any, table: Table) -> Table:
    columns = []
    for position, column in enumerate(table.columns):
        maps = scalers.forward(step, position, table.is_sparse)
        columns.append(column.then(*maps) if maps else column)
        if not isinstance(step, preprocessing.FunctionTransformer):
            columns[-1].note(_STANDARD_RANGE)
    return Table(columns, table.is_sparse)


def _binarise(step: Any, table: Table) -> Table:
    edge = Map("bins", (), (math.nextafter(step.threshold, math.inf),))
    return Table([column.then(edge) for column in table.columns], table.is_sparse)


def _bin(step: Any, table: Table) -> Table:
    columns = []
    for column, edges, count in zip(table.columns, step.bin_edges_, step.n_bins_, strict=True):
        column.note(edges[np.isfinite(edges)])
        rounded = column.then(Map("to_float32")) if step.dtype == np.float32 else column
        binned = rounded.then(Map("bins", (), tuple(np.sort(column.steadied(edges[1:-1], ties_go_up=True)))))
        columns += [binned] if step.encode == "ordinal" else [binned.then(lookup([k], [1], 0)) for k in range(count)]
    return Table(columns, step.encode == "onehot")


def _project(step: Any, table: Table) -> Table:
    terms = [column.as_quantity() for column in table.columns]
    components = np.asarray(step.components_, dtype=float)
    columns = [Column(Mixture(terms, weights)) for weights in components]
    if isinstance(step, decomposition.TruncatedSVD):
        return Table(columns)
    for term, mean in zip(terms, step.mean_, strict=True):
        term.note(mean + np.array(_STANDARD_RANGE))
    scales = np.sqrt(step.explained_variance_) if step.whiten else np.ones(len(columns))
    scales = np.maximum(scales, np.finfo(scales.dtype).eps)
    centres = (step.mean_.reshape(1, -1) @ step.components_.T).ravel()
    return Table([column.then(standardise(a, b)) for column, a, b in zip(columns, centres, scales, strict=True)])


_STEPS: Sequence[tuple[Any, Callable[[Any, Table], Table]]] = (
    (pipeline.Pipeline, _chain),
    (compose.ColumnTransformer, _by_column),
    (pipeline.FeatureUnion, _union),
    (impute.SimpleImputer, _impute),
    (impute.MissingIndicator, _indicators),
    (scalers.SCALERS, _scale),
    (preprocessing.Binarizer, _binarise),
    (preprocessing.KBinsDiscretizer, _bin),
    ((preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder), encode),
    (feature_selection.SelectorMixin, lambda step, table: table.select(step.get_support(indices=True))),
    ((decomposition.PCA, decomposition.IncrementalPCA, decomposition.TruncatedSVD), _project),
)


def transform(step: Any, table: Table) -> Table:
    step = unwrapped(step)
    if is_skipped(step):
        return table
    apply = next((apply for kinds, apply in _STEPS if isinstance(step, kinds)), None)
    if apply is None:
        raise TypeError(
            f"cannot export the step {type(step).__name__}; apply it before the pipeline, or repeat it in C++ in a "
            "limpid::Pipeline around the rest. docs/export.md lists the steps that can be exported"
        )
    refuse_overrides(step)
    return apply(step, table)
