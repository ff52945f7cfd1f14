"""What a paper reports of one model's predictions for unseen rows: calibration, curves and net benefit."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.scoring.decision_rule import positives_reached
from fsmetrics.scoring.resampled import NORMAL_95
from fsmetrics.scoring.score import Score
from fsmetrics.special import expit, logit

MEASURES = {
    "observed_expected": "Observed over expected",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "brier": "Brier score",
}
THRESHOLDS = np.arange(1, 100) / 100
_FLOOR, _POINTS, _FOR_FOUR_KNOTS = 1e-6, 50, 100


@dataclass(frozen=True)
class Validation:
    """It holds no row. A measure or a curve that the rows leave undefined is absent."""

    scores: dict[str, Score]
    curves: dict[str, dict[str, list[float]]]

    @classmethod
    def of(
        cls,
        labels: Labels,
        numbers: Floats,
        students: Ints,
        is_cross_validated: bool,
        with_curves: bool = True,
    ) -> "Validation":
        """`numbers` is repeats by rows: probabilities, or for other outcomes the predicted numbers."""
        rows, scores, curves = _Rows(labels, students, is_cross_validated), {}, {}
        if np.ptp(1.0 * labels) == 0 or students.max() < 2:
            return cls({}, {})
        for name in MEASURES if rows.is_binary else ("calibration_intercept", "calibration_slope"):
            with suppress(ArithmeticError, np.linalg.LinAlgError):
                ends = rows.pooled([getattr(rows, name)(own) for own in numbers])
                scores[name] = Score(*(np.exp(ends) if name == "observed_expected" else ends).tolist())
        if not with_curves:
            return cls(scores, {})
        with suppress(ArithmeticError, np.linalg.LinAlgError):
            curves["calibration"] = rows.smoothed(numbers)
        if rows.is_binary:
            curves |= {
                "discrimination": _discrimination(labels, numbers),
                "decision": _decision(labels, numbers),
            }
        return cls(scores, {name: table.to_dict("list") for name, table in curves.items()})

    def curve(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(self.curves[name])


@dataclass(frozen=True)
class _Rows:
    """Each measure gives its estimate and its variance, which is robust to a student's rows being alike."""

    labels: Labels
    students: Ints
    is_cross_validated: bool

    @property
    def is_binary(self) -> bool:
        return self.labels.dtype == bool

    def pooled(self, repeats: list[tuple[Floats, Floats]]) -> Floats:
        """The estimate and its interval. The choice of folds adds variance, as it does to a run's other scores."""
        values, variances = np.swapaxes(repeats, 0, 1)
        variance = variances.mean(axis=0)
        variance = variance + (
            values.var(axis=0, ddof=1) if len(values) > 1 else variance * self.is_cross_validated
        )
        return values.mean(axis=0) + np.multiply.outer([0, -1, 1], NORMAL_95 * np.sqrt(variance.clip(min=0)))

    def observed_expected(self, risks: Floats) -> tuple[Floats, Floats]:
        """Its logarithm."""
        if not risks.any():
            raise ArithmeticError
        influence = self.labels / self.labels.sum() - risks / risks.sum()
        return np.log(self.labels.sum() / risks.sum()), self._covariance(influence[:, None])[0, 0]

    def brier(self, risks: Floats) -> tuple[Floats, Floats]:
        errors = (risks - self.labels) ** 2
        return errors.mean(), self._covariance((errors - errors.mean())[:, None] / len(errors))[0, 0]

    def calibration_intercept(self, numbers: Floats) -> tuple[Floats, Floats]:
        weights, covariance = self._regression(np.ones((len(numbers), 1)), self._linked(numbers))
        return weights[0], covariance[0, 0]

    def calibration_slope(self, numbers: Floats) -> tuple[Floats, Floats]:
        values = self._linked(numbers)
        if np.ptp(values) < 1e-9:
            raise ArithmeticError
        weights, covariance = self._regression(
            np.column_stack([np.ones(len(values)), values - values.mean()])
        )
        return weights[1], covariance[1, 1]

    def smoothed(self, numbers: Floats) -> pd.DataFrame:
        """A regression of the label on a restricted cubic spline of the prediction."""
        least, most = np.quantile(numbers, [0.01, 0.99])
        values, grid = self._linked(numbers), np.linspace(least, most, _POINTS)
        is_ample = min(self.labels.sum(), (~self.labels).sum()) if self.is_binary else len(self.labels) / 2
        shares = [0.05, 0.35, 0.65, 0.95] if is_ample >= _FOR_FOUR_KNOTS else [0.1, 0.5, 0.9]
        if len(knots := np.unique(np.quantile(values, shares, method="nearest"))) < 2:
            raise ArithmeticError
        at, repeats = _spline(self._linked(grid), knots), []
        for own in values:
            weights, covariance = self._regression(_spline(own, knots))
            repeats.append((at @ weights, ((at @ covariance) * at).sum(axis=1)))
        observed, low, high = expit(self.pooled(repeats)) if self.is_binary else self.pooled(repeats)
        return pd.DataFrame({"predicted": grid, "observed": observed, "low": low, "high": high})

    def _linked(self, numbers: Floats) -> Floats:
        return logit(numbers.clip(_FLOOR, 1 - _FLOOR)) if self.is_binary else numbers

    def _regression(self, design: Floats, offset: Floats | float = 0) -> tuple[Floats, Floats]:
        """Logistic or linear, without a penalty. Separated classes have no such fit."""
        weights = np.zeros(design.shape[1])
        for _ in range(60):
            fitted = expit(design @ weights + offset) if self.is_binary else design @ weights + offset
            inverse = np.linalg.inv((design.T * (fitted * (1 - fitted) if self.is_binary else 1)) @ design)
            step = inverse @ ((errors := self.labels - fitted) @ design)
            move = np.sqrt(np.mean((design @ step) ** 2))
            weights += step / max(1, move / 2) if self.is_binary else step
            if move < 1e-9 * max(1, self.labels.std()):
                return weights, inverse @ self._covariance(design * errors[:, None]) @ inverse
        raise ArithmeticError

    def _covariance(self, influences: Floats) -> Floats:
        totals = np.array([np.bincount(self.students, own) for own in influences.T])
        return totals @ totals.T * totals.shape[1] / (totals.shape[1] - 1)


def _spline(values: Floats, knots: Floats) -> Floats:
    """With a constant and a straight line, which is all that it is beyond the outer knots."""
    values, knots = ((own - knots[0]) / np.ptp(knots) for own in (values, knots))
    cubes = (values[:, None] - knots).clip(min=0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(values)), values, bends[:, :-1] - bends[:, -1:]])


def _discrimination(labels: Flags, risks: Floats) -> pd.DataFrame:
    """From flagging the highest row to flagging all."""
    flagged = np.unique(np.linspace(1, len(labels), 4 * _POINTS).round())
    found = np.mean([positives_reached(labels, own, flagged) for own in risks], axis=0)
    return pd.DataFrame(
        {
            "predicted_rate": flagged / len(labels),
            "false_positive_rate": (flagged - found) / (~labels).sum(),
            "recall": found / labels.sum(),
            "precision": found / flagged,
        }
    )


def _decision(labels: Flags, risks: Floats) -> pd.DataFrame:
    """Net benefit (Vickers and Elkin, 2006). Flagging none has 0."""
    found, alarms = (
        (own.size - np.sort(own, axis=None).searchsorted(THRESHOLDS)) / risks.size
        for own in (risks[:, labels], risks[:, ~labels])
    )
    odds, rate = THRESHOLDS / (1 - THRESHOLDS), labels.mean()
    return pd.DataFrame(
        {"threshold": THRESHOLDS, "net_benefit": found - odds * alarms, "flag_all": rate - odds * (1 - rate)}
    )
