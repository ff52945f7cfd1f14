"""Splits and subsets for holding the compiled back end to the reference."""

import numpy as np
import pandas as pd

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.sklearn_fitter import ReferenceFitter
from fsmetrics.kernels.registry import FITTERS
from fsmetrics.kernels.split import Split

IMBALANCES = ("smote", "weights", "none")


def split_of(matrix, labels, imbalance="smote", seed=7):
    """Every fourth row is a test row."""
    test = np.arange(len(labels)) % 4 == 0
    return Split.prepare(matrix[~test], labels[~test], matrix[test], imbalance, seed)


def math_split(real_data, imbalance="smote", seed=7):
    table = pd.read_csv(real_data / "student-performance" / "student-mat.csv", sep=";")
    features = pd.get_dummies(table.drop(columns=["G1", "G2", "G3"]))
    return split_of(features.to_numpy(float), table.G3.gt(table.G3.median()).to_numpy(), imbalance, seed)


def random_split(imbalance="smote", seed=7, rows=200, cut=0.8):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(rows, 12))
    labels = matrix[:, 0] - matrix[:, 1] * matrix[:, 2] + random.normal(size=rows) > cut
    return split_of(matrix, labels, imbalance, seed)


def rare_split(minority, imbalance="smote"):
    random = np.random.default_rng(minority)
    matrix = random.normal(size=(50, 6)).round(1)
    return Split.prepare(matrix[:40], np.arange(40) < minority, matrix[40:], imbalance, 3)


def constant_split(imbalance="smote"):
    """Columns 0 and 1 are constant in the training rows, and only column 0 in the test rows."""
    random = np.random.default_rng(1)
    matrix = random.normal(size=(60, 4))
    matrix[:, 0], matrix[:45, 1] = 0.1, 3.0
    return Split.prepare(matrix[:45], matrix[:45, 2] > 0.5, matrix[45:], imbalance, 3)


def some_subsets(split, size, count):
    random = np.random.default_rng(size)
    return np.sort([random.choice(split.train.shape[1], size, replace=False) for _ in range(count)])


def siblings(split, parent):
    """The subsets of one search step."""
    return np.sort([[*parent, column] for column in range(split.train.shape[1]) if column not in parent])


def removals(parent):
    """The subsets of one backward step."""
    return np.array([np.delete(parent, place) for place in range(len(parent))])


def both_fitters(name, split, grid=None):
    grid = grid or CLASSIFIERS[name].paper_grid
    return FITTERS[name](grid, split), ReferenceFitter(CLASSIFIERS[name], grid, split)


def predict_all(fitter, subsets):
    return fitter.probabilities(np.array(subsets), np.ones((len(subsets), len(fitter.grid)), bool))
