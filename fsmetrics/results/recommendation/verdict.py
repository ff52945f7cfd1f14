"""Which metric to use for an aim, said only as far as the evidence goes."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from fsmetrics.arrays import Flags, Ints
from fsmetrics.results.recommendation.aims import Aim, aim_of
from fsmetrics.results.recommendation.leaderboard import ALL_ROUND, Leaderboard, beats_chance
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.subsets import by_classifier
from fsmetrics.results.uncertainty.spread import (
    ROUNDING,
    Measured,
    chance_limits,
    clearly_behind,
    measured_score,
    noise,
)

Case = Literal["winner", "equal", "too-few", "unmeasured", "chance", "one-metric", "undefined"]
"""Equal: as good as each other. Too few: too few students to tell. Unmeasured: the aim's noise is unknown."""
Flaw = Literal["chance", "behind"]
"""Why a metric's AUC rules it out."""


@dataclass(frozen=True)
class Verdict:
    """The facts that a verdict's sentence is made from."""

    aim: Aim
    measure: Measured
    aucs: dict[str, float]
    margin: float
    titles: Titles
    case: Case
    quality: str
    """What `aucs` are, as it stands in a sentence."""
    leader: str | None = None
    """The best on these data, of those that compete."""
    contenders: tuple[str, ...] = ()
    """The metrics that the leader is not clearly ahead of, best first."""
    tied: tuple[str, ...] = ()
    """The contenders with exactly the leader's value."""
    equals: tuple[str, ...] = ()
    """The contenders whose AUC is shown to be within the margin of the leader's."""
    behind: tuple[str, ...] = ()
    ruled_out: dict[str, Flaw] = field(default_factory=dict)
    parts: dict[str, "Verdict"] = field(default_factory=dict)
    """By classifier, where this one is of the average of several."""

    @property
    def winner(self) -> str | None:
        return self.leader if self.case == "winner" else None

    def value(self, metric: str) -> float:
        return float(self.measure.values[self.measure.metrics.index(metric)])

    def standing(self, metric: str) -> str:
        groups = {
            "ruled out": self.ruled_out,
            "leader": [self.leader],
            "contender": self.contenders,
            "clearly behind": self.behind,
        }
        return next((name for name, members in groups.items() if metric in members), "between")

    @property
    def dissenting(self) -> dict[str, "Verdict"]:
        """The classifiers for which another metric leads, or the winner is not the same."""
        return {
            name: part
            for name, part in self.parts.items()
            if self.leader not in (part.leader, *part.tied) or part.winner != self.winner
        }

    @property
    def spared(self) -> dict[str, list[str]]:
        """By metric that is clearly behind or ruled out on average: the classifiers for which it contends."""
        classifiers = {
            metric: [name for name, part in self.parts.items() if metric in (part.leader, *part.contenders)]
            for metric in (*self.behind, *self.ruled_out)
        }
        return {metric: names for metric, names in classifiers.items() if names}


def verdict(run: Run, aim: str, margin: float | None = None) -> Verdict:
    """The run must have its bootstrap."""
    return verdicts_of(run, margin).verdict(aim)


def verdicts_of(run: Run, margin: float | None = None) -> "Verdicts":
    """A run keeps the evidence of its own margin, which every view asks."""
    if margin not in (None, run.recipe.settings.margin):
        return Verdicts(run, margin)
    if "_verdicts" not in vars(run):
        vars(run)["_verdicts"] = Verdicts(run)
    return vars(run)["_verdicts"]


class Verdicts:
    """Gives a run's verdicts, which share most of their work."""

    def __init__(self, run: Run, margin: float | None = None, may_beat_chance: bool = True) -> None:
        self.run, self.board = run, Leaderboard(run)
        self.margin = run.recipe.settings.margin if margin is None else margin
        self.beats_chance = may_beat_chance and beats_chance(self.board, ~self.board.is_reference)
        self.auc = measured_score(run, run.outcome.quality)
        self.ruled_out = self._flaws()
        self._given: dict[str, Verdict] = {}
        self.recommendations: dict[str, Any] = {}
        """By aim, once worked out."""
        parts = by_classifier(run) if len(run.classifiers) > 1 else {}
        self.parts = {name: Verdicts(part, self.margin, self.beats_chance) for name, part in parts.items()}

    def _flaws(self) -> dict[str, Flaw]:
        values, everyone = self.auc.values, np.arange(len(self.run.metrics))
        above = self.beats_chance & (values > chance_limits(self.run, self.auc))
        behind = clearly_behind(self.run, self.auc, -values, everyone, self.margin)
        return {
            name: "behind" if above[number] else "chance"
            for number, name in enumerate(self.run.metrics)
            if behind[number] or not above[number]
        }

    def verdict(self, name: str) -> Verdict:
        if name not in self._given:
            self._given[name] = self._reached(name)
        return self._given[name]

    def _reached(self, name: str) -> Verdict:
        run, aim = self.run, aim_of(self.run, name)
        measure, ruled_out = aim.measure(self.board), {} if name == ALL_ROUND else self.ruled_out
        aucs = dict(zip(run.metrics, self.auc.values.tolist(), strict=True))
        parts = {classifier: evidence.verdict(name) for classifier, evidence in self.parts.items()}
        found = Verdict(
            aim,
            measure,
            aucs,
            self.margin,
            run.titles,
            "chance",
            run.outcome.quality_title,
            ruled_out=ruled_out,
            parts=parts,
        )
        if np.isnan(measure.values).any():
            return replace(found, case="undefined")
        if competing := [number for number, metric in enumerate(run.metrics) if metric not in ruled_out]:
            found = self._placed(found, np.array(competing))
            return replace(found, case=self._case(found))
        return found

    def _placed(self, found: Verdict, competing: Ints) -> Verdict:
        run, measure = self.run, found.measure
        losses = (found.aim.sign * measure.values).round(12)
        order = competing[np.argsort(losses[competing], kind="stable")]
        leader, gaps = order[:1], losses - losses[order[0]]
        matters = self._lead_matters(found.aim, leader)
        behind = clearly_behind(run, measure, losses, competing) & matters
        # What trails the better half can't be the best, even if the leader's own place is too noisy to show it.
        close = ~((gaps > noise(run, measure, leader)) & matters) & ~behind
        widest = np.abs(self.auc.values - self.auc.values[leader]) + noise(run, self.auc, leader)

        def those(flags: Flags) -> tuple[str, ...]:
            return tuple(run.metrics[number] for number in order[1:] if flags[number])

        return replace(
            found,
            leader=run.metrics[order[0]],
            contenders=those(close),
            tied=those(gaps <= ROUNDING),
            equals=those(close & (widest <= self.margin + 2 * ROUNDING)),
            behind=those(behind)[::-1],
        )

    def _lead_matters(self, aim: Aim, leader: Ints) -> Flags:
        """Ranks blow up the smallest difference, so some score must show the lead too."""
        run, judges = self.run, aim.scores(self.run)
        matters = np.full(len(run.metrics), not judges)
        for scorer in dict.fromkeys([*judges, run.outcome.quality]):
            measure = measured_score(run, scorer)
            leads = run.metric(scorer).sign * (measure.values[leader] - measure.values)
            matters |= leads > np.maximum(noise(run, measure, leader), self.margin)
        return matters

    def _case(self, found: Verdict) -> Case:
        if len(self.run.metrics) == 1:
            return "one-metric"
        if all(self.ruled_out.get(name) == "chance" for name in (found.leader, *found.contenders) if name):
            return "chance"
        if not found.contenders:
            return "winner"
        if found.equals == found.contenders:
            return "equal"
        return "unmeasured" if np.isnan(found.measure.covariance).any() else "too-few"
