"""Logistic and linear regression for the reference models: with a tuned penalty, and projected onto few features."""

from collections.abc import Iterator, Sequence

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.special import cross_entropy, expit, logit

SPREADS = np.geomspace(0.25, 16, 12)
"""The penalties tried, as the standard deviation that each expects of the log odds."""
_LINEAR_SPREADS = np.geomspace(0.05, 50, 25)
_HOPELESS = 12.0
"""In log likelihood behind the best so far. Weaker penalties would only be worse."""
_NEARLY_FREE = 1e-3

_ROWS_AT_ONCE = 2048
"""A taller table's curvature is summed block by block, in single precision."""
_SLOW = 0.01
"""A step that promises over this share of what the one before did calls for a new curvature."""


def newton(
    design: Floats,
    targets: Floats,
    penalties: Floats,
    start: Floats,
    near: Floats | None = None,
    precision: type = np.float64,
) -> Floats:
    """The weights that minimise cross-entropy plus half of each penalty times its weight's square.

    `near` is the curvature close to the start. The gradients are exact, so it only decides how soon they vanish.
    """

    def loss(margins: Floats, weights: Floats) -> float:
        return float(cross_entropy(margins, targets).sum() + penalties @ weights**2 / 2)

    weights, margins, promised, diagonal = start, design @ start, np.inf, np.diag(penalties + 1e-10)
    for _ in range(100):
        fitted = expit(margins)
        gradient = (targets - fitted) @ design - penalties * weights
        is_fresh, near = near is None, curvature(design, fitted, precision) if near is None else near
        step = np.linalg.solve(near + diagonal, gradient)
        if (promise := step @ gradient) < (1e-6 if is_fresh else 1e-8):
            return weights + step
        is_slow, promised, moves = promise > _SLOW * promised and not is_fresh, promise, design @ step
        near = None if is_slow else near
        # A step that moves no margin by 1 lowers the loss, as curvature then changes by less than e.
        if np.abs(moves).max() > 1:
            near, before = None, loss(margins, weights)
            while loss(margins + moves, weights + step) > before + 1e-9:
                step, moves = step / 2, moves / 2
        weights, margins = weights + step, margins + moves
    return weights


def curvature(design: Floats, fitted: Floats, precision: type = np.float64) -> Floats:
    roots, total = np.sqrt(fitted * (1 - fitted))[:, None], np.zeros((design.shape[1],) * 2)
    for start in range(0, len(design), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        weighted = np.multiply(design[some], roots[some], dtype=precision)
        total += weighted.T @ weighted
    return total


def tuned_ridge(rows: Floats, labels: Flags, folds: Ints, scalings: Sequence[Floats]) -> Floats:
    """The intercept, then a weight for each centred column. A column with a larger scaling is penalised less.

    The fits of every scaling and penalty are averaged by their cross-validated likelihood, which is steadier
    than taking the best.
    """
    order, fits = np.argsort(folds, kind="stable"), list[tuple[float, Floats]]()
    edges = np.r_[0, np.unique(folds, return_counts=True)[1].cumsum()]
    parts, targets = list(map(slice, edges[:-1], edges[1:])), labels[order].astype(np.float64)
    design = np.ones((len(rows), 1 + rows.shape[1]))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        design[start : start + _ROWS_AT_ONCE, 1:] = rows[order[start : start + _ROWS_AT_ONCE]]
    variances = np.einsum("rc,rc->c", rows, rows) / len(rows)
    for scaling in scalings:
        unit = max(1, variances @ scaling**2)
        if rows.shape[1] <= len(rows):
            fits += _path(design, targets, parts, np.r_[0, unit / scaling**2])
            continue
        # The penalty is the same in any rotation, and a wide table's weights lie in the span of its rows.
        axes = scaling[:, None] * np.linalg.qr((design[:, 1:] * scaling).T)[0]
        rotated = np.column_stack([design[:, 0], design[:, 1:] @ axes])
        path = _path(rotated, targets, parts, np.r_[0, np.full(len(rows), unit)])
        fits += [(loss, np.r_[weights[0], axes @ weights[1:]]) for loss, weights in path]
    losses = np.array([loss for loss, _ in fits])
    return np.average([weights for _, weights in fits], axis=0, weights=np.exp(losses.min() - losses))


def _path(
    design: Floats, targets: Floats, parts: list[slice], penalties: Floats
) -> Iterator[tuple[float, Floats]]:
    """Each spread's held-out loss and weights. `penalties` are for a spread of 1."""
    weights, best, near = np.r_[logit(targets.mean()), np.zeros(design.shape[1] - 1)], np.inf, None
    precision = np.float32 if len(design) > _ROWS_AT_ONCE else np.float64
    for spread in SPREADS:
        weights = newton(design, targets, own := penalties / spread**2, weights, near, precision)
        margins = design @ weights
        fitted = expit(margins)
        curvatures = [curvature(design[part], fitted[part], precision) for part in parts]
        near, loss = np.sum(curvatures, axis=0), 0.0
        whole = near + np.diag(own + 1e-10)
        # Each fold is scored by one Newton step from the whole fit toward the fit without that fold.
        for part, of_part in zip(parts, curvatures, strict=True):
            step = np.linalg.solve(whole - of_part, (targets[part] - fitted[part]) @ design[part])
            loss += cross_entropy(margins[part] - design[part] @ step, targets[part]).sum()
        yield loss, weights
        if loss > (best := min(best, loss)) + _HOPELESS:
            return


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
        basis, novel, slopes = np.linalg.qr(design * root)[0], rows * root, (targets - fitted) @ rows
        novel -= ((novel.T @ basis) @ basis.T).T
        alone = slopes**2 / (np.einsum("rc,rc->c", novel, novel) + _NEARLY_FREE)
        gains = [
            alone[block[0]] if len(block) == 1 else _gain(novel[:, block], slopes[block]) for block in waiting
        ]
        chosen += waiting.pop(int(np.round(gains, 9).argmax()))


def _gain(novel: Floats, slopes: Floats) -> float:
    return float(slopes @ np.linalg.solve(novel.T @ novel + _NEARLY_FREE * np.eye(len(slopes)), slopes))
