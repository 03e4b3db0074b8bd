"""Writes a fitted scikit-learn model, with all the steps around it, as a JSON file that limpid opens.

From Python:   export(estimator, "model.json")
As a command:  python export_sklearn.py model.joblib model.json [--feature-names a,b,c] [--sparse | --no-sparse]

It takes trees, linear models and the wrappers of XGBoost, LightGBM and CatBoost, alone or inside pipelines, searches,
calibrations and transforms of the target; docs/export.md lists them. `load_pipeline` opens every file, and
`load_model` those of bare trees. The work is done by the package limpid_export, which must lie beside this script.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import joblib

# A script that is loaded by its path does not have its own folder on the search path.
if (_folder := str(Path(__file__).resolve().parent)) not in sys.path:
    sys.path.append(_folder)

from limpid_export import export

__all__ = ["export"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a joblib or pickle file; loading one runs its code, so it must be one you trust")
    parser.add_argument("out", help="the JSON file to write")
    parser.add_argument("--feature-names", type=lambda text: text.split(","), help="separated by commas")
    parser.add_argument("--sparse", action=argparse.BooleanOptionalAction, help="it was fitted on a sparse matrix")
    arguments = parser.parse_args()
    try:
        estimator = joblib.load(arguments.model)
    except Exception as error:  # Unpickling can raise anything.
        parser.exit(1, f"export_sklearn: cannot load {arguments.model} as a joblib file: {error!r}\n")
    try:
        export(estimator, arguments.out, arguments.feature_names, sparse=arguments.sparse)
    except (OSError, TypeError, ValueError) as error:
        parser.exit(1, f"export_sklearn: {error}\n")


if __name__ == "__main__":
    main()
