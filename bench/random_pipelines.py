"""Random scikit-learn pipelines, each with awkward rows and the pipeline's own answers for them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from random_models import ROWS, Case, Dice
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
    pipeline,
    svm,
    tree,
)
from sklearn import preprocessing as prep
from workloads import save

GRADES = ["poor", "fair", "good"]
MARKER = -999
NUMBERS = ["income", "level", "count"]
# Only these steps give the same bits in both languages, so only behind them is "beside a threshold" well defined.
EXACT_MAPS = ("affine", "clip", "replace")


def _table(dice: Dice) -> tuple[Any, Any]:
    r = dice.random
    x = pd.DataFrame({"id": [f"case {i}" for i in range(ROWS)], "income": r.lognormal(10, 0.6, ROWS).round(-2)})
    x["city"] = r.choice([f"town {i}" for i in range(8)], ROWS, p=np.arange(1, 9) ** 2 / 204)
    x["level"], x["count"] = r.gamma(2, size=ROWS), r.poisson(2, ROWS) + 1
    x["zone"], x["grade"], x["owner"] = r.choice([30, 7, 500], ROWS), r.choice(GRADES, ROWS), r.random(ROWS) < 0.4
    x["months"] = np.where(r.random(ROWS) < 0.2, MARKER, r.integers(60, size=ROWS))
    signal = np.log(x["income"]) + x["level"] * x["count"] / 6 + x["owner"] + r.normal(size=ROWS) + (x["months"] < 9)
    for name in ("city", "zone", "grade"):
        codes, labels = pd.factorize(x[name])
        signal += r.normal(size=len(labels))[codes]
    for name in ("income", "level", "city"):
        x[name] = x[name].mask(r.random(ROWS) < dice.pick(0, 0.15))
    if dice.chance(0.3):
        x["city"] = x["city"].astype("category")
    return x, ((signal - signal.mean()) / signal.std()).to_numpy()


def _scaler(dice: Dice) -> Any:
    return dice.pick(
        prep.StandardScaler(with_mean=dice.chance(0.8), with_std=dice.chance(0.8)),
        prep.MinMaxScaler(dice.pick((0, 1), (-2, 3)), clip=dice.chance()),
        prep.MaxAbsScaler(),
        prep.RobustScaler(with_centering=dice.chance(0.8)),
        prep.PowerTransformer(standardize=dice.chance()),
        prep.QuantileTransformer(n_quantiles=dice.pick(7, 100), output_distribution=dice.pick("uniform", "normal")),
    )


def _numeric_steps(dice: Dice, keeps_gaps: bool) -> Any:
    steps = []
    if dice.chance(0.3):
        function = prep.FunctionTransformer(dice.pick(np.log, np.log1p, np.sqrt, np.log10, np.square, None))
        steps.append(dice.pick(function, function, prep.PowerTransformer("box-cox")))
    if not keeps_gaps:
        strategy = dice.pick("mean", "median", "most_frequent")
        imputer = impute.SimpleImputer(strategy=strategy, add_indicator=dice.chance(0.3))
        steps.insert(0 if not imputer.add_indicator and dice.chance() else len(steps), imputer)
    steps.append(dice.pick(_scaler(dice), _scaler(dice), "passthrough"))
    if not keeps_gaps and dice.chance(0.35):
        encoding, strategy = dice.pick("onehot", "onehot-dense", "ordinal"), dice.pick("uniform", "quantile", "kmeans")
        bins = prep.KBinsDiscretizer(4, encode=encoding, strategy=strategy)
        both = pipeline.make_union(decomposition.PCA(2, whiten=dice.chance()), prep.MaxAbsScaler())
        steps.append(dice.pick(bins, bins, prep.Binarizer(threshold=0.55), both, decomposition.TruncatedSVD(2)))
    return pipeline.Pipeline([(f"step{number}", step) for number, step in enumerate(steps)])


def _encoder(dice: Dice) -> Any:
    rare = dice.pick({}, {}, {"min_frequency": 20}, {"max_categories": 3})
    unknown = dice.pick("ignore", "infrequent_if_exist", "error")
    one_hot = prep.OneHotEncoder(drop=dice.pick(None, "first", "if_binary"), handle_unknown=unknown, **rare)
    ordinal = prep.OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2, **rare
    )
    return dice.pick(one_hot, one_hot, ordinal, prep.TargetEncoder())


def _columns(dice: Dice, keeps_gaps: bool, must_be_dense: bool) -> Any:
    filler = impute.SimpleImputer(strategy=dice.pick("most_frequent", "constant"), add_indicator=False)
    months = impute.SimpleImputer(missing_values=MARKER, strategy="median", add_indicator=dice.chance())
    parts = [
        ("numbers", _numeric_steps(dice, keeps_gaps), dice.pick(NUMBERS, [1, 3, 4], NUMBERS[::-1])),
        ("city", pipeline.make_pipeline(dice.pick(filler, "passthrough"), _encoder(dice)), ["city"]),
        ("codes", _encoder(dice), dice.pick(["zone"], ["zone", "owner"], ["grade", "zone"], ["count", "zone"])),
        ("grade", prep.OrdinalEncoder(categories=[GRADES]), compose.make_column_selector("^grade$")),
        ("months", dice.pick(months, "drop"), ["months"]),
        ("id", "drop", ["id"]),
    ]
    return compose.ColumnTransformer(
        parts,
        remainder=dice.pick("drop", "passthrough"),
        sparse_threshold=0 if must_be_dense else dice.pick(0, 1),
        transformer_weights=dice.pick(None, None, {"numbers": 0.3, "codes": -2}),
    )


def _last_step(dice: Dice, family: str, is_classifier: bool) -> Any:
    ending = "Classifier" if is_classifier else "Regressor"
    if family == "xgboost":
        return getattr(xgboost, "XGB" + ending)(n_estimators=5, max_depth=3, n_jobs=1)
    if family == "lightgbm":
        return getattr(lightgbm, "LGBM" + ending)(n_estimators=5, min_child_samples=5, n_jobs=1, verbose=-1)
    if family == "catboost":
        return getattr(catboost, "CatBoost" + ending)(5, depth=3, thread_count=1, verbose=0, allow_writing_files=False)
    if family == "histogram":
        return getattr(ensemble, "HistGradientBoosting" + ending)(max_iter=4, max_bins=dice.pick(16, 255))
    if family == "trees":
        name = dice.pick("RandomForest", "ExtraTrees", "GradientBoosting")
        return dice.pick(getattr(ensemble, name + ending)(n_estimators=4), getattr(tree, "DecisionTree" + ending)())
    if is_classifier:
        descent = linear_model.SGDClassifier(dice.pick("hinge", "log_loss", "modified_huber"), alpha=0.1)
        others = (linear_model.RidgeClassifier(), svm.LinearSVC(), discriminant_analysis.LinearDiscriminantAnalysis())
        return dice.pick(linear_model.LogisticRegression(), linear_model.LogisticRegression(), descent, *others)
    names = ("LinearRegression", "Ridge", "Lasso", "HuberRegressor", "BayesianRidge", "PoissonRegressor")
    return dice.pick(*(getattr(linear_model, name)() for name in names), linear_model.TweedieRegressor(power=1.5))


def _estimator(dice: Dice, kind: str, x: Any, y: Any) -> tuple[Any, str]:
    family = dice.pick("trees", "trees", "histogram", "linear", "linear", "xgboost", "lightgbm", "catboost")
    keeps_gaps = family not in ("trees", "linear") and dice.chance(0.4)
    steps = [_columns(dice, keeps_gaps, must_be_dense=family in ("histogram", "linear"))]
    if family == "linear" or (not keeps_gaps and dice.chance(0.2)):
        steps.append(dice.pick(prep.StandardScaler(with_mean=False), prep.MaxAbsScaler()))
    if not keeps_gaps and dice.chance(0.2):
        steps.append(feature_selection.SelectKBest(feature_selection.f_regression, k=4))
    last = _last_step(dice, family, kind != "positive")
    if dice.chance(0.6):
        return pipeline.make_pipeline(*steps, last), family
    if kind == "positive":
        plain = family == "linear"  # A linear model could leave the range of the inverse of a power.
        transformer = dice.pick(
            prep.FunctionTransformer(np.log1p, np.expm1), prep.MinMaxScaler() if plain else _scaler(dice)
        )
        last = linear_model.Ridge() if plain else last
        return compose.TransformedTargetRegressor(pipeline.make_pipeline(*steps, last), transformer=transformer), family
    options = {"method": dice.pick("sigmoid", "isotonic", "temperature"), "cv": 2, "ensemble": dice.chance()}
    place = dice.pick("inside", "around", "frozen", "threshold" if kind == "binary" else "inside")
    if place == "inside":
        return pipeline.make_pipeline(*steps, calibration.CalibratedClassifierCV(last, **options)), family
    whole = pipeline.make_pipeline(*steps, last)
    if place == "threshold":
        return model_selection.FixedThresholdClassifier(whole, threshold=0.3), family
    if place == "frozen":
        whole, options = frozen.FrozenEstimator(whole.fit(x, y)), {"method": options["method"]}
    return calibration.CalibratedClassifierCV(whole, **options), family


def _answers(estimator: Any, rows: Any) -> Any:
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(estimator, name))
    answers = getattr(estimator, method)(rows).reshape(len(rows), -1)
    return answers[:, 1:] if answers.shape[1] == 2 else answers


def _source_thresholds(saved: Any, names: list[str]) -> list[tuple[str, float]]:
    """Returns the values of source columns at which scikit-learn's trees or bins change sides behind exact steps."""
    if len(saved.get("inputs", [])) != 1:
        return []
    splits: dict[int, list[float]] = {}
    for each in saved["model"].get("trees", []):
        for feature, threshold in zip(each["feature"], each["threshold"], strict=True):
            splits.setdefault(feature, []).append(float(threshold))
    found = []
    for position, column in enumerate(saved["inputs"][0]["columns"]):
        maps, values = column.get("maps", []), np.array(splits.get(position, []))
        for number, each in reversed(list(enumerate(maps))):
            if each["kind"] == "bins":
                maps, values = maps[:number], np.array(each.get("from", []))
        if names[column["sources"][0]] in NUMBERS and all(each["kind"] in EXACT_MAPS for each in maps):
            for a, b, c, d in (each["numbers"] for each in reversed(maps) if each["kind"] == "affine"):
                values = (values - d) / c * b + a
            found += [(names[column["sources"][0]], value) for value in values if 0 < value < np.inf]
    return found


def _awkward_rows(dice: Dice, x: Any, file: Path) -> list[Any]:
    """Returns training rows, and then batches with values on and beside thresholds, missing or unseen."""
    x = x.astype({"city": object, "count": float})
    saved = json.loads(file.read_text())
    thresholds = _source_thresholds(saved, [feature["name"] for feature in saved["schema"]["features"]])
    near = x.iloc[:120].copy()
    for row in range(len(near) if thresholds else 0):
        name, value = dice.pick(*thresholds)
        narrow = float(np.float32(value)) + dice.pick(-0.5, 0, 0.5) * float(np.spacing(np.float32(value)))
        near.loc[row, name] = dice.pick(value, np.nextafter(value, dice.pick(0, np.inf)), narrow)
    odd: list[Any] = [("income", np.nan), ("level", np.nan), ("count", np.nan), ("city", np.nan), ("zone", np.nan)]
    odd += [("city", "elsewhere"), ("zone", 8), ("count", 40), ("income", 1e6), ("level", 1e-3)]
    return [x, near, *(x.iloc[:4].assign(**{name: value}) for name, value in odd)]


def _takes(estimator: Any, rows: Any) -> bool:
    try:
        return bool(np.isfinite(_answers(estimator, rows)).all())
    except (ValueError, TypeError):
        return False


def train_pipeline(dice: Dice, folder: Path) -> Case:
    np.random.seed(dice.random.integers(2**31))  # The estimators that are given no seed draw from this.
    while True:
        x, signal = _table(dice)
        kind = dice.pick("positive", "binary", "binary", "classes")
        y = dice.target(signal, kind)
        try:
            estimator, family = _estimator(dice, kind, x, y)
            estimator.fit(x, y)
        except (ValueError, TypeError):
            continue  # scikit-learn itself refuses this combination of steps.
        if _takes(estimator, x):
            break
    save(estimator, file := folder / "model.json")
    rows = pd.concat([batch for batch in _awkward_rows(dice, x, file) if _takes(estimator, batch)], ignore_index=True)
    tolerance = {"xgboost": 2e-5, "catboost": 1e-6}.get(family, 1e-9)
    return Case(file, rows, " ".join(repr(estimator).split()), {"prediction": _answers(estimator, rows)}, tolerance)
