"""Transformers that apply a function to each number on its own, forwards for inputs and backwards for targets."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special
from sklearn import preprocessing

from .maps import Map, linear, standardise

# QuantileTransformer keeps shares this far from 0 and 1, and takes values this near to its ends for the ends.
_QUANTILE_MARGIN = 1e-7

_FUNCTIONS: list[tuple[Any, list[Map]]] = [
    *((same, []) for same in (None, np.asarray, np.array, np.asanyarray, np.ascontiguousarray, np.float64)),
    *((getattr(np, kind), [Map(kind)]) for kind in ("log", "log1p", "log2", "log10", "exp", "expm1")),
    (np.sqrt, [Map("power", (0.5,))]),
    (np.square, [Map("power", (2,))]),
    (np.reciprocal, [Map("power", (-1,))]),
    (np.negative, [linear(-1)]),
    (special.log1p, [Map("log1p")]),
    (special.expm1, [Map("expm1")]),
    (special.exp10, [linear(np.log(10)), Map("exp")]),
    (np.exp2, [linear(np.log(2)), Map("exp")]),
    (special.expit, [Map("sigmoid")]),
]

SCALERS = (
    preprocessing.StandardScaler,
    preprocessing.RobustScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.FunctionTransformer,
)


def _function(function: Any, arguments: Any) -> list[Map]:
    if function is np.clip and set(arguments or ()) == {"a_min", "a_max"} and not any(map(np.ndim, arguments.values())):
        low, high = arguments["a_min"], arguments["a_max"]
        return [Map("clip", (-np.inf if low is None else low, np.inf if high is None else high))]
    maps = next((maps for known, maps in _FUNCTIONS if function is known), None)
    if maps is None or arguments:
        raise TypeError(
            f"cannot export a FunctionTransformer of {getattr(function, '__name__', function)}"
            f"{' with arguments' if arguments else ''}: only NumPy's own log, log1p, sqrt, exp and their kin; apply it "
            "before the pipeline, or repeat it in C++ in a limpid::Pipeline around the rest"
        )
    return maps


def _centre_and_scale(step: Any, column: int) -> tuple[float, float]:
    if isinstance(step, preprocessing.StandardScaler):
        return step.mean_[column] if step.with_mean else 0, step.scale_[column] if step.with_std else 1
    if isinstance(step, preprocessing.RobustScaler):
        return step.center_[column] if step.with_centering else 0, step.scale_[column] if step.with_scaling else 1
    return 0, step.scale_[column]


def _last_where(holds: Any, start: float, towards: float) -> float:
    """Returns the last double on the way from `start` to `towards` for which `holds` is true, as it is at `start`."""
    while (middle := start / 2 + towards / 2) not in (start, towards):
        start, towards = (middle, towards) if holds(middle) else (start, middle)
    return start


def _snap_to_ends(quantiles: Any, shares: Any) -> tuple[Any, Any]:
    """Returns the points of a line that also gives the ends' shares to values within the margin of the ends."""
    low, high = quantiles[0], quantiles[-1]
    if not low + 4 * _QUANTILE_MARGIN < high:
        return quantiles, shares
    first = _last_where(lambda x: x - _QUANTILE_MARGIN < low, low, low + 2 * _QUANTILE_MARGIN)
    last = _last_where(lambda x: x + _QUANTILE_MARGIN > high, high, high - 2 * _QUANTILE_MARGIN)
    inside = (quantiles > first) & (quantiles < last)
    first_share, last_share = np.interp([first, np.nextafter(last, low)], quantiles, shares)
    return (
        np.r_[first, first, quantiles[inside], last, last],
        np.r_[0, first_share, shares[inside], last_share, 1],
    )


def _quantiles(step: Any, column: int) -> list[Map]:
    quantiles, shares = np.asarray(step.quantiles_[:, column], dtype=float), step.references_
    if np.isnan(quantiles).any():
        raise ValueError("a QuantileTransformer was fitted on a column without values; drop that column")
    if step.output_distribution == "uniform":
        return [Map("quantile", (), tuple(quantiles), tuple(shares))]
    quantiles, shares = _snap_to_ends(quantiles, shares)
    margin = _QUANTILE_MARGIN - np.spacing(1)
    limits = Map("clip", (special.ndtri(margin), special.ndtri(1 - margin)))
    return [Map("quantile", (), tuple(quantiles), tuple(shares)), Map("normal_quantile"), limits]


def _inverse_quantiles(step: Any, column: int) -> list[Map]:
    quantiles, shares = step.quantiles_[:, column], step.references_
    if step.output_distribution == "uniform":
        return [Map("interpolate", (), tuple(shares), tuple(quantiles))]
    ends = [_QUANTILE_MARGIN, 1 - _QUANTILE_MARGIN]
    low, high = np.interp(ends, shares, quantiles)
    keys = (ends[0], ends[0], *shares[1:-1], ends[1], ends[1])
    return [
        Map("normal_share"),
        Map("interpolate", (), keys, (quantiles[0], low, *quantiles[1:-1], high, quantiles[-1])),
    ]


def forward(step: Any, column: int, is_sparse: bool = False) -> list[Map]:
    if isinstance(step, preprocessing.FunctionTransformer):
        return _function(step.func, step.kw_args)
    if isinstance(step, preprocessing.QuantileTransformer):
        if is_sparse:
            raise TypeError("cannot export a QuantileTransformer of a sparse matrix; give it a dense one")
        return _quantiles(step, column)
    if isinstance(step, preprocessing.PowerTransformer):
        power = Map(step.method.replace("-", "_"), (step.lambdas_[column],))
        return [power, *(forward(step._scaler, column) if step.standardize else [])]
    if isinstance(step, preprocessing.MinMaxScaler):
        scaling, limits = linear(step.scale_[column], step.min_[column]), tuple(step.feature_range)
    else:
        centre, scale = _centre_and_scale(step, column)
        scaling, limits = linear(1 / scale) if is_sparse else standardise(centre, scale), (-1, 1)
    return [scaling, Map("clip", limits)] if getattr(step, "clip", False) else [scaling]


def backward(step: Any, column: int) -> list[Map]:
    if isinstance(step, preprocessing.FunctionTransformer):
        return _function(step.inverse_func, step.inv_kw_args)
    if isinstance(step, preprocessing.QuantileTransformer):
        return _inverse_quantiles(step, column)
    if isinstance(step, preprocessing.PowerTransformer):
        power = Map("inverse_" + step.method.replace("-", "_"), (step.lambdas_[column],))
        return [*(backward(step._scaler, column) if step.standardize else []), power]
    if isinstance(step, preprocessing.MinMaxScaler):
        return [standardise(step.min_[column], step.scale_[column])]
    centre, scale = _centre_and_scale(step, column)
    return [linear(scale, centre)]
