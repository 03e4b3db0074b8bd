"""Asks XGBoost, LightGBM and CatBoost again for the answers in models/ and situations/, and fails if any differs.

It shows how each stored number comes from its model file and rows. The model files themselves are fixed inputs, since
some are from old releases. It needs XGBoost 3.4 or later, except for `xgb2-vector-leaves`: that file crashes XGBoost 3,
so it is checked only when named on the command line, which needs XGBoost 2.
"""

import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import metrics

HERE = Path(__file__).parent
ROWS_WITH_INTERACTIONS = 5


def read_rows(folder: Path, labelled: list[str]) -> pd.DataFrame:
    rows = pd.read_csv(folder / "rows.csv", dtype=str)  # Some releases of pandas would read a last bit wrongly.
    return rows.astype({name: "category" if name in labelled else float for name in rows})


def with_contributions(raw: np.ndarray, prediction: np.ndarray, contributions: np.ndarray | None) -> dict:
    answers = {"raw": raw, "prediction": prediction}
    if contributions is None:
        return answers
    by_output = contributions.reshape(len(raw), raw.size // len(raw), -1)
    return answers | {"base_value": by_output[0, :, -1], "shap": by_output[..., :-1]}


def xgboost_codes(booster: xgboost.Booster, rows: pd.DataFrame) -> np.ndarray:
    """Replaces labels by the booster's codes. XGBoost's own recoding of a frame fails on labels beyond ASCII."""
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"].get("model", {})
    coded = rows.copy()
    for name, stored in zip(rows, trees.get("cats", {}).get("enc", []), strict=False):
        if rows[name].dtype == "category":
            text = bytes(byte % 256 for byte in stored["values"])
            labels = [text[start:end].decode() for start, end in itertools.pairwise(stored["offsets"])]
            coded[name] = rows[name].map({label: code for code, label in enumerate(labels)})
    return coded.astype(float).to_numpy()


def ask_xgboost(path: Path, rows: pd.DataFrame, stored: dict, rounds: int = 0) -> dict:
    booster = xgboost.Booster(model_file=path)
    table = xgboost.DMatrix(xgboost_codes(booster, rows))

    def predict(**what: bool) -> np.ndarray:
        return booster.predict(table, iteration_range=(0, rounds), validate_features=False, **what)

    answers = with_contributions(
        predict(output_margin=True), predict(), predict(pred_contribs=True) if stored["shap"] else None
    )
    if "interactions" in stored:
        answers["interactions"] = predict(pred_interactions=True)[:ROWS_WITH_INTERACTIONS, ..., :-1, :-1]
    if "best" in stored:
        answers["best"] = ask_xgboost(path, rows, stored["best"], stored["best"]["rounds"])
    return answers


def ask_lightgbm(path: Path, rows: pd.DataFrame, stored: dict) -> dict:
    booster = lightgbm.Booster(model_str=path.read_text())
    table = rows if stored["labelled"] else rows.to_numpy()
    trees = stored.get("divided_by", 1)
    contributions = booster.predict(table, pred_contrib=True) / trees if stored["shap"] else None
    return with_contributions(booster.predict(table, raw_score=True) / trees, booster.predict(table), contributions)


def ask_catboost(path: Path, rows: pd.DataFrame, stored: dict) -> dict:
    model = catboost.CatBoost().load_model(path, "json")
    pool = catboost.Pool(rows, cat_features=stored["labelled"])
    raw = model.predict(pool)
    prediction = raw
    loss = model.get_all_params()["loss_function"]
    if loss in ("Logloss", "MultiClass"):
        prediction = model.predict(pool, "Probability")[:, -stored["outputs"] :]
    elif loss == "Poisson":
        prediction = model.predict(pool, "Exponent")
    scale, bias = model.get_scale_and_bias()
    model.set_scale_and_bias(1, np.zeros_like(bias).tolist())  # CatBoost cannot explain a scaled model.
    answers = with_contributions(raw, prediction, scale * model.get_feature_importance(pool, "ShapValues"))
    answers["base_value"] += bias
    if "interactions" in stored:
        pairs = model.get_feature_importance(pool, "ShapInteractionValues")
        answers["interactions"] = scale * pairs[:ROWS_WITH_INTERACTIONS, :-1, :-1]
    return answers


def differing(name: str, answers: dict, stored: dict, tolerance: float) -> Iterator[str]:
    for key, answer in answers.items():
        if isinstance(answer, dict):
            yield from differing(f"{name} {key}", answer, stored[key], tolerance)
        elif not (gap := np.abs(np.ravel(answer) - np.ravel(stored[key])).max()) <= tolerance:
            yield f"{name}: {key} differs by {gap:.3g}, and {tolerance:.3g} is allowed"


def check_model(folder: Path) -> Iterator[str]:
    stored = json.loads((folder / "expected.json").read_text())
    if "refuse" in stored:
        return
    ask = {"xgboost": ask_xgboost, "lightgbm": ask_lightgbm, "catboost": ask_catboost}[stored["library"]]
    answers = ask(folder / stored["model"], read_rows(folder, stored["labelled"]), stored)
    yield from differing(folder.name, answers, stored, stored["tolerance"])


def situation_answer(folder: Path) -> np.ndarray | float:
    """Returns the library's answer to the first check of a situation, with the rows as its user would pass them."""
    rows = pd.read_csv(folder / "rows.csv", keep_default_na=False)
    labels = rows.pop("y") if "y" in rows else None
    if folder.name.startswith("catboost"):
        model = catboost.CatBoost().load_model(folder / "model.json", "json")
        if labels is None:
            return model.predict(rows)
        chances = model.predict(rows, "Probability")[:, np.argsort(model.classes_)]
    elif (folder / "model.txt").exists():
        chances = lightgbm.Booster(model_file=folder / "model.txt").predict(
            rows.astype({"k": "category"}) if "k" in rows else rows
        )
    else:
        booster = xgboost.Booster(model_file=folder / "model.json")
        offset = rows.pop("log_exposure") if "log_exposure" in rows else None
        if "k" in rows:
            rows["k"] = rows["k"].astype("category").cat.codes
        marker = 0 if folder.name == "sparse-training" else np.nan
        chances = booster.predict(xgboost.DMatrix(rows, base_margin=offset, missing=marker), validate_features=False)
    if labels is None:
        return chances
    if folder.name == "quality-at-a-cutoff":
        return metrics.accuracy_score(labels, chances > 0.1)
    if chances.ndim == 2 and chances.shape[1] == 2:
        chances = chances[:, 1]
    return metrics.roc_auc_score(labels, chances, multi_class="ovr")


def check_situation(folder: Path) -> Iterator[str]:
    check = json.loads((folder / "expected.json").read_text())["checks"][0]
    if check.get("within"):  # The other checks follow from how the rows were made, which `about` says.
        yield from differing(folder.name, {"values": situation_answer(folder)}, check, check["within"])


def main() -> None:
    checks = {"models": check_model, "situations": check_situation}
    folders = {stored.parent.name: stored.parent for kind in checks for stored in HERE.glob(f"{kind}/*/expected.json")}
    names = sys.argv[1:] or sorted(folders.keys() - {"xgb2-vector-leaves"})
    faults = [fault for name in names for fault in checks[folders[name].parent.name](folders[name])]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
