"""What one model's outer predictions do at any threshold, and in each outer fold. Nothing is refitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.run import Run
from fsmetrics.scoring.averaging import mean_score
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.metrics import METRICS, at_capacity
from fsmetrics.scoring.predictions import Confusion, Predictions


@dataclass(frozen=True)
class Thresholded:
    """One KEY's outer predictions, pooled over the folds, so that every score follows from the counts."""

    run: Run
    repeat: int
    classifier: str
    averaging: str
    metric: str

    @property
    def _key(self) -> tuple[int, ...]:
        run = self.run
        place = run.classifiers.index(self.classifier), run.averagings.index(self.averaging)
        return self.repeat, *place, run.metrics.index(self.metric)

    @property
    def own_threshold(self) -> float:
        """The mean over its folds."""
        return float(self.run.arrays.thresholds[self._key].mean())

    def _at(self, thresholds: Floats) -> Predictions:
        arrays, key = self.run.arrays, self._key
        predicted = np.array([decide(arrays.probabilities[key], threshold) for threshold in thresholds])
        return Predictions(
            arrays.labels, np.broadcast_to(arrays.probabilities[key], predicted.shape), predicted
        )

    def confusion(self, threshold: float) -> Confusion:
        return self._at(np.array([threshold])).confusion

    def scores(self, threshold: float) -> pd.DataFrame:
        """Every metric, with its chance level at this predicted rate."""
        pooled = self._at(np.array([threshold]))
        rate = float(pooled.predicted.mean())
        metrics = {name: at_capacity(metric, self.run.capacity_share) for name, metric in METRICS.items()}
        return pd.DataFrame(
            {
                "metric": name,
                "score": metric.scores(pooled)[0],
                "chance": metric.chance(self.run.base_rate, rate) if metric.chance else np.nan,
            }
            for name, metric in metrics.items()
        )

    def curves(self, metrics: tuple[str, ...]) -> pd.DataFrame:
        """These metrics and the predicted rate, indexed by threshold."""
        thresholds = np.linspace(0, 1, 101)
        pooled = self._at(thresholds)
        columns = {name: METRICS[name].scores(pooled) for name in metrics}
        return pd.DataFrame(
            {**columns, "predicted_rate": pooled.predicted.mean(axis=1)},
            pd.Index(thresholds, name="threshold"),
        )

    def sentence(self, threshold: float) -> str:
        tp, fp, fn, _ = (int(cell[0]) for cell in self.confusion(threshold))
        return (
            f"The model flags {tp + fp:,} of {self.run.tested_rows:,} {self.run.unit}; "
            f"{tp:,} of those {'is' if tp == 1 else 'are'} positive; {fn:,} {'is' if fn == 1 else 'are'} missed."
        )


def left_out_table(run: Run, choice: tuple[int, ...]) -> pd.DataFrame:
    """Scores are means over the repeats, which all have the same outer folds."""
    arrays, (classifier, averaging, metric) = run.arrays, choice
    key = np.s_[:, classifier, averaging, metric]
    pooled = Predictions(arrays.labels, arrays.probabilities[key], run.predicted[key])
    return pd.DataFrame(
        {
            "left_out": name,
            "rows": part.rows,
            "base_rate": part.labels.mean(),
            "predicted_rate": part.predicted.mean(),
            **{judge: np.mean(mean_score([part], METRICS[judge])) for judge in run.outcome.reported},
        }
        for name, part in zip(run.record.fold_names, pooled.by_fold(arrays.folds[0]), strict=True)
    )
