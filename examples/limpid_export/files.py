"""Puts a whole file together, and writes it."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sklearn
from sklearn import pipeline

from .checks import depends_on_sparsity, make_checks
from .columns import Column, Table
from .estimators import converter, inner_estimator, trace
from .inputs import InputWriter
from .labels import Json
from .members import Member
from .refusals import refuse_raw_columns
from .sources import Source
from .transformers import is_skipped, unwrapped
from .tree_check import check_trees
from .trees import is_tree_model, tree_model


def _fitted_columns(estimator: Any) -> tuple[list[str] | None, int]:
    """Returns the names, if there were any, and the number of the columns on which the estimator was fitted."""
    estimator = unwrapped(estimator)
    if isinstance(estimator, pipeline.Pipeline):
        found = (_fitted_columns(step) for _, step in estimator.steps if not is_skipped(step))
        return next(found, (None, 0))
    if (inner := inner_estimator(estimator)) is not None:
        return _fitted_columns(inner)
    # CatBoost has an attribute of its own. It and LightGBM make up names for the columns of an array.
    fitted = getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", None))
    if fitted is None:
        return None, getattr(estimator, "n_features_in_", 0)
    names = [str(name) for name in fitted]
    is_made_up = not isinstance(estimator, sklearn.base.TransformerMixin) and any(
        names == [f"{prefix}{number}" for number in range(len(names))] for prefix in ("", "Column_")
    )
    return None if is_made_up and not is_tree_model(estimator) else names, len(names)


def _parts(member: Member, writer: InputWriter) -> Json:
    """Returns the keys that a whole pipeline shares with one inside it."""
    if isinstance(member.model, list):
        members = [{"type": "pipeline", **_parts(each, writer)} for each in member.model]
        is_shared = all(each["inputs"] == members[0]["inputs"] and "categories" not in each for each in members)
        inputs = members[0]["inputs"] if is_shared else []
        model: Json = {"type": "average", "members": [each | {"inputs": []} for each in members] if inputs else members}
    else:
        inputs, model = writer.steps(member.columns), member.model
    optional: Json = {"meaning": member.meaning} if member.meaning else {}
    categories = writer.categories(member.columns, member.words)
    optional |= {"categories": categories} if categories else {}
    return optional | {"inputs": inputs, "model": model, "outputs": [step.json() for step in member.outputs]}


def _pipeline_file(
    estimator: Any, names: Sequence[str], fitted_names: Sequence[str] | None, sparse: bool | None
) -> Json:
    sources = [Source(name, in_frame=fitted_names is not None) for name in names]
    member = trace(estimator, Table([Column(source) for source in sources], is_sparse=bool(sparse)))
    is_in_doubt = sparse is None and fitted_names is None and member.assumes_dense
    if is_in_doubt and depends_on_sparsity(estimator, member.method, sources):
        raise ValueError(
            "XGBoost reads the zeros of a sparse matrix as missing, and the estimator does not record whether it was "
            "fitted on one; say so with sparse=True or sparse=False (--sparse or --no-sparse)"
        )
    # Without names a table is matched by position, so every column keeps its place.
    used = {source for column in member.all_columns() for source in column.sources()}
    kept = [source for source in sources if source in used or not all(names)]
    return {
        "format": "limpid-pipeline",
        "version": 1,
        "schema": {"features": [source.describe() for source in kept]},
        **_parts(member, InputWriter(kept)),
        "checks": make_checks(estimator, member.method, sources, kept, fitted_names, bool(sparse)),
    }


def export(
    estimator: Any,
    path: str | os.PathLike[str],
    feature_names: Sequence[str] | None = None,
    *,
    sparse: bool | None = None,
) -> None:
    """The names default to those that the estimator was fitted with. `sparse` says whether it was fitted on a sparse
    matrix, and is needed only where that changes its answers.

    The file is written as the shell's > does: through links, keeping its mode and owner. A refusal leaves it alone.
    """
    estimator = unwrapped(estimator)
    converter(estimator)
    fitted_names, count = _fitted_columns(estimator)
    names = [str(name) for name in (fitted_names or [""] * count if feature_names is None else feature_names)]
    if count == 0:
        raise ValueError(f"the {type(estimator).__name__} does not record its columns; fit it on a table")
    if len(names) != count:
        raise ValueError(f"there are {len(names)} feature names for {count} features")
    if sparse and fitted_names is not None:
        raise ValueError("the estimator was fitted on a data frame, and not on a sparse matrix")
    refuse_raw_columns(estimator, names)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They would be about the made-up rows.
        if is_tree_model(estimator):
            check_trees(estimator, saved := tree_model(estimator, names))
        else:
            saved = _pipeline_file(estimator, names, fitted_names, sparse)
    head = {key: saved[key] for key in ("format", "version")}
    head["source"] = f"scikit-learn {sklearn.__version__} {type(estimator).__name__}"
    Path(path).write_text(json.dumps(head | saved, separators=(",", ":"), allow_nan=False) + "\n", encoding="utf-8")
