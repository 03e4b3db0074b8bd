"""The columns of the user's table, and what the steps of a model reveal about them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .labels import Json, are_codes, hashed_word, is_nan, is_number, spelled
from .maps import Map, lookup

UNSEEN = object()  # It stands for any label that no encoder knows.


def unseen_value(known: Sequence[Any]) -> Any:
    """Returns a value of the same type as the known ones that is none of them."""
    if all(is_number(value) for value in known):
        return int(max(known, default=0)) + 2
    if any(isinstance(value, str) for value in known):
        taken = set(known)
        return next(word for count in range(len(known) + 1) if (word := f"unseen {count}") not in taken)
    largest = max(known)
    if type(largest).__name__ == "Interval":  # These come from pandas' cut.
        return type(largest)(largest.right, largest.right, largest.closed)
    return largest + (largest - min(known)) if len(known) > 1 else "unseen"


class Encoding:
    """What an encoder makes of one column: a row of numbers for each value that it knows, and for any other."""

    def __init__(self, known: Sequence[Any], rows: Any, refuses_unseen: bool) -> None:
        """The last three rows are for NaN, None and an unseen value. A row is NaN if the encoder refuses the value."""
        self.known = list(known)
        self.refuses_unseen = refuses_unseen
        self._rows = sparse.csc_matrix(rows, dtype=float)
        self._positions = {value: position for position, value in enumerate(known)}

    @staticmethod
    def of_codes(known: Sequence[Any], codes: Sequence[int], refuses_unseen: bool = False) -> Encoding:
        """A model with categories of its own takes all other values as missing."""
        return Encoding(known, np.array([*codes, math.nan, math.nan, math.nan])[:, None], refuses_unseen)

    @property
    def width(self) -> int:
        return int(self._rows.shape[1])

    def row_of(self, value: Any) -> int:
        count = len(self.known)
        if value is None:
            return count + 1
        return count if is_nan(value) else self._positions.get(value, count + 2)

    def output(self, number: int) -> Any:
        return self._rows[:, [number]].toarray().ravel()

    def as_map(self, number: int) -> Map:
        """Returns one output as a function of a number."""
        if not all(is_number(value) for value in self.known):
            raise ValueError(f"an encoder with the label {self.known[0]!r} gets a column of numbers")
        values = self.output(number)
        return lookup([*self.known, math.nan], values[:-2], values[-1])


@dataclass(eq=False)
class Source:
    """Its properties hold once the whole estimator has been traced."""

    name: str
    in_frame: bool  # The estimator was fitted on a data frame, and not on an array.
    known: dict[Any, None] = field(default_factory=dict)  # The values that its encoders know, in order.
    order: list[Any] = field(default_factory=list)  # The categories as the user ranked them.
    markers: dict[Any, None] = field(default_factory=dict)  # The values that an imputer takes for missing.
    mere_fills: set[Any] = field(default_factory=set)  # The imputers' words that no encoder knows.
    saw_none: bool = False
    saw_nan: bool = False
    refuses_unseen: bool = False
    is_quantity: bool = False  # Some step calculates with it.
    is_category_dtype: bool = False  # The model insists on pandas' category type.
    category_type: str | None = None  # It may insist on the NumPy type of the categories too.
    is_encoded: bool = False  # An encoder reads it, so all its labels are known.
    reaches_catboost: bool = False  # It does so as a category.
    is_filled: bool = False  # An imputer fills its gaps.
    landmarks: list[Any] = field(default_factory=list)  # Arrays of values at which something changes.
    floor: float = -math.inf  # The estimator takes only values above this.

    @property
    def is_hashed(self) -> bool:
        """Only CatBoost's file knows its labels. limpid puts them after those that are known here."""
        return self.reaches_catboost and not self.is_encoded

    @cached_property
    def has_labels(self) -> bool:
        """Otherwise limpid's data holds the user's own numbers, as it does for an array of codes."""
        if self.reaches_catboost:
            if self.is_hashed and self.is_quantity:
                raise ValueError(
                    f"{self.name!r} is a category to CatBoost, which keeps only its hashes, and a number to another "
                    "step; give the table a copy of that column for each use"
                )
            return True
        if not all(is_number(value) for value in (*self.known, *self.markers)):
            return True
        return bool(self.known) and not self.is_quantity and (self.in_frame or not are_codes(list(self.known)))

    @cached_property
    def labels(self) -> list[Any]:
        """None is a label only where training had both kinds of gaps, since limpid has one."""
        values = dict.fromkeys(self.order) | self.known | self.markers
        if self.is_encoded and not self.reaches_catboost:
            # Such a word is no level of the column, since training had no gap to fill with it.
            values = {value: None for value in values if value not in self.mere_fills or value in self.markers}
        return [*values, None] if self.saw_none and self.saw_nan else list(values)

    @property
    def gap(self) -> Any:
        """What limpid's missing value is to the estimator."""
        return None if self.has_labels and self.saw_none and not self.saw_nan else math.nan

    def describe(self) -> Json:
        feature: Json = {"name": self.name}
        if self.is_hashed:
            feature |= {"labels": [hashed_word(label) for label in self.labels]} if self.labels else {}
            return feature | ({"takes_missing": True} if self.is_filled else {})
        if self.has_labels:
            feature |= {"kind": "categorical", "labels": spelled(self.labels)}
            feature["unseen"] = "error" if self.refuses_unseen else "other"
            return feature | ({"ordered": True} if len(self.order) == len(self.labels) else {})
        if self.known and not self.is_quantity and are_codes([*self.known, *self.markers]):
            return feature | {"kind": "categorical"}
        if self.known and all(value % 1 == 0 for value in self.known):
            feature["kind"] = "integer"
        return feature | ({"missing_value": float(*self.markers)} if len(self.markers) == 1 else {})
