"""How the labels of categories and classes are spelled in a file, and what a classifier's outputs mean."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

Json = dict[str, Any]


def spelled(values: Sequence[Any]) -> list[Any]:
    """Numbers stay numbers, and all else is spelled as a table from pandas has it."""
    if all(isinstance(v, (datetime.datetime, datetime.timedelta, np.datetime64, np.timedelta64)) for v in values):
        import pandas as pd  # It spells a whole column alike: without the time of day only if all are midnight.

        return list(pd.Index(list(values)).astype(str))
    plain = [v.item() if isinstance(v, np.generic) else v for v in values]
    return [v if type(v) in (int, float) else str(v) for v in plain]


def plain_values(array: Any) -> list[Any]:
    return list(array) if array.dtype.kind in "mM" else list(array.tolist())  # tolist turns fine times into numbers.


def is_number(value: Any) -> bool:
    return isinstance(value, (numbers.Real, np.bool_)) and not isinstance(value, np.timedelta64)


def is_nan(value: Any) -> bool:
    """NumPy's and pandas' other marks of a gap count too, but None does not."""
    return type(value).__name__ == "NAType" or bool(value != value)


def are_codes(values: Sequence[Any]) -> bool:
    return all(isinstance(v, (int, float)) and 0 <= v < 2**31 and v == int(v) for v in values)


def hashed_word(value: Any) -> str:
    """Returns the text that CatBoost hashes for a category."""
    return str(int(value)) if is_number(value) else str(value)


def class_meaning(estimator: Any, unit: str = "probability") -> Json:
    """A score, unlike a probability, gives the second of two classes above 0."""
    classes = spelled(plain_values(np.asarray(estimator.classes_)))
    if len(classes) < 2:
        raise ValueError(f"the classifier has seen only the class {classes[0]!r}")
    meaning: Json = {"task": "binary" if len(classes) == 2 else "multiclass", "unit": unit, "classes": classes}
    return meaning | ({"cutoff": 0.0} if unit == "score" and len(classes) == 2 else {})
