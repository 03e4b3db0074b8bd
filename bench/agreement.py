"""Trains small models with random options in the real libraries, and compares `explain` with each library's answers."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from harness import BUILD, print_setting, quiet
from random_models import TRAINERS as MODEL_TRAINERS
from random_models import Case, Dice
from random_pipelines import train_pipeline

TRAINERS = MODEL_TRAINERS | {"pipelines": train_pipeline}


def explain(command: str, case: Case, folder: Path) -> Any:
    arguments: list[Any] = [
        command,
        "--model",
        case.file,
        "--data",
        folder / "rows.csv",
        "--format",
        "json",
        *case.options,
    ]
    run = subprocess.run([BUILD / "explain", *arguments], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise AssertionError(run.stderr.strip())
    return json.loads(run.stdout)


def compare(case: Case, folder: Path) -> None:
    case.rows.to_csv(folder / "rows.csv", index=False, na_rep="NA")
    ours = explain("predict", case, folder)
    if "values" in case.answers:
        ours |= explain("shap", case, folder)
    for key, answer in case.answers.items():
        theirs = np.asarray(answer, dtype=np.float64)
        error = np.abs(np.reshape(ours[key], theirs.shape) - theirs).max()
        raw = ours.get("raw", 0)  # An average of calibrated models has no raw score.
        if not error <= case.tolerance * max(1, np.abs(theirs).max(), np.abs(raw).max()):
            raise AssertionError(f"{key} differs by {error:.3g}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run agreement", description=__doc__)
    parser.add_argument("--models", type=int, default=100, help="per library")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=list(TRAINERS))
    arguments = parser.parse_args()
    print_setting()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        for library in [arguments.only] if arguments.only else TRAINERS:
            for seed in range(arguments.first_seed, arguments.first_seed + arguments.models):
                with quiet():
                    case = TRAINERS[library](Dice(seed), Path(name))
                try:
                    compare(case, Path(name))
                    counts["agree"] += 1
                    counts["of those with SHAP values"] += "values" in case.answers
                except AssertionError as error:
                    counts["disagree"] += 1
                    print(f"{library}, seed {seed}: {error}\n  {case.settings} {case.options}")
    print(", ".join(f"{counts[key]} {key}" for key in ("agree", "of those with SHAP values", "disagree")))
    return 1 if counts["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
