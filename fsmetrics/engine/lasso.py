"""L1 logistic regression for the reference models, on either back end."""

from collections.abc import Iterable, Iterator

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.baselines import LASSO
from fsmetrics.engine.models.ridge import curvature
from fsmetrics.special import cross_entropy, expit, logit


def lasso_path(
    rows: Floats, labels: Flags, used: Flags, strengths: Iterable[float], backend: str
) -> Iterator[Floats]:
    """For each C, the intercept and the weights of a fit to the rows that are used."""
    weights = np.r_[logit(labels[used].mean()), np.zeros(rows.shape[1])]
    for strength in strengths:
        if backend == "compiled":
            yield (weights := _lasso(rows, labels, used, 1 / strength, weights))
        else:
            fit = LASSO({"C": strength}, 0).fit(rows[used], labels[used])
            yield np.r_[fit.intercept_, fit.coef_[0]]


def _lasso(rows: Floats, labels: Flags, used: Flags, penalty: float, weights: Floats) -> Floats:
    """Newton's method. Each step takes the columns that have a weight, or whose gradient outweighs the penalty."""
    from fsmetrics.kernels.linear.lasso import descend  # numba is slow to import

    def loss(margins: Floats, slopes: Floats) -> float:
        return float(cross_entropy(margins, labels) @ used + penalty * np.abs(slopes).sum())

    weights, margins = weights.copy(), weights[0] + rows @ weights[1:]
    before = loss(margins, weights[1:])
    for _ in range(50):
        fitted = expit(margins) * used
        residuals = fitted - (labels & used)
        gradient = np.r_[residuals.sum(), residuals @ rows]
        free = np.r_[0, 1 + np.flatnonzero((weights[1:] != 0) | (np.abs(gradient[1:]) > penalty))]
        design, moved = np.vstack([np.ones(len(rows)), rows.T[free[1:] - 1]]).T, weights[free]
        descend(curvature(design, fitted), gradient[free], penalty * (free > 0), moved)
        while (after := loss(margins := design @ moved, moved[1:])) > before + 1e-7:
            moved = (moved + weights[free]) / 2
        weights[free] = moved
        if before - after < 1e-3:  # the next step would gain about the square of that
            break
        before = after
    return weights
