"""Trains a small model for each kind of objective and file, and writes meanings.json with its library's answers."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import catboost as cb
import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(300, 3)).round(2), columns=["a", "b", "c"])
Y = (X["a"] + 0.3 * random.normal(size=300)).to_numpy()
YES, THREE, TIME, RATE = (Y > 0) * 1, np.digitize(Y, [-0.5, 0.5]), np.exp(Y) + 1, 1 / (1 + np.exp(-Y))
LABELS = (X.to_numpy() > 0) * 1
ROWS = 8
OFFSETS = np.linspace(-1, 0.75, ROWS)
CASES: list[dict[str, Any]] = []


def add(name: str, text: str, table: Any, prediction: Any, meaning: str, **more: Any) -> None:
    """`meaning` has the task, the unit and then the classes."""
    task, unit, *classes = meaning.split()
    answers = {key: np.reshape(value, (ROWS, -1)).tolist() for key, value in {"prediction": prediction, **more}.items()}
    rows = table.head(ROWS).to_csv(index=False)
    CASES.append({"name": name, "task": task, "unit": unit, "classes": classes, **answers, "rows": rows, "model": text})


def squared_error(first: Any, second: Any) -> Any:
    return first - second.get_label(), np.ones_like(first)


def xgboost_case(objective: str, labels: Any, meaning: str, table: Any = X, **params: Any) -> None:
    data = xgb.DMatrix(table, labels, enable_categorical=True)
    if objective == "survival:aft":
        data.set_info(label_lower_bound=labels, label_upper_bound=labels)
    if objective.startswith("rank"):
        data.set_group([30] * 10)
    custom = squared_error if objective == "custom" else None
    named = {} if custom else {"objective": objective}
    model = xgb.train({"max_depth": 2, "nthread": 1, **named, **params}, data, 2, obj=custom)
    prediction = model.predict(xgb.DMatrix(table.head(ROWS), enable_categorical=True))
    more = {}
    if prediction.ndim == 1 and table is X:
        more["with_offset"] = model.predict(xgb.DMatrix(X.head(ROWS), base_margin=OFFSETS))
    add(f"XGBoost {objective} {meaning}", model.save_raw("json").decode(), table, prediction, meaning, **more)


def lightgbm_case(
    objective: Any, labels: Any, meaning: str, table: Any = X, declared: Any = "auto", **params: Any
) -> None:
    data = lgb.Dataset(
        table, labels, group=[30] * 10 if objective == "lambdarank" else None, categorical_feature=declared
    )
    model = lgb.train({"objective": objective, "num_leaves": 4, "verbose": -1, "num_threads": 1, **params}, data, 2)
    text = re.sub(r"\n\[(?!categorical_feature).*\]", "", model.model_to_string())
    name = f"LightGBM {getattr(objective, '__name__', objective)} {list(table)}"
    add(name, text, table, model.predict(table.head(ROWS)), meaning)
    if objective == "cross_entropy":
        old = text[: text.index("parameters:")] + text[text.index("pandas_categorical") :]
        for now, then in (("=v4", "=v2"), ("end of trees\n", ""), ("feature_imp", "feature imp"), ("cross_", "x")):
            old = old.replace(now, then)
        add("LightGBM in the layout of 2.1", old, X, lgb.Booster(model_str=old).predict(X.head(ROWS)), meaning)


def fitted(loss: Any, labels: Any, **params: Any) -> Any:
    settings = {"iterations": 3, "depth": 2, "border_count": 8, "thread_count": 1, "allow_writing_files": False}
    groups = np.arange(300) // 30 if loss == "YetiRank" else None
    model = cb.CatBoost({"loss_function": loss, "logging_level": "Silent", **settings, **params})
    return model.fit(cb.Pool(X, labels, group_id=groups))


def catboost_case(name: str, model: Any, meaning: str, kind: str = "RawFormulaVal", without: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        saved = json.loads(Path(folder, "model.json").read_text())
    info = saved["model_info"]
    for key in list(info):  # The rest is long, and is not read.
        if key.split(":")[-1] == "params":
            info[key] = {"loss_function": info[key]["loss_function"]}
        elif key not in ("class_params", "loss_function"):
            del info[key]
    saved.pop(without, None)
    answers = {"prediction": model.predict(X.head(ROWS), prediction_type=kind)}
    if name in ("RMSE", "Poisson"):
        answers["with_offset"] = model.predict(cb.Pool(X.head(ROWS), baseline=OFFSETS), prediction_type=kind)
    if meaning.startswith("binary"):
        answers["prediction"] = answers["prediction"][:, 1]
    add(f"CatBoost {name}", json.dumps(saved, separators=(",", ":")), X, meaning=meaning, **answers)


class OwnLoss:
    def calc_ders_range(self, margins: Any, targets: Any, _weights: Any) -> Any:
        return [(targets[i] - margins[i], -1) for i in range(len(targets))]


def category(values: list[Any], ordered: bool = False) -> Any:
    return pd.Categorical(np.array(values)[THREE], values, ordered=ordered)


def xgboost_cases() -> None:
    xgboost_case("reg:squarederror", Y + 5, "regression target")
    xgboost_case("reg:quantileerror", Y, "regression target", quantile_alpha=[0.1, 0.9])
    xgboost_case("reg:logistic", RATE, "regression probability")
    xgboost_case("count:poisson", TIME, "regression target")
    xgboost_case("binary:logistic", YES, "binary probability 0 1")
    xgboost_case("binary:logitraw", YES, "binary log_odds 0 1")
    xgboost_case("binary:hinge", YES, "binary score 0 1")
    xgboost_case("binary:logistic", LABELS, "multilabel probability")
    xgboost_case("multi:softprob", THREE, "multiclass probability 0 1 2", num_class=3)
    xgboost_case("rank:ndcg", THREE, "ranking score")
    xgboost_case("survival:cox", TIME, "survival score")
    xgboost_case("survival:aft", TIME, "survival target")
    xgboost_case("custom", Y, "unknown unknown")
    xgboost_case(
        "reg:absoluteerror", THREE % 2, "regression target", X.assign(id=category([2**53 + k for k in range(3)]))
    )


def lightgbm_cases() -> None:
    for objective in ("regression", "quantile", "huber", "tweedie"):
        lightgbm_case(objective, TIME, "regression target")
    lightgbm_case("binary", YES, "binary probability", sigmoid=2)
    lightgbm_case("cross_entropy", RATE, "binary probability")
    lightgbm_case("cross_entropy_lambda", RATE, "binary score")
    lightgbm_case("multiclass", THREE, "multiclass probability", num_class=3)
    lightgbm_case("multiclassova", THREE, "multiclass probability", num_class=3)
    lightgbm_case("lambdarank", THREE, "ranking score")
    lightgbm_case(squared_error, Y, "unknown unknown")
    flag, grade = LABELS[:, 1], category(["low", "mid", "high"], ordered=True)
    side = pd.Categorical(np.where(X["c"] > 0, "left", "right"))
    for columns, declared in (
        ({"flag": flag, "grade": grade}, "auto"),
        ({"grade": grade, "side": side, "flag": flag}, "auto"),
        ({"term": category([36, 12, 24], ordered=True), "share": (X["b"] - X["b"].min()) / np.ptp(X["b"])}, "auto"),
        ({"flag": flag, "id": category([2**53 + k for k in range(3)])}, "auto"),
        ({"code": LABELS[:, 2] * 7, "term": category([12, 24, 36])}, ["code"]),
        ({"blank": category(["a", "", "b"]), "b": X["b"]}, "auto"),
        ({"yes": pd.Categorical(Y > 0), "b": X["b"]}, "auto"),
    ):
        lightgbm_case("regression", THREE % 2 + Y + flag, "regression target", pd.DataFrame(columns), declared)


def catboost_cases() -> None:
    for loss, meaning in (("RMSE", "target"), ("RMSPE", "target"), ("LogLinQuantile", "log_target")):
        catboost_case(loss, fitted(loss, TIME), f"regression {meaning}")
    catboost_case("Poisson", fitted("Poisson", TIME), "regression target", "Exponent")
    catboost_case("Cox", fitted("Cox", TIME), "survival score")
    catboost_case("SurvivalAft", fitted("SurvivalAft", np.c_[TIME, TIME]), "survival log_target")
    catboost_case("YetiRank", fitted("YetiRank", THREE), "ranking score")
    catboost_case("own loss", fitted(OwnLoss(), Y, eval_metric="RMSE"), "unknown unknown")
    words = np.array(["a", "z", "m"])[THREE]
    for name, model, meaning in (
        ("words", fitted("Logloss", np.where(YES, "good", "bad")), "binary probability bad good"),
        ("chosen order", fitted("Logloss", YES, class_names=[1, 0]), "binary probability 1 0"),
        ("truths", fitted("Logloss", Y > 0), "binary probability False True"),
        ("CrossEntropy", fitted("CrossEntropy", RATE), "binary probability 0 1"),
        ("numbers", fitted("MultiClass", 7 - 2 * THREE), "multiclass probability 3 5 7"),
        ("unseen names", fitted("MultiClass", words, class_names=list("zqam")), "multiclass probability z q a m"),
        ("classes_count", fitted("MultiClass", THREE * 2, classes_count=6), "multiclass probability 0 1 2 3 4 5"),
        ("one against all", fitted("MultiClassOneVsAll", THREE, classes_count=4), "multiclass probability 0 1 2 3"),
        ("MultiLogloss", fitted("MultiLogloss", LABELS, class_names=list("pqr")), "multilabel probability p q r"),
        ("sum of classifiers", cb.sum_models([fitted("Logloss", YES)] * 2), "binary probability 0 1"),
    ):
        catboost_case(name, model, meaning, "Probability")
    catboost_case("sum of two losses", cb.sum_models([fitted("RMSE", Y), fitted("MAE", Y)]), "regression target")
    catboost_case("sum of two tasks", cb.sum_models([fitted("RMSE", Y), fitted("YetiRank", THREE)]), "unknown unknown")
    for policy in ("SymmetricTree", "Depthwise"):
        model = fitted("MultiClass", THREE, grow_policy=policy)
        catboost_case(
            f"{policy} without a scale", model, "multiclass probability 0 1 2", "Probability", "scale_and_bias"
        )
    model = fitted("RMSE", Y + X["c"], ignored_features=[1])
    model.drop_unused_features()
    catboost_case("dropped feature", model, "regression target")


if __name__ == "__main__":
    xgboost_cases()
    lightgbm_cases()
    catboost_cases()
    Path(__file__).with_name("meanings.json").write_text("[" + ",\n".join(map(json.dumps, CASES)) + "]\n")
