"""Calibrations and inverse transforms of a target, as steps on a model's outputs."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn import pipeline

from . import scalers
from .maps import Map, OutputStep, linear
from .refusals import refuse_overrides
from .transformers import is_skipped, unwrapped

_TINY = 1e-12  # scikit-learn adds this to a probability before it takes the logarithm.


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


def calibration(fold: Any, gets_score: bool) -> OutputStep:
    is_binary = len(fold.classes) == 2
    if fold.method != "temperature":
        return OutputStep([_curve(each) for each in fold.calibrators], "none" if is_binary else "normalise")
    factor = float(fold.calibrators[0].beta_)
    if is_binary:
        # A single score stands for the pair of itself and its negative.
        return OutputStep([[*([linear(2 * factor)] if gets_score else [*_log_odds(), linear(factor)]), Map("sigmoid")]])
    return OutputStep([[*([] if gets_score else [linear(1, _TINY), Map("log")]), linear(factor)]], "softmax")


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
