"""Writes onnx/: small files from the converters, simulated tables, and the answers of the original estimators.

Needs scikit-learn, skl2onnx, onnxmltools, xgboost, lightgbm and pandas. The networks are put together from ONNX's
operators, and NumPy computes their answers.
"""

import json
from pathlib import Path

import lightgbm
import numpy as np
import onnx
import onnxmltools
import pandas as pd
import xgboost
from onnx import TensorProto, helper, numpy_helper
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from skl2onnx.common import data_types
from sklearn import compose, ensemble, impute, linear_model, multioutput, neural_network, pipeline, preprocessing, svm

HERE = Path(__file__).parent / "onnx"
OPSETS = {"": 17, "ai.onnx.ml": 3}
TESTED_ROWS = 12
RANDOM = np.random.default_rng(0)
ANSWERS: dict[str, list[list[float]]] = {}


def save(name: str, model: onnx.ModelProto, answers: np.ndarray | None = None) -> None:
    onnx.save(model, HERE / f"{name}.onnx")
    if answers is not None:
        ANSWERS[name] = np.round(np.asarray(answers, float).reshape(TESTED_ROWS, -1), 12).tolist()


def matrix_models(x: np.ndarray) -> None:
    test = x[:TESTED_ROWS]
    score = x[:, 0] - 0.5 * x[:, 1] + 0.5 * RANDOM.normal(size=len(x))
    two = np.where(score > 0, 5, 2)
    three = np.array(["low", "mid", "high"])[np.digitize(score, [-0.5, 0.5])]

    def convert(name: str, model: object, answers: np.ndarray, dtype: type = np.float32, **options: object) -> None:
        save(name, to_onnx(model, x[:1].astype(dtype), options=options or None, target_opset=OPSETS), answers)

    logistic = linear_model.LogisticRegression().fit(x, two)
    chance = logistic.predict_proba(test)[:, 1]
    convert("logistic", logistic, chance)
    convert("logistic_double", logistic, chance, np.float64, zipmap=False)
    convert("logistic_listed", logistic, chance, zipmap=False, output_class_labels=True)
    convert("logistic_columns", logistic, chance, zipmap="columns")
    convert("logistic_raw", logistic, logistic.decision_function(test), raw_scores=True)
    forest = ensemble.RandomForestClassifier(3, max_depth=3, random_state=0).fit(x, three)
    convert("forest", forest, forest.predict_proba(test))

    for name, model in {
        "linear_svc": svm.LinearSVC().fit(x, two),
        "linear_svc_three": svm.LinearSVC().fit(x, three),
        "svc": svm.SVC().fit(x, two),
        "ridge_classifier": linear_model.RidgeClassifier().fit(x, two),
    }.items():
        convert(name, model, model.decision_function(test))
    kernel = svm.SVC().fit(x, two)
    convert("svc_tensor", kernel, kernel.decision_function(test), zipmap=False)

    questions = multioutput.MultiOutputClassifier(linear_model.LogisticRegression()).fit(x, np.c_[two, x[:, 2] > 0])
    convert("questions", questions, np.stack([p[:, 1] for p in questions.predict_proba(test)], 1), zipmap=False)
    labels = neural_network.MLPClassifier((3,), solver="lbfgs", alpha=1, random_state=0).fit(x, x[:, :3] > 0)
    convert("labels", labels, labels.predict_proba(test), zipmap=False)
    ridge = linear_model.Ridge().fit(x, score)
    convert("ridge", ridge, ridge.predict(test))
    targets = ensemble.RandomForestRegressor(2, max_depth=3, random_state=0).fit(x, np.c_[score, x[:, 2]])
    convert("two_targets", targets, targets.predict(test))

    types = [("input", FloatTensorType([None, x.shape[1]]))]
    xgb = xgboost.XGBClassifier(n_estimators=4, max_depth=2, n_jobs=1).fit(x, two == 5)
    save("xgboost", onnxmltools.convert_xgboost(xgb, "xgboost", types), xgb.predict_proba(test)[:, 1])
    settings = {"n_estimators": 4, "num_leaves": 4, "n_jobs": 1, "verbose": -1}
    lgb = lightgbm.LGBMClassifier(**settings).fit(x, two)
    save("lightgbm", onnxmltools.convert_lightgbm(lgb, "lightgbm", types), lgb.predict_proba(test)[:, 1])
    regressor = lightgbm.LGBMRegressor(**settings).fit(x, score)
    save("lightgbm_regressor", onnxmltools.convert_lightgbm(regressor, "lightgbm", types), regressor.predict(test))


def table_models() -> None:
    rows = 150
    table = pd.DataFrame(
        {
            "id": np.arange(rows),
            "home type": RANDOM.choice(["rent", "own", "family", ""], rows),
            "income ($)": np.where(RANDOM.random(rows) < 0.2, np.nan, RANDOM.integers(10, 90, rows)),
            "debt-ratio": RANDOM.integers(0, 64, rows) / 64,
            "2nd loan": RANDOM.random(rows) < 0.4,
            "late.payments": RANDOM.integers(0, 4, rows),
            "région": RANDOM.choice(["01", "02", "30"], rows),
            "branch": RANDOM.choice([1100, 2700], rows),
        }
    )
    risk = 3 * table["debt-ratio"] + table["late.payments"] + 2 * (table["home type"] == "rent") - table["2nd loan"]
    table["status"] = np.where(risk + (table["région"] == "01") + RANDOM.normal(size=rows) > 3.5, "bad", "good")
    table.to_csv(HERE / "loans.csv", index=False)

    def convert(name: str, data: pd.DataFrame, steps: list[tuple[object, list[str]]]) -> None:
        model = pipeline.make_pipeline(compose.make_column_transformer(*steps), linear_model.LogisticRegression())
        used = data[[column for _, columns in steps for column in columns]]
        model.fit(used, data["status"])
        tensors = {"f": data_types.FloatTensorType, "i": data_types.Int64TensorType, "b": data_types.BooleanTensorType}
        types = [(c, tensors.get(used[c].dtype.kind, data_types.StringTensorType)([None, 1])) for c in used]
        converted = to_onnx(model, initial_types=types, target_opset=OPSETS)
        save(name, converted, model.predict_proba(used[:TESTED_ROWS])[:, 1])

    def imputed(**options: str) -> pipeline.Pipeline:
        imputer = impute.SimpleImputer(missing_values="", strategy="most_frequent")
        return pipeline.make_pipeline(imputer, preprocessing.OneHotEncoder(**options))

    numbers = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    common = [(numbers, ["debt-ratio", "income ($)"]), (preprocessing.StandardScaler(), ["late.payments"])]
    text = [(imputed(handle_unknown="ignore"), ["home type"]), (preprocessing.OneHotEncoder(), ["région"])]
    convert("loans", table, [*common, *text, ("passthrough", ["2nd loan"])])
    with_nan = table.astype({"home type": object}).replace({"home type": {"": np.nan}})
    convert("loans_nan", with_nan, [*common, (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["home type"])])
    convert("loans_branch", table, [*common, (preprocessing.OneHotEncoder(), ["branch"])])


def network(
    name: str, inputs: dict, nodes: list, outputs: dict, answers: np.ndarray | None, **constants: object
) -> None:
    graph = helper.make_graph(
        [helper.make_node(operator, ins, [out], **attributes) for operator, ins, out, attributes in nodes],
        name,
        [helper.make_tensor_value_info(port, *declared) for port, declared in inputs.items()],
        [helper.make_tensor_value_info(port, *declared) for port, declared in outputs.items()],
        [numpy_helper.from_array(np.asarray(value), key) for key, value in constants.items()],
    )
    save(name, helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), answers)


def networks(x: np.ndarray) -> None:
    test = x[:TESTED_ROWS]
    real = TensorProto.FLOAT
    w = RANDOM.normal(size=(4, 2)).astype(np.float32)
    logits = test @ w
    product = ("MatMul", ["x", "w"], "y", {})
    for name, (takes, gives) in {
        "logits": (["n", 4], ["n", 2]),
        "batch_of_one": ([1, 4], [1, 2]),
        "batch_of_five": ([5, 4], [5, 2]),
        "bare_row": ([4], [2]),
        "open_width": (["n", "columns"], ["n", 2]),
    }.items():
        network(name, {"x": (real, takes)}, [product], {"y": (real, gives)}, logits, w=w)

    out = {"y": (real, ["n", 2])}
    flat = [("Flatten", ["image"], "x", {}), product]
    network("image", {"image": (real, ["n", 1, 2, 2])}, flat, out, logits, w=w)
    joined = [("Concat", ["left", "right"], "x", {"axis": 1}), product]
    network("side_by_side", {"left": (real, ["n", 1]), "right": (real, ["n", 3])}, joined, out, logits, w=w)
    rows = {"x": (real, ["n", 4])}
    transposed = [product, ("Transpose", ["y"], "t", {})]
    network("transposed", rows, transposed, {"t": (real, [2, "n"])}, logits, w=w)
    heads = [product, ("Sigmoid", ["y"], "chance", {})]
    network("two_heads", rows, heads, out | {"chance": (real, ["n", 2])}, 1 / (1 + np.exp(-logits)), w=w)
    for name, element in {"bytes": TensorProto.UINT8, "halves": TensorProto.FLOAT16}.items():
        cast = [("Cast", ["raw"], "x", {"to": real}), product]
        network(
            name, {"raw": (element, ["n", 4])}, cast, out, np.abs(test * 16) @ w if name == "bytes" else logits, w=w
        )
    vectors = {"a": (real, ["n"]), "b": (real, ["n"])}
    network("vectors", vectors, [("Sub", ["a", "b"], "y", {})], {"y": (real, ["n"])}, test[:, 0] - test[:, 1])
    for name, shape in {"huge_row": ["n", 2**40, 2**40], "huge_batch": [2**40, 4]}.items():
        network(name, {"x": (real, shape)}, [("Relu", ["x"], "y", {})], {"y": (real, shape)}, None)


def open_networks() -> None:
    """Their answers are simple enough for the tests to work out."""
    real, whole = TensorProto.FLOAT, TensorProto.INT64
    tokens = {"ids": (whole, ["n", "length"]), "mask": (whole, ["n", "length"])}
    masked_sum = [
        ("Gather", ["embeddings", "ids"], "vectors", {}),
        ("Cast", ["mask"], "weights", {"to": real}),
        ("Einsum", ["vectors", "weights"], "y", {"equation": "ntk,nt->nk"}),
    ]
    network("tokens", tokens, masked_sum, {"y": (real, ["n", 3])}, None, embeddings=np.eye(3, dtype=np.float32))
    top_of_columns = [("ReduceMax", ["image"], "y", {"axes": [1, 2], "keepdims": 0})]
    network("open_image", {"image": (real, ["n", 1, "height", None])}, top_of_columns, {"y": (real, ["n", None])}, None)


def main() -> None:
    HERE.mkdir(exist_ok=True)
    # Sixteenths are exact in every precision.
    x = np.round(RANDOM.normal(size=(80, 4)) * 16) / 16
    pd.DataFrame(x[:TESTED_ROWS], columns=["a", "b", "c", "d"]).to_csv(HERE / "matrix.csv", index=False)
    matrix_models(x)
    table_models()
    networks(x)
    open_networks()
    lines = [f"{json.dumps(name)}: {json.dumps(answers)}" for name, answers in ANSWERS.items()]
    (HERE / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
