"""The methods for any model beside their peers. Times are for a whole call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shap
import xgboost
from harness import Limpid, Scoreboard, best_time, gap
from lime import lime_tabular
from sklearn import inspection
from speed_trees import FLOAT32, Job
from woodelf import pdp
from workloads import frame, tumour_table, workload


def importance(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w, (x, y) = workload("tumours"), tumour_table("test")
    ours = limpid("importance", model=w.file, data=x, labels=y)
    theirs = best_time(lambda: inspection.permutation_importance(w.model, x, y, scoring="roc_auc", n_repeats=10))
    error = gap(ours.answer, theirs.answer.importances_mean)  # Sampling error.
    board.add(title, "scikit-learn", theirs.seconds, ours.seconds, 100, error, 5e-3)


def one_dependence(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w = workload("tumours")
    ours = limpid("dependence", model=w.file, data=w.rows, feature=23)
    theirs = best_time(lambda: inspection.partial_dependence(w.model, w.rows, [23], kind="both"))
    # The grids differ in their percentiles between releases of scikit-learn, so the check uses limpid's.
    checked = inspection.partial_dependence(w.model, w.rows, [23], custom_values={23: ours.answer[0, 100:]})
    error = gap(ours.answer[:, :100], checked.average)
    board.add(title, "scikit-learn", theirs.seconds, ours.seconds, 200, error, 1e-12)


def every_dependence(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w = workload("boosted-6")
    ours = limpid("dependence", model=w.file, data=w.rows, curves=0)
    model, table = xgboost.XGBRegressor(n_jobs=1), frame(w.rows)
    model.load_model(w.file)
    theirs = best_time(lambda: pdp.woodelf_pdp(model, table, k=100, centered=False, verbose=False))
    brute_force = [model.predict(table.assign(f3=value)).mean(dtype=np.float64) for value in ours.answer[3, 100::33]]
    error = gap(ours.answer[3:4, :100:33], [brute_force])  # Woodelf's grid is another one.
    board.add(title, "Woodelf", theirs.seconds, ours.seconds, 5, error, FLOAT32)


def overhead(limpid: Limpid, board: Scoreboard, title: str) -> None:
    ours = limpid("overhead", data=np.random.default_rng(0).normal(size=(1_000_000, 50)))
    for name, ratio in zip(("importance", "PD", "ALE"), ours.answer[0], strict=True):
        board.add(f"{title}: {name}", "a copy of the row", ours.seconds, ratio * ours.seconds, 0.5, 0, 0)


def lime(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w, train = workload("tumours"), tumour_table("train")[0]
    ours = limpid("lime", model=w.file, data=w.rows[3:4], background=train, samples=5000, top=6)
    explainer = lime_tabular.LimeTabularExplainer(train, discretize_continuous=False, sample_around_instance=True)
    theirs = best_time(lambda: explainer.explain_instance(w.rows[3], w.model.predict_proba, num_features=6))
    error = max(abs(ours.answer[0, j] - slope) for j, slope in theirs.answer.as_map()[1][:4])
    board.add(title, "lime", theirs.seconds, ours.seconds, 20, error, 0.01)


def kernel_shap(limpid: Limpid, board: Scoreboard, title: str) -> None:
    """limpid gets the smallest budget at which its error is no larger than that of shap without feature selection."""
    w, background = workload("tumours"), tumour_table("train")[0][:100]
    task: dict[str, Any] = {"model": w.file, "data": w.rows[:5], "background": background}
    exact = limpid("tree_shap", 0, **task).answer
    explainer = shap.KernelExplainer(lambda x: w.model.predict_proba(x)[:, 1], background)
    theirs = best_time(lambda: explainer.shap_values(w.rows[:5], nsamples=2048, l1_reg=False, silent=True))
    for coalitions in (128, 192, 256, 384, 512, 768, 1024, 2048):
        ours = limpid("kernel_shap", 0.3, coalitions=coalitions, **task)
        if np.square(ours.answer[:, :30] - exact).sum() <= np.square(theirs.answer - exact).sum():
            break
    title += f": {coalitions} coalitions for the error of shap's 2,048"
    board.add(title, "shap", theirs.seconds / 5, ours.seconds, 10, gap(ours.answer[:, :30], theirs.answer), 5e-3)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "Permutation importance, tumours, 10 repeats, whole", importance
    yield "PD with ICE, tumours, one feature, whole", one_dependence
    yield "PD of every feature, boosted-6, 100,000 rows, whole", every_dependence
    yield "Overhead per predicted row, 1,000,000 rows of 50", overhead
    yield "LIME, tumours, 5,000 samples, 6 features", lime
    yield "Kernel SHAP, tumours, 100 background rows", kernel_shap
