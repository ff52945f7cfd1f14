"""One-feature logistic regression by Newton's method, without a penalty."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.discovery.deferred import kernel

_BINS = 256
_MOST_STEPS = 80


def fit_logistic(x: Floats, y: Floats) -> tuple[float, float, float]:
    """Intercept, slope and share of deviance explained. `x` is standardised; `y` holds both 0 and 1."""
    rate = float(y.mean())
    level = np.log(rate / (1 - rate))
    null = -2 * len(y) * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    intercept, slope = level, 0.0
    if len(x) > 4 * _BINS:
        # A fit to a histogram starts so near the answer that a pass or two over the rows will finish.
        intercept, slope, _ = _newton(*_histogram(x, y, x.min(), x.max()), level, 0.0, level, null)
    intercept, slope, deviance = _newton(x, y, np.ones(len(x)), intercept, slope, level, null)
    return intercept, slope, min(max(1 - deviance / null, 0.0), 1.0)


@kernel()
def _histogram(x: Floats, y: Floats, least: float, most: float) -> tuple[Floats, Floats, Floats]:
    xs, ys, counts = np.zeros(_BINS), np.zeros(_BINS), np.zeros(_BINS)
    scale = (_BINS - 1) / (most - least)
    for row in range(len(x)):
        at = int((x[row] - least) * scale)
        xs[at] += x[row]
        ys[at] += y[row]
        counts[at] += 1.0
    for at in range(_BINS):
        xs[at] /= max(counts[at], 1.0)
        ys[at] /= max(counts[at], 1.0)
    return xs, ys, counts


@kernel()
def _newton(
    x: Floats, y: Floats, counts: Floats, intercept: float, slope: float, level: float, null: float
) -> tuple[float, float, float]:
    # The null model is the point to fall back toward, should the start be worse than it.
    best_intercept, best_slope, best = level, 0.0, null
    for _ in range(_MOST_STEPS):
        deviance, intercept_step, slope_step, gain = _newton_step(x, y, counts, intercept, slope)
        if not deviance <= best + 1e-10 * null:
            intercept, slope = (intercept + best_intercept) / 2, (slope + best_slope) / 2
            continue
        best_intercept, best_slope, best = intercept, slope, deviance
        if not 0.0 <= gain < np.inf or deviance < 1e-10 * null:
            break
        intercept, slope = intercept + intercept_step, slope + slope_step
        # A far outlier can make the gain tiny while the slope still has a long way to go.
        if gain < 1e-7 * null and abs(slope_step) < 1e-3 * abs(slope) + 1e-6:
            return intercept, slope, deviance - gain
    return best_intercept, best_slope, best


@kernel()
def _newton_step(
    x: Floats, y: Floats, counts: Floats, intercept: float, slope: float
) -> tuple[float, float, float, float]:
    """The deviance here, the step in intercept and slope, and the fall in deviance that it promises."""
    loss, product = 0.0, 1.0
    error, error_x, weight, weight_x, weight_xx = 0.0, 0.0, 0.0, 0.0, 0.0
    for row in range(len(x)):
        logit = intercept + slope * x[row]
        odds = np.exp(-abs(logit))
        larger = 1.0 / (1.0 + odds)
        loss += counts[row] * (max(logit, 0.0) - y[row] * logit)
        # Multiplying the terms saves a logarithm per row.
        product *= 1.0 + odds
        if counts[row] != 1.0:
            loss += (counts[row] - 1.0) * np.log1p(odds)
        if product > 1e300:
            loss, product = loss + np.log(product), 1.0
        residual = counts[row] * (y[row] - 0.5 - np.copysign(larger - 0.5, logit))
        variance = counts[row] * odds * larger * larger
        error += residual
        error_x += residual * x[row]
        weight += variance
        weight_x += variance * x[row]
        weight_xx += variance * x[row] * x[row]
    centre = weight_x / weight
    slope_step = (error_x - centre * error) / (weight_xx - centre * weight_x)
    intercept_step = error / weight - centre * slope_step
    gain = error * intercept_step + error_x * slope_step
    return 2.0 * (loss + np.log(product)), intercept_step, slope_step, gain
