"""Each method's peer for interfaces.py, on a NumPy function, a LightGBM model or a scikit-learn pipeline.

alibi and DiCE need an environment of their own, so the peers run in workers: as a program, this file takes one job per
line of JSON and answers with one line. Each peer imports its own package, since no environment has them all.
"""

from __future__ import annotations

import functools
import itertools
import json
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from harness import quiet
from sklearn import base, compose, ensemble, impute, inspection, metrics, pipeline, preprocessing

FEATURE = 2  # The column whose effect is drawn.
OF_THE_RECOURSE_ENVIRONMENT = ("ale", "counterfactual", "anchor")
BUDGET = 0.2
MOST_TREE_SHAP_ROWS = 1000  # The cost of the peers' TreeSHAP is linear in the rows.

Work = Callable[[], Any]


def fit_pipeline(x: Any, y: Any, categories: int) -> Any:
    """The last `categories` columns hold codes, which scikit-learn encodes faster than it does words."""
    columns = list(range(x.shape[1]))
    numbers = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    labels = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    first = len(columns) - categories
    steps = compose.ColumnTransformer([("numbers", numbers, columns[:first]), ("labels", labels, columns[first:])])
    return pipeline.make_pipeline(steps, ensemble.HistGradientBoostingClassifier(random_state=0)).fit(x, y)


def filled(x: Any) -> Any:
    """The table with each missing value replaced by one from the middle of its column."""
    return np.where(np.isnan(x), np.nanquantile(x, 0.5, axis=0, method="lower"), x) if np.isnan(x).any() else x


@dataclass
class Task(base.ClassifierMixin, base.BaseEstimator):
    """A table and a model of it. It is also the classifier that scikit-learn and DiCE ask for."""

    x: Any
    y: Any
    complete: Any  # For lime, DiCE and alibi, which take no missing values.
    cases: int
    background: Any
    categorical: list[int]
    function: Callable[[Any], Any]  # It gives one output for two classes, as limpid's models do.
    model: Any = None

    def __post_init__(self) -> None:
        self.classes_ = np.unique(self.y)

    def fit(self) -> None:
        """scikit-learn takes nothing without this member."""

    def predict_proba(self, rows: Any) -> Any:
        outputs = self.function(np.asarray(rows, dtype=np.float64))
        return outputs if outputs.ndim == 2 else np.column_stack([1 - outputs, outputs])

    def predict(self, rows: Any) -> Any:
        return self.predict_proba(rows).argmax(axis=1)


@functools.lru_cache(2)
def load_task(file: str, interface: str) -> Task:
    saved = dict(np.load(file))
    x, y, categories = saved["x"], saved["y"], int(saved["categories"])
    complete = filled(x)
    model: Any = None
    if interface == "callable":
        weights = saved["weights"].T if len(saved["weights"]) > 1 else saved["weights"][0]
        x, categories = complete, 0

        def function(rows: Any) -> Any:
            score = rows @ weights[:-1] + weights[-1]
            return 0.5 + 0.5 * score / (1 + np.abs(score))
    elif interface == "trees":
        model = lightgbm.Booster(model_file=str(saved["model"]))

        def function(rows: Any) -> Any:
            return model.predict(rows, num_threads=1)
    else:
        model = fit_pipeline(x, y, categories)  # A pickle would not open under the other environment's NumPy.

        def function(rows: Any) -> Any:
            shares = model.predict_proba(rows)
            return shares[:, 1] if shares.shape[1] == 2 else shares

    categorical = list(range(x.shape[1] - categories, x.shape[1]))
    return Task(x, y, complete, int(saved["cases"]), x[-int(saved["background"]) :], categorical, function, model)


def importance(task: Task) -> Work:
    truth = preprocessing.label_binarize(task.y, classes=task.classes_).squeeze()

    def auc(_: Any, x: Any, y: Any) -> float:
        return metrics.roc_auc_score(y, task.function(x))

    return lambda: inspection.permutation_importance(task, task.x, truth, scoring=auc, n_repeats=2)


def dependence(task: Task) -> Work:
    return lambda: inspection.partial_dependence(task, task.x, [FEATURE], kind="both")


def ale(task: Task) -> Work:
    from alibi.explainers import ALE

    def work() -> Any:
        edges = np.unique(np.quantile(task.complete[:, FEATURE], np.linspace(0, 1, 21)))
        return ALE(task.function).explain(task.complete, features=[FEATURE], grid_points={FEATURE: edges})

    return work


def strength(task: Task) -> Work:
    """Friedman's H in plain NumPy: each feature against the rest, then the pairs among the five strongest."""
    count, width = min(len(task.x), 20 if task.x.shape[1] > 100 else 300), task.x.shape[1]
    sample = task.x[np.random.default_rng(0).choice(len(task.x), count, replace=False)]

    def centred(values: Any) -> Any:
        return values - values.mean(axis=0)

    def share(whole: Any, first: Any, second: Any) -> Any:
        return np.square(whole - first - second).sum() / np.square(whole).sum()

    def work() -> Any:
        rows = np.tile(sample, (count, 1, 1))

        def dependences(columns: list[int]) -> tuple[Any, Any]:
            """The partial dependence on the columns and on all the others, at each row of the sample."""
            rows[:, :, columns] = sample[:, None, columns]
            outputs = task.function(rows.reshape(-1, width)).reshape(count, count, -1)
            rows[:, :, columns] = sample[:, columns]
            return centred(outputs.mean(axis=1)), centred(outputs.mean(axis=0))

        whole = centred(task.function(sample).reshape(count, -1))
        alone = [dependences([j]) for j in range(width)]
        strongest = np.argsort([share(whole, *parts) for parts in alone])[-5:]
        pairs = itertools.combinations(strongest, 2)
        return [share(dependences([j, k])[0], alone[j][0], alone[k][0]) for j, k in pairs]

    return work


def tree_shap(task: Task) -> Work:
    import shap

    rows = task.x[:MOST_TREE_SHAP_ROWS]
    if isinstance(task.model, lightgbm.Booster):
        return lambda: task.model.predict(rows, pred_contrib=True, num_threads=1)
    steps, trees = task.model
    return lambda: shap.TreeExplainer(trees).shap_values(steps.transform(rows), check_additivity=False)


def exact_shap(task: Task) -> Work:
    import shap

    cases = task.x[: task.cases]
    return lambda: shap.ExactExplainer(task.function, task.background)(cases, silent=True)


def kernel_shap(task: Task) -> Work:
    """Both sides take their default budgets. shap's selection of features is off, as limpid has none."""
    import shap

    cases = task.x[: task.cases]
    return lambda: shap.KernelExplainer(task.function, task.background).shap_values(cases, l1_reg=False, silent=True)


def permutation_shap(task: Task) -> Work:
    """It gets limpid's default budget, but no more coalitions than there are."""
    import shap

    cases, width = task.x[: task.cases], task.x.shape[1]
    budget = min(2**width, max(2048, 64 * width))
    return lambda: shap.PermutationExplainer(task.function, task.background)(cases, max_evals=budget, silent=True)


def lime(task: Task) -> Work:
    from lime.lime_tabular import LimeTabularExplainer

    def work() -> Any:
        explainer = LimeTabularExplainer(
            task.complete,
            categorical_features=task.categorical,
            feature_selection="none",
            discretize_continuous=False,
            sample_around_instance=True,
        )
        cases = task.complete[: task.cases]
        return [explainer.explain_instance(row, task.predict_proba, top_labels=1) for row in cases]

    return work


def counterfactual(task: Task) -> Work:
    import dice_ml
    from raiutils.exceptions import UserConfigValidationException

    table = pd.DataFrame(task.complete).astype(dict.fromkeys(task.categorical, int)).add_prefix("f")
    numeric = list(table.columns[: table.shape[1] - len(task.categorical)])
    labelled = table.assign(y=task.y)
    runners_up = task.predict_proba(task.complete[: task.cases]).argsort(axis=1)[:, -2]

    def work() -> None:
        data = dice_ml.Data(dataframe=labelled, continuous_features=numeric, outcome_name="y")
        dice = dice_ml.Dice(data, dice_ml.Model(model=task, backend="sklearn"), method="random")
        for i, wanted in enumerate(runners_up):
            try:
                dice.generate_counterfactuals(table[i : i + 1], total_CFs=1, desired_class=int(wanted), random_seed=0)
            except UserConfigValidationException as error:
                if "No counterfactuals found" not in str(error):
                    raise

    return work


def anchor(task: Task) -> Work:
    from alibi.explainers import AnchorTabular

    names = [f"f{j}" for j in range(task.x.shape[1])]
    levels = {j: [str(code) for code in range(int(task.complete[:, j].max()) + 1)] for j in task.categorical}
    cache = min(10_000, 200_000 // len(names))  # The default of 10,000 reserves 45 GB for 2,000 features.

    def work() -> Any:
        explainer = AnchorTabular(task.predict, names, categorical_names=levels, seed=0).fit(task.complete)
        return [explainer.explain(row, binary_cache_size=cache) for row in task.complete[: task.cases]]

    return work


PEERS = {
    "importance": importance,
    "pd": dependence,
    "ale": ale,
    "strength": strength,
    "tree": tree_shap,
    "exact": exact_shap,
    "kernel": kernel_shap,
    "permutation": permutation_shap,
    "lime": lime,
    "counterfactual": counterfactual,
    "anchor": anchor,
}


class OutOfTime(BaseException):
    """It is no Exception, so that a peer does not catch it."""


def stop(*_: Any) -> None:
    raise OutOfTime


def timed(work: Work, limit: float) -> tuple[float, bool]:
    """The best of at least two runs, or of those that end within the limit, and whether any did. If none did, the time
    is that until the peer was stopped."""
    times: list[float] = []
    first_start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, limit)
        while len(times) < 2 or sum(times) < BUDGET:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except OutOfTime:
        pass
    return min(times, default=time.perf_counter() - first_start), bool(times)


def main() -> None:
    signal.signal(signal.SIGALRM, stop)
    for line in sys.stdin:
        job = json.loads(line)
        with quiet():
            task = load_task(job["file"], job["interface"])
            seconds, has_ended = timed(PEERS[job["method"]](task), job["limit"])
        if job["method"] == "tree":
            seconds *= max(1, len(task.x) / MOST_TREE_SHAP_ROWS)
        outputs = task.function(task.x[:20]).tolist()
        print(json.dumps({"seconds": seconds, "has_ended": has_ended, "outputs": outputs}), flush=True)


if __name__ == "__main__":
    main()
