"""How one choice did on each value that was left out in turn, such as each school."""

import numpy as np
import pandas as pd

from fsmetrics.results.run import Run
from fsmetrics.scoring.averaging import mean_score
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.scoring.predictions import Predictions, decide


def left_out_table(run: Run, choice: tuple[int, ...]) -> pd.DataFrame:
    """Scores are means over the repeats, which all have the same outer folds."""
    arrays, (classifier, averaging, metric) = run.arrays, choice
    key = np.s_[:, classifier, averaging, metric]
    pooled = Predictions(arrays.labels, arrays.probabilities[key], decide(arrays.uncorrected[key]))
    return pd.DataFrame(
        {
            "left_out": name,
            "rows": part.rows,
            "base_rate": part.labels.mean(),
            "predicted_rate": part.predicted.mean(),
            **{judge: np.mean(mean_score([part], METRICS[judge])) for judge in ("auc", "rmse")},
        }
        for name, part in zip(run.record.fold_names, pooled.by_fold(arrays.folds[0]), strict=True)
    )
