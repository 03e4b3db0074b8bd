"""Functions of one value, as limpid's `ValueMap` defines them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from .labels import Json

# Other maps call a mathematical library or leave the order of their sums open, so their last bits may differ in C++.
_EXACT_KINDS = ("affine", "clip", "replace", "lookup", "bins", "to_float32")


def json_numbers(values: Iterable[Any]) -> list[Any]:
    return [v if math.isfinite(v) else str(v) for v in map(float, values)]


def _inverse_yeo_johnson(y: Any, power: float) -> Any:
    return np.where(y >= 0, special.inv_boxcox1p(y, power), -special.inv_boxcox1p(-y, 2 - power))


_INVERSES: dict[str, Callable[..., Any]] = {
    "affine": lambda y, a, b, c, d: (y - d) / c * b + a,
    "log": np.exp,
    "log1p": np.expm1,
    "log2": np.exp2,
    "log10": lambda y: 10**y,
    "exp": np.log,
    "expm1": np.log1p,
    "power": lambda y, a: np.where(y >= 0, np.abs(y) ** (1 / a), np.nan),
    "sigmoid": special.logit,
    "normal_quantile": special.ndtr,
    "box_cox": special.inv_boxcox,
    "yeo_johnson": _inverse_yeo_johnson,
}


@dataclass(frozen=True)
class Map:
    kind: str
    numbers: tuple[float, ...] = ()
    keys: tuple[float, ...] = ()
    values: tuple[float, ...] = ()

    @property
    def is_exact(self) -> bool:
        return self.kind in _EXACT_KINDS

    @property
    def floor(self) -> float | None:
        """The value at or below which the function is not defined, if there is one."""
        if self.kind == "power":
            return None if self.numbers[0] % 1 == 0 else 0.0
        return {"log": 0.0, "log2": 0.0, "log10": 0.0, "box_cox": 0.0, "log1p": -1.0}.get(self.kind)

    def of_median(self, x: float) -> float:
        """Returns scikit-learn's own bits for a filled gap, or NaN if the map is curved and so keeps no midpoints."""
        if self.kind == "affine":
            a, b, c, d = map(float, self.numbers)
            return (x - a) / b * c + d
        if self.kind == "quantile":
            keys, values = np.array(self.keys), np.array(self.values)
            return float(np.interp(x, keys, values) - np.interp(-x, -keys[::-1], -values[::-1])) / 2
        if self.kind == "normal_quantile":
            return float(special.ndtri(x))
        if self.kind == "replace":
            return self.numbers[1] if math.isnan(x) else x
        return float(np.clip(x, self.numbers[0], self.numbers[1])) if self.kind == "clip" else math.nan

    def pull_back(self, outputs: Any) -> Any:
        """Returns roughly the inputs that give these outputs. A function with steps has none to speak of."""
        if self.kind in ("lookup", "bins"):
            return outputs[:0]
        if self.kind == "quantile":
            return np.interp(outputs, self.values, self.keys)
        with np.errstate(all="ignore"):
            inputs = _INVERSES[self.kind](outputs, *self.numbers) if self.kind in _INVERSES else outputs
        return inputs[np.isfinite(inputs)]

    def json(self) -> Json:
        lists = {"numbers": self.numbers, "from": self.keys, "to": self.values}
        return {"kind": self.kind} | {key: json_numbers(values) for key, values in lists.items() if len(values)}


def standardise(centre: float, scale: float) -> Map:
    return Map("affine", (centre, scale, 1, 0))


def linear(slope: float, intercept: float = 0) -> Map:
    return Map("affine", (0, 1, slope, intercept))


def lookup(keys: Any, values: Any, otherwise: float) -> Map:
    """Leaves out the keys whose value is that of all other inputs."""
    keys, values = np.asarray(keys, dtype=float), np.asarray(values, dtype=float)
    differs = ~np.isnan(values) if math.isnan(otherwise) else values != otherwise
    order = np.argsort(keys[differs])
    return Map("lookup", (otherwise,), tuple(keys[differs][order]), tuple(values[differs][order]))


@dataclass(frozen=True)
class OutputStep:
    maps: list[list[Map]]  # For each output, or one list for all.
    balance: str = "none"

    def json(self) -> Json:
        return {"maps": [[each.json() for each in maps] for maps in self.maps], "balance": self.balance}
