"""Each peer's TreeSHAP, as a function from rows to values laid out as limpid's: output after output."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import catboost
import lightgbm
import numpy as np
import shap
import shapiq
import woodelf
import xgboost
from harness import Timing, best_time
from workloads import frame

Explain = Callable[[Any], Any]


def _flat(values: Any) -> Any:
    values = np.asarray(values)
    return (values.transpose(0, 2, 1) if values.ndim == 3 else values).reshape(len(values), -1)


def _of_shap(model: Any, values: Any) -> Any:
    return values[:, :, 1] if getattr(model, "n_classes_", 0) == 2 else _flat(values)


def own(model: Any, threads: int = 1) -> tuple[str, Explain]:
    """The training library's TreeSHAP, or shap's for scikit-learn."""
    if isinstance(model, xgboost.Booster):
        model.set_param({"nthread": threads})
        return "XGBoost", lambda x: model.predict(xgboost.DMatrix(x, nthread=threads), pred_contribs=True)[..., :-1]
    if isinstance(model, lightgbm.Booster):
        return "LightGBM", lambda x: np.asarray(model.predict(x, pred_contrib=True, num_threads=threads))[:, :-1]
    if isinstance(model, catboost.CatBoost):
        values = model.get_feature_importance
        return "CatBoost", lambda x: values(catboost.Pool(x), type="ShapValues", thread_count=threads)[:, :-1]
    explainer = shap.TreeExplainer(model)
    return "shap", lambda x: _of_shap(model, explainer.shap_values(x, check_additivity=False))


def shap_against(model: Any, background: Any) -> Explain:
    masker = shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.TreeExplainer(model, masker, feature_perturbation="interventional")
    return lambda x: _of_shap(model, explainer.shap_values(x, check_additivity=False))


def shapiq_values(model: Any, background: Any = None) -> Explain:
    """Its own C++ kernels; left to itself it hands large batches to Woodelf."""
    mode: Any = "pathdependent" if background is None else "interventional"
    explainer = shapiq.TreeExplainer(model, mode=mode, reference_dataset=background, backend="shapiq")
    # It does not round rows to float32, as scikit-learn and XGBoost do.
    return lambda x: np.array([explainer.explain(row).get_n_order_values(1) for row in x.astype(np.float32)])


def woodelf_values(model: Any, background: Any = None) -> Explain:
    reference = None if background is None else frame(background)
    return lambda x: _flat(woodelf.WoodelfExplainer(model, reference).shap_values(frame(x), verbose=False))


def per_row(explain: Explain, rows: Any, seconds: float = 2.0) -> Timing:
    """For a peer whose cost is linear in the rows: doubles them until a run takes `seconds` or all are done."""
    count = min(len(rows), 4)
    while (timing := best_time(lambda: explain(rows[:count]), 0)).seconds < seconds / 2 and count < len(rows):  # noqa: B023
        count = min(len(rows), 4 * count)
    if timing.seconds < seconds / 2:
        timing = best_time(lambda: explain(rows[:count]), seconds / 2)
    return Timing(timing.seconds / count, timing.answer)
