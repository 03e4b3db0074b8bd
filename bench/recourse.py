"""Counterfactuals beside DiCE and anchors beside alibi, all around limpid's compiled predictor of the same forest."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dice_ml
import numpy as np
import pandas as pd
from alibi.explainers import AnchorTabular
from export_sklearn import export
from harness import BUILD, ROOT, Limpid, duration, print_head, print_row, print_setting, quiet
from sklearn import datasets, ensemble, model_selection

LEAST_SPEED, MOST_ROWS = 10, 2  # The targets for anchors, as multiples of alibi's speed and of its model rows.


@dataclass
class Task:
    """The last `categories` columns hold category codes."""

    name: str
    limpid: Limpid
    file: Path
    train: Any
    test: Any
    categories: int = 0
    rows_asked: int = 0
    seconds_in_transit: float = 0

    def predict_proba(self, rows: Any) -> Any:
        """The way to the driver and back is not the peers' time, so it is counted apart."""
        start = time.perf_counter()
        timing = self.limpid("predict", 0, model=self.file, data=np.asarray(rows, dtype=np.float64))
        self.seconds_in_transit += time.perf_counter() - start - timing.seconds
        self.rows_asked += len(rows)
        return np.hstack([1 - timing.answer, timing.answer])

    def classes(self, rows: Any) -> Any:
        return (self.predict_proba(rows)[:, 1] > 0.5).astype(int)

    def run_peer(self, explain: Any, count: int) -> tuple[list[Any], float, float]:
        """The answers for the first test rows, and the mean model rows and seconds."""
        self.rows_asked, self.seconds_in_transit, start = 0, 0, time.perf_counter()
        with quiet():
            answers = [explain(row) for row in self.test[:count]]
        return answers, self.rows_asked / count, (time.perf_counter() - start - self.seconds_in_transit) / count

    def run_limpid(self, job: str, count: int, **more: Any) -> Any:
        return self.limpid(
            job, model=self.file, data=self.test[:count], background=self.train, categories=self.categories, **more
        )


def tasks(limpid: Limpid) -> Iterator[Task]:
    def with_forest(name: str, x: Any, y: Any, categories: int = 0) -> Task:
        train, test, labels, _ = model_selection.train_test_split(x, y, random_state=0, stratify=y)
        forest = ensemble.RandomForestClassifier(100, min_samples_leaf=3, random_state=0).fit(train, labels)
        export(forest, file := BUILD / f"{name}.json")
        return Task(name, limpid, file, train, test, categories)

    folder = ROOT / "examples/data"
    train, test = (pd.read_csv(folder / f"tumours/{part}.csv").to_numpy()[:, :-1] for part in ("train", "test"))
    yield Task("tumours", limpid, folder / "tumours/forest.json", train, test)
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    yield with_forest("diabetes", x, y > np.median(y))
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=(2000, 5)), random.integers([3, 4, 6], size=(2000, 3))])
    effect = x[:, 0] + x[:, 1] * x[:, 2] + 0.5 * x[:, 3] + 1.5 * (x[:, 5] == 1) - (x[:, 6] == 2) + 0.5 * (x[:, 7] % 2)
    yield with_forest("categories", x, effect + 0.5 * random.normal(size=2000) > 0.5, 3)


def print_counterfactuals(task: Task, name: str, points: Any, model_rows: float, seconds: float) -> None:
    rows, numeric = task.test[: len(points)], task.train.shape[1] - task.categories
    valid = task.classes(points) != task.classes(rows)
    spread = np.median(np.abs(task.train - np.median(task.train, axis=0)), axis=0)
    changed = ~np.isclose(points, rows, rtol=1e-7, atol=0)
    steps = np.abs(points - rows) / np.where(spread > 0, spread, task.train.std(axis=0))
    distance = steps[:, :numeric].sum(1) + changed[:, numeric:].sum(1)
    cells = [f"{changed.sum(1)[valid].mean():.1f}", f"{distance[valid].mean():.1f}", f"{model_rows:,.0f}"]
    print_row([task.name, name, f"{valid.sum()} of {len(rows)}", *cells, duration(seconds)])


def counterfactuals(task: Task) -> None:
    for name, more in (("limpid", {}), ("limpid, as a black box", {"black_box": True})):
        ours = task.run_limpid("counterfactual", 20, **more)
        print_counterfactuals(task, name, ours.answer[:, :-1], ours.answer[:, -1].mean(), ours.seconds)
    names = [f"f{j}" for j in range(task.train.shape[1])]
    numeric = names[: len(names) - task.categories]

    def table(rows: Any) -> Any:
        return pd.DataFrame(rows, columns=names).astype({name: int for name in names[len(numeric) :]})

    data = dice_ml.Data(
        dataframe=table(task.train).assign(y=task.classes(task.train)), continuous_features=numeric, outcome_name="y"
    )
    dice = dice_ml.Dice(data, dice_ml.Model(model=task, backend="sklearn"), method="random")

    def explain(row: Any) -> Any:
        try:
            found = dice.generate_counterfactuals(
                table(row[None]), total_CFs=1, desired_class="opposite", random_seed=0
            )
        except dice_ml.utils.exception.UserConfigValidationException:  # How it says that it found none.
            return row
        return found.cf_examples_list[0].final_cfs_df_sparse[names].to_numpy(dtype=np.float64)[0]

    points, model_rows, seconds = task.run_peer(explain, 20)
    print_counterfactuals(task, "DiCE (random)", np.array(points), model_rows, seconds)


def print_anchors(task: Task, name: str, bounds: Any, stated: Any, model_rows: float, seconds: float) -> None:
    """`bounds[row][feature]` is (lower, upper). Precision is on 10,000 training rows forced to obey the rule."""
    random, precisions, coverages = np.random.default_rng(1), [], []
    for row, (lower, upper) in zip(task.test, np.transpose(bounds, (0, 2, 1)), strict=False):
        obeys = (task.train > lower) & (task.train <= upper)
        chosen = random.integers(len(task.train), size=10_000)
        forced = task.train[chosen]
        for j in np.flatnonzero(~obeys.all(axis=0)):
            allowed = task.train[obeys[:, j], j] if obeys[:, j].any() else row[j : j + 1]
            forced[:, j] = np.where(obeys[chosen, j], forced[:, j], random.choice(allowed, size=10_000))
        precisions.append((task.classes(forced) == task.classes(row[None])).mean())
        coverages.append(obeys.all(axis=1).mean())
    cells = [
        f"{np.mean(stated):.3f}",
        f"{np.mean(precisions):.3f} ({min(precisions):.3f})",
        f"{np.mean(coverages):.2f}",
    ]
    print_row([task.name, name, *cells, f"{model_rows:,.0f}", duration(seconds)])


def anchors(task: Task) -> tuple[float, float]:
    """Returns alibi's time over ours, and our model rows over alibi's."""
    d, ours = task.train.shape[1], task.run_limpid("anchor", 8)
    print_anchors(
        task,
        "limpid",
        ours.answer[:, :-2].reshape(8, d, 2),
        ours.answer[:, -2],
        ours.answer[:, -1].mean(),
        ours.seconds,
    )
    levels = {j: [str(code) for code in range(int(task.train[:, j].max()) + 1)] for j in range(d - task.categories, d)}
    explainer = AnchorTabular(task.classes, [f"f{j}" for j in range(d)], categorical_names=levels, seed=0).fit(
        task.train
    )

    def explain(row: Any) -> tuple[Any, float]:
        found, sampler = explainer.explain(row), explainer.samplers[0]
        bounds = np.tile([-np.inf, np.inf], (d, 1))
        for words, j in zip(found.anchor, found.raw["feature"], strict=False):
            j = int(next((w for w in words.split() if w.startswith("f")), f"f{j}")[1:])
            if j in levels:
                bounds[j] = row[j] - 1, row[j]
                continue
            edges = np.unique(np.percentile(task.train[:, j], sampler.disc_perc))
            parts = words.split()  # "a < f <= b", "f <= b" or "f > a", with the quartiles rounded.
            nearest = [edges[np.abs(edges - float(p)).argmin()] for p in parts if p[-1].isdigit() and p[0] != "f"]
            bounds[j] = (
                nearest if len(nearest) == 2 else (nearest[0], np.inf) if ">" in parts else (-np.inf, nearest[0])
            )
        return bounds, found.precision

    answers, model_rows, seconds = task.run_peer(explain, 8)
    print_anchors(task, "alibi", np.array([a[0] for a in answers]), [a[1] for a in answers], model_rows, seconds)
    return seconds / ours.seconds, ours.answer[:, -1].mean() / model_rows


def print_anchor_ratios(task: Task, speed: float, rows: float) -> None:
    """The targets are for the categorical data, where alibi needs the fewest rows."""
    speed_target, rows_target = "", ""
    if task.categories:
        speed_target = f"{LEAST_SPEED}x" + ("" if speed >= LEAST_SPEED else ", missed")
        rows_target = f"at most {MOST_ROWS}" + ("" if rows <= MOST_ROWS else ", missed")
    print_row([task.name, f"{speed:.1f}x", speed_target, f"{rows:.2f}", rows_target])


def main() -> None:
    print_setting()
    every = list(tasks(Limpid()))
    print_head(["Data", "Search", "Valid", "Changes", "Distance", "Model rows", "Time"])
    for task in every:
        counterfactuals(task)
    print_head(["Data", "Search", "Stated precision", "Measured (lowest)", "Coverage", "Model rows", "Time"])
    ratios = [anchors(task) for task in every]
    print_head(["Data", "Anchors beside alibi", "Target", "Model rows over alibi's", "Target"])
    for task, (speed, rows) in zip(every, ratios, strict=True):
        print_anchor_ratios(task, speed, rows)


if __name__ == "__main__":
    main()
