"""Reads an encoder of categories by asking it about each label, so that none of its many rules is repeated here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import preprocessing

from .columns import Table
from .labels import is_nan, plain_values
from .sources import Encoding, unseen_value


def _widths(encoder: Any) -> list[int]:
    if isinstance(encoder, preprocessing.OneHotEncoder):
        return list(encoder._n_features_outs)
    is_per_class = getattr(encoder, "target_type_", "") == "multiclass"
    return [len(encoder.classes_) if is_per_class else 1] * len(encoder.categories_)


def _ask(encoder: Any, usual: Sequence[Any], position: int, values: Sequence[Any], outputs: slice) -> Any:
    """Returns the encoder's outputs for rows that hold `values` in one column and `usual` in the others."""
    rows = np.empty((len(values), len(usual)), dtype=object)
    rows[:] = usual
    rows[:, position] = values
    encoded = encoder.transform(rows)
    encoded = sparse.csr_matrix(encoded) if sparse.issparse(encoded) else np.asarray(encoded)
    return sparse.csr_matrix(encoded[:, outputs], dtype=float)


def _encoding(encoder: Any, usual: Sequence[Any], position: int, known: Sequence[Any], outputs: slice) -> Encoding:
    rows = [_ask(encoder, usual, position, known, outputs)] if known else []
    is_refused = False
    for value in (math.nan, None, unseen_value(known)):
        try:
            rows.append(_ask(encoder, usual, position, [value], outputs))
            is_refused = False
        except (TypeError, ValueError):
            rows.append(sparse.csr_matrix(np.full((1, outputs.stop - outputs.start), math.nan)))
            is_refused = True
    return Encoding(known, sparse.vstack(rows), refuses_unseen=is_refused)


def encode(encoder: Any, table: Table) -> Table:
    categories = [plain_values(values) for values in encoder.categories_]
    usual = [values[0] for values in categories]
    is_ranked = isinstance(encoder, preprocessing.OrdinalEncoder) and not isinstance(encoder.categories, str)
    columns, start = [], 0
    for position, (column, values, width) in enumerate(zip(table.columns, categories, _widths(encoder), strict=True)):
        known = [value for value in values if value is not None and not is_nan(value)]
        if source := column.raw_source:
            source.saw_none |= any(value is None for value in values)
            source.saw_nan |= any(is_nan(value) for value in values)
            source.order = source.order or (known if is_ranked else [])
        columns += column.encoded(_encoding(encoder, usual, position, known, slice(start, start + width)))
        start += width
    return Table(columns, getattr(encoder, "sparse_output", False))
