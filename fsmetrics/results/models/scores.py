"""One model's scores by every built-in metric, with intervals from resampling students."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.results.bootstrap import DRAWS, FEWEST_DRAWS
from fsmetrics.results.judging import judged
from fsmetrics.results.spread import NORMAL_95
from fsmetrics.scoring.metrics import BUILT_IN_METRICS, PAPER_METRICS

JUDGES = {name: BUILT_IN_METRICS[name] for name in (*PAPER_METRICS, "auprc", "logloss", "markedness")}
_SIGNED = ("kappa", "mcc", "markedness")
_PREDICTIONS_IN_ALL, _PREDICTIONS_AT_ONCE = 10_000_000, 4_000_000


@dataclass(frozen=True)
class Score:
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, judge: str, value: float, margin: float) -> "Score":
        """Kept within what the judge can give."""
        least, most = -1 if judge in _SIGNED else 0, np.inf if judge == "logloss" else 1
        return cls(*np.clip([value, value - margin, value + margin], least, most).tolist())

    @property
    def margin(self) -> float:
        return max(self.high - self.value, self.value - self.low)

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Tested:
    """Predictions for rows that the model was not fitted to. Those of two axes are repeats by rows."""

    labels: Flags
    students: Ints
    probabilities: Floats
    predicted: Flags
    folds: Ints
    averaging: str = "micro"

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Without the judges that these labels leave undefined."""
        values, draws, scores = self._judged(None), self._draws(), {}
        for name, value, drawn in zip(JUDGES, values, draws, strict=True):
            if np.isfinite(value) and len(defined := drawn[np.isfinite(drawn)]) > 1:
                scores[name] = Score.around(name, value, NORMAL_95 * defined.std(ddof=1))
        return scores

    def _draws(self) -> Floats:
        """Judges by draws."""
        random, students = np.random.default_rng(0), int(self.students.max()) + 1
        count = int(np.clip(_PREDICTIONS_IN_ALL // self.predicted.size, FEWEST_DRAWS, DRAWS))
        at_once, batches = max(1, _PREDICTIONS_AT_ONCE // self.predicted.size), []
        for done in range(0, count, at_once):
            drawn = random.integers(students, size=(min(at_once, count - done), students))
            copies = [np.bincount(draw, minlength=students)[self.students] for draw in drawn]
            batches.append(self._judged(np.stack(copies, axis=1, dtype=np.float64)))
        return np.concatenate(batches, axis=1)

    def _judged(self, copies: Floats | None) -> Floats:
        key = np.s_[:, None, None, None]
        models = self.probabilities[key], self.predicted[key]
        scores = judged(self.labels, *models, self.folds, [self.averaging], list(JUDGES.values()), copies)
        return scores.mean(axis=0)[0, 0, 0]
