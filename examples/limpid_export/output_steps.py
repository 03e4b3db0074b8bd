"""Calibrations and inverse transforms of a target, as steps on a model's outputs."""

from __future__ import annotations

from typing import Any

import numpy as np
import sklearn
from sklearn import pipeline
from sklearn.utils.fixes import parse_version

from . import scalers
from .maps import Map, OutputStep, linear
from .refusals import refuse_overrides
from .transformers import is_skipped, unwrapped

_TINY = 1e-12  # scikit-learn 1.9 adds this to a probability before it takes the logarithm.
# From 1.10 on, a calibrator gets probabilities wherever there are any, and all but the isotonic one take their logits.
_TAKES_LOGITS = parse_version(sklearn.__version__).release >= (1, 10)


def _curve(calibrator: Any) -> list[Map]:
    if hasattr(calibrator, "a_"):
        return [linear(-calibrator.a_, -calibrator.b_), Map("sigmoid")]
    line = Map("interpolate", (), tuple(calibrator.X_thresholds_), tuple(calibrator.y_thresholds_))
    return [Map("to_float32"), line] if calibrator.X_thresholds_.dtype == np.float32 else [line]


def _log_odds() -> list[Map]:
    """Returns maps for log((p + tiny) / (1 - p + tiny)), arranged so that nothing cancels at p = 0 or p = 1."""
    complement = Map("affine", (1, 1, -1, _TINY))
    odds = Map("affine", (1 / (1 + _TINY), 1, 1 + 2 * _TINY, _TINY / (1 + _TINY)))
    return [complement, Map("power", (-1,)), odds, Map("log")]


def calibrates_score(estimator: Any) -> bool:
    """Whether a calibrator gets this estimator's decision function, and not its probabilities."""
    return not hasattr(estimator, "predict_proba") if _TAKES_LOGITS else hasattr(estimator, "decision_function")


def _before_calibrator(method: str, is_binary: bool, is_float32: bool) -> list[Map]:
    """Returns what scikit-learn does to a probability before a calibrator sees it."""
    takes_logarithm = method == "temperature" and not is_binary
    if _TAKES_LOGITS and method != "isotonic":
        least = float(np.finfo(np.float32 if is_float32 else np.float64).eps)
        return [Map("clip", (least, 1 - least)), Map("log" if takes_logarithm else "logit")]
    if method != "temperature":
        return []
    return [linear(1, _TINY), Map("log")] if takes_logarithm else _log_odds()


def calibration(fold: Any, gets_score: bool, is_float32: bool) -> OutputStep:
    is_binary = len(fold.classes) == 2
    before = [] if gets_score else _before_calibrator(fold.method, is_binary, is_float32)
    if fold.method != "temperature":
        return OutputStep([before + _curve(each) for each in fold.calibrators], "none" if is_binary else "normalise")
    factor = float(fold.calibrators[0].beta_)
    if not is_binary:
        return OutputStep([[*before, linear(factor)]], "softmax")
    # A single score stands for the pair of itself and its negative.
    return OutputStep([[*before, linear(2 * factor if gets_score else factor), Map("sigmoid")]])


def inverse_transform(step: Any, output: int) -> list[Map]:
    step = unwrapped(step)
    if is_skipped(step):
        return []
    if not isinstance(step, (pipeline.Pipeline, *scalers.SCALERS)):
        raise TypeError(
            f"cannot export a {type(step).__name__} as the transform of a target; export its regressor_, and undo the "
            "transform in C++ with a limpid::OutputStep"
        )
    refuse_overrides(step)
    if isinstance(step, pipeline.Pipeline):
        return [each for _, part in reversed(step.steps) for each in inverse_transform(part, output)]
    return scalers.backward(step, output)
