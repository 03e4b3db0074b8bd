"""Writes catboost/: small CatBoost models with categories, rows, and CatBoost's own answers for them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "catboost"
CATEGORIES = ["job", "owner", "city", "planet"]
KEPT_METADATA = ("params", "class_params")
TWO_CUTS = ["Borders:TargetBorderCount=1:Prior=0.5", "Borders:TargetBorderCount=3:Prior=1"]
EVERY_TYPE = ["Buckets:TargetBorderCount=2", "BinarizedTargetMeanValue:TargetBorderCount=3", "Counter"]

# Each model has its target, whether it is saved as JSON too, and its settings.
MODELS: dict[str, tuple[str, bool, dict[str, Any]]] = {
    "combinations": ("binary", True, {"loss_function": "Logloss", "model_size_reg": 0}),
    "single-columns": ("binary", False, {"loss_function": "Logloss", "max_ctr_complexity": 1}),
    "depthwise": ("classes", True, {"loss_function": "MultiClass", "grow_policy": "Depthwise", "iterations": 4}),
    "lossguide": ("amount", False, {"grow_policy": "Lossguide", "max_leaves": 6, "nan_mode": "Max"}),
    "counter-types": ("amount", False, {"simple_ctr": EVERY_TYPE, "combinations_ctr": EVERY_TYPE, "model_size_reg": 0}),
    "pruned-tables": ("amount", False, {"ctr_leaf_count_limit": 4, "model_size_reg": 0}),
    "two-cuts": ("amount", True, {"simple_ctr": TWO_CUTS, "max_ctr_complexity": 1}),
    "two-targets": ("amounts", True, {"loss_function": "MultiRMSE", "iterations": 4}),
    "target-border": ("amount", False, {"loss_function": "Logloss", "target_border": 1.7, "iterations": 3}),
}


def table(random: np.random.Generator, rows: int) -> tuple[Any, Any]:
    x = pd.DataFrame({"income": random.normal(size=rows).round(3)})
    x["job"] = random.choice(["clerk", "smith", "nurse", "chef", "7", "pâtissier"], rows)
    x["owner"] = random.choice(["yes", "no"], rows)
    x["age"] = np.where(random.random(rows) < 0.1, np.nan, random.integers(20, 70, rows))
    x["city"] = random.choice(["Lyon", "Oslo", "Cork", "Graz"], rows)
    x["planet"] = "Earth"
    office, north = x["job"].isin(["clerk", "nurse", "7"]), x["city"].isin(["Oslo", "Cork"])
    amount = 0.7 * office + 1.5 * (office ^ north) + (north ^ (x["owner"] == "yes")) + (office ^ (x["income"] > 0))
    return x, amount + 0.5 * x["age"].isna() + random.normal(0, 0.2, rows)


def save(model: Any, name: str, pool: Any | None) -> None:
    for key in set(model.get_metadata().keys()) - set(KEPT_METADATA):
        del model.get_metadata()[key]
    model.save_model(str(FOLDER / f"{name}.cbm"))
    if pool is not None:
        model.save_model(str(file := FOLDER / f"{name}.json"), format="json", pool=pool)
        file.write_text(json.dumps(json.loads(file.read_text()), separators=(",", ":")))


def answer_saved_case(folder: Path) -> None:
    """Records CatBoost's answers for a model in models/, which has its own rows."""
    expected = json.loads((folder / "expected.json").read_text())
    model = catboost.CatBoost().load_model(str(folder / "model.json"), format="json")
    rows = pd.read_csv(folder / "rows.csv", keep_default_na=False, dtype=str)
    for name in rows.columns.difference(expected["labelled"]):
        rows[name] = [float(cell or "nan") for cell in rows[name]]
    pool = catboost.Pool(rows, cat_features=expected["labelled"])
    values = model.get_feature_importance(pool, type="ShapValues")
    is_binary = "class_params" in model.get_metadata()
    raw = model.predict(pool, prediction_type="RawFormulaVal")[:, None]
    prediction = model.predict(pool, prediction_type="Probability")[:, 1:] if is_binary else raw
    expected.pop("refuse", None)
    expected |= {"tolerance": 1e-9, "raw": raw.tolist(), "prediction": prediction.tolist()}
    expected |= {"base_value": [values[0, -1]], "shap": values[:, None, :-1].tolist()}
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    x, amount = table(random, 600)
    targets = {
        "amount": amount,
        "amounts": np.column_stack([amount, amount % 1]),
        "binary": np.where(amount > 2, "late", "paid"),
        "classes": np.digitize(amount, [1, 2.5]),
    }
    rows, row_amounts = table(random, 24)
    rows.loc[::5, "job"], rows.loc[::7, "city"], rows.loc[3, "owner"] = "pilot", "Kyiv", "maybe"
    rows.assign(amount=row_amounts.round(2)).to_csv(FOLDER / "rows.csv", index=False)
    asked = catboost.Pool(rows, cat_features=CATEGORIES)
    common = {"iterations": 8, "depth": 4, "thread_count": 1, "verbose": 0, "allow_writing_files": False}
    expected = {}
    for name, (target, has_json, settings) in MODELS.items():
        pool = catboost.Pool(x, targets[target], cat_features=CATEGORIES)
        model = catboost.CatBoost(common | {"learning_rate": 0.3, "max_ctr_complexity": 4} | settings).fit(pool)
        save(model, name, pool if has_json else None)
        model = catboost.CatBoost().load_model(str(FOLDER / f"{name}.cbm"))
        raw = model.predict(asked, prediction_type="RawFormulaVal").reshape(len(rows), -1)
        values = model.get_feature_importance(asked, type="ShapValues").reshape(len(rows), raw.shape[1], -1)
        # Its values do not add up for an uneven tree whose root has a leaf as a child.
        adds_up = np.allclose(values.sum(axis=2), raw, atol=1e-9)
        expected[name] = {"raw": raw.tolist(), "shap": values[:8, :, :-1].tolist() if adds_up else None}
    (FOLDER / "expected.json").write_text(json.dumps(expected, separators=(",", ":")))

    # These are trained with a word in the gaps of two columns, which their table leaves empty.
    gappy = x.assign(job=x["job"].mask(x["job"] == "chef"), owner=x["owner"].mask(x["owner"] == "no"))
    gappy[:24].to_csv(FOLDER / "gaps.csv", index=False)
    pool = catboost.Pool(gappy.fillna({"job": "missing", "owner": "nan"}), amount, cat_features=CATEGORIES)
    answers = {}
    for name, complexity in (("filled-singles", 1), ("filled-combinations", 4)):
        model = catboost.CatBoost(common | {"max_ctr_complexity": complexity, "model_size_reg": 0}).fit(pool)
        save(model, name, None)
        answers[name] = model.predict(pool)[:24, None].tolist()
    (FOLDER / "gaps.json").write_text(json.dumps(answers, separators=(",", ":")))

    places = catboost.Pool(
        pd.DataFrame({"place": list(np.column_stack([amount, -amount])[:20])}),
        targets["binary"][:20],
        embedding_features=["place"],
    )
    save(catboost.CatBoostClassifier(**common | {"iterations": 1, "depth": 1}).fit(places), "embedding", None)
    answer_saved_case(FOLDER.parent / "models" / "cat-ctr")


if __name__ == "__main__":
    main()
