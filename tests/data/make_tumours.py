"""Writes tumours.json: what scikit-learn, shap and lime say of the reference forest, and what the definitions give."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from lime.lime_tabular import LimeTabularExplainer
from sklearn import ensemble, inspection, metrics

HERE = Path(__file__).parent
PATIENT = 3


class Tumours:
    def __init__(self) -> None:
        train, test = (pd.read_csv(HERE / f"../../examples/data/tumours/{part}.csv") for part in ("train", "test"))
        self.train_labels, self.test_labels = train.pop("benign").to_numpy(), test.pop("benign").to_numpy()
        self.names, self.train, self.test = list(train), train.to_numpy(), test.to_numpy()
        self.forest = ensemble.RandomForestClassifier(300, min_samples_leaf=2, random_state=42)
        self.forest.fit(self.train, self.train_labels)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.forest.predict_proba(np.atleast_2d(rows))[:, 1]

    def predict_with(self, rows: np.ndarray, columns: int | list[int], values: np.ndarray) -> np.ndarray:
        changed = rows.copy()
        changed[..., columns] = values
        return self.predict(changed)


def importance(tumours: Tumours) -> dict:
    drops = inspection.permutation_importance(
        tumours.forest, tumours.test, tumours.test_labels, scoring="roc_auc", n_repeats=200, random_state=0
    )
    return {"mean": drops.importances_mean, "sd": drops.importances_std}


def dependence(tumours: Tumours, name: str) -> dict:
    curves = inspection.partial_dependence(tumours.forest, tumours.test, [tumours.names.index(name)], kind="both")
    return {"grid": curves.grid_values[0], "average": curves.average[0], "ice_of_case": curves.individual[0, PATIENT]}


def ale(tumours: Tumours, name: str) -> dict:
    column = tumours.names.index(name)
    edges = np.quantile(tumours.test[:, column], np.linspace(0, 1, 21))
    bins = np.searchsorted(edges, tumours.test[:, column]).clip(min=1)
    upper, lower = (tumours.predict_with(tumours.test, column, edges[at]) for at in (bins, bins - 1))
    steps = [(upper - lower)[bins == i].mean() for i in range(1, len(edges))]
    return {"feature": name, "edges": edges, "uncentred": np.cumsum([0, *steps])}


def four_player_game(tumours: Tumours, row: int = 59) -> dict:
    """Averages each player's gain over all orders. Every other value is the training median."""
    players = ["worst radius", "worst concave points", "worst texture", "mean smoothness"]
    columns = [tumours.names.index(name) for name in players]
    median = np.median(tumours.train, axis=0)
    values = np.zeros(len(tumours.names))
    for order in map(list, itertools.permutations(columns)):
        worths = [tumours.predict_with(median, order[:k], tumours.test[row, order[:k]])[0] for k in range(5)]
        values[order] += np.diff(worths) / math.factorial(len(players))
    return {"row": row, "players": players, "values": values[columns]}


def greedy_counterfactual(tumours: Tumours, contributions: np.ndarray) -> dict:
    """Each round moves the candidate that helps most a quarter of the way to the malignant tumours' median."""
    candidates = np.argsort(-np.abs(contributions).mean(axis=0))[:8]
    goal = np.median(tumours.train[tumours.train_labels == 0], axis=0)
    row = tumours.test[PATIENT].copy()
    predictions = []
    while tumours.predict(row)[0] > 0.5:
        moved = row + (goal - row) / 4
        prediction, best = min((tumours.predict_with(row, j, moved[j])[0], j) for j in candidates)
        row[best] = moved[best]
        predictions.append(prediction)
    return {
        "candidates": [tumours.names[j] for j in candidates],
        "prediction_after_each_round": predictions,
        "changed": {tumours.names[j]: row[j] for j in np.flatnonzero(row != tumours.test[PATIENT])},
    }


def lime_means(tumours: Tumours, quartiles: bool = False, around_case: bool = False) -> dict:
    fits = [
        LimeTabularExplainer(
            tumours.train, discretize_continuous=quartiles, sample_around_instance=around_case, random_state=seed
        ).explain_instance(tumours.test[PATIENT], tumours.forest.predict_proba, num_features=6)
        for seed in range(20)
    ]
    weights = pd.DataFrame([dict(fit.as_map()[1]) for fit in fits]).dropna(axis=1).mean().sort_index()
    return {
        "r2": np.mean([fit.score for fit in fits]),
        "weights_selected_in_every_run": {tumours.names[j]: weight for j, weight in weights.items()},
    }


def main() -> None:
    tumours = Tumours()
    explainer = shap.TreeExplainer(tumours.forest)
    contributions = explainer.shap_values(tumours.test)[..., 1]
    predictions = tumours.predict(tumours.test)
    answers = {
        "features": tumours.names,
        "case": PATIENT,
        "nodes": sum(tree.tree_.node_count for tree in tumours.forest),
        "auc": metrics.roc_auc_score(tumours.test_labels, predictions),
        "prediction": predictions,
        "tree_shap": {"base_value": explainer.expected_value[1], "values": contributions},
        "auc_drop_200_repeats": importance(tumours),
        "partial_dependence": {
            name: dependence(tumours, name) for name in ("worst area", "worst concave points", "worst radius")
        },
        "ale": ale(tumours, "worst area"),
        "four_player_game": four_player_game(tumours),
        "greedy_counterfactual": greedy_counterfactual(tumours, contributions),
        "lime_20_seeds": {
            "around_case": lime_means(tumours, around_case=True),
            "around_mean": lime_means(tumours),
            "quartiles": lime_means(tumours, quartiles=True),
        },
    }
    (HERE / "tumours.json").write_text(json.dumps(answers, default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    main()
