"""Which subset of a finished path to keep."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.search.protocol import SearchPath
from fsmetrics.scoring.ranks import TIE

STOPS = {"best": "The best inner score", "one-se": "The fewest features within one standard error"}


def keep_within_one_error(path: SearchPath, fold_scores: Floats) -> None:
    """`fold_scores` are the best subset's, one for each inner fold; NaN where the metric is undefined."""
    known = fold_scores[~np.isnan(fold_scores)]
    error = known.std(ddof=1) / np.sqrt(len(known)) if len(known) > 1 else 0
    near = [n for n, step in enumerate(path.steps) if path.merit(step) >= path.best - error - TIE]
    path.kept = 1 + min(near, key=lambda n: (len(path.steps[n].columns), -path.merit(path.steps[n])))
