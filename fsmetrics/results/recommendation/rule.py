"""One row of the leaderboard for the user's aim, and how well it can be expected to do."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.baselines import STEADIEST
from fsmetrics.results.baseline_models import BASE_RATE
from fsmetrics.results.recommendation.aims import Aim, aim_of
from fsmetrics.results.recommendation.leaderboard import (
    ACCURATE,
    ALL_ROUND,
    Leaderboard,
    ModelRow,
    beats_chance,
    left_out_of_best,
)
from fsmetrics.results.recommendation.verdict import Verdict, Verdicts
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import (
    ROUNDING,
    chance_limits,
    critical_value,
    noise,
    noise_between,
    rarer_students,
)
from fsmetrics.scoring.metrics import COST

Ground = Literal["leads", "fewest-features", "beats-the-searches", "steadiest", "beats-the-steadiest"]
STEADY_AIMS = (ACCURATE, COST)
"""True probabilities serve both best, so both start from the steadiest model."""
FEWEST_OF_A_CLASS = 10
"""With fewer students of the rarer class, no model is recommended."""


class ExpectedScore(NamedTuple):
    """On new students like these, with a 95% interval. NaN for a metric of the user's own."""

    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Recommendation:
    """The facts that its reason is made from."""

    aim: Aim
    row: ModelRow
    ground: Ground
    leader: ModelRow
    """The best of the searched models that compete."""
    value: float
    leader_value: float
    n_features: float
    leader_features: float
    tied: int
    """How many other competing choices have exactly the leader's value."""
    competing: int
    choices: int
    most_lost: float | None
    """The upper 95% limit of the AUC that it loses to any contender; None if there is no contender."""
    margin: float
    skill: float
    runs_ahead: ModelRow | None

    @property
    def is_steady(self) -> bool:
        return self.ground in ("steadiest", "beats-the-steadiest")

    """The best baseline or rival, if it is ahead of the leader by the aim but not clearly."""


class _Pick(NamedTuple):
    row: int
    ground: Ground
    leader: int
    competing: Ints
    contenders: Ints
    ahead: Ints
    """The baselines and rivals that are better than the leader, best first."""


class _Rule:
    """The rule of recommending. The bootstrap applies it again to each draw, with the whole run's noise."""

    def __init__(self, evidence: Verdicts, name: str, found: Verdict) -> None:
        run, board = evidence.run, evidence.board
        self.aim, self.margin, self.needs_auc = aim_of(run, name), evidence.margin, name != ALL_ROUND
        self.measure, self.auc = self.aim.of_rows(board), board.auc
        if np.isnan(self.measure.values[board.is_choice]).any():
            self.aim, self.measure = aim_of(run, ALL_ROUND), board.overall_rank
        self.noise, self.auc_noise = noise_between(run, self.measure), noise_between(run, self.auc)
        self.limits, self.sizes = chance_limits(run, self.auc), board.n_features.values
        self.choices = _preferring(board.is_choice, self.needs_auc | _in_good_standing(board, found))
        is_model = np.array([row.classifier != BASE_RATE for row in board.rows])
        is_allowed = self.needs_auc & (self.sizes <= (run.recipe.settings.max_features or np.inf))
        self.others = ~board.is_choice & is_model & (~board.is_reference | is_allowed)
        self.is_small = np.array([row.kind == "small" for row in board.rows])

    def pick(self, values: Floats, aucs: Floats) -> _Pick:
        """Whatever else speaks for a row, it gives way to one that is clearly better and ranks students as well."""
        first, losses = self._first_pick(values, aucs), self.aim.sign * values
        is_better = (losses[first.row] - losses > self.noise[first.row]) & (aucs >= aucs[first.row])
        if self.needs_auc and len(better := np.flatnonzero(is_better & (self.choices | self.others))):
            row = better[losses[better].argmin()]
            return first._replace(row=row, ground="leads" if self.choices[row] else "beats-the-searches")
        return first

    def _first_pick(self, values: Floats, aucs: Floats) -> _Pick:
        losses, above = (self.aim.sign * values).round(12), aucs > self.limits
        choices, others = _preferring(self.choices, above), self.others & above
        if self.needs_auc:
            best = int(np.where(choices | others, aucs, -np.inf).argmax())
            # The small models differ so little from size to size that noise would excuse the smallest.
            allowed = np.where(self.is_small, self.margin, np.maximum(self.auc_noise[best], self.margin))
            sound = ~(aucs[best] - aucs > allowed)
            choices, others = _preferring(choices, sound), others & sound
        order = np.lexsort((-aucs, self.sizes, losses))
        competing, rivals = order[choices[order]], order[others[order]]
        leader = competing[0]
        contenders = competing[~(losses - losses[leader] > self.noise[leader])[competing]]
        sharper = aucs - aucs[leader] > np.maximum(self.auc_noise[leader], self.margin)
        better = losses[leader] - losses > np.where(sharper, 0, self.noise[leader])
        facts = leader, competing, contenders, rivals[losses[rivals] < losses[leader]]
        if len(clear := rivals[better[rivals] | ~above[leader]]):
            return _Pick(clear[0], "beats-the-searches", *facts)
        is_equal = aucs[leader] - aucs + self.auc_noise[leader] <= self.margin + 2 * ROUNDING
        equals = np.append(leader, contenders[is_equal[contenders]])
        row = equals[self.sizes[equals].argmin()]
        return _Pick(row, "leads" if row == leader else "fewest-features", *facts)

    def picks_of_draws(self) -> Ints:
        assert self.auc.draws is not None
        values = np.broadcast_to(self.measure.values, self.auc.draws.shape)
        if self.measure.draws is not None:
            values = np.where(np.isnan(self.measure.draws), values, self.measure.draws)
        return np.array([self.pick(*draw).row for draw in zip(values, self.auc.draws, strict=True)])


class _SteadyRule(_Rule):
    """Picking the top row mostly picks noise. So it starts from the steadiest model, and leaves it only on evidence."""

    def __init__(self, evidence: Verdicts, name: str, found: Verdict) -> None:
        super().__init__(evidence, name, found)
        board, rows = evidence.board, evidence.board.rows
        is_alike = np.array([row.averaging == board.averaging for row in rows])
        self.choices = _preferring(
            self.choices & is_alike, np.array([row.metric == found.leader for row in rows])
        )
        cap = evidence.run.recipe.settings.max_features or np.inf
        self.allowed = is_alike & (board.is_choice | self.others) & (self.sizes <= cap)
        self.start = next(
            (n for n in np.flatnonzero(self.allowed) if rows[n].classifier == STEADIEST),
            np.flatnonzero(_preferring(self.allowed, self.is_small))[-1],
        )
        self.evidence = noise(evidence.run, self.measure, np.array([self.start]), 0.05 / self.allowed.sum())
        self.may_leave = beats_chance(board)

    def pick(self, values: Floats, aucs: Floats) -> _Pick:
        above, searches = aucs > self.limits, np.flatnonzero(self.choices)
        facts = searches[values[searches].argmin()], searches, searches[:0], searches[:0]
        leads = values[self.start] - values - (self.evidence if above[self.start] else 0)
        if self.may_leave and len(better := np.flatnonzero(self.allowed & above & (leads > 0))):
            return _Pick(better[leads[better].argmax()], "beats-the-steadiest", *facts)
        return _Pick(int(self.start), "steadiest", *facts)


def _preferring(rows: Flags, wanted: Flags) -> Flags:
    return rows & wanted if (rows & wanted).any() else rows


def _in_good_standing(board: Leaderboard, found: Verdict) -> Flags:
    """A recommendation must not contradict its own classifier's verdict."""
    standings = (found.parts.get(row.classifier, found).standing(row.metric) for row in board.rows)
    return np.array([standing not in ("ruled out", "clearly behind") for standing in standings])


def recommend(evidence: Verdicts, aim: str) -> tuple[Recommendation | None, dict[str, ExpectedScore], Ints]:
    """None if nothing beats chance. The scores are then what picking a model anyway would bring.

    The last part holds the row that each of the bootstrap's draws would recommend.
    """
    board, run = evidence.board, evidence.run
    # Where no search found anything, the aims have nothing to choose among, but a reference model may still serve.
    is_steady = run.record.references and (aim in STEADY_AIMS or not evidence.beats_chance)
    aim = ACCURATE if is_steady and aim not in STEADY_AIMS else aim
    rule = (_SteadyRule if is_steady else _Rule)(evidence, aim, evidence.verdict(aim))
    values, aucs = rule.measure.values, rule.auc.values
    pick, picks = rule.pick(values, aucs), rule.picks_of_draws()
    expected = {
        scorer: _expected(
            board, scorer, pick.row, board.left_out_scores(scorer)[np.arange(len(picks)), picks]
        )
        for scorer in evidence.run.reported
    }
    is_useful = evidence.beats_chance
    if is_steady:
        is_useful = (
            aucs[pick.row] > chance_limits(run, board.auc, 0.025)[pick.row] and board.skill[pick.row] > 0
        )
    if not is_useful or rarer_students(run) < FEWEST_OF_A_CLASS:
        return None, expected, picks
    others = pick.contenders[pick.contenders != pick.row]
    lost = (aucs - aucs[pick.row] + rule.auc_noise[pick.row])[others]
    recommended = Recommendation(
        aim=rule.aim,
        row=board.rows[pick.row],
        ground=pick.ground,
        leader=board.rows[pick.leader],
        value=float(values[pick.row]),
        leader_value=float(values[pick.leader]),
        n_features=float(rule.sizes[pick.row]),
        leader_features=float(rule.sizes[pick.leader]),
        tied=int((np.abs(values[pick.competing] - values[pick.leader]) <= ROUNDING).sum()) - 1,
        competing=len(pick.competing),
        choices=int(board.is_choice.sum()),
        most_lost=max(0.0, float(lost.max())) if len(lost) and np.isfinite(lost).all() else None,
        margin=evidence.margin,
        skill=float(board.skill[pick.row]),
        runs_ahead=board.rows[pick.ahead[0]] if len(pick.ahead) and board.is_choice[pick.row] else None,
    )
    return recommended, expected, picks


def smallest_within(evidence: Verdicts, row: ModelRow) -> ModelRow | None:
    """The least size that comes within the margin of this row's AUC, if it is smaller than this row."""
    board, own = evidence.board, evidence.board.rows.index(row)
    aucs, sizes, limits = board.auc.values, board.n_features.values, chance_limits(evidence.run, board.auc)
    suits = (aucs >= aucs[own] - evidence.margin) & (aucs > limits) & (board.skill > 0) & (sizes < sizes[own])
    return next((board.rows[number] for number in board.sizes.index if suits[number]), None)


def expected_of_choice(run: Run, classifier: str, averaging: str, metric: str) -> dict[str, ExpectedScore]:
    """For a row that the user picked: its own scores, but none better than picking the best row really brings."""
    board = Leaderboard(run)
    row = [row[:3] for row in board.rows].index((classifier, averaging, metric))
    expected = {}
    for scorer in run.reported:
        sign, own = (
            run.metric(scorer).sign,
            _expected(board, scorer, row, board.left_out_scores(scorer)[:, row]),
        )
        best = _expected(board, scorer, row, left_out_of_best(board, scorer))
        expected[scorer] = best if sign * best.score < sign * own.score else own
    return expected


def _expected(board: Leaderboard, scorer: str, row: int, left_out: Floats) -> ExpectedScore:
    """The mean on left-out students. It corrects for optimism, so it is never better than the row's own score."""
    scores, sign = left_out[np.isfinite(left_out)].astype(np.float64), board.run.metric(scorer).sign
    if len(scores) < 2:
        return ExpectedScore(np.nan, np.nan, np.nan)
    score = sign * min(sign * scores.mean(), sign * board.score(scorer).values[row])
    reach = critical_value(board.run) * scores.std(ddof=1)
    return ExpectedScore(
        *np.clip([score, score - reach, score + reach], *board.run.metric(scorer).bounds).tolist()
    )
