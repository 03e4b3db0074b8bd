"""Writes monotone/: small models that were trained with monotone constraints, and their twins without."""

from pathlib import Path

import catboost
import lightgbm
import numpy as np
import xgboost

FOLDER = Path(__file__).with_name("monotone")
DIRECTIONS = (1, -1, 0)


def main() -> None:
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, 3)).round(2)
    waves = np.sin(3 * rows)
    labels = rows[:, 0] - rows[:, 1] + 2 * (waves[:, 1] - waves[:, 0]) + waves[:, 2] > random.normal(size=400)
    rows[random.random(rows.shape) < 0.05] = np.nan
    FOLDER.mkdir(exist_ok=True)
    for name, directions in {"constrained": DIRECTIONS, "free": (0, 0, 0)}.items():
        settings = {"objective": "binary:logistic", "max_depth": 3, "nthread": 1, "monotone_constraints": directions}
        xgboost.train(settings, xgboost.DMatrix(rows, labels), 8).save_model(FOLDER / f"xgboost-{name}.json")

        settings = {"objective": "binary", "num_leaves": 8, "num_threads": 1, "verbose": -1}
        settings |= {"monotone_constraints": directions, "monotone_constraints_method": "intermediate"}
        lightgbm.train(settings, lightgbm.Dataset(rows, labels), 8).save_model(FOLDER / f"lightgbm-{name}.txt")

        settings = {"iterations": 8, "depth": 4, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
        model = catboost.CatBoostClassifier(monotone_constraints=list(directions), **settings)
        model.fit(rows, labels.astype(int)).save_model(str(FOLDER / f"catboost-{name}.cbm"))

    table = [["uv"[i % 2], *row] for i, row in enumerate(rows.tolist())]
    settings |= {"iterations": 2, "depth": 2, "cat_features": [0], "monotone_constraints": [0, 0, -1, 0]}
    model = catboost.CatBoostClassifier(**settings).fit(table, labels.astype(int))
    model.save_model(str(FOLDER / "catboost-after-category.json"), format="json")


if __name__ == "__main__":
    main()
