"""Turns scikit-learn's trees, forests and gradient boosting into limpid's own model format."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import base, dummy, ensemble, tree

from .labels import Json, are_codes, class_meaning, plain_values, spelled


@dataclass
class Categories:
    """One categorical feature. Whole numbers from 0 up stay as they are; other values become labels."""

    values: list[Any]

    @property
    def are_codes(self) -> bool:
        return are_codes(self.values)

    @property
    def codes(self) -> list[int]:
        return [int(v) for v in self.values] if self.are_codes else list(range(len(self.values)))

    def describe(self) -> Json:
        labels = [] if self.are_codes else spelled(self.values)
        return {"kind": "categorical", "labels": labels, "unseen": "error" if self.are_codes else "missing"}


def categories_of(estimator: Any) -> dict[int, Categories]:
    is_categorical = getattr(estimator, "is_categorical_", None)
    if is_categorical is None:
        return {}
    encoder = next(t for t in estimator._preprocessor.named_transformers_.values() if hasattr(t, "categories_"))
    return {
        int(column): Categories([v for v in plain_values(values) if v == v])  # NaN is no category.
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
        codes = categories[feature].codes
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
    categories = categories_of(estimator)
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
    categories = categories_of(estimator)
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
    categories = categories_of(estimator)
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


def meaning_of(estimator: Any) -> Json:
    if isinstance(estimator, ensemble.IsolationForest):
        return {"task": "anomaly", "unit": "score", "cutoff": float(estimator.offset_)}
    if not base.is_classifier(estimator):
        return {"task": "regression", "unit": "target"}
    if getattr(estimator, "n_outputs_", 1) == 1:
        return class_meaning(estimator)
    # With several targets each output is a question of its own: whether one target has one class.
    meaning: Json = {"task": "multilabel", "unit": "probability"}
    targets = [plain_values(classes) for classes in estimator.classes_]
    if any(classes != [0, 1] for classes in targets):
        meaning["classes"] = [
            f"y{target}={label}"
            for target, classes in enumerate(targets)
            for label in spelled(classes)[1 if len(classes) == 2 else 0 :]
        ]
    return meaning


def _converter(kind: type) -> Callable[[Any], Json] | None:
    return next((convert for kinds, convert in _CONVERTERS if issubclass(kind, kinds)), None)


def is_tree_model(estimator: Any) -> bool:
    return _converter(type(estimator)) is not None


def tree_model(estimator: Any, names: Sequence[str]) -> Json:
    convert = _converter(type(estimator))
    assert convert is not None
    features: list[Json] = [{"name": name} for name in names]
    for column, categories in categories_of(estimator).items():
        features[column] |= categories.describe()
    return {
        "format": "limpid-model",
        "version": 2,
        "meaning": meaning_of(estimator),
        "features": len(names),
        "schema": {"features": features},
        **convert(estimator),
    }


def thresholds_of(model: Json) -> list[Any]:
    """Returns each feature's thresholds, but for those that float32 cannot hold, since trees refuse such values."""
    features = np.concatenate([saved["feature"] for saved in model["trees"]])
    thresholds = np.concatenate([np.array(saved["threshold"], dtype=float) for saved in model["trees"]])
    return by_feature(features, thresholds, model["features"])


def by_feature(features: Any, thresholds: Any, count: int) -> list[Any]:
    is_usable = (features >= 0) & (np.abs(thresholds) < 1e38)
    order = np.argsort(features[is_usable], kind="stable")
    features, thresholds = features[is_usable][order], thresholds[is_usable][order]
    return list(np.split(thresholds, np.searchsorted(features, np.arange(1, count))))


def tree_method(estimator: Any) -> str:
    """Returns the name of the estimator's method whose answers the trees give."""
    if isinstance(estimator, ensemble.IsolationForest):
        return "score_samples"
    return "predict_proba" if base.is_classifier(estimator) else "predict"
