"""Exponentials of lanes: a power of two times a Taylor series in the small remainder."""

import math

from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.lanes import (
    Lanes,
    choose,
    greater,
    is_single,
    magnitude,
    multiply_add,
    nearest_whole,
    power_of_two,
)

_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_EXP2_SERIES = tuple(_LN2**power / math.factorial(power) for power in range(7, -1, -1))


@inlined
def expit(margins: Lanes) -> Lanes:
    """1 / (1 + exp(-margins))."""
    # The floor keeps later products clear of subnormal numbers, which are slow.
    floor, first = (-30.0, len(_EXP_SERIES) - 7) if is_single(margins) else (-200.0, 0)
    exponent = greater(0.0 - magnitude(margins), floor)
    whole = nearest_whole(exponent * (1 / _LN2))
    rest = multiply_add(whole, -_LN2, exponent)
    series = multiply_add(rest, _EXP_SERIES[first], _EXP_SERIES[first + 1])
    for term in range(first + 2, len(_EXP_SERIES)):
        series = multiply_add(series, rest, _EXP_SERIES[term])
    odds = series * power_of_two(whole)
    return choose(margins < 0.0, odds, 1.0) / (1.0 + odds)


@inlined
def exp2_single(exponent: Lanes) -> Lanes:
    """2 ** exponent in single precision, for exponents up to 0."""
    exponent = greater(exponent, -60.0)
    whole = nearest_whole(exponent)
    rest = exponent - whole
    series = multiply_add(rest, _EXP2_SERIES[0], _EXP2_SERIES[1])
    for term in range(2, len(_EXP2_SERIES)):
        series = multiply_add(series, rest, _EXP2_SERIES[term])
    return series * power_of_two(whole)
