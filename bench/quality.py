"""The error of Kernel SHAP per coalition, and the variance of LIME per sample, beside shap, shapiq and lime."""

from __future__ import annotations

import argparse
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import shap
import shapiq
import xgboost
from harness import Limpid, print_head, print_row, print_setting, quiet
from lime import lime_tabular
from sklearn import neural_network
from workloads import synthetic, trained, tumour_table, workload

SEEDS = 3


@dataclass
class Task:
    name: str
    model: dict[str, Any]  # For the driver.
    predict: Callable[[Any], Any]
    rows: Any
    train: Any


def tasks(limpid: Limpid) -> Iterator[Task]:
    def of_trees(name: str, train: Any) -> Task:
        w = workload(name)
        return Task(
            name, {"model": w.file}, lambda x: limpid("predict", 0, model=w.file, data=x).answer[:, 0], w.rows, train
        )

    (x, y), test = tumour_table("train"), tumour_table("test")[0]
    yield of_trees("tumours", x)
    train, test = (((part - x.mean(0)) / x.std(0))[:, -14:] for part in (x, test))
    net = neural_network.MLPClassifier((32, 16), max_iter=2000, random_state=0).fit(train, y)
    layers = {f"layer{i}": np.vstack(layer) for i, layer in enumerate(zip(net.coefs_, net.intercepts_, strict=True))}
    yield Task("network", layers, lambda rows: net.predict_proba(rows)[:, 1], test, train)
    for name in ("boosted-6", "leafwise"):
        yield of_trees(name, synthetic(1000, seed=2)[0])


def enumerated(task: Task, row: Any, baseline: Any) -> Any:
    d = len(row)
    inside = np.array(list(itertools.product([False, True], repeat=d)))
    weights = np.array([1 / (d * math.comb(d - 1, size)) for size in range(d)] + [0])
    sizes = inside.sum(axis=1, keepdims=True)
    return task.predict(np.where(inside, row, baseline)) @ np.where(inside, weights[sizes - 1], -weights[sizes])


def peer_estimates(task: Task, row: Any, baseline: Any, budget: int, seed: int) -> dict[str, Any]:
    np.random.seed(seed)
    kernel = shap.KernelExplainer(task.predict, baseline[None]).shap_values(
        row, nsamples=budget, l1_reg=False, silent=True
    )
    orders = shap.PermutationExplainer(task.predict, baseline[None], seed=seed)(
        row[None], max_evals=budget, silent=True
    )
    odd = shapiq.approximator.OddSHAP(len(row), random_state=seed)
    values = odd.approximate(budget, lambda inside: task.predict(np.where(inside, row, baseline)))
    return {"kernel": kernel, "orders": orders.values[0], "odd": [values[(j,)] for j in range(len(row))]}


def relative_error(estimates: Any, exact: Any) -> float:
    return float((np.square(np.asarray(estimates) - exact).sum(-1) / np.square(exact).sum(-1)).mean())


def kernel_shap(limpid: Limpid, task: Task) -> None:
    rows, baseline = task.rows[: 10 if task.name == "tumours" else 4], np.median(task.train, axis=0)

    def run(job: str, **more: Any) -> Any:
        return limpid(job, 0, data=rows, background=baseline[None], **task.model, **more)

    exact = (
        run("tree_shap").answer if "model" in task.model else np.array([enumerated(task, r, baseline) for r in rows])
    )
    for budget in (256, 1024, 4096):
        answers = np.array([run("kernel_shap", coalitions=budget, seed=seed).answer for seed in range(SEEDS)])
        values, errors = np.split(answers, 2, axis=2)
        with quiet():
            theirs = [[peer_estimates(task, row, baseline, budget, seed) for row in rows] for seed in range(SEEDS)]
        peers = {name: relative_error([[t[name] for t in run] for run in theirs], exact) for name in theirs[0][0]}
        ours, best = relative_error(values, exact), min(peers["kernel"], peers["orders"])
        covered = (np.abs(values - exact) <= 1.96 * errors + 1e-14).mean()
        cells = [f"{ours:.1e}", f"{best:.1e} ({best / ours:.1f}x)", f"{peers['odd']:.1e} ({peers['odd'] / ours:.1f}x)"]
        print_row([task.name, budget, *cells, f"{covered:.0%}"])


def wide_tasks() -> Iterator[Task]:
    """Models of 500 columns, of which 40 drive the target."""
    signal, y = synthetic(5000, features=40)
    x = np.hstack([signal, synthetic(5000, features=460, seed=3)[0]])
    booster, file = trained("wide-lightgbm", lambda: lightgbm.train({"verbose": -1}, lightgbm.Dataset(x, y), 100))
    yield Task("LightGBM", {"model": file}, booster.predict, x, x)
    regressor, file = trained("wide-xgboost", lambda: xgboost.XGBRegressor().fit(x, y))
    yield Task("XGBoost", {"model": file}, regressor.predict, x, x)
    net = neural_network.MLPClassifier((32, 16), random_state=0).fit(x, y > np.median(y))
    layers = {f"layer{i}": np.vstack(layer) for i, layer in enumerate(zip(net.coefs_, net.intercepts_, strict=True))}
    yield Task("network", layers, lambda rows: net.predict_proba(rows)[:, 1], x, x)


def tree_surrogate(task: Task, row: Any, baseline: Any, budget: int, seed: int) -> Any:
    """TreeSHAP of a LightGBM model that was fitted to coalitions of uniform sizes."""
    random, d = np.random.default_rng(seed), len(row)
    inside = random.random((budget, d)) < random.random((budget, 1))
    inside[0], inside[1] = False, True
    data = lightgbm.Dataset(inside.astype(float), task.predict(np.where(inside, row, baseline)))
    trees = lightgbm.train({"num_leaves": 8, "min_data_in_leaf": 5, "verbose": -1}, data, 200)
    return shap.TreeExplainer(trees, np.zeros((1, d))).shap_values(np.ones(d), check_additivity=False)


def small_budgets(limpid: Limpid, task: Task) -> None:
    """The network's reference is an estimate too, from 200 coalitions per player."""
    rows, baseline = task.rows[:4], np.median(task.train, axis=0)

    def run(job: str, **more: Any) -> Any:
        return limpid(job, 0, data=rows, background=baseline[None], **task.model, **more).answer

    def selected(row: Any, budget: int, seed: int) -> Any:
        np.random.seed(seed)
        return shap.KernelExplainer(task.predict, baseline[None]).shap_values(row, nsamples=budget, silent=True)

    exact = run("tree_shap") if "model" in task.model else run("kernel_shap", coalitions=100_000)[:, : len(baseline)]
    for budget in (256, 1024):
        answers = np.array([run("kernel_shap", coalitions=budget, seed=seed) for seed in range(SEEDS)])
        values, errors = np.split(answers, 2, axis=2)
        with quiet():
            trees = [[tree_surrogate(task, row, baseline, budget, seed) for row in rows] for seed in range(SEEDS)]
            kernel = [[selected(row, budget, seed) for row in rows] for seed in range(SEEDS)]
        cells = [f"{relative_error(estimates, exact):.3f}" for estimates in (values, trees, kernel)]
        print_row([task.name, budget, *cells, f"{(np.abs(values - exact) <= 1.96 * errors + 1e-14).mean():.0%}"])


def relative_variance(slopes: Any) -> float:
    """Of slopes[seed][row][feature]."""
    return float((np.var(slopes, axis=0, ddof=1).sum(1) / np.square(np.mean(slopes, axis=0)).sum(1)).mean())


def lime(limpid: Limpid, task: Task) -> None:
    rows, d = task.rows[:5], task.rows.shape[1]
    ours = [
        limpid("lime", 0, data=rows, background=task.train, samples=1000, seed=s, **task.model).answer
        for s in range(20)
    ]
    settings = {"discretize_continuous": False, "sample_around_instance": True, "feature_selection": "none"}
    explainer = lime_tabular.LimeTabularExplainer(task.train, mode="regression", random_state=0, **settings)

    def slopes(row: Any) -> Any:
        return [
            slope
            for _, slope in sorted(
                explainer.explain_instance(row, task.predict, num_features=d, num_samples=1000).as_map()[1]
            )
        ]

    our_variance, theirs = (
        relative_variance(ours),
        relative_variance([[slopes(row) for row in rows] for _ in range(20)]),
    )
    print_row([task.name, f"{our_variance:.1e}", f"{theirs:.1e} ({theirs / our_variance:.1f}x)"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small-budgets", action="store_true", help="only the table of 500 players")
    only_small_budgets = parser.parse_args().small_budgets
    print_setting()
    limpid = Limpid()
    print_head(["Model", "Coalitions", "limpid", "Tree surrogate", "shap's Kernel", "95% intervals cover"])
    for task in wide_tasks():
        small_budgets(limpid, task)
    if only_small_budgets:
        return
    every = list(tasks(limpid))
    print_head(["Model", "Coalitions", "limpid", "shap's best", "shapiq's OddSHAP", "95% intervals cover"])
    for task in every:
        kernel_shap(limpid, task)
    print_head(["Model", "limpid", "lime"])
    for task in every:
        lime(limpid, task)


if __name__ == "__main__":
    main()
