"""A model with the columns that it reads, and with the steps on its outputs."""

from __future__ import annotations

from dataclasses import dataclass, field

from .columns import Column
from .labels import Json
from .maps import OutputStep


@dataclass
class Member:
    columns: list[Column]
    model: Json | list[Member]  # A list is averaged, and its members read the sources themselves.
    method: str  # The estimator's method whose answers it gives.
    meaning: Json  # It is empty if the model's own file says all that is known.
    outputs: list[OutputStep] = field(default_factory=list)
    words: dict[int, list[str]] = field(default_factory=dict)  # The labels of encoded columns that CatBoost hashes.
    assumes_dense: bool = False  # It might be another model if the estimator was fitted on a sparse matrix.
    is_float32: bool = False  # The estimator returns its answers as float32.

    def all_columns(self) -> list[Column]:
        members = self.model if isinstance(self.model, list) else []
        return self.columns + [column for member in members for column in member.all_columns()]
