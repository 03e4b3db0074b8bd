"""Exports each kind of estimator, and compares the explain program's predictions with the estimator's own."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from export_sklearn import export
from sklearn import ensemble, linear_model, tree

ROOT = Path(__file__).resolve().parents[2]
random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(300, 3)), columns=["a", "b", "c"])
Y = X["a"] * X["b"] + X["c"]
CLASSES = np.digitize(Y, [-0.5, 0.5])


class ExportTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "model.json"

    def check(self, estimator, rows, expected):
        if estimator is not None:
            export(estimator, self.file)
        rows.to_csv(self.folder / "rows.csv")
        command = [ROOT / "build/default/explain", "predict", "--format", "json", "--model", self.file]
        printed = subprocess.check_output([*command, "--data", self.folder / "rows.csv"])
        np.testing.assert_allclose(np.squeeze(json.loads(printed)["prediction"]), expected, rtol=0, atol=1e-12)

    def test_regressors_and_classifiers(self):
        for family in ("DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"):
            with self.subTest(family):
                module = tree if family == "DecisionTree" else ensemble
                rows = X if family == "GradientBoosting" else X.mask(X > 1.5)
                model = getattr(module, family + "Regressor")(max_depth=3).fit(rows, Y)
                self.check(model, rows, model.predict(rows))
                model = getattr(module, family + "Classifier")(max_depth=3).fit(rows, Y > 0)
                self.check(model, rows, model.predict_proba(rows)[:, 1])
                self.check(model.fit(rows, CLASSES), rows, model.predict_proba(rows))

    def test_categories_by_label_and_by_number(self):
        rows = X.assign(city=np.array(["Oslo", "Lyon", "Bern"])[CLASSES], zone=np.where(X["a"] > 0, 30, 7))
        model = ensemble.HistGradientBoostingRegressor(categorical_features=["city", "zone"], max_iter=10)
        model.fit(rows, Y + rows["zone"] + (CLASSES == 1))
        rows.loc[:20, "city"], rows.loc[10:30, "zone"] = "unseen", 8
        self.check(model, rows, model.predict(rows))

    def test_isolation_forest(self):
        model = ensemble.IsolationForest(n_estimators=10, max_features=2, random_state=0).fit(X)
        self.check(model, X, model.score_samples(X))

    def test_command_on_a_joblib_file(self):
        model = tree.DecisionTreeRegressor(max_depth=3).fit(X.to_numpy(), Y)
        joblib.dump(model, self.folder / "model.joblib")
        command = [sys.executable, ROOT / "examples/export_sklearn.py", self.folder / "model.joblib", self.file]
        subprocess.check_call([*command, "--feature-names", "a,b,c"])
        self.check(None, X[["c", "a", "b"]], model.predict(X.to_numpy()))

    def test_refusal_leaves_the_file(self):
        self.file.write_text("earlier")
        with self.assertRaisesRegex(TypeError, "cannot export a Ridge"):
            export(linear_model.Ridge().fit(X, Y), self.file)
        with self.assertRaisesRegex(ValueError, "not a constant"):
            export(ensemble.GradientBoostingRegressor(init=linear_model.Ridge(), n_estimators=2).fit(X, Y), self.file)
        self.assertEqual(self.file.read_text(), "earlier")
