"""TreeSHAP, prediction, fitting and loading beside their peers. Times are per row unless a job says otherwise."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import tree_peers as peers
import woodelf
import xgboost
from harness import Limpid, Scoreboard, best_time, duration, gap
from workloads import frame, synthetic, trained, tumour_forest, tumour_table, workload

Job = Callable[[Limpid, Scoreboard, str], None]
FLOAT32 = 2e-4  # XGBoost and Woodelf compute in float32.


def tree_shap(name: str, count: int, target: float, woodelf_target: float = 0, threads: int = 1) -> Job:
    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        w = workload(name)
        rows = w.rows[:count]
        ours = limpid("tree_shap", model=w.file, data=rows, threads=threads)
        peer, explain = peers.own(w.model, threads)
        theirs = peers.per_row(explain, rows, 8 if peer == "CatBoost" else 2)
        limit = FLOAT32 if peer == "XGBoost" else 1e-8
        board.add(title, peer, theirs.seconds, ours.seconds / count, target, gap(ours.answer, theirs.answer), limit)
        if name in ("leafwise", "tumours", "deep"):  # Where it is the fastest peer.
            theirs = peers.per_row(peers.shapiq_values(w.model), rows)
            error, shapiq_target = gap(ours.answer, theirs.answer), 20 if name == "deep" else 10
            board.add(title, "shapiq", theirs.seconds, ours.seconds / count, shapiq_target, error, limit)
        if woodelf_target:
            theirs = best_time(lambda: peers.woodelf_values(w.model)(rows))
            error = gap(ours.answer, theirs.answer)
            board.add(title, "Woodelf", theirs.seconds / count, ours.seconds / count, woodelf_target, error, FLOAT32)

    return run


def two_threads(name: str, count: int) -> Job:
    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        w = workload(name)
        one, two = (limpid("tree_shap", 3, model=w.file, data=w.rows[:count], threads=n) for n in (1, 2))
        board.add(title, "one thread", one.seconds / count, two.seconds / count, 1.8, gap(one.answer, two.answer), 0)

    return run


def one_row(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w = workload("boosted-6")
    rows = w.rows[:2000]
    ours = limpid("tree_shap_by_row", model=w.file, data=rows)
    w.model.set_param({"nthread": 1})
    # The matrices are made beforehand, so that little but XGBoost's C call is timed.
    predict = functools.partial(w.model.predict, pred_contribs=True, validate_features=False)
    calls = [best_time(functools.partial(predict, xgboost.DMatrix(row[None], nthread=1)), 0) for row in rows]
    median, error = np.median([c.seconds for c in calls]), gap(ours.answer, [c.answer[0, :-1] for c in calls])
    title += f": median (limpid's 99th percentile {duration(ours.notes['99th percentile'])})"
    board.add(title, "XGBoost", float(median), ours.seconds, 35, error, FLOAT32)
    title = "TreeSHAP, boosted-6, one row a call: 99th percentile"
    board.add(title, "twice the median", 2 * ours.seconds, ours.notes["99th percentile"], 1, 0, 0)


def one_deep_row(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w = workload("deep")
    rows = w.rows[:50]
    ours = limpid("tree_shap_by_row", model=w.file, data=rows)
    theirs = peers.per_row(peers.shapiq_values(w.model), rows)
    board.add(title, "shapiq", theirs.seconds, ours.seconds, 8, gap(ours.answer, theirs.answer), FLOAT32)


def few_rows(count: int, reference: int) -> Job:
    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        w = workload("boosted-6")
        job = functools.partial(limpid, model=w.file, data=w.rows[:2000])
        if reference:
            job = functools.partial(job, background=synthetic(reference, seed=2)[0])
        ours, single = job("tree_shap_kept", rows=count), job("tree_shap_by_row")
        board.add(title, "explain_row", single.seconds, ours.seconds / count, 1, gap(ours.answer, single.answer), 1e-12)

    return run


def interactions(limpid: Limpid, board: Scoreboard, title: str) -> None:
    w = workload("boosted-6")
    rows = w.rows[:10_000]
    ours = limpid("interactions", model=w.file, data=rows)
    first, seconds = ours.answer.reshape(20, -1), ours.seconds / len(rows)
    w.model.set_param({"nthread": 1})
    theirs = peers.per_row(lambda x: w.model.predict(xgboost.DMatrix(x), pred_interactions=True)[:20, :-1, :-1], rows)
    board.add(title, "XGBoost", theirs.seconds, seconds, 10, gap(first, theirs.answer), FLOAT32)
    theirs = best_time(lambda: woodelf.WoodelfExplainer(w.model).shap_interaction_values(frame(rows), verbose=False))
    board.add(title, "Woodelf", theirs.seconds / len(rows), seconds, 5, gap(first, theirs.answer[:20]), FLOAT32)


def interventional(name: str, count: int, reference: int, shap_target: float, woodelf_target: float) -> Job:
    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        w = workload(name)
        rows, background = w.rows[:count], synthetic(reference, seed=2)[0]
        ours = limpid("tree_shap", model=w.file, data=rows, background=background)
        if shap_target:
            theirs = peers.per_row(peers.shap_against(w.model, background), rows)
            error = gap(ours.answer, theirs.answer)
            board.add(title, "shap", theirs.seconds, ours.seconds / count, shap_target, error, FLOAT32)
        if woodelf_target:
            theirs = best_time(lambda: peers.woodelf_values(w.model, background)(rows))
            error = gap(ours.answer, theirs.answer)
            board.add(title, "Woodelf", theirs.seconds / count, ours.seconds / count, woodelf_target, error, FLOAT32)

    return run


def prediction(name: str, target: float) -> Job:
    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        w = workload(name)
        rows = np.resize(w.rows, (10_000, w.rows.shape[1]))
        ours, narrow = limpid("predict", model=w.file, data=rows), rows.astype(np.float32)
        if isinstance(w.model, xgboost.Booster):
            w.model.set_param({"nthread": 1})
            peer, theirs = "XGBoost", best_time(lambda: w.model.inplace_predict(narrow))
        else:
            peer, theirs = "scikit-learn", best_time(lambda: w.model.predict_proba(narrow)[:, 1])
        error = gap(ours.answer, theirs.answer)
        board.add(title, peer, theirs.seconds / len(rows), ours.seconds / len(rows), target, error, FLOAT32)

    return run


def fitting(limpid: Limpid, board: Scoreboard, title: str) -> None:
    (x, y), test = tumour_table("train"), tumour_table("test")[0]
    ours, theirs = limpid("fit", data=x, labels=y, test=test), best_time(tumour_forest)
    error = gap(ours.answer, theirs.answer.predict_proba(test)[:, 1])  # The two draw different random numbers.
    board.add(title, "scikit-learn", theirs.seconds, ours.seconds, 5, error, 0.15)


def _large_model(kind: str) -> Any:
    x, y = synthetic(20_000)
    if kind == "LightGBM text":
        settings = {"num_leaves": 1023, "min_data_in_leaf": 2, "learning_rate": 0.01, "max_bin": 31, "verbose": -1}
        return lightgbm.train(settings, lightgbm.Dataset(x[:, :10], y), 520)
    if kind == "CatBoost JSON":
        model = catboost.CatBoostRegressor(1000, depth=10, border_count=15, verbose=0, allow_writing_files=False)
        return model.fit(x[:, :10], y)
    return xgboost.train({"max_depth": 10, "eta": 0.01, "max_bin": 32}, xgboost.DMatrix(x[:, :10], y), 600)


def loading(kind: str) -> Job:
    def load(file: Path) -> Any:
        if kind == "LightGBM text":
            return lightgbm.Booster({"num_threads": 1}, model_file=file)
        if kind == "CatBoost JSON":
            return catboost.CatBoost().load_model(str(file), format="json")
        return xgboost.Booster({"nthread": 1}, model_file=file)

    def run(limpid: Limpid, board: Scoreboard, title: str) -> None:
        library = kind.split()[0]
        model, file = trained(f"large-{library}", lambda: _large_model(kind))
        if kind.endswith("UBJSON"):
            model.save_model(file := file.with_suffix(".ubj"))
        rows = synthetic(100, seed=1)[0][:, :10]
        ours, theirs = limpid("load", 3, model=file, data=rows), best_time(lambda: load(file), 3)
        error = gap(ours.answer, theirs.answer.predict(xgboost.DMatrix(rows) if library == "XGBoost" else rows))
        title += f" of {file.stat().st_size / 1e6:.0f} MB, whole"
        target = 0.5 if kind.endswith("UBJSON") else 1  # XGBoost copies those arrays, and limpid checks them too.
        board.add(title, library, theirs.seconds, ours.seconds, target, error, FLOAT32)

    return run


def jobs() -> Iterator[tuple[str, Job]]:
    for name in ("boosted-6", "boosted-6, missing", "boosted-8", "boosted-8, missing"):
        yield f"TreeSHAP, {name}, 4,000 rows", tree_shap(name, 4000, 75 if name == "boosted-8" else 20)
    yield "TreeSHAP, boosted-6, 100,000 rows", tree_shap("boosted-6", 100_000, 150, 10)
    yield "TreeSHAP, boosted-6, 100,000 rows, two threads each", tree_shap("boosted-6", 100_000, 50, threads=2)
    yield "TreeSHAP, boosted-6, 100,000 rows, on two threads", two_threads("boosted-6", 100_000)
    yield "TreeSHAP, deep, 512 rows, on two threads", two_threads("deep", 512)
    for name in ("leafwise", "leafwise, missing"):
        yield f"TreeSHAP, {name}, 4,000 rows", tree_shap(name, 4000, 50)
    yield "TreeSHAP, symmetric, 50,000 rows", tree_shap("symmetric", 50_000, 10)
    yield "TreeSHAP, tumours, 143 rows", tree_shap("tumours", 143, 30)
    yield "TreeSHAP, deep, 200 rows", tree_shap("deep", 200, 50)
    yield "TreeSHAP, boosted-6, one row a call", one_row
    yield "TreeSHAP, deep, one row a call", one_deep_row
    for count in (2, 10, 100):
        yield f"TreeSHAP, boosted-6, {count} rows a call", few_rows(count, 0)
        yield f"Interventional, boosted-6, {count} rows a call against 100", few_rows(count, 100)
    yield "Interactions, boosted-6, 10,000 rows", interactions
    yield "Interventional, boosted-6, 10,000 rows against 100", interventional("boosted-6", 10_000, 100, 200, 10)
    yield "Interventional, boosted-6, 100,000 rows against 10,000", interventional("boosted-6", 100_000, 10_000, 0, 10)
    yield "Interventional, deep, 200 rows against 100", interventional("deep", 200, 100, 10, 0)
    yield "Prediction, boosted-6, 10,000 rows", prediction("boosted-6", 2)
    yield "Prediction, tumours, 10,000 rows", prediction("tumours", 5)
    yield "Fitting the tumour forest, whole", fitting
    for kind in ("XGBoost JSON", "XGBoost UBJSON", "LightGBM text", "CatBoost JSON"):
        yield f"Loading {kind}", loading(kind)
