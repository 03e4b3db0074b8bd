"""Linear and generalised linear models."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import base, discriminant_analysis, linear_model, svm

from .columns import Table
from .labels import Json, class_meaning
from .maps import Map, OutputStep, json_numbers, standardise
from .members import Member

_NAMES = (
    "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV Lars LarsCV LassoLars LassoLarsCV "
    "LassoLarsIC MultiTaskLasso MultiTaskLassoCV MultiTaskElasticNet MultiTaskElasticNetCV OrthogonalMatchingPursuit "
    "OrthogonalMatchingPursuitCV BayesianRidge ARDRegression HuberRegressor QuantileRegressor TheilSenRegressor "
    "SGDRegressor PassiveAggressiveRegressor PoissonRegressor GammaRegressor TweedieRegressor LogisticRegression "
    "LogisticRegressionCV RidgeClassifier RidgeClassifierCV SGDClassifier Perceptron PassiveAggressiveClassifier"
)
LINEAR_MODELS = (
    *(getattr(linear_model, name) for name in _NAMES.split() if hasattr(linear_model, name)),
    svm.LinearSVC,
    svm.LinearSVR,
    discriminant_analysis.LinearDiscriminantAnalysis,
)


def _probabilities(estimator: Any) -> tuple[str, list[OutputStep]]:
    """Returns the link and the further steps that lead from the scores to the probabilities."""
    is_binary = len(estimator.classes_) == 2
    balance = "none" if is_binary else "normalise"
    if isinstance(estimator, linear_model.SGDClassifier):
        if estimator.loss == "modified_huber":
            return "identity", [OutputStep([[Map("clip", (-1, 1)), standardise(-1, 2)]], balance)]
        if not is_binary:
            return "identity", [OutputStep([[Map("sigmoid")]], balance)]
    return "sigmoid" if is_binary else "softmax", []


def linear_member(estimator: Any, table: Table, wants_score: bool) -> Member:
    saved = estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_
    coefficients = np.atleast_2d(np.asarray(saved, dtype=float))
    link = "identity"
    outputs: list[OutputStep] = []
    if not base.is_classifier(estimator):
        method, meaning = "predict", {"task": "regression", "unit": "target"}
        if type(getattr(getattr(estimator, "_base_loss", None), "link", None)).__name__ == "LogLink":
            link = "exp"
    elif getattr(getattr(estimator, "_label_binarizer", None), "y_type_", "").startswith("multilabel"):
        method, meaning = "decision_function", {"task": "multilabel", "unit": "score"}
    elif wants_score or not hasattr(estimator, "predict_proba"):
        method, meaning = "decision_function", class_meaning(estimator, "score")
    else:
        method, meaning = "predict_proba", class_meaning(estimator)
        link, outputs = _probabilities(estimator)

    # Terms of this size keep the sum where the link is not flat, so that the checks see each of them.
    sizes = 1 / np.maximum(np.abs(coefficients).max(axis=0) * np.sqrt(len(table.columns)), 1)
    for column, size in zip(table.columns, sizes, strict=True):
        column.as_quantity().note([-size, size])
    model: Json = {
        "type": "linear",
        "coefficients": [json_numbers(row) for row in coefficients],
        "intercepts": json_numbers(np.broadcast_to(estimator.intercept_, len(coefficients))),
        "link": link,
        "meaning": class_meaning(estimator, "score") if outputs else meaning,
    }
    return Member(table.columns, model, method, meaning, outputs)
