"""Follows an estimator through its wrappers down to the models inside."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import calibration, compose, model_selection, pipeline
from sklearn.utils.validation import check_is_fitted

from . import output_steps, trees
from .boosters import booster_converter
from .columns import Table
from .labels import class_meaning
from .linear import LINEAR_MODELS, linear_member
from .maps import OutputStep
from .members import Member
from .refusals import refuse_overrides
from .sources import Encoding
from .transformers import transform, unwrapped

_THRESHOLD_CLASSIFIERS = tuple(
    getattr(model_selection, name)
    for name in ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
    if hasattr(model_selection, name)
)


def _tree_member(estimator: Any, table: Table, wants_score: bool) -> Member:
    model = {"type": "trees", **trees.tree_model(estimator, [""] * len(table.columns))}
    categories, thresholds = trees.categories_of(estimator), trees.thresholds_of(model)
    columns = list(table.columns)
    for position, column in enumerate(table.columns):
        if known := categories.get(position):
            columns[position] = column.encoded(Encoding.of_codes(known.values, known.codes))[0]
        else:
            column.as_quantity().note(thresholds[position])
    if not model.get("round_to_float32"):
        moved = {
            (j, old): new
            for j, column in enumerate(columns)
            if j not in categories and not column.is_exact
            for old, new in zip(thresholds[j], column.steadied(thresholds[j], ties_go_up=False), strict=True)
        }
        for saved in model["trees"]:
            saved["threshold"] = [moved.get(s, s[1]) for s in zip(saved["feature"], saved["threshold"], strict=True)]
    if not wants_score:
        return Member(columns, model, trees.tree_method(estimator), model["meaning"])
    model |= {"link": "identity", "link_scale": 1, "meaning": class_meaning(estimator, "score")}
    return Member(columns, model, "decision_function", model["meaning"])


def _last_step(estimator: Any, table: Table, wants_score: bool) -> Member:
    for _, step in estimator.steps[:-1]:
        table = transform(step, table)
    return trace(estimator.steps[-1][1], table, wants_score)


def _calibrated(estimator: Any, table: Table, wants_score: bool) -> Member:
    members = []
    for fold in estimator.calibrated_classifiers_:
        if len(fold.estimator.classes_) != len(fold.classes):
            raise ValueError("a fold of the CalibratedClassifierCV lacks a class; calibrate it on stratified folds")
        gets_score = output_steps.calibrates_score(fold.estimator)
        member = trace(fold.estimator, table, gets_score)
        member.outputs.append(output_steps.calibration(fold, gets_score, member.is_float32))
        member.method, member.meaning = "predict_proba", class_meaning(estimator)
        members.append(member)
    if len(members) == 1:
        return members[0]
    assumes_dense = any(member.assumes_dense for member in members)
    return Member([], members, "predict_proba", class_meaning(estimator), assumes_dense=assumes_dense)


def _transformed_target(estimator: Any, table: Table, wants_score: bool) -> Member:
    member = trace(estimator.regressor_, table)
    count = getattr(estimator.transformer_, "n_features_in_", 1)
    maps = [output_steps.inverse_transform(estimator.transformer_, output) for output in range(count)]
    member.outputs += [OutputStep(maps)] if any(maps) else []
    member.meaning = {"task": "regression", "unit": "target"}
    return member


def _with_threshold(estimator: Any, table: Table, wants_score: bool) -> Member:
    inner = inner_estimator(estimator)
    methods = ["predict_proba", "decision_function"] if estimator.response_method == "auto" else []
    method = next((name for name in methods if hasattr(inner, name)), estimator.response_method)
    is_score = method == "decision_function"
    member = trace(inner, table, wants_score or is_score)
    if wants_score and not is_score:
        return member
    if hasattr(estimator, "best_threshold_"):
        threshold, positive = estimator.best_threshold_, estimator._curve_scorer._get_pos_label()
    else:
        threshold, positive = estimator.threshold, estimator.pos_label
    threshold = (0.0 if is_score else 0.5) if isinstance(threshold, str) else float(threshold)
    if positive is not None and positive == np.asarray(inner.classes_)[0]:
        cutoff = -threshold if is_score else 1 - threshold
    else:
        cutoff = math.nextafter(threshold, -math.inf)  # The threshold itself gives the class, and a cutoff does not.
    member.meaning = (member.meaning or class_meaning(inner)) | {"cutoff": cutoff}
    return member


def inner_estimator(estimator: Any) -> Any:
    """Returns the estimator to which a wrapper gives its table unchanged, or None."""
    if isinstance(estimator, _THRESHOLD_CLASSIFIERS):
        return getattr(estimator, "estimator_", estimator.estimator)
    if isinstance(estimator, calibration.CalibratedClassifierCV):
        return estimator.calibrated_classifiers_[0].estimator
    return estimator.regressor_ if isinstance(estimator, compose.TransformedTargetRegressor) else None


def converter(estimator: Any) -> Callable[[Any, Table, bool], Member]:
    """Refuses an estimator that is unknown, changed by a subclass, or not fitted."""
    converters = (
        (pipeline.Pipeline, _last_step),
        (calibration.CalibratedClassifierCV, _calibrated),
        (compose.TransformedTargetRegressor, _transformed_target),
        (_THRESHOLD_CLASSIFIERS, _with_threshold),
        (LINEAR_MODELS, linear_member),
    )
    convert = next((convert for kinds, convert in converters if isinstance(estimator, kinds)), None)
    found = convert or (_tree_member if trees.is_tree_model(estimator) else booster_converter(estimator))
    if found is None:
        is_native = type(estimator).__name__ == "Booster"
        raise TypeError(
            f"cannot export a {type(estimator).__name__}: "
            + (
                "limpid opens the file of its own save_model"
                if is_native
                else "only trees, linear models and the wrappers of XGBoost, LightGBM and CatBoost, with the steps "
                "that docs/export.md lists; convert it to ONNX, or give limpid a function that calls it"
            )
        )
    refuse_overrides(estimator)
    if isinstance(estimator, pipeline.Pipeline):
        converter(unwrapped(estimator.steps[-1][1]))
    elif isinstance(estimator, _THRESHOLD_CLASSIFIERS):
        converter(unwrapped(inner_estimator(estimator)))
    elif not hasattr(estimator, "is_fitted"):
        check_is_fitted(estimator)
    elif not estimator.is_fitted():
        raise ValueError(f"the {type(estimator).__name__} is not fitted yet")
    return found


def trace(estimator: Any, table: Table, wants_score: bool = False) -> Member:
    """With `wants_score`, the member gives a classifier's decision function, and not its probabilities."""
    estimator = unwrapped(estimator)
    return converter(estimator)(estimator, table, wants_score)
