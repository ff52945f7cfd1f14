"""The metrics of a mark, in one pass over each model's predictions."""

import math
from collections.abc import Sequence

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain
from fsmetrics.scoring.of_numbers import FLAT, ranks_within

NAMES = ("rmse", "mae", "r2", "pearson", "spearman")


class MarkCriteria:
    """Scores the inner folds' predictions by these pairs of a metric's name and an averaging."""

    def __init__(self, labels: Sequence[Floats], criteria: Sequence[tuple[str, str]]) -> None:
        self.places = np.array([NAMES.index(name) for name, _ in criteria])
        self.pools = np.array([averaging == "micro" for _, averaging in criteria])
        self.folds, self.pooled = list(map(_Scorer, labels)), _Scorer(np.concatenate(labels))

    def scores(self, folds: Sequence[Floats], asked: Flags) -> Floats:
        """Models by the first criteria, as `asked` is."""
        places, pools = self.places[: asked.shape[1]], self.pools[: asked.shape[1]]
        ranked, scores = asked & (places == NAMES.index("spearman")), np.zeros(asked.shape)
        if not pools.all():
            wants_ranks = ranked[:, ~pools].any(axis=1)
            each = [scorer.scores(own, wants_ranks) for scorer, own in zip(self.folds, folds, strict=True)]
            scores = sum(each[1:], each[0])[:, places] / len(folds)
        if len(among := np.flatnonzero(asked[:, pools].any(axis=1))):
            whole = np.concatenate([own[among] for own in folds], axis=1)
            found = self.pooled.scores(whole, ranked[among][:, pools].any(axis=1))
            scores[among[:, None], pools] = found[:, places[pools]]
        return scores


class _Scorer:
    """For one set of rows, whose labels vary."""

    def __init__(self, labels: Floats) -> None:
        self.labels, self.mean, self.variance = plain(labels, np.float64), labels.mean(), labels.var()
        self.ranks = ranks_within(labels[None])[0] - len(labels) / 2
        self.rank_variance = self.ranks.var()

    def scores(self, numbers: Floats, wants_ranks: Flags) -> Floats:
        """Models by NAMES. Spearman's rho needs a sort, so only the models that want it get it."""
        numbers, scores = plain(numbers, np.float64), np.zeros((len(numbers), len(NAMES)))
        among = np.flatnonzero(wants_ranks)
        order = plain(numbers[among].argsort(axis=1), np.int64)
        _score(numbers, self.labels, self.mean, self.variance, scores)
        _spearman(numbers, plain(among, np.int64), order, self.ranks, self.rank_variance, scores)
        return scores


@entry
def _score(numbers: Floats, labels: Floats, mean: float, variance: float, scores: Floats) -> None:
    count = len(labels)
    for model in range(len(numbers)):
        squares = sizes = total = own = shared = 0.0
        for row in range(count):
            error, shifted = numbers[model, row] - labels[row], numbers[model, row] - numbers[model, 0]
            squares += error * error
            sizes += abs(error)
            total += shifted
            own += shifted * shifted
            shared += shifted * (labels[row] - mean)
        own = own / count - (total / count) ** 2
        scores[model, 0] = math.sqrt(squares / count)
        scores[model, 1] = sizes / count
        scores[model, 2] = 1 - squares / count / variance
        if own > FLAT * variance:
            scores[model, 3] = shared / count / math.sqrt(own * variance)


@entry
def _spearman(
    numbers: Floats, among: Ints, order: Ints, ranks: Floats, variance: float, scores: Floats
) -> None:
    """Invariant: `tied` sums the labels' ranks over the run of equal predictions that began at `start`."""
    count = len(ranks)
    for number in range(len(among)):
        model, start, tied, own, shared = among[number], 0, 0.0, 0.0, 0.0
        for end in range(1, count + 1):
            row = order[number, end - 1]
            tied += ranks[row]
            if end == count or numbers[model, order[number, end]] != numbers[model, row]:
                rank = (start + end - count) / 2
                own += rank * rank * (end - start)
                shared += rank * tied
                start, tied = end, 0.0
        if own > 0:
            scores[model, 4] = shared / math.sqrt(own * count * variance)
