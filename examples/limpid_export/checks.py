"""Made-up rows with the estimator's own answers, by which limpid checks a pipeline's file when it opens it.

Each cell is drawn on its own, and a number lies between the values that the model holds, so no row is the user's.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .labels import Json, hashed_word, is_nan, is_number
from .maps import json_numbers
from .sources import Source, unseen_value

_PLAIN_ROWS = (32, 256)  # The fewest and the most. Within these, there is one for each label of every column.
_ODD_ROWS = 12  # For missing values, and as many for unseen labels.
_SAME = 1e-9  # Landmarks that differ by less than this share are one, reached by two ways.
_DIGITS = 12  # These keep the file short, and a value strictly between its landmarks.
_HASHED_LABELS = ("0", "1", "2", "3", "yes", "no", "a", "b", "unseen")  # CatBoost's true labels are unknown.


def own_answers(estimator: Any, method: str, table: Any) -> Any:
    """Of two classes, only the second has an output."""
    answers = getattr(estimator, method)(table)
    if method == "predict_proba":
        targets = answers if isinstance(answers, list) else [answers]
        is_complete = all(p.ndim == 2 and np.allclose(p.sum(axis=1), 1, atol=1e-5) for p in targets)
        answers = np.column_stack([p[:, 1:] if is_complete and p.shape[1] == 2 else p for p in targets])
    return np.asarray(answers, dtype=float).reshape(table.shape[0], -1)


def _numbers(source: Source, count: int, random: Any) -> list[Any]:
    marks = np.unique(np.concatenate([*source.landmarks, []]))
    marks = marks[marks > source.floor]
    if len(marks) == 0:
        marks = np.array([max(source.floor, 0) + 1.0])
    marks = marks[np.r_[True, np.diff(marks) > _SAME * np.abs(marks[1:])]]
    reach = (marks[-1] - marks[0]) / len(marks) or max(abs(marks[0]), 1) / 2
    marks = np.r_[max(marks[0] - reach, source.floor), marks, marks[-1] + reach]
    gaps = random.permutation(np.linspace(0, len(marks) - 2, count).round().astype(int))
    values = marks[gaps] + np.diff(marks)[gaps] * random.uniform(0.1, 0.9, count)
    return [float(f"{value:.{_DIGITS}g}") for value in values]


def _cells(source: Source, count: int, random: Any) -> list[Any]:
    if source.is_hashed:
        is_numeric = source.labels and all(is_number(label) for label in source.labels)
        choices = [*source.labels, *(range(len(_HASHED_LABELS)) if is_numeric else _HASHED_LABELS)]
    elif source.has_labels or source.known:
        choices = source.labels if source.has_labels else list(source.known)
    else:
        return _numbers(source, count, random)
    return [choices[position % len(choices)] for position in random.permutation(max(count, len(choices)))[:count]]


class _Asker:
    """Puts rows to the estimator in the form in which it was fitted."""

    def __init__(
        self, estimator: Any, method: str, sources: Sequence[Source], names: Sequence[str] | None, is_sparse: bool
    ) -> None:
        self._estimator, self._method, self._sources, self._names = estimator, method, sources, names
        self._is_sparse = is_sparse
        self.error: Exception | None = None

    def _table(self, rows: Sequence[Sequence[Any]]) -> Any:
        if self._is_sparse:
            return sparse.csr_matrix(np.array(rows, dtype=float))
        cells = np.empty((len(rows), len(self._sources)), dtype=object)
        cells[:] = rows
        is_numeric = [all(is_number(cell) for cell in column) for column in cells.T]
        if self._names is None and not any(source.is_category_dtype for source in self._sources):
            return cells.astype(float) if all(is_numeric) else cells
        import pandas as pd

        columns = {}
        for position, source in enumerate(self._sources):
            column = pd.Series(cells[:, position], dtype=object)
            if source.is_category_dtype:
                categories = list(dict.fromkeys([*source.known, *column.dropna()]))
                column = column.astype(pd.CategoricalDtype(pd.Index(categories, dtype=source.category_type)))
            elif is_numeric[position] and not source.has_labels:
                column = column.astype(float)
            elif not any(cell is None or isinstance(cell, str) for cell in (*source.labels, *column)):
                column = column.infer_objects()
            columns[position if self._names is None else self._names[position]] = column
        return pd.DataFrame(columns)

    def answers(self, rows: Sequence[Sequence[Any]]) -> Any:
        """Returns None if the estimator refuses any of the rows."""
        try:
            return own_answers(self._estimator, self._method, self._table(rows))
        except Exception as error:  # Each library has its own kinds.
            self.error = self.error or error
            return None


def _accepted(items: list[Any], accepts: Callable[[list[Any]], bool]) -> list[Any]:
    """Returns the items that pass, with one call if all do."""
    if not items or accepts(items):
        return items
    half = len(items) // 2
    return _accepted(items[:half], accepts) + _accepted(items[half:], accepts) if half else []


def _odd_rows(asker: _Asker, plain: list[list[Any]], odd: list[tuple[int, Any]]) -> list[list[Any]]:
    """Returns copies of plain rows, among which those odd cells are dealt out that the estimator takes."""

    def rows_with(cells: list[tuple[int, Any]], count: int) -> list[list[Any]]:
        rows = [list(plain[number % len(plain)]) for number in range(count)]
        for number in range(max(count, len(cells))):
            position, value = cells[number % len(cells)]
            rows[number % count][position] = value
        return rows

    taken = _accepted(odd, lambda cells: asker.answers(rows_with(cells, min(len(cells), _ODD_ROWS))) is not None)
    return rows_with(taken, _ODD_ROWS) if taken else []


def _written(source: Source, cells: Sequence[Any]) -> list[Any]:
    if source.is_hashed:
        return ["nan" if cell is None or is_nan(cell) else {"label": hashed_word(cell)} for cell in cells]
    if not source.has_labels:
        return json_numbers(cells)
    codes = {label: code for code, label in enumerate(source.labels)}
    return ["nan" if cell is source.gap or is_nan(cell) else codes.get(cell, len(codes)) for cell in cells]


def depends_on_sparsity(estimator: Any, method: str, sources: Sequence[Source]) -> bool:
    """Whether the estimator takes rows with zeros as a sparse matrix too, and then has other answers for them."""
    if any(source.has_labels for source in sources):
        return False
    random = np.random.default_rng(0)
    rows = np.array([_cells(source, _PLAIN_ROWS[1], random) for source in sources], dtype=float).T
    rows[random.random(rows.shape) < np.linspace(0, 1, len(rows))[:, None]] = 0  # From no zeros to nothing else.
    dense, stored = (
        _Asker(estimator, method, sources, None, is_sparse).answers(list(rows)) for is_sparse in (False, True)
    )
    return stored is not None and (dense is None or not np.allclose(dense, stored, atol=0, equal_nan=True))


def make_checks(
    estimator: Any,
    method: str,
    sources: Sequence[Source],
    kept: Sequence[Source],
    names: Sequence[str] | None,
    is_sparse: bool,
) -> Json:
    """The estimator gets all the `sources`, under the `names` that it was fitted with. The file gets those `kept`."""
    random = np.random.default_rng(0)
    asker = _Asker(estimator, method, sources, names, is_sparse)

    def is_answered(rows: list[list[Any]]) -> bool:
        return asker.answers(rows) is not None

    count = int(np.clip(max(len(source.known) for source in sources), *_PLAIN_ROWS))
    plain = _accepted(
        [list(row) for row in zip(*(_cells(s, count, random) for s in sources), strict=True)], is_answered
    )
    if not plain:
        raise ValueError(f"the estimator answers none of the made-up rows that would check its file: {asker.error}")

    positions = {source: position for position, source in enumerate(sources)}
    gaps = [(positions[s], value) for s in kept for value in (s.gap, *s.markers)]
    gaps += [(positions[s], 0.0) for s in kept if is_sparse and not s.has_labels]
    unseen = [(positions[s], unseen_value(list(s.known))) for s in kept if s.known and not s.refuses_unseen]
    rows = plain + _accepted(_odd_rows(asker, plain, gaps) + _odd_rows(asker, plain[::-1], unseen), is_answered)
    answers = asker.answers(rows)
    if answers is None:
        raise ValueError(f"the estimator refuses made-up rows together that it takes apart: {asker.error}")
    is_finite = [math.isfinite(total) for total in answers.sum(axis=1)]
    rows = [row for row, keeps in zip(rows, is_finite, strict=True) if keeps]
    if not rows:
        raise ValueError("the estimator has no finite answer for the made-up rows that would check its file")
    columns = [_written(source, [row[positions[source]] for row in rows]) for source in kept]
    return {"rows": [list(row) for row in zip(*columns, strict=True)], "answers": answers[is_finite].tolist()}
