"""Writes pipelines/NAME.json for small pipelines, and pipelines/rows.csv with the estimators' own answers.

The answers of NAME are the column NAME, or NAME:0, NAME:1 and so on for several outputs.
"""

import sys
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import calibration, compose, decomposition, ensemble, frozen, impute, linear_model, svm
from sklearn import preprocessing as prep
from sklearn.pipeline import make_pipeline

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "examples"))
from export_sklearn import export  # noqa: E402

random = np.random.default_rng(0)
NUMBERS, WORDS, GRADES = ["income", "age"], ["home"], ["poor", "fair", "good"]


def applicants(count):
    rows = pd.DataFrame({"id": [f"case {i}" for i in range(count)], "income": random.lognormal(10, 0.5, count).round()})
    rows["home"], rows["age"] = random.choice(["own", "rent", "family"], count), random.integers(18, 70, count)
    rows["grade"] = random.choice(GRADES, count)
    risk = 2 * (10 - np.log(rows["income"])) + (rows["home"] == "rent") - rows["grade"].map(GRADES.index) + 1
    risk += random.normal(size=count) + (40 - rows["age"]) / 20
    for name in ("income", "home"):
        rows[name] = rows[name].mask(random.random(count) < 0.1)
    return rows, risk.to_numpy()


def columns(*numeric, words=None, **options):
    return compose.make_column_transformer(
        (make_pipeline(impute.SimpleImputer(strategy="median", add_indicator=not numeric), *numeric), NUMBERS),
        (words or prep.OneHotEncoder(handle_unknown="ignore"), WORDS),
        (prep.OrdinalEncoder(categories=[GRADES]), ["grade"]),
        **options,
    )


def forest():
    return ensemble.RandomForestClassifier(4, max_depth=3, random_state=0)


def main():
    x, risk = applicants(300)
    outcome, band = np.where(risk > 0.5, "bad", "good"), np.digitize(risk, [-0.5, 1])
    log, quantiles = prep.FunctionTransformer(np.log), prep.QuantileTransformer(n_quantiles=12)
    logistic = linear_model.LogisticRegression
    passing = compose.make_column_transformer(("passthrough", [*NUMBERS, "grade"]), verbose_feature_names_out=False)
    boosted = xgboost.XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1)
    cats = catboost.CatBoostClassifier(4, depth=2, cat_features=["grade"], verbose=0, allow_writing_files=False)
    filling = compose.make_column_transformer(
        (impute.SimpleImputer(strategy="most_frequent"), WORDS),
        (prep.OrdinalEncoder(dtype=int), ["grade"]),
        ("passthrough", ["age"]),
    ).set_output(transform="pandas")
    more_cats = catboost.CatBoostClassifier(4, depth=3, cat_features=(0, 1), verbose=0, allow_writing_files=False)
    fitted_forest = make_pipeline(columns(prep.StandardScaler()), forest()).fit(x, outcome)
    cases = {
        "forest": (make_pipeline(columns(prep.StandardScaler()), forest()), outcome),
        "logistic": (make_pipeline(columns(log, prep.StandardScaler()), logistic()), outcome),
        "multinomial": (make_pipeline(columns(prep.KBinsDiscretizer(3)), logistic()), band),
        "poisson": (make_pipeline(columns(prep.PowerTransformer()), linear_model.PoissonRegressor()), band),
        "svm": (make_pipeline(columns(prep.MinMaxScaler()), svm.LinearSVC()), outcome),
        "pca": (make_pipeline(columns(prep.RobustScaler()), decomposition.PCA(3, whiten=True), forest()), outcome),
        "histogram": (
            make_pipeline(
                columns(quantiles, words=prep.TargetEncoder()),
                ensemble.HistGradientBoostingClassifier(max_iter=2, max_depth=2),
            ),
            band,
        ),
        "xgboost_sparse": (make_pipeline(columns(sparse_threshold=1), boosted), outcome == "bad"),
        "lightgbm": (make_pipeline(columns(), lightgbm.LGBMRegressor(n_estimators=4, num_leaves=4, verbose=-1)), risk),
        "catboost": (make_pipeline(passing.set_output(transform="pandas"), cats), outcome),
        "catboost_folds": (calibration.CalibratedClassifierCV(make_pipeline(filling, more_cats), cv=2), outcome),
        "isotonic": (
            calibration.CalibratedClassifierCV(frozen.FrozenEstimator(fitted_forest), method="isotonic"),
            outcome,
        ),
        "sigmoid_folds": (calibration.CalibratedClassifierCV(make_pipeline(columns(), forest()), cv=2), outcome),
        "log_target": (
            compose.TransformedTargetRegressor(
                make_pipeline(columns(), ensemble.GradientBoostingRegressor(n_estimators=4, max_depth=2)),
                func=np.log,
                inverse_func=np.exp,
            ),
            np.exp(risk / 2),
        ),
    }
    rows, _ = applicants(40)
    rows.loc[::9, "home"] = "boat"
    answers = {}
    for name, (estimator, target) in cases.items():
        np.random.seed(0)  # The estimators that are given no seed draw from this.
        export(estimator.fit(x, target), HERE / "pipelines" / f"{name}.json")
        method = next(m for m in ("predict_proba", "decision_function", "predict") if hasattr(estimator, m))
        own = getattr(estimator, method)(rows).reshape(len(rows), -1).astype(float)
        answers |= {f"{name}:{k}": own[:, k] for k in range(3)} if own.shape[1] == 3 else {name: own[:, -1]}
    rows.assign(**answers).to_csv(HERE / "pipelines" / "rows.csv", index=False)


if __name__ == "__main__":
    main()
