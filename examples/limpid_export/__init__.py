"""Exports fitted scikit-learn models to limpid's files. Use it through export_sklearn.py.

The exporter sends symbolic columns through the estimator. A *source* is a column of the user's table. A *column* says
how a value is made of sources, and each transformer turns a list of columns into another. A *member* is one model with
the columns that it reads and the steps on its outputs; a calibration on several folds has several.
"""

from .files import export

__all__ = ["export"]
