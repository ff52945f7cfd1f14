"""Each metric's answers with their spread: across repeats, and by the bootstrap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.run import Run

NORMAL_95 = 1.96
SPREAD_EXPLAINED = (
    "A whisker is a 95% interval from a paired bootstrap over students: it covers which students were tested, "
    "but not which were trained on, since no model is refitted. The ticks are the repeats: they cover the luck "
    "of the folds and of SMOTE, but always on these same students. Neither covers another school or year."
)


@dataclass(frozen=True)
class Measured:
    """One quantity for each selection metric."""

    metrics: list[str]
    repeats: Floats
    """Repeats by metrics."""
    draws: Floats | None = None
    """Bootstrap draws by metrics; None where resampling says nothing."""
    bounds: tuple[float, float] = (0, np.inf)

    @property
    def values(self) -> Floats:
        return self.repeats.mean(axis=0)

    def table(self, name: str) -> pd.DataFrame:
        columns = {"metric": self.metrics, name: self.values}
        if self.draws is not None:
            margin = NORMAL_95 * self.draws.std(axis=0, ddof=1, dtype=np.float64)
            columns |= {
                "low": (self.values - margin).clip(*self.bounds),
                "high": (self.values + margin).clip(*self.bounds),
            }
        if len(self.repeats) > 1:
            columns |= {"lowest_repeat": self.repeats.min(axis=0), "highest_repeat": self.repeats.max(axis=0)}
        return pd.DataFrame(columns)


def measured(run: Run, quantity: str) -> Measured:
    """`quantity` is a column of the summary."""
    by_key = run.answers[quantity].to_numpy().reshape(run.arrays.scores.shape[:4])
    bounds = {"mean_rank": (0, len(run.metrics) - 1), "n_features": (0, np.inf)}.get(quantity, (0, 1))
    return Measured(
        run.metrics, by_key.mean(axis=(1, 2)), _usable(getattr(run.resamples, quantity, None)), bounds
    )


def measured_cal(run: Run, window: int) -> Measured:
    """The bootstrap was drawn at the run's own window, and holds for no other."""
    if window == run.spec.settings.window:
        return measured(run, "cal")
    return Measured(run.metrics, run.cal(window).mean(axis=(1, 2)))


def measured_score(run: Run, judge: str) -> Measured:
    position = run.metrics.index(judge)
    draws = None if run.resamples is None else run.resamples.score[..., position]
    return Measured(
        run.metrics, run.arrays.scores[..., position].mean(axis=(1, 2)), _usable(draws), (-np.inf, np.inf)
    )


def _usable(draws: Floats | None) -> Floats | None:
    """Averaged over classifiers and averagings, without the draws that left the quantity undefined."""
    if draws is None:
        return None
    means = draws.mean(axis=(1, 2))
    defined = means[np.isfinite(means).all(axis=1)]
    return defined if 2 * len(defined) > len(means) else None
