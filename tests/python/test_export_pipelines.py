"""Exports pipelines and wrapped estimators, and compares the explain program's predictions with their own."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from export_sklearn import export
from scipy import sparse
from sklearn import (
    calibration,
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_selection,
    frozen,
    impute,
    linear_model,
    model_selection,
    svm,
)
from sklearn import preprocessing as prep
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline, make_union

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "examples/export_sklearn.py"
EXPLAIN = os.environ.get("LIMPID_EXPLAIN", ROOT / "build/default/explain")
FLOAT32 = 1e-5  # XGBoost adds in float32, and CatBoost approximates exp.
GRADES = ["poor", "fair", "good"]

random = np.random.default_rng(0)
X = pd.DataFrame({"income": random.lognormal(10, 0.5, 300).round(-2), "age": random.integers(18, 70, 300)})
X["city"] = random.choice(["Oslo", "Lyon", "Bern", "Graz"], 300, p=[0.5, 0.3, 0.17, 0.03])
X["grade"], X["zone"] = random.choice(GRADES, 300), random.choice([30, 7, 500], 300)
X["owner"], X["id"] = random.random(300) < 0.4, [f"case {i}" for i in range(300)]
Y = np.log(X["income"]) - X["age"] / 40 + (X["city"] == "Lyon") + (X["zone"] == 7) - (X["grade"] == "poor") + X["owner"]
Y = (Y + random.normal(size=300) / 2).to_numpy()
OUTCOME, BANDS = np.where(np.median(Y) < Y, "good", "bad"), np.digitize(Y, np.quantile(Y, [0.3, 0.6]))
GAPS = X.assign(income=X["income"].mask(X.index % 7 == 0), city=X["city"].mask(X.index % 11 == 0))
NUMBERS = X[["income", "age"]]


def by_column(*parts, **options):
    return compose.make_column_transformer(*parts, **options)


def usual_steps(**options):
    numbers = make_pipeline(impute.SimpleImputer(), prep.StandardScaler())
    return by_column((numbers, ["income", "age"]), (prep.OneHotEncoder(handle_unknown="ignore"), ["city"]), **options)


def forest():
    return ensemble.RandomForestClassifier(4, max_depth=4, random_state=0)


def cat_boost(**options):
    return catboost.CatBoostClassifier(8, depth=3, thread_count=1, verbose=0, allow_writing_files=False, **options)


def own_answers(estimator, rows):
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(estimator, name))
    answers = getattr(estimator, method)(rows).reshape(len(rows), -1)
    return answers[:, 1:] if method == "predict_proba" and answers.shape[1] == 2 else answers


class PipelineTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.enterContext(warnings.catch_warnings(action="ignore"))
        self.folder = Path(folder.name)
        self.file = self.folder / "model.json"

    def predict(self, rows):
        pd.DataFrame(rows).to_csv(self.folder / "rows.csv", index=False, na_rep="NA")
        command = [EXPLAIN, "predict", "--format", "json", "--model", self.file, "--data", self.folder / "rows.csv"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def check(self, estimator, rows, tolerance=1e-9):
        """Returns the file's contents."""
        export(estimator, self.file)
        run = self.predict(rows)
        self.assertEqual(run.returncode, 0, run.stderr)
        own = own_answers(estimator, rows)
        ours = np.reshape(json.loads(run.stdout)["prediction"], own.shape)
        np.testing.assert_allclose(ours, own, rtol=tolerance, atol=tolerance)
        return json.loads(self.file.read_text())

    def test_numeric_steps(self):
        for step in (
            prep.StandardScaler(),
            prep.MinMaxScaler(clip=True),
            prep.MaxAbsScaler(),
            prep.RobustScaler(),
            prep.Binarizer(threshold=40),
            prep.FunctionTransformer(np.log1p),
            prep.FunctionTransformer(np.clip, kw_args={"a_min": 30, "a_max": 20000}),
            prep.PowerTransformer(),
            prep.PowerTransformer("box-cox"),
            prep.QuantileTransformer(n_quantiles=100),
            prep.QuantileTransformer(n_quantiles=100, output_distribution="normal"),
            prep.KBinsDiscretizer(4),
            make_pipeline(prep.FunctionTransformer(np.log), prep.KBinsDiscretizer(4, encode="ordinal")),
            make_union(decomposition.PCA(whiten=True), "passthrough").set_params(transformer_weights={"pca": 2}),
            make_pipeline(decomposition.TruncatedSVD(2), "passthrough", decomposition.PCA(1)),
            feature_selection.SelectKBest(k=1),
        ):
            for last in (forest(), linear_model.RidgeClassifier(solver="lsqr")):
                with self.subTest(step=step, last=last):
                    whole = make_pipeline(step, last).fit(NUMBERS[:200], OUTCOME[:200])
                    self.check(whole, NUMBERS)

    def test_a_median_beside_a_border(self):
        fill, rows = impute.SimpleImputer(strategy="median"), pd.DataFrame({"x": [np.nan]})
        for seed in range(4):
            x = pd.DataFrame({"x": np.random.default_rng(seed).gamma(2, size=40)})
            for steps in ((prep.FunctionTransformer(np.log1p), fill), (fill, prep.QuantileTransformer(n_quantiles=7))):
                last = ensemble.HistGradientBoostingRegressor(max_iter=1, min_samples_leaf=1)
                whole = make_pipeline(*steps, prep.StandardScaler(), last).fit(x, x["x"] > x["x"].median())
                self.check(whole, pd.concat([x, rows]))

    def test_encoders_with_missing_and_unseen_labels(self):
        rows = GAPS.assign(city=GAPS["city"].mask(X.index % 5 == 0, "Riga"), zone=X["zone"].mask(X.index % 3 == 0, 8))
        for encoder in (
            prep.OneHotEncoder(handle_unknown="ignore", drop="first"),
            prep.OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=20, drop="if_binary"),
            prep.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2),
            prep.TargetEncoder(),
            make_pipeline(impute.SimpleImputer(strategy="most_frequent"), prep.OneHotEncoder(handle_unknown="ignore")),
        ):
            with self.subTest(encoder):
                steps = by_column((encoder, ["city", "zone", "owner"]))
                self.check(make_pipeline(steps, linear_model.LogisticRegression()).fit(GAPS, BANDS), rows)

    def test_source_columns(self):
        steps = by_column(
            (prep.OrdinalEncoder(categories=[GRADES]), ["grade"]),
            (prep.OneHotEncoder(), ["zone", "age"]),
            (prep.StandardScaler(), compose.make_column_selector("age")),
            ("passthrough", X.columns == "owner"),
        )
        saved = self.check(make_pipeline(steps, linear_model.Ridge()).fit(X, Y), X)
        expected = [
            {"name": "age", "kind": "integer"},
            {"name": "grade", "kind": "categorical", "labels": GRADES, "unseen": "error", "ordered": True},
            {"name": "zone", "kind": "categorical", "labels": [7, 30, 500], "unseen": "error"},
            {"name": "owner"},
        ]
        self.assertEqual(saved["schema"]["features"], expected)
        self.assertEqual(self.predict(X.drop(columns=["id", "city"])).returncode, 0)
        self.assertIn("superb", self.predict(X.assign(grade="superb")).stderr)

    def test_an_array_keeps_its_places_and_its_codes(self):
        rows = X[["income", "zone", "age"]].to_numpy()
        whole = make_pipeline(by_column((prep.OneHotEncoder(), [1]), (prep.StandardScaler(), [2])), forest())
        saved = self.check(whole.fit(rows, OUTCOME), rows)
        self.assertEqual(saved["schema"]["features"], [{"name": ""}, {"name": "", "kind": "categorical"}, {"name": ""}])

    def test_imputers(self):
        rows = GAPS.assign(
            age=X["age"].mask(X.index % 4 == 0, -999), grade=X["grade"].replace("fair", "?"), void=np.nan
        )
        rows["city"] = rows["city"].astype(object).where(rows["city"].notna(), None)
        words = make_pipeline(impute.SimpleImputer(missing_values="?", strategy="most_frequent"), prep.OneHotEncoder())
        for city in ("passthrough", impute.SimpleImputer(missing_values=None, strategy="constant", fill_value="other")):
            steps = by_column(
                (impute.SimpleImputer(add_indicator=True), ["void", "income"]),
                (impute.SimpleImputer(missing_values=-999, add_indicator=True), ["age"]),
                (impute.MissingIndicator(features="all"), ["income"]),
                (words, ["grade"]),
                (make_pipeline(city, prep.OneHotEncoder()), ["city"]),
            )
            self.check(make_pipeline(steps, linear_model.Ridge()).fit(rows, Y), rows)

    def test_linear_models(self):
        rows = (NUMBERS - NUMBERS.mean()) / NUMBERS.std()
        names = (
            "LinearRegression RidgeCV LassoCV ElasticNet SGDRegressor HuberRegressor QuantileRegressor BayesianRidge"
        )
        names += " PoissonRegressor GammaRegressor TweedieRegressor"
        for estimator in (*(getattr(linear_model, name)() for name in names.split()), svm.LinearSVR()):
            with self.subTest(estimator):
                self.check(estimator.fit(rows, Y), rows)
        self.check(linear_model.Ridge().fit(rows, np.c_[Y, BANDS, -Y]), rows)
        for estimator in (
            linear_model.LogisticRegression(),
            linear_model.LogisticRegressionCV(Cs=2, cv=2),
            linear_model.SGDClassifier("log_loss"),
            linear_model.SGDClassifier("modified_huber", alpha=0.1),
            discriminant_analysis.LinearDiscriminantAnalysis(),
            svm.LinearSVC(),
        ):
            with self.subTest(estimator):
                self.check(estimator.fit(rows, BANDS), rows)
                saved = self.check(estimator.fit(rows, OUTCOME), rows)
        self.assertEqual(saved["meaning"], {"task": "binary", "unit": "score", "classes": ["bad", "good"], "cutoff": 0})

    def test_calibration(self):
        boosted = xgboost.XGBClassifier(n_estimators=4, n_jobs=1), lightgbm.LGBMClassifier(n_estimators=4, verbose=-1)
        for last in (forest(), svm.LinearSVC(), ensemble.GradientBoostingClassifier(n_estimators=3), *boosted):
            for method, target in (("sigmoid", BANDS), ("isotonic", BANDS == 1), ("temperature", BANDS == 0)):
                with self.subTest(last=last, method=method):
                    inside = make_pipeline(usual_steps(), calibration.CalibratedClassifierCV(last, method=method, cv=2))
                    self.check(inside.fit(GAPS, target), GAPS, 1e-3 if last is boosted[0] else 1e-9)
        whole = make_pipeline(usual_steps(), forest())
        self.check(calibration.CalibratedClassifierCV(whole, method="temperature", cv=2).fit(GAPS, BANDS), GAPS)
        once = calibration.CalibratedClassifierCV(frozen.FrozenEstimator(whole.fit(GAPS, BANDS)), method="isotonic")
        self.check(once.fit(GAPS, BANDS), GAPS)

    def test_transformed_target(self):
        for transformer in (
            prep.FunctionTransformer(np.log, np.exp),
            prep.QuantileTransformer(n_quantiles=50, output_distribution="normal"),
            make_pipeline(prep.MinMaxScaler(), prep.PowerTransformer()),
        ):
            with self.subTest(transformer):
                whole = make_pipeline(usual_steps(), ensemble.ExtraTreesRegressor(3, max_depth=4))
                self.check(compose.TransformedTargetRegressor(whole, transformer=transformer).fit(GAPS, Y), GAPS)

    def test_searches_and_thresholds(self):
        search = model_selection.GridSearchCV(forest(), {"max_depth": [1, 2]}, cv=2)
        whole = make_pipeline(usual_steps(), search)
        for estimator in (
            model_selection.FixedThresholdClassifier(whole, threshold=0.3),
            model_selection.FixedThresholdClassifier(whole, threshold=0.3, pos_label="bad"),
            model_selection.TunedThresholdClassifierCV(whole, cv=2),
        ):
            cutoff = self.check(estimator.fit(GAPS, OUTCOME), GAPS)["meaning"]["cutoff"]
            np.testing.assert_array_equal(
                own_answers(estimator, GAPS)[:, 0] > cutoff, estimator.predict(GAPS) == "good"
            )

    def test_samplers_act_only_in_training(self):
        class Sampler(BaseEstimator):
            def fit_resample(self, rows, target):
                return rows, target

        whole = make_pipeline(prep.StandardScaler(), forest()).fit(NUMBERS, OUTCOME)
        export(whole, self.file)
        plain = self.file.read_text()

        class Resampling(type(whole)):
            def _iter(self, **options):
                return (step for step in super()._iter(**options) if not isinstance(step[2], Sampler))

        export(Resampling([("sampler", Sampler()), *whole.steps]), self.file)
        self.assertEqual(self.file.read_text(), plain.replace(" Pipeline", " Resampling"))

    def test_xgboost(self):
        for threshold in (0, 1):
            for booster in ("gbtree", "gblinear"):
                last = xgboost.XGBRegressor(n_estimators=4, booster=booster, n_jobs=1)
                self.check(make_pipeline(usual_steps(sparse_threshold=threshold), last).fit(GAPS, Y), GAPS, FLOAT32)
        stopped = xgboost.XGBClassifier(n_estimators=30, learning_rate=1, early_stopping_rounds=3, missing=30, n_jobs=1)
        stopped.fit(NUMBERS[:200], BANDS[:200], eval_set=[(NUMBERS[200:], BANDS[200:])], verbose=False)
        self.assertLess(stopped.best_iteration + 1, stopped.get_booster().num_boosted_rounds())
        self.check(stopped, NUMBERS, FLOAT32)

    def test_xgboost_fitted_on_a_sparse_matrix(self):
        counts = np.column_stack([X["age"] * X["owner"], X["city"] == "Lyon", X["income"] * (X["zone"] == 7)])
        whole = make_pipeline(prep.MaxAbsScaler(), xgboost.XGBClassifier(n_estimators=4, n_jobs=1))
        for estimator in (whole, calibration.CalibratedClassifierCV(whole, cv=2)):
            for is_sparse, rows in ((True, sparse.csr_matrix(counts)), (False, counts)):
                estimator.fit(rows, BANDS > 0)
                with self.assertRaisesRegex(ValueError, "sparse=True"):
                    export(estimator, self.file)
                export(estimator, self.file, ["0", "1", "2"], sparse=is_sparse)
                ours = json.loads(self.predict(counts).stdout)["prediction"]
                np.testing.assert_allclose(ours, estimator.predict_proba(rows)[:, 1:], atol=FLOAT32)
        # Centring takes no sparse matrix, which leaves no doubt.
        export(whole.set_params(maxabsscaler=prep.StandardScaler()).fit(counts, BANDS > 0), self.file)

    def test_xgboost_classes_may_be_named_true_and_false(self):
        self.check(xgboost.XGBClassifier(n_estimators=4, n_jobs=1).fit(NUMBERS, BANDS > 0), NUMBERS, FLOAT32)
        command = [EXPLAIN, "reasons", "--model", self.file, "--data", self.folder / "rows.csv", "--adverse"]
        for word, number in (("False", "0"), ("True", "1")):
            self.assertEqual(subprocess.check_output([*command, word]), subprocess.check_output([*command, number]))

    def test_intervals_as_labels(self):
        rows = pd.DataFrame({"band": pd.cut(X["age"], [0, 30, 50, np.inf]), "third": pd.qcut(X["income"], 3)})
        for unseen in ("error", "ignore"):
            self.check(
                make_pipeline(prep.OneHotEncoder(handle_unknown=unseen), linear_model.Ridge()).fit(rows, Y), rows
            )

    def test_an_imputers_word_is_a_label_only_if_training_needed_it(self):
        words = make_pipeline(impute.SimpleImputer(strategy="constant", fill_value="gap"), prep.OneHotEncoder())
        whole = make_pipeline(by_column((words, ["city", "grade"])), linear_model.Ridge()).fit(GAPS, Y)
        city, grade = self.check(whole, GAPS)["schema"]["features"]
        self.assertIn("gap", city["labels"])
        self.assertEqual(grade["labels"], sorted(GRADES))

    def test_catboost_reads_a_gap_as_the_word_that_filled_it(self):
        rows = GAPS[["income", "age", "city", "grade"]].assign(grade=X["grade"].mask(np.quantile(Y, 0.2) > Y))
        filled = rows.fillna({"city": "missing", "grade": "nan"})
        for options in ({}, {"max_ctr_complexity": 1}, {"one_hot_max_size": 9}):
            estimator = cat_boost(cat_features=["city", "grade"], **options).fit(filled, OUTCOME)
            for save in (estimator.save_model, lambda file, estimator=estimator: export(estimator, file)):
                save(str(self.file))
                ours = json.loads(self.predict(rows).stdout)["prediction"]
                np.testing.assert_allclose(ours, own_answers(estimator, filled), atol=FLOAT32)

    def test_categories_that_pass_through(self):
        rows = GAPS.drop(columns="id").astype({"city": "category", "zone": "category"})
        rows["grade"] = pd.Categorical(rows["grade"], GRADES, ordered=True)
        steps = by_column((prep.StandardScaler(), ["income"]), remainder="passthrough").set_output(transform="pandas")
        for last in (
            xgboost.XGBRegressor(n_estimators=4, enable_categorical=True, n_jobs=1),
            lightgbm.LGBMRegressor(n_estimators=9, min_data_per_group=5, verbose=-1),
            ensemble.HistGradientBoostingRegressor(max_iter=9),
        ):
            with self.subTest(last):
                self.check(make_pipeline(steps, last).fit(rows, Y), rows, FLOAT32)
        self.check(lightgbm.LGBMClassifier(n_estimators=4, verbose=-1).fit(rows, OUTCOME), rows)

    def test_catboost(self):
        rows = X.drop(columns="id")
        self.check(cat_boost(cat_features=["city", "grade", "zone"]).fit(rows, OUTCOME), rows, FLOAT32)
        self.check(make_pipeline(usual_steps(), cat_boost()).fit(GAPS, BANDS), GAPS, FLOAT32)

    def test_steps_and_folds_around_catboost_categories(self):
        rows = GAPS.assign(city=GAPS["city"].mask(X.index % 5 == 0, "Riga"))
        ordinal = prep.OrdinalEncoder(dtype=int, handle_unknown="use_encoded_value", unknown_value=-1)
        filling = impute.SimpleImputer(strategy="most_frequent")
        for city in (filling, impute.SimpleImputer(strategy="constant"), make_pipeline(filling, ordinal)):
            steps = by_column((city, ["city"]), ("passthrough", ["grade", "zone"]), (prep.StandardScaler(), ["income"]))
            whole = make_pipeline(steps.set_output(transform="pandas"), cat_boost(cat_features=(0, 1, 2)))
            for estimator in (whole, calibration.CalibratedClassifierCV(whole, cv=2)):
                with self.subTest(estimator):
                    self.check(estimator.fit(GAPS, OUTCOME), rows, FLOAT32)

    def test_checks_are_made_up_and_catch_a_changed_step(self):
        whole = make_pipeline(prep.QuantileTransformer(n_quantiles=300), forest()).fit(NUMBERS, OUTCOME)
        saved = self.check(whole, NUMBERS)
        self.assertFalse({row[0] for row in saved["checks"]["rows"]} & set(NUMBERS["income"]))
        saved["inputs"][0]["columns"].reverse()
        self.file.write_text(json.dumps(saved))
        self.assertIn("the estimator itself", self.predict(NUMBERS).stderr)

    def test_refusals_name_the_step_and_leave_the_file(self):
        class Doubling(prep.StandardScaler):
            def transform(self, rows, copy=None):
                return 2 * super().transform(rows)

        self.file.write_text("earlier")
        for step, words in (
            (prep.PolynomialFeatures(), "PolynomialFeatures"),
            (make_union(impute.KNNImputer()), "KNNImputer"),
            (prep.FunctionTransformer(lambda rows: rows + 1), "FunctionTransformer of <lambda>"),
            (Doubling(), "Doubling overrides transform"),
        ):
            with self.assertRaisesRegex(TypeError, words):
                export(make_pipeline(step, forest()).fit(NUMBERS, OUTCOME), self.file)
        with self.assertRaisesRegex(ValueError, "not fitted"):
            export(make_pipeline(prep.StandardScaler(), forest()), self.file)
        self.assertEqual(self.file.read_text(), "earlier")

    def test_entry_from_anywhere(self):
        joblib.dump(make_pipeline(usual_steps(), forest()).fit(GAPS, OUTCOME), self.folder / "model.joblib")
        by_path = (
            f"import importlib.util as u, joblib; s = u.spec_from_file_location('any', {str(SCRIPT)!r}); "
            "m = u.module_from_spec(s); s.loader.exec_module(m); m.export(joblib.load('model.joblib'), 'other.json')"
        )
        plain = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        for arguments in ([SCRIPT, "model.joblib", "model.json"], ["-c", by_path]):
            subprocess.check_call([sys.executable, *arguments], cwd=self.folder, env=plain)
        self.assertEqual(self.file.read_text(), (self.folder / "other.json").read_text())
