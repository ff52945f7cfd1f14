"""The step of the lasso's Newton method, by coordinate descent."""

from fsmetrics.arrays import Floats
from fsmetrics.jit import entry
from fsmetrics.kernels.simd.integers import most

_MOST_SWEEPS, _SETTLED = 500, 1e-10


@entry
def descend(hessian: Floats, gradient: Floats, penalties: Floats, weights: Floats) -> None:
    """Move the weights to the minimum of a quadratic plus each penalty times its weight's size.

    Invariant: `gradient` is the quadratic's, at the weights as they stand.
    """
    for _ in range(_MOST_SWEEPS):
        largest_gain = 0.0
        for term in range(len(weights)):
            bend = hessian[term, term] + 1e-12
            pull = bend * weights[term] - gradient[term]
            move = (most(pull - penalties[term], 0.0) - most(-pull - penalties[term], 0.0)) / bend - weights[
                term
            ]
            if move != 0:
                weights[term] += move
                largest_gain = most(largest_gain, bend * move * move)
                for other in range(len(weights)):
                    gradient[other] += move * hessian[term, other]
        if largest_gain < _SETTLED:
            return
