"""Exports each kind of estimator, and compares the explain program's predictions with the estimator's own."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from export_sklearn import export
from sklearn import ensemble, feature_selection, linear_model, neighbors, pipeline, preprocessing, tree

ROOT = Path(__file__).resolve().parents[2]
EXPLAIN = os.environ.get("LIMPID_EXPLAIN", ROOT / "build/default/explain")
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
        command = [EXPLAIN, "predict", "--format", "json", "--model", self.file]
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
        with self.assertRaisesRegex(TypeError, "cannot export a KNeighborsRegressor"):
            export(neighbors.KNeighborsRegressor().fit(X, Y), self.file)
        with self.assertRaisesRegex(ValueError, "not a constant"):
            export(ensemble.GradientBoostingRegressor(init=linear_model.Ridge(), n_estimators=2).fit(X, Y), self.file)
        self.assertEqual(self.file.read_text(), "earlier")

    def meaning(self, estimator):
        export(estimator, self.file)
        return json.loads(self.file.read_text())["meaning"]

    def test_meaning(self):
        classifier = ensemble.RandomForestClassifier(3)
        words = np.array(["good", "bad", "fair"])[CLASSES]
        for labels, task, classes in (
            (np.where(Y > 0, "good", "bad"), "binary", ["bad", "good"]),
            (Y > 0, "binary", ["False", "True"]),
            (CLASSES + 1, "multiclass", [1, 2, 3]),
            (np.c_[words, Y > 0], "multilabel", ["y0=bad", "y0=fair", "y0=good", "y1=True"]),
        ):
            expected = {"task": task, "unit": "probability", "classes": classes}
            self.assertEqual(self.meaning(classifier.fit(X, labels)), expected)
        self.assertEqual(self.meaning(classifier.fit(X, X > 0)), {"task": "multilabel", "unit": "probability"})
        self.check(None, X, np.column_stack([p[:, 1] for p in classifier.predict_proba(X)]))
        rates = ensemble.RandomForestRegressor(3).fit(X, X > 0)
        self.assertEqual(self.meaning(rates), {"task": "regression", "unit": "target"})
        forest = ensemble.IsolationForest(n_estimators=10, contamination=0.1).fit(X)
        np.testing.assert_array_equal(forest.score_samples(X) >= self.meaning(forest)["cutoff"], forest.predict(X) == 1)

    def test_categories_as_pandas_writes_them(self):
        days = pd.to_datetime(["2020-01-01", "2020-02-01", "2021-01-01"])
        for values in (
            days,
            days.as_unit("ns"),
            days + pd.to_timedelta([0, 0, 90], unit="min"),
            days.tz_localize("UTC"),
            days.to_period("M"),
            days - days[0],
            pd.Index(days.date),
            pd.Index([2**53, 2**53 + 1, 2**53 + 2]),
            pd.Index([True, False, True]),
        ):
            with self.subTest(values):
                rows = X.assign(when=pd.Categorical(values[CLASSES]))
                model = ensemble.HistGradientBoostingRegressor(max_iter=5).fit(rows, CLASSES == 1)
                self.check(model, rows, model.predict(rows))

    def test_writes_as_the_shell_does(self):
        target = self.folder / "target.json"
        target.write_text("earlier")
        target.chmod(0o600)
        self.file.symlink_to(target)
        (self.folder / "twin.json").hardlink_to(target)
        export(tree.DecisionTreeRegressor(max_depth=1).fit(X, Y), self.file)
        self.assertTrue(self.file.is_symlink())
        self.assertEqual(target.stat().st_mode & 0o777, 0o600)
        self.assertEqual(json.loads((self.folder / "twin.json").read_text())["version"], 2)

    def test_subclasses(self):
        class Renamed(ensemble.RandomForestRegressor):
            pass

        class Capped(ensemble.RandomForestRegressor):
            def predict(self, rows):
                return np.minimum(super().predict(rows), 100)

        class Shifted(ensemble.HistGradientBoostingRegressor):
            def _raw_predict(self, rows, n_threads=None):
                return super()._raw_predict(rows, n_threads) + 1

        renamed = Renamed(3).fit(X, Y)
        self.check(renamed, X, renamed.predict(X))
        with self.assertRaisesRegex(TypeError, "overrides predict"):
            export(Capped(3).fit(X, Y), self.file)
        with self.assertRaisesRegex(ValueError, "do not give its own predictions"):
            export(Shifted(max_iter=3).fit(X, Y), self.file)

    def test_last_step_of_a_pipeline(self):
        whole = pipeline.make_pipeline(preprocessing.StandardScaler(), tree.DecisionTreeRegressor(max_depth=3))
        whole.fit(X, Y)
        for names in (None, ["a", "b", "c"]):
            with self.assertRaisesRegex(ValueError, "last step of a Pipeline"):
                export(whole[-1], self.file, names)
        scaled = pd.DataFrame(whole[:-1].transform(X), columns=["scaled_a", "scaled_b", "scaled_c"])
        export(whole[-1], self.file, list(scaled))
        self.check(None, scaled, whole.predict(X))

        selecting = pipeline.make_pipeline(feature_selection.VarianceThreshold(), tree.DecisionTreeRegressor())
        export(selecting.fit(X, Y)[-1], self.file, list(X))
        self.check(None, X, selecting.predict(X))
