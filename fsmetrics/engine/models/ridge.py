"""Logistic and linear regression for the reference models: with a tuned penalty, and projected onto few features."""

from collections.abc import Iterator, Sequence

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.special import expit, logit

SPREADS = np.geomspace(0.25, 16, 12)
"""The penalties tried, as the standard deviation that each expects of the log odds."""
_LINEAR_SPREADS = np.geomspace(0.05, 50, 25)
_HOPELESS = 12.0
"""In log likelihood behind the best so far. Weaker penalties would only be worse."""
_NEARLY_FREE = 1e-3


def newton(design: Floats, targets: Floats, penalties: Floats, start: Floats) -> Floats:
    """The weights that minimise cross-entropy plus half of each penalty times its weight's square."""

    def loss(weights: Floats) -> float:
        margins = design @ weights
        return float((np.logaddexp(0, margins) - targets * margins).sum() + penalties @ weights**2 / 2)

    weights, before = start, loss(start)
    for _ in range(100):
        fitted = expit(design @ weights)
        gradient = design.T @ (targets - fitted) - penalties * weights
        step = np.linalg.solve(_curvature(design, fitted) + np.diag(penalties + 1e-10), gradient)
        if step @ gradient < 1e-6:
            return weights + step
        while (after := loss(weights + step)) > before + 1e-9:
            step /= 2
        weights, before = weights + step, after
    return weights


def _curvature(design: Floats, fitted: Floats) -> Floats:
    weighted = design * np.sqrt(fitted * (1 - fitted))[:, None]
    return weighted.T @ weighted


def tuned_ridge(rows: Floats, labels: Flags, folds: Ints, scalings: Sequence[Floats]) -> Floats:
    """The intercept, then a weight for each centred column. A column with a larger scaling is penalised less.

    The fits of every scaling and penalty are averaged by their cross-validated likelihood, which is steadier
    than taking the best.
    """
    fits = [fit for scaling in scalings for fit in _path(rows, labels, folds, scaling)]
    losses = np.array([loss for loss, _ in fits])
    return np.average([weights for _, weights in fits], axis=0, weights=np.exp(losses.min() - losses))


def _path(rows: Floats, labels: Flags, folds: Ints, scaling: Floats) -> Iterator[tuple[float, Floats]]:
    scaled = rows * scaling
    # The penalty is the same in any rotation, and a wide table's weights lie in the span of its rows.
    axes = np.linalg.qr(scaled.T)[0] if scaled.shape[1] > len(scaled) else None
    design = np.column_stack([np.ones(len(rows)), scaled if axes is None else scaled @ axes])
    parts = [(design[folds == fold], labels[folds == fold]) for fold in np.unique(folds)]
    weights, best = np.r_[logit(labels.mean()), np.zeros(design.shape[1] - 1)], np.inf
    for spread in SPREADS:
        penalties = np.r_[0, np.full(len(weights) - 1, max(1, scaled.var(axis=0).sum()) / spread**2)]
        weights = newton(design, labels.astype(np.float64), penalties, weights)
        loss = _held_out_loss(parts, penalties, weights)
        yield loss, np.r_[weights[0], scaling * (weights[1:] if axes is None else axes @ weights[1:])]
        if loss > (best := min(best, loss)) + _HOPELESS:
            return


def _held_out_loss(parts: list[tuple[Floats, Flags]], penalties: Floats, weights: Floats) -> float:
    """Each fold is scored by one Newton step from the whole fit toward the fit without that fold."""
    fitted = [expit(design @ weights) for design, _ in parts]
    curvatures = [_curvature(design, own) for (design, _), own in zip(parts, fitted, strict=True)]
    whole, loss = sum(curvatures) + np.diag(penalties + 1e-10), 0.0
    for (design, labels), own, curvature in zip(parts, fitted, curvatures, strict=True):
        margins = design @ (weights - np.linalg.solve(whole - curvature, design.T @ (labels - own)))
        loss += (np.logaddexp(0, margins) - labels * margins).sum()
    return loss


def tuned_linear_ridge(
    rows: Floats, targets: Floats, folds: Ints, scalings: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """Like `tuned_ridge`, for a standardised number. The second part holds each row's cross-validated prediction."""
    weights, held_out = [], []
    for scaling in scalings:
        scaled = rows * scaling
        penalties = max(1, scaled.var(axis=0).sum()) / _LINEAR_SPREADS**2
        own = np.empty((len(penalties), len(rows)))
        for test in (folds == fold for fold in np.unique(folds)):
            lines = _linear_path(scaled[~test], targets[~test], penalties)
            own[:, test] = lines[:, :1] + lines[:, 1:] @ scaled[test].T
        weights.append(_linear_path(scaled, targets, penalties) * np.r_[1, scaling])
        held_out.append(own)
    losses = len(rows) / 2 * np.log(np.square(np.concatenate(held_out) - targets).sum(axis=1) + 1e-12)
    shares = np.exp(losses.min() - losses)
    return shares @ np.concatenate(weights) / shares.sum(), shares @ np.concatenate(held_out) / shares.sum()


def _linear_path(rows: Floats, targets: Floats, penalties: Floats) -> Floats:
    """For each penalty, the intercept and the weights. One decomposition, of the table's shorter side, serves all."""
    means, is_wide = rows.mean(axis=0), rows.shape[1] > len(rows)
    centred, own = rows - means, targets - targets.mean()
    values, axes = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    solved = ((own if is_wide else own @ centred) @ axes / (values + penalties[:, None])) @ axes.T
    slopes = solved @ centred if is_wide else solved
    return np.column_stack([targets.mean() - slopes @ means, slopes])


def projections(
    rows: Floats,
    targets: Floats,
    forced: Sequence[int],
    blocks: Sequence[Sequence[int]],
    is_linear: bool = False,
) -> Iterator[tuple[list[int], Floats]]:
    """Ever larger models of these probabilities or numbers: their columns, and their weights with the intercept first.

    Each adds the block that would bring it closest to them, by one Newton step.
    """
    chosen, waiting, weights = (
        list(forced),
        list(map(list, blocks)),
        np.array([0.0 if is_linear else logit(targets.mean())]),
    )
    while True:
        design = np.column_stack([np.ones(len(rows)), rows[:, chosen]])
        penalties = np.r_[0, np.full(len(chosen), _NEARLY_FREE)]
        if is_linear:
            weights = np.linalg.solve(design.T @ design + np.diag(penalties), targets @ design)
        else:
            weights = newton(
                design, targets, penalties, np.r_[weights, np.zeros(len(penalties) - len(weights))]
            )
        if chosen:
            yield list(chosen), weights
        if not waiting:
            return
        fitted = design @ weights if is_linear else expit(design @ weights)
        root = 1 if is_linear else np.sqrt(fitted * (1 - fitted))[:, None]
        basis, weighted = np.linalg.qr(design * root)[0], rows * root
        novel, slopes = weighted - basis @ (basis.T @ weighted), (targets - fitted) @ rows
        alone = slopes**2 / (np.square(novel).sum(axis=0) + _NEARLY_FREE)
        gains = [
            alone[block[0]] if len(block) == 1 else _gain(novel[:, block], slopes[block]) for block in waiting
        ]
        chosen += waiting.pop(int(np.round(gains, 9).argmax()))


def _gain(novel: Floats, slopes: Floats) -> float:
    return float(slopes @ np.linalg.solve(novel.T @ novel + _NEARLY_FREE * np.eye(len(slopes)), slopes))
