"""Stops an export whose file would hold another model than the estimator."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from typing import Any

from sklearn import feature_selection, pipeline

_LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm", "catboost")
_METHODS = ("predict", "predict_proba", "decision_function", "score_samples", "transform", "inverse_transform")


def library_of(kind: type) -> str:
    return kind.__module__.split(".")[0]


def library_class(estimator: Any) -> type:
    """Returns the estimator's class, or for a user's subclass the library's class from which it derives."""
    kinds = type(estimator).__mro__
    is_whole = [library_of(kind) in _LIBRARIES and hasattr(kind, "fit") for kind in kinds]
    return kinds[is_whole.index(True)] if any(is_whole) else kinds[0]


def _definition(kind: type, method: str) -> Any:
    """scikit-learn wraps `transform` anew in some subclasses, and makes other methods anew at each look-up."""
    found = next((vars(ancestor)[method] for ancestor in kind.__mro__ if method in vars(ancestor)), None)
    while hasattr(found, "__wrapped__"):
        found = found.__wrapped__  # type: ignore[union-attr]
    return found


def refuse_overrides(estimator: Any) -> None:
    original = library_class(estimator)
    for method in (method for method in _METHODS if _definition(original, method) is not None):
        if method in vars(estimator) or _definition(type(estimator), method) is not _definition(original, method):
            raise TypeError(
                f"the {type(estimator).__name__} overrides {method}, so its fitted numbers alone may be another "
                f"model; export a plain {original.__name__}, and repeat the rest in a function that you give to limpid"
            )


def _keeps_values(step: Any) -> bool:
    """Such a step only drops columns, or acts only in training."""
    return (
        step in (None, "passthrough")
        or isinstance(step, feature_selection.SelectorMixin)
        or hasattr(step, "fit_resample")
    )


def refuse_raw_columns(estimator: Any, names: Sequence[str]) -> None:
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
            "export the whole Pipeline, or give the transformed columns feature_names of their own"
        )
