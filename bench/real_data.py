"""Trains default models on real data, runs every `explain` command, and compares with the libraries' own answers."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import BUILD, print_setting, quiet
from real_models import DATA_SETS, TRAINERS, Sample, Trained, load
from sklearn import metrics

CASES = 3  # This many rows get the commands that give a result for each row.
SHAP_ROWS = 10
DECIDING_ERRORS = 4  # An estimated contribution is a reason only beyond this many standard errors.


def require(holds: Any, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)


def concordance(times: Any, risks: Any) -> float:
    """Harrell's C, over all pairs. A censored time is negative."""
    first, second = np.abs(times)[:, None], np.abs(times)[None, :]
    comparable = (times > 0)[:, None] & ((first < second) | ((first == second) & (times < 0)[None, :]))
    return float((np.sign(risks[:, None] - risks[None, :])[comparable].mean() + 1) / 2)


class Trial:
    """One model and its test rows. Each method in CHECKS runs the command of its name, and raises if it disagrees."""

    def __init__(self, program: Path, model: Trained, test: Sample, classes: Any) -> None:
        self.program, self.model, self.test, self.classes = program, model, test, classes
        self.table = model.encode(test.features)
        self.predictions = model.predict(self.table, test.offsets)
        self.data = model.file.with_name("rows.csv")
        self.options = ["--label", "label", *model.options]
        written = self.table.assign(label=test.labels)
        if test.offsets is not None:
            written["offset"] = test.offsets
            self.options += ["--offset", "offset"]
        self.weighing = [] if test.weights is None else ["--weight", "weight"]
        if self.weighing:
            written["weight"] = test.weights
        written.to_csv(self.data, index=False)
        self.uses_covers = model.has_covers and test.offsets is None
        self.against = [] if model.has_covers else ["--sample", 20]
        # A model that does not classify has no cutoff of its own. This one is within row 0's reach.
        first_offsets = None if test.offsets is None else np.full_like(test.offsets, test.offsets[0])
        reachable = model.predict(self.table, first_offsets)
        self.is_constant = np.ptp(reachable) == 0  # LightGBM does not split a few dozen rows.
        self.cutoff = 0.5 if classes is not None else float(reachable.mean())
        self.deciding = [] if classes is not None else [f"--cutoff={self.cutoff!r}"]

    def run(self, command: str, *options: Any) -> str:
        words = [self.program, command, "--model", self.model.file, "--data", self.data, *self.options, *options]
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
        require(done.returncode == 0, done.stderr.strip())
        return done.stdout

    def ask(self, command: str, *options: Any) -> Any:
        return json.loads(self.run(command, *options, "--format", "json", "--threads", 1))

    def cases(self, command: str, *options: Any) -> Any:
        return self.ask(command, "--rows", f"0-{CASES - 1}", *options)["results"]

    def agree(self, what: str, ours: Any, theirs: Any, tolerance: float = 0) -> None:
        error = np.abs(np.reshape(ours, np.shape(theirs)) - theirs).max()
        allowed = max(tolerance, self.model.tolerance) * max(1, np.abs(theirs).max())
        require(error <= allowed, f"{what} differs by {error:.3g}")

    def decisions(self, predictions: Any) -> Any:
        return predictions.argmax(axis=1) if predictions.shape[1] > 1 else (predictions[:, 0] > self.cutoff) * 1

    def changed(self, row: int, changes: Any) -> Any:
        """One row of the table after a counterfactual's changes. A category is set by its label."""
        table = self.table.iloc[[row]].astype(dict.fromkeys(self.table.select_dtypes("number"), float))
        for change in changes:
            require(change["feature"] < table.shape[1], "the offset changed")
            name = table.columns[change["feature"]]
            value = change["to_text"] if table[name].dtype == "category" else change["to"]
            is_flag = set(self.table[name].dropna()) == {0, 1}
            require(not is_flag or value in (0, 1), f"the flag {name} became {value}")
            table[name] = pd.Series([value], table.index, dtype=table[name].dtype)
        return table

    def own_metrics(self) -> dict[str, float]:
        labels, scores = self.test.labels, self.predictions.squeeze().astype(float)
        weighted = {"sample_weight": self.test.weights}
        if self.test.source.task == "survival":
            return {"concordance": concordance(labels, scores)}
        if self.classes is None:
            scorers = {"mse": metrics.mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
            return {name: scorer(labels, scores, **weighted) for name, scorer in scorers.items()}
        return {
            "auc": metrics.roc_auc_score(labels, scores, multi_class="ovr", **weighted),
            "accuracy": metrics.accuracy_score(labels, self.classes[self.decisions(self.predictions)], **weighted),
            "log_loss": metrics.log_loss(labels, scores, **weighted),
        }

    def main_feature(self) -> str:
        """The numeric column with the most distinct values, or the first column if none is numeric."""
        counts = self.table.select_dtypes("number").nunique()
        return str(counts.idxmax() if len(counts) else self.table.columns[0])

    def predict(self) -> None:
        self.agree("prediction", self.ask("predict")["prediction"], self.predictions)

    def shap(self) -> None:
        rows = ["--rows", f"0-{SHAP_ROWS - 1}"]
        ours = self.ask("shap", *rows, *self.against)
        values = np.array(ours["values"])
        predicted = self.ask("predict", *rows)
        total = np.array(
            predicted.get("raw", predicted["prediction"])
        )  # An average of calibrated models has no margin.
        self.agree("the sum", values.sum(axis=2) + ours["base_value"], total)
        if self.model.shap and self.uses_covers:
            self.agree("values", values[:, :, : self.table.shape[1]], self.model.shap(self.table[:SHAP_ROWS]))

    def quality(self) -> None:
        ours = self.ask("quality", *self.weighing)["metrics"]
        for name, theirs in self.own_metrics().items():
            self.agree(name, ours[name], theirs, 1e-3 if name == "auc" else 0)  # Rounding makes and breaks ties.

    def importance(self) -> None:
        name, theirs = next(iter(self.own_metrics().items()))
        ours = self.ask("importance", "--metric", name, "--repeats", 2, *self.weighing)
        self.agree("baseline", ours["baseline"], theirs, 1e-3)
        require(max(self.ask("importance", "--repeats", 2)["mean"]) > 0, "no feature matters by the default metric")

    def effects(self) -> None:
        feature = self.main_feature()
        ours = self.ask("effects", "--feature", feature, "--points", 5)
        theirs = [self.model.predict(self.table.assign(**{feature: x}), self.test.offsets) for x in ours["grid"]]
        self.agree("partial dependence", ours["values"], np.mean(theirs, axis=1, dtype=float).T)
        for name in {feature, *self.table.select_dtypes("category").columns[:1]}:
            require(np.isfinite(self.ask("effects", "--feature", name, "--method", "ale")["values"]).all(), "no ALE")

    def lime(self) -> None:
        for row, ours in enumerate(self.cases("lime", "--samples", 1000)):
            self.agree("prediction", ours["prediction"], self.predictions[row, self.predictions[row].argmax()])

    def counterfactual(self) -> None:
        results = self.cases("counterfactual", *self.deciding)
        require(self.is_constant or any(ours["status"] == "found" for ours in results), "none was found")
        for row, ours in enumerate(results):
            if ours["status"] != "found":
                continue
            offsets = None if self.test.offsets is None else self.test.offsets[[row]]
            after = self.decisions(self.model.predict(self.changed(row, ours["changes"]), offsets))[0]
            require(after != self.decisions(self.predictions)[row], f"row {row}'s does not turn the library's decision")

    def anchor(self) -> None:
        for row, ours in enumerate(self.cases("anchor", *self.deciding)):
            require(ours["class"] == self.decisions(self.predictions)[row], f"row {row} has another class")

    def reasons(self) -> None:
        """The first reason is the feature whose SHAP value pushes furthest towards the adverse class."""
        adverse = "higher" if self.classes is None else self.classes[0]
        sign = -1 if self.classes is not None and len(self.classes) == 2 else 1
        explained = self.ask("shap", "--rows", f"0-{CASES - 1}", *self.against)
        for row, ours in enumerate(self.cases("reasons", "--adverse", adverse, *self.against)):
            pushes = sign * np.array(explained["values"][row][0])
            if self.model.is_estimated:
                errors = np.array(explained["standard_errors"][row][0] if "standard_errors" in explained else 0)
                pushes = np.where(pushes > DECIDING_ERRORS * errors, pushes, 0)
            if ours["reasons"]:
                leader = explained["features"][pushes.argmax()]
                require(ours["reasons"][0]["code"] == leader, f"row {row}'s first reason is not {leader}")
            else:
                require(pushes.max() <= 0, f"row {row} has no reasons")

    def report(self) -> None:
        page = self.data.with_name("report.html")
        self.run("report", "--out", page, "--rows", 0, "--threads", 1, *self.weighing)
        for name in self.own_metrics():
            require(f"<th>{name}" in page.read_text(), f"it lacks {name}")


CHECKS = [
    "predict",
    "shap",
    "quality",
    "importance",
    "effects",
    "lime",
    "counterfactual",
    "anchor",
    "reasons",
    "report",
]


def complaints(program: Path, sample: Sample, library: str, checks: list[str]) -> list[str] | None:
    """Trains on two thirds of the rows and checks on the others. None if the library has no model for the task."""
    split = len(sample.labels) * 2 // 3
    classes = np.unique(sample.labels) if sample.source.task == "classes" else None
    with tempfile.TemporaryDirectory() as folder:
        with quiet():
            model = TRAINERS[library](sample.rows(slice(split)), Path(folder))
        if model is None:
            return None
        trial = Trial(program, model, sample.rows(slice(split, None)), classes)
        found = []
        for check in checks:
            try:
                getattr(trial, check)()
            except (AssertionError, KeyError) as error:
                found.append(f"{check}: {error!r}")
        return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run real_data", description=__doc__)
    parser.add_argument("--rows", type=int, default=600, help="the most rows of a data set")
    parser.add_argument("--data", nargs="+", choices=[source.name for source in DATA_SETS])
    parser.add_argument("--only", nargs="+", choices=list(TRAINERS), default=list(TRAINERS))
    parser.add_argument("--commands", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--program", type=Path, default=BUILD / "explain")
    arguments = parser.parse_args()
    print_setting()
    models = failures = 0
    for source in DATA_SETS:
        if arguments.data and source.name not in arguments.data:
            continue
        sample = load(source, arguments.rows)
        for library in arguments.only:
            found = complaints(arguments.program, sample, library, arguments.commands)
            if found is None:
                continue
            models += 1
            failures += len(found)
            print(f"{source.name}, {library}:", "\n  ".join(["", *found]) if found else "agrees", flush=True)
    checks = models * len(arguments.commands)
    print(f"{checks - failures} of {checks} checks agree, on {models} models")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
