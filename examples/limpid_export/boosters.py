"""The scikit-learn wrappers of XGBoost, LightGBM and CatBoost, whose own files go into the pipeline's."""

from __future__ import annotations

import base64
import itertools
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .columns import Column, Table
from .labels import Json, class_meaning, hashed_word
from .maps import Map, OutputStep, linear, lookup
from .members import Member
from .sources import Encoding
from .trees import by_feature

# The types of categories that are numbers, by XGBoost's own numbers for them.
_XGBOOST_INTEGERS = dict(enumerate(("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"), start=9))


def _member(estimator: Any, columns: list[Column], model: Json, wants_score: bool, unit: str = "probability") -> Member:
    model = {"type": "file", **model}
    if not hasattr(estimator, "predict_proba"):
        return Member(columns, model, "predict", {})
    if wants_score:
        return Member(columns, model | {"margin": True}, "decision_function", class_meaning(estimator, "score"))
    return Member(columns, model, "predict_proba", class_meaning(estimator, unit) if unit else {})


def _as_pandas_category(column: Column, labels: Sequence[Any], refuses_unseen: bool, kind: str | None = None) -> Column:
    if source := column.raw_source:
        source.is_category_dtype, source.category_type = True, kind
    return column.encoded(Encoding.of_codes(labels, range(len(labels)), refuses_unseen))[0]


def _as_codes(column: Column, codes: Sequence[int]) -> Column:
    """The column's own numbers are the model's codes."""
    if source := column.raw_source:
        source.known |= dict.fromkeys(codes)
        source.in_frame = False
    return column


def _xgboost_labels(saved: Json) -> list[Any]:
    if "offsets" not in saved:
        return list(saved["values"])
    if any(not 0 <= byte < 128 for byte in saved["values"]):
        raise ValueError(
            "XGBoost may have damaged the labels of a category that are not ASCII; put an OrdinalEncoder before it, "
            "or give limpid the file of its save_model and a schema file with the labels"
        )
    text = bytes(saved["values"]).decode()
    return [text[start:end] for start, end in itertools.pairwise(saved["offsets"])]


def _xgboost(estimator: Any, table: Table, wants_score: bool) -> Member:
    booster = estimator.get_booster()
    content = booster.save_raw("json").decode(errors="replace")
    learner = json.loads(content)["learner"]
    saved = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])["model"]
    trees = saved.get("trees", [])  # gblinear has none.
    features = np.array([f for tree in trees for f in tree["split_indices"]])
    is_split = np.array([left >= 0 for tree in trees for left in tree["left_children"]])
    values = np.array([t for tree in trees for t in tree["split_conditions"]], dtype=float)
    thresholds = by_feature(np.where(is_split, features, -1), values, len(table.columns))
    encodings = saved.get("cats", {}).get("enc", [])

    columns = []
    for position, (column, kind) in enumerate(itertools.zip_longest(table.columns, booster.feature_types or [])):
        if kind != "c":
            column.as_quantity().note(thresholds[position])
        elif encodings and (labels := _xgboost_labels(encodings[position])):
            integers = _XGBOOST_INTEGERS.get(encodings[position].get("type"))
            column = _as_pandas_category(column, labels, refuses_unseen=True, kind=integers)
        elif column.raw_source and booster.feature_names and not estimator.feature_types:
            raise ValueError(
                f"this XGBoost does not save the labels of {booster.feature_names[position]!r}; train with XGBoost "
                "3.1 or later, or put an OrdinalEncoder before it"
            )
        else:
            column = _as_codes(column, [0, 1])
        columns.append(column)

    rounds = getattr(estimator, "best_iteration", booster.num_boosted_rounds() - 1) + 1
    model: Json = {"content": content, "rounds": [0, rounds]} if trees else {"content": content}
    marker = math.nan if estimator.missing is None else float(estimator.missing)
    if not math.isnan(marker):
        model["missing_value"] = marker if math.isfinite(marker) else str(marker)
    if table.is_sparse and model.setdefault("missing_value", 0.0) != 0:
        columns = [column.then(Map("replace", (0, math.nan))) for column in columns]
    is_plain = learner["objective"]["name"] in ("binary:logistic", "multi:softprob", "multi:softmax")
    is_plain &= int(learner["learner_model_param"].get("num_target", 1)) == 1
    member = _member(estimator, columns, model, wants_score, "probability" if is_plain else "")
    # On the table's own values limpid does as XGBoost does with either form. Behind steps the file must choose one.
    has_steps = any(column.raw_source is None or column.fills for column in table.columns)
    return replace(member, assumes_dense=has_steps and not table.is_sparse, is_float32=True)


def _pairings(fits: Sequence[Sequence[int]], after: int = -1) -> Iterator[tuple[int, ...]]:
    """Yields the ways to pick a rising position from each list."""
    if not fits:
        yield ()
        return
    for position in (position for position in fits[0] if position > after):
        for rest in _pairings(fits[1:], position):
            yield (position, *rest)


def _lightgbm_labels(booster: Any, content: str, table: Table) -> dict[int, list[Any]]:
    """LightGBM keeps a list for each column of pandas' category type, but not whose it is."""
    lists = booster.pandas_categorical or []
    listed = re.search(r"^\[categorical_feature: ([\d,]+)\]", content, re.MULTILINE)
    unordered = sorted(map(int, listed[1].split(","))) if listed else []
    if len(unordered) == len(lists) or not lists:
        return dict(zip(unordered, lists, strict=False))
    ranges = content.split("\nfeature_infos=", 1)[1].split("\n", 1)[0].split()

    def fits(position: int, count: int, is_strict: bool) -> bool:
        if table.columns[position].raw_source is None or ranges[position] == "none":
            return position in unordered
        codes = [float(code) for code in ranges[position].strip("[]").split(":")]
        return all(code % 1 == 0 and code >= -1 for code in codes) and (
            max(codes) == count - 1 if is_strict and position not in unordered else max(codes) < count
        )

    for is_strict in (True, False):
        candidates = [[j for j in range(len(ranges)) if fits(j, len(labels), is_strict)] for labels in lists]
        most = min(len(unordered), len(lists))
        found = list(itertools.islice((p for p in _pairings(candidates) if len({*p} & {*unordered}) == most), 2))
        if len(found) == 1:
            return dict(zip(found[0], lists, strict=True))
        if found:
            break
    raise ValueError(
        "LightGBM does not record which columns are its ordered categories, and their ranges do not tell; encode them "
        "with an OrdinalEncoder, or give limpid the file of booster_.save_model and a schema file with the labels"
    )


def _lightgbm(estimator: Any, table: Table, wants_score: bool) -> Member:
    if callable(estimator.objective_) and hasattr(estimator, "predict_proba"):
        wants_score = True  # With an objective of the user's own, every method gives the raw score.
    booster = estimator.booster_
    content = booster.model_to_string()  # It ends with the best round.
    labels = _lightgbm_labels(booster, content, table)
    features, values = (
        np.array(" ".join(re.findall(rf"^{key}=(.*)", content, re.MULTILINE)).split(), dtype=float)
        for key in ("split_feature", "threshold")
    )
    thresholds = by_feature(features, values, len(table.columns))
    ranges = content.split("\nfeature_infos=", 1)[1].split("\n", 1)[0].split()
    columns = []
    for position, column in enumerate(table.columns):
        if position in labels:
            column = _as_pandas_category(column, labels[position], refuses_unseen=False)
        elif ranges[position][0] not in "[n":
            column = _as_codes(column, sorted(code for code in map(int, ranges[position].split(":")) if code >= 0))
        else:
            column.as_quantity().note(thresholds[position])
        columns.append(column)
    member = _member(estimator, columns, {"content": content}, wants_score)
    if wants_score and "\naverage_output\n" in content:
        # limpid's margin of a forest is the mean of its rounds, and LightGBM's is their sum.
        member.outputs.append(OutputStep([[linear(content.count("\nTree=") // booster.num_model_per_iteration())]]))
    return member


def _as_hashed(column: Column) -> tuple[Column, list[str]]:
    """Returns a column of codes, and the words that they stand for unless those are its source's labels."""
    if source := column.raw_source:
        source.reaches_catboost = True
        source.known |= dict.fromkeys(value for _, value in column.fills)
        return replace(column, keeps_codes=True), []
    values = column.possible_values()
    if values is None:
        raise ValueError(
            f"a step calculates with {next(column.sources()).name!r} before CatBoost takes it as a category; do that "
            "before the pipeline, and let the column pass through"
        )
    return column.then(lookup(values, range(len(values)), len(values))), [hashed_word(value) for value in values]


def _catboost(estimator: Any, table: Table, wants_score: bool) -> Member:
    if estimator.get_text_feature_indices() or estimator.get_embedding_feature_indices():
        raise TypeError("cannot export CatBoost's text or embedding features; train it without them")
    with tempfile.TemporaryDirectory() as folder:
        estimator.save_model(str(file := Path(folder) / "model.cbm"))
        model = {"content": base64.b64encode(file.read_bytes()).decode(), "encoding": "base64"}
    categorical, borders = estimator.get_cat_feature_indices(), estimator.get_borders()
    columns = []
    words: dict[int, list[str]] = {}
    for position, column in enumerate(table.columns):
        if position in categorical:
            column, labels = _as_hashed(column)
            words |= {position: labels} if labels else {}
        else:
            column.as_quantity().note([border for border in borders.get(position, []) if abs(border) < 1e38])
        columns.append(column)
    is_multilabel = estimator.get_all_params()["loss_function"] in ("MultiLogloss", "MultiCrossEntropy")
    is_plain = not is_multilabel and len(getattr(estimator, "classes_", ())) > 1
    return replace(_member(estimator, columns, model, wants_score, "probability" if is_plain else ""), words=words)


# By the name of the class from which a library's wrappers derive, so that none of the libraries need be installed.
_WRAPPERS = {"XGBModel": _xgboost, "LGBMModel": _lightgbm, "CatBoost": _catboost}


def booster_converter(estimator: Any) -> Callable[[Any, Table, bool], Member] | None:
    return next((_WRAPPERS[kind.__name__] for kind in type(estimator).__mro__ if kind.__name__ in _WRAPPERS), None)
