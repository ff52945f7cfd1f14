"""One-feature logistic regression by Newton's method, without a penalty."""

from math import factorial

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.discovery.deferred import kernel

_FAR, _HALVINGS = 40.0, 6
"""Beyond these log odds, the odds are lost in rounding."""
_EXP_SERIES = tuple(1 / factorial(power) for power in range(8))
"""For the exponent after its halvings. The odds are then within 1e-13."""
_TERMS_AT_ONCE = 1000
"""Each is at most 2, so their product can't overflow."""
_MOST_STEPS = 80


def fit_logistic(x: Floats, y: Floats, rate: float) -> tuple[float, float, float]:
    """Intercept, slope and share of deviance explained. `x` is standardised; `y` holds both 0 and 1, at this rate."""
    level = np.log(rate / (1 - rate))
    null = -2 * len(y) * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    # The first step from the null model needs no exponential.
    slope = np.einsum("i,i->", x, y) / (len(y) * rate * (1 - rate))
    intercept, slope, deviance = _newton(x, y, slope, level, null)
    return intercept, slope, min(max(1 - deviance / null, 0.0), 1.0)


@kernel()
def _newton(x: Floats, y: Floats, slope: float, level: float, null: float) -> tuple[float, float, float]:
    # The null model is the point to fall back toward, should the start be worse than it.
    intercept, best_intercept, best_slope, best = level, level, 0.0, null
    for _ in range(_MOST_STEPS):
        deviance, intercept_step, slope_step, gain = _newton_step(x, y, intercept, slope)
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


@kernel(fastmath={"reassoc", "contract"})
def _newton_step(x: Floats, y: Floats, intercept: float, slope: float) -> tuple[float, float, float, float]:
    """The deviance here, the step in intercept and slope, and the fall in deviance that it promises.

    The inner loop calls nothing and may reorder its sums, so that it takes several rows at once.
    """
    loss, error, error_x, weight, weight_x, weight_xx = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for start in range(0, len(x), _TERMS_AT_ONCE):
        values, labels, product = x[start : start + _TERMS_AT_ONCE], y[start : start + _TERMS_AT_ONCE], 1.0
        for row in range(len(values)):
            logit = intercept + slope * values[row]
            small, (a, b, c, d, e, f, g, h) = -min(abs(logit), _FAR) / 2**_HALVINGS, _EXP_SERIES
            square = small * small
            odds = a + b * small + (c + d * small) * square
            odds += (e + f * small + (g + h * small) * square) * (square * square)
            for _ in range(_HALVINGS):
                odds *= odds
            odds *= abs(logit) < _FAR
            larger = 1.0 / (1.0 + odds)
            loss += max(logit, 0.0) - labels[row] * logit
            product *= 1.0 + odds  # which saves a logarithm for each row
            residual = labels[row] - (larger if logit > 0 else odds * larger)
            variance = odds * larger * larger
            error += residual
            error_x += residual * values[row]
            weight += variance
            weight_x += variance * values[row]
            weight_xx += variance * values[row] * values[row]
        loss += np.log(product)
    centre = weight_x / weight
    slope_step = (error_x - centre * error) / (weight_xx - centre * weight_x)
    intercept_step = error / weight - centre * slope_step
    gain = error * intercept_step + error_x * slope_step
    return 2.0 * loss, intercept_step, slope_step, gain
