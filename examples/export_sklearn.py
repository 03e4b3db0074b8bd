"""Writes a fitted scikit-learn tree model in limpid's JSON model format.

From Python:   export(estimator, "model.json")
As a command:  python export_sklearn.py model.joblib model.json [--feature-names a,b,c]

It covers DecisionTree, RandomForest, ExtraTrees, GradientBoosting, HistGradientBoosting and IsolationForest.
A binary classifier gets one output, the probability of classes_[1]; an IsolationForest predicts score_samples.
The file records the task and the classes, and is written only if it gives the estimator's own answers on made-up rows.
"""

from __future__ import annotations

import argparse
import datetime
import gc
import json
import math
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn import base, dummy, ensemble, feature_selection, pipeline, tree
from sklearn.utils.validation import check_is_fitted

Json = dict[str, Any]


def _labels(values: Sequence[Any]) -> list[Any]:
    """Numbers stay numbers, and all else is spelled as a table from pandas has it."""
    if all(isinstance(v, (datetime.datetime, datetime.timedelta, np.datetime64, np.timedelta64)) for v in values):
        import pandas as pd  # It spells a whole column alike: without the time of day only if all are midnight.

        return list(pd.Index(list(values)).astype(str))
    plain = [v.item() if isinstance(v, np.generic) else v for v in values]
    return [v if type(v) in (int, float) else str(v) for v in plain]


def _values(array: Any) -> list[Any]:
    return list(array) if array.dtype.kind in "mM" else list(array.tolist())  # tolist turns fine times into numbers.


@dataclass
class Categories:
    """One categorical feature. Whole numbers from 0 up stay as they are; other values become labels."""

    values: list[Any]

    @property
    def are_codes(self) -> bool:
        return all(isinstance(v, (int, float)) and 0 <= v < 2**31 and v == int(v) for v in self.values)

    def describe(self) -> Json:
        labels = [] if self.are_codes else _labels(self.values)
        return {"kind": "categorical", "labels": labels, "unseen": "error" if self.are_codes else "missing"}


def _categories(estimator: Any) -> dict[int, Categories]:
    is_categorical = getattr(estimator, "is_categorical_", None)
    if is_categorical is None:
        return {}
    encoder = next(t for t in estimator._preprocessor.named_transformers_.values() if hasattr(t, "categories_"))
    return {
        int(column): Categories([v for v in _values(values) if v == v])  # NaN is no category.
        for column, values in zip(np.flatnonzero(is_categorical), encoder.categories_, strict=True)
    }


def _tree(feature: Any, threshold: Any, left: Any, right: Any, missing_left: Any, values: Any, covers: Any) -> Json:
    return {
        "width": values.size // len(feature),
        "feature": feature.tolist(),
        "threshold": [t if math.isfinite(t) else str(t) for t in np.where(feature < 0, 0, threshold).tolist()],
        "left": left.tolist(),
        "right": right.tolist(),
        "missing_left": missing_left.astype(int).tolist(),
        "values": values.ravel().tolist(),
        "covers": covers.tolist(),
    }


def _add_category_sets(out: Json, categories: dict[int, Categories], goes_left: Callable[[int, int], bool]) -> None:
    """scikit-learn sends unseen categories the way of missing values, so each set lists those that go the other way."""
    sets: list[list[int]] = []
    out["category_set"] = [-1] * len(out["feature"])
    for node, feature in enumerate(out["feature"]):
        if feature not in categories:
            continue
        values = categories[feature].values
        codes = [int(v) for v in values] if categories[feature].are_codes else range(len(values))
        missing_left = bool(out["missing_left"][node])
        if missing_left:
            out["left"][node], out["right"][node] = out["right"][node], out["left"][node]
        out["missing_left"][node], out["threshold"][node], out["category_set"][node] = 0, 0, len(sets)
        sets.append([code for position, code in enumerate(codes) if goes_left(node, position) != missing_left])
    out["category_sets"] = sets


def _in_bitset(words: Any, position: int) -> bool:
    return bool(int(words[position // 32]) >> position % 32 & 1)


def _hashes_left(seed: int, position: int) -> bool:
    """ExtraTrees split categories by the low bit of Wellons's lowbias32 hash."""
    x = seed ^ position
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
        x = (x ^ x >> shift) * factor % 2**32
    return bool((x ^ x >> 16) & 1)


def _cart(fitted: Any, values: Any, categories: dict[int, Categories], columns: Any = None) -> Json:
    t = fitted.tree_
    is_leaf = t.children_left < 0
    feature = t.feature if columns is None else np.asarray(columns)[np.maximum(t.feature, 0)]
    missing_left = getattr(t, "missing_go_to_left", np.zeros(t.node_count))
    left, right, covers = t.children_left, t.children_right, t.weighted_n_node_samples
    out = _tree(np.where(is_leaf, -1, feature), t.threshold, left, right, missing_left, values, covers)
    if categories:
        nodes = t.__getstate__()["nodes"]
        bits, is_hashed = nodes["left_cat_bitset"], nodes["split_kind"] == 2
        _add_category_sets(
            out, categories, lambda n, p: _hashes_left(int(bits[n][0]), p) if is_hashed[n] else _in_bitset(bits[n], p)
        )
    return out


def _leaf_predictions(fitted: Any) -> Any:
    value = fitted.tree_.value
    if not isinstance(fitted, tree.DecisionTreeClassifier):
        return value[:, :, 0]
    shares = value / np.maximum(value.sum(axis=2, keepdims=True), np.finfo(float).tiny)
    classes = np.atleast_1d(fitted.n_classes_)
    return np.hstack([shares[:, target, 1:2] if k == 2 else shares[:, target, :k] for target, k in enumerate(classes)])


def _forest(estimator: Any, members: Sequence[Any]) -> Json:
    categories = _categories(estimator)
    trees = [_cart(member, _leaf_predictions(member), categories) for member in members]
    return {"round_to_float32": True, "base": [0] * trees[0]["width"], "divisor": len(trees), "trees": trees}


def _classifier_link(estimator: Any) -> str:
    return "sigmoid" if len(estimator.classes_) == 2 else "softmax"


def _gradient_boosting(estimator: Any) -> Json:
    start = estimator.init_
    is_prior = isinstance(start, dummy.DummyClassifier) and start.strategy != "stratified"
    if not (is_prior or isinstance(start, (str, dummy.DummyRegressor))):
        raise ValueError(f"the model starts from a {type(start).__name__}, not a constant; train it without `init`")
    rounds = len(estimator.estimators_)
    categories = _categories(estimator)
    return {
        "round_to_float32": True,
        "base": estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_), dtype=np.float32))[0].tolist(),
        "link": _classifier_link(estimator) if hasattr(estimator, "classes_") else "identity",
        "link_scale": 2 if estimator.loss == "exponential" else 1,
        "rounds": [0, rounds, rounds],
        "trees": [
            {"output": output, **_cart(member, estimator.learning_rate * member.tree_.value, categories)}
            for members in estimator.estimators_
            for output, member in enumerate(members)
        ],
    }


def _histogram_tree(predictor: Any, columns: Any, categories: dict[int, Categories]) -> Json:
    n = predictor.nodes
    feature = np.where(n["is_leaf"], -1, columns[n["feature_idx"]])
    out = _tree(feature, n["num_threshold"], n["left"], n["right"], n["missing_go_to_left"], n["value"], n["count"])
    if categories:
        bitsets = predictor.raw_left_cat_bitsets
        _add_category_sets(out, categories, lambda node, p: _in_bitset(bitsets[n["bitset_idx"][node]], p))
    return out


def _histogram_boosting(estimator: Any) -> Json:
    links = {"IdentityLink": "identity", "LogLink": "exp", "LogitLink": "sigmoid", "MultinomialLogit": "softmax"}
    link = type(estimator._loss.link).__name__
    if link not in links:
        raise ValueError(f"the loss has the link {link}, which limpid does not know")
    categories = _categories(estimator)
    # The estimator moves its categorical columns to the front.
    columns = np.array([*categories, *(j for j in range(estimator.n_features_in_) if j not in categories)])
    rounds = len(estimator._predictors)
    return {
        "base": np.ravel(estimator._baseline_prediction).tolist(),
        "link": links[link],
        "rounds": [0, rounds, rounds],
        "trees": [
            {"output": output, **_histogram_tree(predictor, columns, categories)}
            for predictors in estimator._predictors
            for output, predictor in enumerate(predictors)
        ],
    }


def _mean_search_depth(rows: int) -> float:
    return max(rows - 1, 0) if rows <= 2 else 2 * (math.log(rows - 1) + np.euler_gamma) - 2 * (rows - 1) / rows


def _isolation_forest(estimator: Any) -> Json:
    trees = []
    for member, columns in zip(estimator.estimators_, estimator.estimators_features_, strict=True):
        depths = member.tree_.compute_node_depths() - 1
        lengths = depths + np.array([_mean_search_depth(rows) for rows in member.tree_.n_node_samples])
        trees.append(_cart(member, lengths, {}, columns if len(columns) < estimator.n_features_in_ else None))
    usual_length = _mean_search_depth(estimator.max_samples_)
    if usual_length == 0:
        raise ValueError("an IsolationForest needs max_samples of at least 2")
    return {
        "round_to_float32": True,
        "base": [0],
        "divisor": len(trees),
        "link": "negative_exp",
        "link_scale": -math.log(2) / usual_length,
        "trees": trees,
    }


_CONVERTERS: list[tuple[Any, Callable[[Any], Json]]] = [
    ((tree.DecisionTreeClassifier, tree.DecisionTreeRegressor), lambda e: _forest(e, [e])),
    ((ensemble.RandomForestClassifier, ensemble.RandomForestRegressor), lambda e: _forest(e, e.estimators_)),
    ((ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor), lambda e: _forest(e, e.estimators_)),
    ((ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor), _gradient_boosting),
    ((ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor), _histogram_boosting),
    (ensemble.IsolationForest, _isolation_forest),
]


def _meaning(estimator: Any) -> Json:
    if isinstance(estimator, ensemble.IsolationForest):
        return {"task": "anomaly", "unit": "score", "cutoff": float(estimator.offset_)}
    if not base.is_classifier(estimator):
        return {"task": "regression", "unit": "target"}
    if getattr(estimator, "n_outputs_", 1) == 1:
        classes = _labels(_values(estimator.classes_))
        if len(classes) < 2:
            raise ValueError(f"the classifier has seen only the class {classes[0]!r}")
        return {"task": "binary" if len(classes) == 2 else "multiclass", "unit": "probability", "classes": classes}
    # With several targets each output is a question of its own: whether one target has one class.
    meaning: Json = {"task": "multilabel", "unit": "probability"}
    targets = [_values(classes) for classes in estimator.classes_]
    if any(classes != [0, 1] for classes in targets):
        meaning["classes"] = [
            f"y{target}={label}"
            for target, classes in enumerate(targets)
            for label in _labels(classes)[1 if len(classes) == 2 else 0 :]
        ]
    return meaning


def _refuse_overrides(estimator: Any) -> None:
    ancestors = type(estimator).__mro__
    original = next(kind for kind in ancestors if kind.__module__.startswith("sklearn.") and _converter(kind))
    for method in ("predict", "predict_proba", "decision_function", "score_samples"):
        if not hasattr(original, method):
            continue
        if method in vars(estimator) or getattr(type(estimator), method) is not getattr(original, method):
            raise TypeError(
                f"the {type(estimator).__name__} overrides {method}, so its trees alone may be another model; "
                f"export a plain {original.__name__}, and repeat the rest in a function that you give to limpid"
            )


def _keeps_values(step: Any) -> bool:
    """Such a step only drops columns, or acts only in training."""
    return (
        step in (None, "passthrough")
        or isinstance(step, feature_selection.SelectorMixin)
        or hasattr(step, "fit_resample")
    )


def _refuse_raw_columns(estimator: Any, names: Sequence[str]) -> None:
    """A pipeline's last step takes transformed columns, so a table of the raw ones must not pass for its input."""
    fitted_names = getattr(estimator, "feature_names_in_", [""] * len(names))
    is_mistakable = any(fitted.endswith(f"__{name}") for fitted, name in zip(fitted_names, names, strict=True))
    # A step does not know its pipeline, so the pipeline is looked for among the living objects.
    for owner in (thing for thing in gc.get_objects() if issubclass(type(thing), pipeline.Pipeline)):
        steps = [step for _, step in getattr(owner, "steps", [])]
        if not steps or steps[-1] is not estimator or all(_keeps_values(step) for step in steps[:-1]):
            continue
        if any(names):
            is_mistakable |= set(names) <= set(getattr(owner, "feature_names_in_", []))
        else:
            is_mistakable |= len(names) == getattr(owner, "n_features_in_", len(names))
    if is_mistakable:
        raise ValueError(
            "the estimator is the last step of a Pipeline, and a table of the raw columns would pass for its input; "
            "give the transformed columns feature_names of their own, and give limpid a table of those columns"
        )


def _made_up_rows(model: Json, categories: dict[int, Categories]) -> Any:
    """Returns rows with values beside the thresholds. A categorical feature holds positions among its categories."""
    count = 64
    random = np.random.default_rng(0)
    features = np.concatenate([saved["feature"] for saved in model["trees"]])
    thresholds = np.concatenate([np.array(saved["threshold"], dtype=float) for saved in model["trees"]])
    is_usable = (features >= 0) & (np.abs(thresholds) < 1e38)  # Trees refuse what float32 cannot hold.
    order = np.argsort(features[is_usable], kind="stable")
    features, thresholds = features[is_usable][order], thresholds[is_usable][order]
    starts = np.searchsorted(features, np.arange(model["features"] + 1))
    rows = np.zeros((count, model["features"]))
    for column in range(model["features"]):
        if column in categories:
            rows[:, column] = random.integers(max(1, len(categories[column].values)), size=count)
        elif starts[column] < starts[column + 1]:
            near = random.choice(thresholds[starts[column] : starts[column + 1]], count)
            rows[:, column] = near + random.choice([-1e-4, 1e-4], count) * np.maximum(np.abs(near), 1e-4)
    return rows


def _file_answers(model: Json, rows: Any) -> Any:
    """Returns what limpid will predict from the file, for rows in which nothing is missing."""
    rows = rows.astype(np.float32).astype(float) if model.get("round_to_float32") else rows
    sums = np.zeros((len(rows), len(model["base"])))
    for saved in model["trees"]:
        first, width = saved.get("output", 0), saved["width"]
        for row, row_sums in zip(rows.tolist(), sums, strict=True):
            node = 0
            while saved["feature"][node] >= 0:
                value = row[saved["feature"][node]]
                which = saved["category_set"][node] if "category_set" in saved else -1
                goes_left = (
                    value in saved["category_sets"][which] if which >= 0 else value <= float(saved["threshold"][node])
                )
                node = saved["left" if goes_left else "right"][node]
            row_sums[first : first + width] += saved["values"][node * width : (node + 1) * width]
    margins = model.get("link_scale", 1) * (model["base"] + sums / model.get("divisor", 1))
    link = model.get("link", "identity")
    if link == "softmax":
        return np.exp(margins - np.logaddexp.reduce(margins, axis=1, keepdims=True))
    if link == "sigmoid":
        return np.exp(-np.logaddexp(0, -margins))
    return margins if link == "identity" else np.exp(margins) * (-1 if link == "negative_exp" else 1)


def _own_answers(estimator: Any, table: Any) -> Any:
    if isinstance(estimator, ensemble.IsolationForest):
        return estimator.score_samples(table)
    if not base.is_classifier(estimator):
        return estimator.predict(table)
    shares = estimator.predict_proba(table)
    return np.hstack([p[:, 1:] if p.shape[1] == 2 else p for p in (shares if isinstance(shares, list) else [shares])])


def _check_answers(estimator: Any, model: Json) -> None:
    """Catches whatever makes the estimator more than its trees, be it a subclass or a new release of scikit-learn."""
    categories = _categories(estimator)
    rows = _made_up_rows(model, categories)
    table: Any = rows.astype(object) if categories else rows
    for column, known in categories.items():
        table[:, column] = [known.values[int(position)] if known.values else math.nan for position in rows[:, column]]
        if known.are_codes:
            rows[:, column] = table[:, column]
    if hasattr(estimator, "feature_names_in_"):
        import pandas as pd

        table = pd.DataFrame(table, columns=estimator.feature_names_in_).infer_objects()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        own = np.reshape(_own_answers(estimator, table), (len(rows), -1))
    written = _file_answers(model, rows)
    if own.shape != written.shape or not np.allclose(own, written, rtol=1e-9, atol=1e-9 * np.abs(own).max()):
        raise ValueError(
            f"the trees of the {type(estimator).__name__} do not give its own predictions, so the file would hold "
            "another model; give limpid a function that calls the estimator instead"
        )


def _converter(kind: type) -> Callable[[Any], Json] | None:
    return next((convert for kinds, convert in _CONVERTERS if issubclass(kind, kinds)), None)


def export(estimator: Any, path: str | os.PathLike[str], feature_names: Sequence[str] | None = None) -> None:
    """The names default to those that the estimator was fitted with.

    The file is written as the shell's > does: through links, keeping its mode and owner. A refusal leaves it alone.
    """
    estimator = getattr(estimator, "best_estimator_", estimator)
    convert = _converter(type(estimator))
    if convert is None:
        raise TypeError(
            f"cannot export a {type(estimator).__name__}: only scikit-learn's trees, forests and gradient boosting. "
            "For a Pipeline, export its last step with feature_names for the transformed columns, and give limpid "
            "those columns; XGBoost, LightGBM and CatBoost models have their own save_model"
        )
    check_is_fitted(estimator)
    _refuse_overrides(estimator)
    count = estimator.n_features_in_
    given = getattr(estimator, "feature_names_in_", [""] * count) if feature_names is None else feature_names
    names = [str(name) for name in given]
    if len(names) != count:
        raise ValueError(f"there are {len(names)} feature names for {count} features")
    _refuse_raw_columns(estimator, names)
    features = [{"name": name} for name in names]
    for column, categories in _categories(estimator).items():
        features[column] |= categories.describe()
    model = {
        "format": "limpid-model",
        "version": 2,
        "source": f"scikit-learn {sklearn.__version__} {type(estimator).__name__}",
        "meaning": _meaning(estimator),
        "features": count,
        "schema": {"features": features},
        **convert(estimator),
    }
    _check_answers(estimator, model)
    Path(path).write_text(json.dumps(model, separators=(",", ":"), allow_nan=False) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a joblib or pickle file; loading one runs its code, so it must be one you trust")
    parser.add_argument("out", help="the JSON file to write")
    parser.add_argument("--feature-names", type=lambda text: text.split(","), help="separated by commas")
    arguments = parser.parse_args()
    try:
        estimator = joblib.load(arguments.model)
    except Exception as error:  # Unpickling can raise anything.
        parser.exit(1, f"export_sklearn: cannot load {arguments.model} as a joblib file: {error!r}\n")
    try:
        export(estimator, arguments.out, arguments.feature_names)
    except (OSError, TypeError, ValueError) as error:
        parser.exit(1, f"export_sklearn: {error}\n")


if __name__ == "__main__":
    main()
