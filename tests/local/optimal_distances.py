"""Prints the least counterfactual distances that test_counterfactual.cpp compares the default search with.

For each listed test row of the reference forest, the integer program of bench/ finds the nearest point on the other
side of 0.5, in median absolute deviations. That is an infimum, since a rising value must pass a threshold by a little.
It shares no code with limpid. It needs SciPy 1.9 or later, and about a minute: python3 tests/local/optimal_distances.py
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from integer_program import IntegerProgram
from plain_trees import Columns, read_forest

FOLDER = Path(__file__).resolve().parents[2] / "examples/data/tumours"
ROWS = [10, 2, 4, 3, 17, 18, 6, 0]


def read_features(name: str) -> Any:
    return np.loadtxt(FOLDER / name, delimiter=",", skiprows=1)[:, :-1]


def main() -> None:
    train, test = read_features("train.csv"), read_features("test.csv")
    spreads = np.median(np.abs(train - np.median(train, axis=0)), axis=0)
    program = IntegerProgram(read_forest(FOLDER / "forest.json"), Columns(spreads))
    for row in ROWS:
        _, distance = program.least_distance(test[row])
        print(f"{{.row = {row}, .distance = {distance:.3f}}},", flush=True)


if __name__ == "__main__":
    main()
