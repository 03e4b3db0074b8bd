"""Sparse rows of a million columns beside XGBoost. Times are per row."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import xgboost
from harness import BUILD, Limpid, Scoreboard, best_time, gap
from sklearn.datasets import dump_svmlight_file
from workloads import trained

Job = Callable[[Limpid, Scoreboard, str], None]
FLOAT32 = 2e-4  # XGBoost computes in float32.
COLUMNS, WORDS, ROWS = 1_000_000, 5000, 10_000


def spread(words: Any) -> Any:
    """Moves the words' columns apart, as hashing would."""
    indices = words.indices * (COLUMNS // WORDS)
    return scipy.sparse.csr_matrix((words.data, indices, words.indptr), shape=(words.shape[0], COLUMNS))


@functools.cache
def documents() -> tuple[Any, Any]:
    """Counts of 50 words in each row, and a target to which every word adds."""
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(ROWS), 50)
    counts = scipy.sparse.csr_matrix((np.ones(rows.size), (rows, random.integers(WORDS, size=rows.size))))
    return counts, counts @ random.normal(size=WORDS)


def train() -> xgboost.Booster:
    """Trains on the words alone, which is much faster, and then moves the splits to their columns."""
    settings = {"max_depth": 6, "colsample_bytree": 0.1}
    saved = json.loads(xgboost.train(settings, xgboost.DMatrix(*documents()), 300).save_raw("json"))
    saved["learner"]["learner_model_param"]["num_feature"] = str(COLUMNS)
    for tree in saved["learner"]["gradient_booster"]["model"]["trees"]:
        tree["split_indices"] = [word * (COLUMNS // WORDS) for word in tree["split_indices"]]
        tree["tree_param"]["num_feature"] = str(COLUMNS)
    return xgboost.Booster(model_file=bytearray(json.dumps(saved).encode()))


@functools.cache
def workload() -> tuple[xgboost.Booster, Path, Any, Path]:
    model, file = trained("sparse", train)
    model.set_param({"nthread": 1})
    counts, target = documents()
    data = BUILD / "models" / "sparse.svm"
    dump_svmlight_file(spread(counts), target, str(data))
    return model, file, spread(counts), data


def prediction(limpid: Limpid, board: Scoreboard, title: str) -> None:
    model, file, rows, data = workload()
    ours, theirs = limpid("sparse_prediction", model=file, data=data), best_time(lambda: model.inplace_predict(rows))
    board.add(title, "XGBoost", theirs.seconds / ROWS, ours.seconds / ROWS, 2, gap(ours.answer, theirs.answer), FLOAT32)


def tree_shap(limpid: Limpid, board: Scoreboard, title: str) -> None:
    model, file, rows, data = workload()
    ours = limpid("sparse_tree_shap", model=file, data=data)
    count = 20  # XGBoost's answer takes 4 MB a row.
    theirs = best_time(lambda: model.predict(xgboost.DMatrix(rows[:count], nthread=1), pred_contribs=True))
    read = sorted(int(name[1:]) for name in model.get_score())
    error = gap(ours.answer, theirs.answer[:, read])
    board.add(
        f"{title}, {len(read):,} read", "XGBoost", theirs.seconds / count, ours.seconds / ROWS, 20, error, FLOAT32
    )


def reading(limpid: Limpid, board: Scoreboard, title: str) -> None:
    _, file, _, data = workload()
    ours = limpid("libsvm_reading", model=file, data=data)
    theirs = best_time(lambda: xgboost.DMatrix(f"{data}?format=libsvm", nthread=1).get_label())
    board.add(title, "XGBoost", theirs.seconds / ROWS, ours.seconds / ROWS, 1, gap(ours.answer, theirs.answer), FLOAT32)


def jobs() -> Iterator[tuple[str, Job]]:
    yield "Sparse prediction, 10,000 rows of a million columns", prediction
    yield "Sparse TreeSHAP, 10,000 rows of a million columns", tree_shap
    yield "Sparse rows from a libsvm file", reading
