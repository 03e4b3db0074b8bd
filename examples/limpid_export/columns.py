"""Symbolic columns: how each value that a step makes follows from the user's table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .labels import is_nan, is_number
from .maps import Map, lookup
from .sources import Encoding, Source

# Values that libraries compute with different last bits agree to far better than this share of their column's range,
# and distinct values of real data differ by far more.
_ROUNDING = 1e-12


def is_marked(value: Any, marker: Any) -> bool:
    """As in scikit-learn, NaN does not mark None, but pandas' NA marks both."""
    if marker is None or value is None:
        return value is marker or type(marker).__name__ == "NAType"
    return is_nan(value) if is_nan(marker) else is_number(value) == is_number(marker) and bool(value == marker)


def number_of(value: Any) -> float:
    """Returns what a label is to a step that calculates with it."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


@dataclass(frozen=True, eq=False)
class Mixture:
    """A weighted sum of columns."""

    columns: Sequence[Column]
    weights: Any


@dataclass(frozen=True, eq=False)
class Column:
    """Its root goes through the fills, then through the encoding or the test for a marker, and then through the maps.

    What comes before the maps may deal in labels, whose codes are known only when all steps have been seen.
    """

    root: Source | Mixture
    fills: tuple[tuple[Any, Any], ...] = ()  # Each is a marker and what replaces it.
    encoding: tuple[Encoding, int] | None = None  # With the number of its output.
    tested: tuple[Any] | None = None  # The marker for which the column is 1.
    maps: tuple[Map, ...] = ()
    keeps_codes: bool = False  # It ends with the fills, and holds the codes of its source's labels.

    @property
    def raw_source(self) -> Source | None:
        """The source, if the column still holds its own values but for filled gaps."""
        is_raw = self.encoding is None and self.tested is None and not self.maps
        return self.root if is_raw and isinstance(self.root, Source) else None

    @property
    def is_exact(self) -> bool:
        """Whether limpid computes the same bits as scikit-learn."""
        is_exact = isinstance(self.root, Source)
        for each in self.maps:
            is_exact = each.kind in ("bins", "lookup") or (is_exact and each.is_exact)
        return is_exact

    def steadied(self, borders: Any, ties_go_up: bool) -> Any:
        """Moves borders a little, so that a value that lies on one stays on its side whatever its last bits.

        Borders at quantiles are values of the training data, and often the most frequent ones. An imputer's median can
        instead miss one by a rounding, and stays on its side too.
        """
        borders = np.asarray(borders, dtype=float)
        if self.is_exact:
            return borders
        gap = next((number_of(value) for marker, value in self.fills), math.nan)
        for each in self.maps:
            gap = each.of_median(gap)
        step = _ROUNDING * np.abs(borders).max(initial=0) * (-1 if ties_go_up else 1)
        would_cross = ((gap - borders) * step > 0) & (np.abs(gap - borders) <= 2 * abs(step))
        return borders + np.where(would_cross, -step, step)

    def possible_values(self) -> Any:
        """Returns None unless the column ends in an encoder, an indicator or bins."""
        if not self.maps:
            values = self.encoding[0].output(self.encoding[1]) if self.encoding else [0, 1]
        elif (last := self.maps[-1]).kind in ("lookup", "bins"):
            values = range(len(last.keys) + 1) if last.kind == "bins" else [*last.values, *last.numbers]
        else:
            return None
        return np.unique([value for value in values if math.isfinite(value)])

    def sources(self) -> Iterator[Source]:
        if isinstance(self.root, Source):
            yield self.root
        else:
            for column in self.root.columns:
                yield from column.sources()

    def as_quantity(self) -> Column:
        if source := self.raw_source:
            source.is_quantity = True
        return self

    def then(self, *maps: Map) -> Column:
        column = self.as_quantity()
        for each in maps:
            column.note(each.keys if each.kind in ("bins", "quantile") else ())
            if each.floor is not None and isinstance(column.root, Source):
                column.root.floor = max([column.root.floor, *column._pulled_back([each.floor])])
            column = replace(column, maps=(*column.maps, each))
        return column

    def note(self, landmarks: Any) -> None:
        """Tells the sources about values of this column around which the checks should lie."""
        if isinstance(self.root, Mixture):
            return
        if len(pulled := self._pulled_back(landmarks)):
            self.root.landmarks.append(pulled)

    def _pulled_back(self, values: Any) -> Any:
        values = np.unique(np.asarray(values, dtype=float))
        for each in reversed(self.maps):
            values = each.pull_back(values)
        return values if self.encoding is None and self.tested is None else values[:0]

    def _note_marker(self, source: Source, marker: Any) -> None:
        if marker is None:
            source.saw_none = True
        elif not is_nan(marker):
            source.markers[marker] = None

    def filled(self, marker: Any, value: Any) -> Column:
        if source := self.raw_source:
            self._note_marker(source, marker)
            source.is_filled |= marker is None or is_nan(marker)
            if not is_number(value) and value is not None and value not in source.known:
                source.known[value] = None
                source.mere_fills.add(value)
            return replace(self, fills=(*self.fills, (marker, value)))
        return self.then(Map("replace", (number_of(marker), number_of(value))))

    def indicator(self, marker: Any) -> Column:
        if source := self.raw_source:
            self._note_marker(source, marker)
            return replace(self, tested=(marker,))
        return self.then(lookup([number_of(marker)], [1], 0))

    def encoded(self, encoding: Encoding) -> list[Column]:
        source = self.raw_source
        if source is None:
            return [self.then(encoding.as_map(output)) for output in range(encoding.width)]
        # An imputer's word may have come first, but the encoder's order is the natural one.
        source.known = dict.fromkeys(encoding.known) | source.known
        source.mere_fills.difference_update(encoding.known)
        source.is_encoded = True
        source.refuses_unseen |= encoding.refuses_unseen
        return [replace(self, encoding=(encoding, output)) for output in range(encoding.width)]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    is_sparse: bool = False  # Scalers round differently on a sparse matrix, and XGBoost reads its zeros as missing.

    def select(self, positions: Any) -> Table:
        return Table([self.columns[position] for position in positions], self.is_sparse)
