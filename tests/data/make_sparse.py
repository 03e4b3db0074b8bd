"""Writes tests/data/sparse: models trained on a CSR matrix, some of its rows, and each library's own answers."""

import json
import sys
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import scipy.sparse
import shap
import xgboost
from sklearn.datasets import dump_svmlight_file
from sklearn.ensemble import RandomForestRegressor

FOLDER = Path(__file__).parent / "sparse"
COLUMNS, KEPT_ROWS = 40, 12


def table() -> tuple[Any, Any]:
    """A fifth of the values are stored, and a fifth of those are 0, which XGBoost tells from an absent one."""
    random = np.random.default_rng(1)
    stored = random.random((600, COLUMNS)) < 0.2
    values = np.round(random.normal(size=stored.shape), 2) * (random.random(stored.shape) < 0.8)
    rows = scipy.sparse.csr_matrix((values[stored], np.nonzero(stored)), shape=stored.shape)
    score = (values * stored)[:, [0, 7, 21, 39]] @ [2, -2, 1, 2] + 2 * stored[:, 3] + random.normal(size=600) / 4
    return rows, (score > 0.3).astype(int)


def export_forest(forest: Any) -> None:
    sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
    import export_sklearn

    export_sklearn.export(forest, FOLDER / "forest.json")


def main() -> None:
    rows, labels = table()
    kept = rows[:KEPT_ROWS]
    dump_svmlight_file(kept, labels[:KEPT_ROWS], str(FOLDER / "rows.svm"))

    settings = {"objective": "binary:logistic", "max_depth": 3, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(rows, labels), 5)
    booster.save_model(FOLDER / "xgboost.json")
    settings = {"objective": "binary", "num_leaves": 6, "num_threads": 1, "verbose": -1, "min_data_in_leaf": 5}
    light = lightgbm.train(settings, lightgbm.Dataset(rows, labels), 5)
    light.save_model(FOLDER / "lightgbm.txt")
    forest = RandomForestRegressor(4, max_depth=3, random_state=1).fit(rows, labels)
    export_forest(forest)

    matrix = xgboost.DMatrix(kept)
    answers = {
        "xgboost.json": (booster.predict(matrix), booster.predict(matrix, pred_contribs=True)[:, :-1]),
        "lightgbm.txt": (light.predict(kept), light.predict(kept, pred_contrib=True).toarray()[:, :-1]),
        "forest.json": (forest.predict(kept), shap.TreeExplainer(forest).shap_values(kept.toarray())),
    }
    expected = {name: {"prediction": own.tolist(), "shap": values.tolist()} for name, (own, values) in answers.items()}
    (FOLDER / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
