"""Which metric to use for an aim, said only as far as the evidence goes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtrit

from fsmetrics.arrays import Floats
from fsmetrics.errors import joined
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.spread import NORMAL_95, Measured, measured

RULE = (
    "A metric wins only if it leads every other by more than the noise from students and folds (a paired 95% margin). "
    "It is clearly behind if it trails the better half by more than a margin that also allows for the many comparisons."
)


@dataclass(frozen=True)
class Aim:
    title: str
    quantity: str
    """What is compared, lower being better."""
    number_format: str


AIMS = {
    "all-round": Aim("All-round", "mean rank", ".2f"),
    "calibrated": Aim("Calibrated", "CAL", ".3f"),
    "base-rate": Aim("True to the base rate", "gap to the base rate", ".1%"),
    "few-features": Aim("Few features", "number of features", ".1f"),
}


@dataclass(frozen=True)
class Verdict:
    aim: Aim
    measure: Measured
    titles: Titles
    leader: str | None
    """The best on these data; None if the quantity is undefined."""
    contenders: tuple[str, ...] = ()
    """The metrics that the leader is not clearly ahead of."""
    behind: tuple[str, ...] = ()

    @property
    def winner(self) -> str | None:
        return None if self.contenders or len(self.measure.metrics) < 2 else self.leader

    @property
    def sentence(self) -> str:
        if len(self.measure.metrics) < 2:
            return "This run has one metric, so there is nothing to choose between."
        if self.leader is None:
            return f"No clear winner: {self.aim.quantity} is undefined for this run, as its notes explain."
        lead = f"the lowest {self.aim.quantity} ({self.measure.values.min():{self.aim.number_format}})"
        text = f"{self.titles[self.leader]} is the clear winner: it has {lead}, beyond the noise."
        if self.winner is None:
            rivals = (
                joined(self.titles.of(self.contenders), "or")
                if len(self.contenders) < 5
                else f"{len(self.contenders)} others"
            )
            text = (
                f"No clear winner: {self.titles[self.leader]} has {lead}, but these data can't tell "
                f"it from {rivals}."
            )
        if self.behind:
            text += (
                f" {joined(self.titles.of(self.behind))} "
                f"{'is' if len(self.behind) == 1 else 'are'} clearly behind."
            )
        return text


def verdict(run: Run, aim: str) -> Verdict:
    """The run must have its bootstrap."""
    measure = _measure(run, aim)
    values, metrics = measure.values, np.array(measure.metrics, dtype=object)
    if np.isnan(values).any() or (measure.draws is None and aim != "few-features"):
        return Verdict(AIMS[aim], measure, run.titles, None)
    order = np.argsort(values, kind="stable")
    leader, better_half = order[:1], order[: (len(order) + 1) // 2]
    winning, trailing = NORMAL_95, ndtri(1 - 0.025 / len(metrics))
    if aim == "few-features":
        degrees = run.fold_count * run.spec.settings.repeats - 1
        winning, trailing = stdtrit(degrees, [0.975, 1 - 0.025 / len(metrics)])
    close = values - values[leader] <= winning * _error_of_lead(run, measure, leader) + 1e-12
    behind = (
        values - values[better_half].mean() > trailing * _error_of_lead(run, measure, better_half) + 1e-12
    )
    behind[better_half] = False
    contenders = tuple(metrics[n] for n in order[1:] if close[n])
    return Verdict(
        AIMS[aim],
        measure,
        run.titles,
        metrics[leader[0]],
        contenders,
        tuple(metrics[n] for n in order[::-1] if behind[n]),
    )


def _measure(run: Run, aim: str) -> Measured:
    if aim != "base-rate":
        return measured(
            run, {"all-round": "mean_rank", "calibrated": "cal", "few-features": "n_features"}[aim]
        )
    rate = measured(run, "predicted_rate")
    draws = None
    if rate.draws is not None and run.resamples is not None:
        draws = np.abs(rate.draws - run.resamples.base_rate[:, None])
    return replace(rate, repeats=np.abs(rate.repeats - run.base_rate), draws=draws)


def _error_of_lead(run: Run, measure: Measured, rivals: np.ndarray) -> Floats:
    """The standard error of each metric's difference from the mean of `rivals`."""

    def variance(samples: Floats) -> Floats:
        return (samples - samples[:, rivals].mean(axis=1, keepdims=True)).var(axis=0, ddof=1)

    if measure.draws is None:
        by_fold = run.sizes.mean(axis=(1, 2)).swapaxes(1, 2).reshape(-1, len(run.metrics))
        # Repeats reuse the same students, so only the folds count as evidence.
        return np.sqrt(variance(by_fold) / run.fold_count)
    repeats = len(measure.repeats)
    # One repeat can't show the luck of the folds, so that is taken to be as large as the luck of the students.
    return np.sqrt(
        variance(measure.draws)
        + (variance(measure.repeats) / repeats if repeats > 1 else variance(measure.draws))
    )
