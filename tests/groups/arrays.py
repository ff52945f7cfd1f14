"""Made-up predictions, and their slices."""

import numpy as np
import pandas as pd

from fsmetrics.results.groups.slicing import slice_predictions
from fsmetrics.tables.grouping import cut_into_groups


def predictions(seed, rows=400, decimals=6, names="ab"):
    """The model tells the classes apart much better in group 'a'."""
    random = np.random.default_rng(seed)
    labels, column = random.random(rows) < 0.35, random.choice(list(names), rows)
    signal = np.where(column == "a", 2.0, 0.7) * labels
    return labels, (1 / (1 + np.exp(0.5 - signal - random.normal(size=rows)))).round(decimals), column


def sliced(labels, probabilities, column, students=None, **options):
    students = np.arange(len(labels)) if students is None else students
    grouping = cut_into_groups(pd.DataFrame({"g": column}), "g", students)
    options = {"permutations": 199, "draws": 50} | options
    return slice_predictions(labels, probabilities, probabilities > 0.5, students, grouping, **options)
