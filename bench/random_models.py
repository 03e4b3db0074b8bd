"""Small models with random options, each with awkward rows and its own library's answers for them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
import shap
import xgboost
from sklearn import ensemble, tree
from workloads import save

ROWS = 300


@dataclass
class Case:
    file: Path
    rows: Any
    settings: Any
    answers: dict[str, Any]  # By the keys of explain's JSON.
    tolerance: float
    options: list[str] = field(default_factory=list)


class Dice:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def chance(self, probability: float = 0.5) -> bool:
        return bool(self.random.random() < probability)

    def weights(self) -> Any:
        return self.random.uniform(0.2, 3, ROWS) if self.chance(0.3) else None

    def table(self, missing: bool, categories: bool) -> tuple[Any, Any]:
        """Training rows, and a standardised signal from which to make a target."""
        r = self.random
        x = pd.DataFrame({"level": r.normal(size=ROWS), "net count": r.poisson(1, ROWS) - 1.0})
        x["stamp"], x["dose"] = 1.7e9 + 1e5 * r.random(ROWS), 1e-4 * r.exponential(size=ROWS)
        signal = x["level"] * x["net count"] + x["stamp"].rank() / 100 + 1e4 * x["dose"] + r.normal(size=ROWS)
        if missing:
            x = x.mask(r.random(x.shape) < [0.15, 0.1, 0, 0])
        if categories:
            for name, labels in (("city", [f"town {i}" for i in range(self.pick(3, 40))]), ("zone", [30, 7, 500])):
                codes = r.integers(len(labels), size=ROWS)
                signal += 2 * r.normal(size=len(labels))[codes]
                x.insert(
                    1, name, pd.Categorical.from_codes(np.where(r.random(ROWS) < 0.05 * missing, -1, codes), labels)
                )
        return x, ((signal - signal.mean()) / signal.std()).to_numpy()

    def target(self, signal: Any, kind: str) -> Any:
        classes = np.digitize(signal, [-0.4, 0.5])
        columns = np.column_stack([signal, np.roll(signal, 1) + signal])
        targets = {"real": 3 * signal + 1, "positive": np.exp(signal / 2), "binary": (signal > 0.2).astype(int)}
        targets |= {"share": 1 / (1 + np.exp(-signal)), "classes": classes, "several": columns}
        return (targets | {"labels": (columns > 0).astype(int)})[kind]

    def awkward_rows(self, x: Any, file: Path, missing: bool = True) -> Any:
        """Training rows with some cells on or beside numbers from the model's file, or 0, tiny or missing."""
        spelled = np.array([float(n) for n in re.findall(r"-?\d+\.\d+(?:[eE][-+]?\d+)?", file.read_text())])
        rows = x.iloc[:80].copy()
        for name in rows.select_dtypes("number"):
            near = np.append(spelled[(spelled >= x[name].min()) & (spelled <= x[name].max())], 0)
            for i in self.random.choice(80, 50):
                value = self.random.choice(near)
                ulp = float(np.spacing(np.float32(value)))
                narrow = float(np.float32(value)) + self.pick(-1, -0.5, 0, 0.5, 1) * ulp
                odd = self.pick(0, 1e-36, -1e-36, 1e30, np.nan if missing else 0)
                rows.loc[i, name] = self.pick(value, np.nextafter(value, self.pick(-np.inf, np.inf)), narrow, odd)
        return rows


def _with_shap(answers: dict[str, Any], contributions: Any) -> dict[str, Any]:
    """The libraries append the base value to each output's values."""
    return answers | {"values": contributions[..., :-1], "base_value": contributions[0, ..., -1]}


def train_xgboost(dice: Dice, folder: Path) -> Case:
    objectives = {
        "real": ["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror"],
        "positive": [
            "count:poisson",
            "reg:gamma",
            "reg:tweedie",
            "reg:squaredlogerror",
            "survival:cox",
            "survival:aft",
        ],
        "binary": ["binary:logistic", "binary:logitraw", "binary:hinge", "rank:pairwise", "rank:ndcg", "rank:map"],
        "share": ["reg:logistic"],
        "classes": ["multi:softprob", "multi:softmax"],
        "several": ["reg:squarederror"],
        "labels": ["binary:logistic"],
    }
    version = tuple(int(part) for part in xgboost.__version__.split(".")[:2])
    objectives["real"] = objectives["real"][: 4 if version >= (2, 0) else 1] + ["reg:expectileerror"] * (
        version >= (3, 3)
    )
    kind = dice.pick(*objectives, "real", "real", "positive", "binary")
    objective, has_categories = dice.pick(*objectives[kind]), dice.chance(0.4) and version >= (3, 2)
    x, signal = dice.table(dice.chance(), has_categories)
    y, sentinel = dice.target(signal, kind), dice.pick(np.nan, np.nan, np.nan, 0.0 if not has_categories else np.nan)
    settings = {"objective": objective, "max_depth": dice.pick(1, 3, 7), "gamma": dice.pick(0, 0, 2), "nthread": 1}
    settings |= {"tree_method": dice.pick("hist", "approx", "hist" if has_categories else "exact"), "verbosity": 0}
    settings |= {"num_class": 3} if kind == "classes" else {}
    settings |= {"quantile_alpha": dice.pick(0.3, [0.45, 0.5, 0.55])} if "quantile" in objective else {}
    settings |= {"expectile_alpha": dice.pick(0.3, [0.2, 0.5, 0.9])} if "expectile" in objective else {}
    has_vector_leaves = kind in ("several", "classes") and dice.chance() and not has_categories and version >= (2, 0)
    if has_vector_leaves:
        settings |= {"multi_strategy": "multi_output_tree", "tree_method": "hist"}
    elif dice.chance(0.3):
        settings |= {"booster": "dart", "rate_drop": 0.4}
    elif dice.chance(0.3) and not re.search("absolute|quantile", objective):
        settings |= {"num_parallel_tree": 2, "subsample": 0.7}
    data = xgboost.DMatrix(x, y, missing=sentinel, enable_categorical=True)
    if objective.startswith("rank"):
        data.set_group([30] * 10)
    elif objective == "survival:aft":
        data.set_info(label_lower_bound=y, label_upper_bound=np.where(y > 1.5, np.inf, y))
    elif (weights := dice.weights()) is not None:
        data.set_weight(weights)
    model, file = xgboost.train(settings, data, 6), folder / "model.json"
    save(model, file)
    rows, rounds = dice.awkward_rows(x, file), dice.pick(6, 6, 3)
    if dice.chance() and version >= (1, 6):
        save(model, file := folder / "model.ubj")

    def predict(**how: bool) -> Any:
        matrix = xgboost.DMatrix(rows, missing=sentinel, enable_categorical=True)
        return model.predict(matrix, iteration_range=(0, rounds), **how)

    answers = {"raw": predict(output_margin=True)} | ({} if objective == "multi:softmax" else {"prediction": predict()})
    if not has_vector_leaves or version >= (3, 4):
        answers = _with_shap(answers, predict(pred_contribs=True))
    options = ["--rounds", str(rounds)] + ([] if np.isnan(sentinel) else ["--missing", "0"])
    return Case(file, rows, settings, answers, 2e-5, options)


def train_lightgbm(dice: Dice, folder: Path) -> Case:
    objectives = {
        "real": ["regression", "regression_l1", "huber", "fair", "quantile", "mape"],
        "positive": ["poisson", "gamma", "tweedie"],
        "binary": ["binary", "binary", "lambdarank", "rank_xendcg"],
        "share": ["cross_entropy", "cross_entropy_lambda"],
        "classes": ["multiclass", "multiclassova"],
    }
    kind = dice.pick(*objectives)
    objective = dice.pick(*objectives[kind])
    x, signal = dice.table(dice.chance(), dice.chance())
    settings = {"objective": objective, "num_leaves": dice.pick(2, 7, 40), "min_data_in_leaf": dice.pick(2, 20, 140)}
    settings |= {"sigmoid": dice.pick(1, 0.6), "reg_sqrt": dice.chance(0.3), "zero_as_missing": dice.chance(0.3)}
    settings |= {"use_missing": dice.chance(0.8), "boosting": dice.pick("gbdt", "gbdt", "dart", "rf"), "verbose": -1}
    settings |= {"bagging_fraction": 0.8, "bagging_freq": 1, "min_data_per_group": 5, "feature_pre_filter": False}
    settings |= {"num_class": 3 if kind == "classes" else 1, "num_threads": 1}
    settings["linear_tree"] = objective in ("regression", "binary") and settings["boosting"] == "gbdt" and dice.chance()
    settings["zero_as_missing"] &= not settings["linear_tree"]
    group = [30] * 10 if "rank" in objective else None
    data = lightgbm.Dataset(x, dice.target(signal, kind), weight=dice.weights(), group=group)
    model, file = lightgbm.train(settings, data, 6), folder / "model.txt"
    save(model, file)
    rows, rounds = dice.awkward_rows(x, file), min(dice.pick(6, 6, 3), model.current_iteration())
    divisor = rounds if settings["boosting"] == "rf" else 1
    predict: Any = model.predict
    answers = {"raw": predict(rows, num_iteration=rounds, raw_score=True) / divisor}
    if not settings["linear_tree"]:
        contributions = predict(rows, num_iteration=rounds, pred_contrib=True) / divisor
        answers = _with_shap(answers, contributions.reshape(len(rows), -1, x.shape[1] + 1))
    answers["prediction"] = predict(rows, num_iteration=rounds)
    return Case(file, rows, settings, answers, 1e-10, ["--rounds", str(rounds)])


def train_catboost(dice: Dice, folder: Path) -> Case:
    losses = {
        "real": ["RMSE", "MAE", "Quantile", "Huber:delta=1", "Lq:q=3", "Expectile:alpha=0.3", "LogCosh", "MAPE"],
        "positive": ["Poisson", "Tweedie:variance_power=1.5", "RMSEWithUncertainty", "MultiQuantile:alpha=0.2,0.7"],
        "binary": ["Logloss", "Focal:focal_alpha=0.3;focal_gamma=2"],
        "share": ["CrossEntropy"],
        "classes": ["MultiClass", "MultiClassOneVsAll"],
        "several": ["MultiRMSE"],
        "labels": ["MultiLogloss", "MultiCrossEntropy"],
    }
    kind = dice.pick(*losses, "real", "positive")
    x, signal = dice.table(dice.chance(), False)
    settings = {"loss_function": dice.pick(*losses[kind]), "depth": dice.pick(1, 3, 7), "iterations": 6}
    settings |= {"grow_policy": dice.pick("SymmetricTree", "SymmetricTree", "Depthwise", "Lossguide")}
    settings |= {"nan_mode": dice.pick("Min", "Max"), "learning_rate": 0.2, "thread_count": 1, "verbose": 0}
    is_classifier = kind in ("binary", "share", "classes", "labels")
    estimator = catboost.CatBoostClassifier if is_classifier else catboost.CatBoostRegressor
    model = estimator(**settings, allow_writing_files=False).fit(
        x, dice.target(signal, kind), sample_weight=dice.weights()
    )
    is_scaled, file = dice.chance(0.2), folder / "model.json"
    if is_scaled:
        model.set_scale_and_bias(0.7, (np.atleast_1d(model.get_scale_and_bias()[1]) + 0.3).tolist())
    save(model, file)
    rows, rounds = dice.awkward_rows(x, file), dice.pick(6, 6, 3)
    prediction = (model.predict_proba if is_classifier else model.predict)(rows, ntree_end=rounds)
    answers = {"raw": model.predict(rows, prediction_type="RawFormulaVal", ntree_end=rounds)}
    answers["prediction"] = prediction[:, 1] if kind in ("binary", "share") else prediction
    # CatBoost's SHAP needs a scale of 1 and, for uneven trees, the reloaded model. It leaves out a variance.
    if not is_scaled and rounds == 6 and settings["loss_function"] != "RMSEWithUncertainty":
        reloaded = catboost.CatBoost().load_model(str(file), format="json")
        answers = _with_shap(answers, reloaded.get_feature_importance(catboost.Pool(rows), type="ShapValues"))
    return Case(file, rows, settings, answers, 1e-6, ["--rounds", str(rounds)])  # Its exp is an approximation.


def _worded_table(dice: Dice) -> tuple[Any, Any, list[str]]:
    """Rows with a few columns of words, some of which matter only together, their signal, and those columns."""
    x, signal = dice.table(dice.chance(), False)
    spellings = [
        "{}",
        "town {}",
        "Grüße-{}",
        "a label of more than sixty-four bytes, whose hash takes a longer way: {}",
    ]
    names, previous = [f"word {j}" for j in range(dice.pick(1, 2, 4, 5))], (x["level"] > 0).to_numpy()
    for name in names:
        count, spelling = dice.pick(2, 2, 3, 6, 40), dice.pick(*spellings)
        codes = dice.random.integers(count, size=ROWS)
        signal = signal + dice.pick(0, 1) * dice.random.normal(size=count)[codes] + 2 * ((codes + previous) % 2)
        x.insert(dice.random.integers(x.shape[1] + 1), name, [spelling.format(code) for code in codes])
        previous = codes
    return x, (signal - signal.mean()) / signal.std(), names


def _counter_settings(dice: Dice, kind: str) -> dict[str, Any]:
    cuts = f":TargetBorderCount={dice.pick(1, 3)}" if kind in ("real", "several") else ""
    types = [f"Borders{cuts}", f"Buckets{cuts}:Prior=0.3/1", f"BinarizedTargetMeanValue{cuts}", "Counter:Prior=2/1"]
    settings = {"one_hot_max_size": dice.pick(1, 2, 2, 4), "max_ctr_complexity": dice.pick(1, 2, 4, 4, 6)}
    settings |= {"model_size_reg": dice.pick(0, 0, 0.5), "counter_calc_method": dice.pick("Full", "SkipTest")}
    for option in ("simple_ctr", "combinations_ctr"):
        if kind != "several" and dice.chance():
            borders = dice.pick(3, 15, 255)
            settings[option] = [f"{name}:CtrBorderCount={borders}" for name in types if dice.chance()] or types[:1]
    if dice.chance(0.1):
        settings["ctr_leaf_count_limit"] = dice.pick(5, 50)
    return settings


def train_catboost_categories(dice: Dice, folder: Path) -> Case:
    losses = {"real": "RMSE", "binary": "Logloss", "classes": "MultiClass", "several": "MultiRMSE"}
    kind = dice.pick(*losses, "real", "binary")
    x, signal, words = _worded_table(dice)
    settings = {"loss_function": losses[kind], "depth": dice.pick(2, 4, 6, 8), "iterations": 12, "learning_rate": 0.3}
    settings |= {"grow_policy": dice.pick(*["SymmetricTree"] * 4, "Depthwise", "Lossguide"), "verbose": 0}
    settings |= {"nan_mode": dice.pick("Min", "Max"), "thread_count": 1} | _counter_settings(dice, kind)
    pool = catboost.Pool(x, dice.target(signal, kind), cat_features=words, weight=dice.weights())
    model = catboost.CatBoost(settings | {"allow_writing_files": False}).fit(pool)
    model.save_model(str(file := folder / "model.json"), format="json", pool=dice.pick(pool, None))
    rows, rounds = dice.awkward_rows(x, file), dice.pick(12, 12, 12, 5)
    for name in words:
        rows[name] = dice.random.permutation(rows[name].mask(dice.random.random(len(rows)) < 0.1, "unseen"))
    # The answers come from the .cbm file, since CatBoost misreads some counters of its own JSON.
    model.save_model(str(binary := folder / "model.cbm"))
    model = catboost.CatBoost().load_model(str(binary))
    if dice.chance() or kind == "several":  # The JSON has the counters of only one of several targets.
        file = binary
    asked = catboost.Pool(rows, cat_features=words)
    answers = {"raw": model.predict(asked, prediction_type="RawFormulaVal", ntree_end=rounds)}
    if rounds == 12:
        contributions = model.get_feature_importance(asked, type="ShapValues", thread_count=1)
        # Its values do not add up for an uneven tree whose root has a leaf as a child.
        if settings["grow_policy"] == "SymmetricTree" or np.allclose(contributions.sum(axis=-1), answers["raw"]):
            answers = _with_shap(answers, contributions)
    return Case(file, rows, settings, answers, 1e-10, ["--rounds", str(rounds)])


def _sklearn_estimator(dice: Dice, kind: str) -> Any:
    is_classifier = kind in ("binary", "classes", "labels")
    families = ["DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees"]
    family = dice.pick(
        *families, *(["GradientBoosting", "HistGradientBoosting"] * 2 * (kind not in ("several", "labels")))
    )
    name = family + ("Classifier" if is_classifier else "Regressor")
    estimator = getattr(tree if family.endswith("Tree") else ensemble, name)(max_depth=dice.pick(1, 4, None))
    settings = {"n_estimators": 5, "max_iter": 5, "min_samples_leaf": dice.pick(1, 8), "random_state": 0}
    if family == "GradientBoosting":
        losses = {"real": ["squared_error", "absolute_error", "huber"], "binary": ["log_loss", "exponential"]}
        settings |= {"loss": dice.pick(*losses.get(kind, [estimator.loss])), "init": dice.pick(None, "zero")}
    elif family == "HistGradientBoosting" and kind == "positive":
        settings["loss"] = dice.pick("poisson", "gamma")
    return estimator.set_params(**{key: value for key, value in settings.items() if key in estimator.get_params()})


def train_sklearn(dice: Dice, folder: Path) -> Case:
    kind = dice.pick("real", "positive", "binary", "classes", "several", "labels", "outliers")
    if kind == "outliers":
        model = ensemble.IsolationForest(n_estimators=5, max_features=dice.pick(1.0, 0.6), bootstrap=dice.chance())
        model.set_params(random_state=0, max_samples=dice.pick(20, 256))
    else:
        model = _sklearn_estimator(dice, kind)
    name = type(model).__name__
    takes_categories = "categorical_features" in model.get_params() and (
        name.startswith(("Hist", "Extra")) or kind in ("real", "positive", "binary")
    )
    has_categories, takes_missing = takes_categories and dice.chance(0.6), not name.startswith("Gradient")
    if has_categories:
        model.set_params(categorical_features="from_dtype")
    x, signal = dice.table(takes_missing and dice.chance(), has_categories)
    model.fit(x, signal if kind == "outliers" else dice.target(signal, kind), sample_weight=dice.weights())
    save(model, file := folder / "model.json")
    rows = dice.awkward_rows(x, file, takes_missing)
    if has_categories:
        rows["city"] = rows["city"].cat.add_categories("unseen").mask(rows.index % 9 == 0, "unseen")
        rows["zone"] = rows["zone"].cat.add_categories(8).mask(rows.index % 7 == 0, 8)
    if kind == "labels":
        prediction = np.column_stack([p[:, 1] for p in model.predict_proba(rows)])
    elif kind in ("binary", "classes"):
        prediction = model.predict_proba(rows)[:, 1 if kind == "binary" else slice(None)]
    else:
        prediction = model.score_samples(rows) if kind == "outliers" else model.predict(rows)
    answers = {"prediction": prediction}
    # shap misroutes categories and values beside a threshold, so it is asked about plain training rows only.
    if (
        kind in ("real", "positive")
        and not has_categories
        and not name.startswith("Hist")
        and not x.isna().any(axis=None)
    ):
        rows = x.iloc[:80]
        answers = {"prediction": model.predict(rows)}
        if getattr(model, "init", None) is None:
            answers["values"] = shap.TreeExplainer(model).shap_values(rows, check_additivity=False)
    return Case(file, rows, json.dumps(repr(model)), answers, 1e-10)


TRAINERS: dict[str, Callable[[Dice, Path], Case]] = {
    "xgboost": train_xgboost,
    "lightgbm": train_lightgbm,
    "catboost": train_catboost,
    "catboost-categories": train_catboost_categories,
    "sklearn": train_sklearn,
}
