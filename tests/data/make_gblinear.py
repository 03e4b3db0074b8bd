"""Writes gblinear.json: a few of XGBoost's linear boosters, with rows and XGBoost's own answers."""

import json
from pathlib import Path

import numpy as np
import xgboost

MARKER = -999.0


def main() -> None:
    random = np.random.default_rng(0)
    rows = random.normal(1, 2, size=(200, 4)).round(3)
    signal = rows @ [1, -0.5, 0.25, 0]
    rows[random.random(rows.shape) < 0.1] = MARKER
    tasks = {
        "binary:logistic": (signal > 1, {}),
        "multi:softprob": (np.digitize(signal, [0, 2]), {"num_class": 3}),
        "count:poisson": (random.poisson(np.exp(signal / 4)), {}),
        "reg:squarederror": (np.column_stack([signal, 3 - signal]), {}),
    }
    shown = xgboost.DMatrix(rows[:8], missing=MARKER)
    cases = []
    for objective, (labels, more) in tasks.items():
        settings = {"booster": "gblinear", "objective": objective, "nthread": 1} | more
        booster = xgboost.train(settings, xgboost.DMatrix(rows, labels, missing=MARKER), 10)
        case = {"model": json.loads(booster.save_raw("json"))}
        case["predictions"] = booster.predict(shown).reshape(8, -1).tolist()
        case["contributions"] = booster.predict(shown, pred_contribs=True)[..., :-1].reshape(8, -1).tolist()
        cases.append(case)
    document = {"marker": MARKER, "rows": rows[:8].tolist(), "cases": cases}
    Path(__file__).with_name("gblinear.json").write_text(json.dumps(document) + "\n")


if __name__ == "__main__":
    main()
