"""Writes exported/ of tests/data/released. Run it from the root, with the release's exporter on PYTHONPATH."""

import json
from pathlib import Path

import numpy as np
from export_sklearn import export
from sklearn import ensemble

out = Path("tests/data/released/exported")
random = np.random.default_rng(1)
rows = np.column_stack([random.normal(size=(300, 2)).round(3), random.integers(0, 4, 300)])
target = rows[:, 0] - rows[:, 1] ** 2 + (rows[:, 2] == 2)
classes = np.digitize(target, [-1, 0.5])

forest = ensemble.RandomForestClassifier(3, max_depth=3, random_state=1).fit(rows, classes)
boosting = ensemble.GradientBoostingRegressor(n_estimators=3, random_state=1).fit(rows, target)
histograms = ensemble.HistGradientBoostingClassifier(max_iter=3, max_depth=3, categorical_features=[2])
histograms.fit(rows, target > 0)
isolation = ensemble.IsolationForest(n_estimators=3, max_samples=16, random_state=1).fit(rows)

shown = rows[:12]
answers = {}
for name, estimator, predictions in [
    ("forest", forest, forest.predict_proba(shown)),
    ("boosting", boosting, boosting.predict(shown)),
    ("histograms", histograms, histograms.predict_proba(shown)[:, 1]),
    ("isolation", isolation, isolation.score_samples(shown)),
]:
    export(estimator, out / f"{name}.json", ["a", "b", "kind"])
    answers[name] = predictions.tolist()
(out / "expected.json").write_text(json.dumps({"rows": shown.tolist(), "predictions": answers}) + "\n")
