"""Writes symbolic columns as the input steps of a pipeline file."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .columns import Column, Mixture, is_marked, number_of
from .labels import Json, hashed_word
from .maps import Map, json_numbers, lookup
from .sources import UNSEEN, Encoding, Source


class InputWriter:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._positions = {source: position for position, source in enumerate(sources)}
        self._rows = cache(self._find_rows)  # All the columns of a one-hot encoding ask the same.

    def steps(self, columns: Sequence[Column]) -> list[Json]:
        """A weighted sum needs a step before it that makes its terms. Other columns are made there and passed on."""
        if not any(isinstance(column.root, Mixture) for column in columns):
            written = [self._from_source(column) for column in columns]
            is_identity = written == [{"sources": [position]} for position in range(len(self._positions))]
            return [] if is_identity else [{"columns": written}]
        earlier: dict[Column, int] = {}
        written = []
        for column in columns:
            terms = column.root.columns if isinstance(column.root, Mixture) else [column]
            entry: Json = {"sources": [earlier.setdefault(term, len(earlier)) for term in terms]}
            if isinstance(column.root, Mixture):
                entry |= {"weights": json_numbers(column.root.weights), "maps": [each.json() for each in column.maps]}
            written.append(entry)
        return [*self.steps(list(earlier)), {"columns": written}]

    def _from_source(self, column: Column) -> Json:
        source = column.root
        assert isinstance(source, Source)
        if column.keeps_codes:
            first = self._of_codes(column, source)
        else:
            first = [self._of_labels(column, source)] if source.has_labels else self._of_numbers(column)
        maps = [each.json() for each in (*first, *column.maps)]
        return {"sources": [self._positions[source]]} | ({"maps": maps} if maps else {})

    @staticmethod
    def _of_numbers(column: Column) -> list[Map]:
        maps = [Map("replace", (number_of(marker), number_of(value))) for marker, value in column.fills]
        if column.tested is not None:
            maps.append(lookup([number_of(column.tested[0])], [1], 0))
        if column.encoding is not None:
            maps.append(column.encoding[0].as_map(column.encoding[1]))
        return maps

    @staticmethod
    def _filled(source: Source, fills: Any) -> list[Any]:
        """Returns what the imputers make of each label, of a gap and of an unseen label."""
        values = [*source.labels, source.gap, UNSEEN]
        for marker, fill in fills:
            values = [fill if is_marked(value, marker) else value for value in values]
        return values

    def _of_codes(self, column: Column, source: Source) -> list[Map]:
        before = zip([*range(len(source.labels)), math.nan], [*source.labels, source.gap], strict=True)
        after = self._filled(source, column.fills)[:-1]
        changes = [(code, new) for (code, old), new in zip(before, after, strict=True) if new is not old]
        return [Map("replace", (code, source.labels.index(new))) for code, new in changes]

    def categories(self, columns: Sequence[Column], words: dict[int, list[str]]) -> list[Json]:
        """Says which labels the codes stand for that go to a model with codes of its own."""
        entries: list[Json] = [{"column": position, "labels": labels} for position, labels in words.items()]
        for position, column in enumerate(columns):
            if column.keeps_codes and (source := column.raw_source):
                labels = [hashed_word(label) for label in source.labels]
                entry = {"source": self._positions[source]} if source.is_hashed else {"labels": labels}
                entries.append({"column": position, **entry})
        return entries

    def _find_rows(self, source: Source, fills: Any, encoding: Encoding) -> Any:
        return np.array([encoding.row_of(value) for value in self._filled(source, fills)])

    def _of_labels(self, column: Column, source: Source) -> Map:
        if column.encoding is not None:
            encoding, output = column.encoding
            numbers = encoding.output(output)[self._rows(source, column.fills, encoding)]
        elif column.tested is not None:
            numbers = [float(is_marked(value, column.tested[0])) for value in self._filled(source, column.fills)]
        else:
            numbers = [number_of(value) for value in self._filled(source, column.fills)]
        # Where no other code can arrive, 0 keeps the lookups of a one-hot encoding short.
        otherwise = 0.0 if source.refuses_unseen else numbers[-1]
        return lookup([*range(len(source.labels)), math.nan], numbers[:-1], otherwise)
