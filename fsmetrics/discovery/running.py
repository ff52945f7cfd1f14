"""Running statistics: after each value, the statistic of its group so far.

Group g is `values[starts[g]:starts[g + 1]]`, in time order, and no value is missing.
"""

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.discovery.deferred import kernel


@kernel()
def _places(starts: Ints, group: int) -> range:
    """Unsigned, which spares each look-up a test for counting from the end."""
    return range(np.uint64(starts[group]), np.uint64(starts[group + 1]))


@kernel()
def running_sum(values: Floats, starts: Ints) -> Floats:
    result = np.empty(len(values))
    for group in range(len(starts) - 1):
        total = 0.0
        for at in _places(starts, group):
            total += values[at]
            result[at] = total
    return result


@kernel()
def running_mean(values: Floats, starts: Ints) -> Floats:
    result = np.empty(len(values))
    for group in range(len(starts) - 1):
        total, count = 0.0, 0.0
        for at in _places(starts, group):
            total += values[at]
            count += 1.0
            result[at] = total / count
    return result


@kernel()
def _running_extreme(values: Floats, starts: Ints, sign: float) -> Floats:
    result = np.empty(len(values))
    for group in range(len(starts) - 1):
        most = -np.inf
        for at in _places(starts, group):
            most = max(most, sign * values[at])
            result[at] = sign * most
    return result


@kernel()
def running_std(values: Floats, starts: Ints) -> Floats:
    result = np.empty(len(values))
    for group in range(len(starts) - 1):
        first = np.uint64(starts[group])
        total, squares, count = 0.0, 0.0, 0.0
        for at in _places(starts, group):
            # Measured from the group's first value, large numbers such as dates don't cancel.
            offset = values[at] - values[first]
            total += offset
            squares += offset * offset
            count += 1.0
            result[at] = (count * squares - total * total) / (count * (count - 1.0))
    for row in range(len(result)):  # apart, several roots are taken at once
        result[row] = np.sqrt(result[row])
    return result


def running_max(values: Floats, starts: Ints) -> Floats:
    return _running_extreme(values, starts, 1.0)


def running_min(values: Floats, starts: Ints) -> Floats:
    return _running_extreme(values, starts, -1.0)


def running_count(values: Floats, starts: Ints) -> Floats:
    return running_sum(np.ones(len(values)), starts)


def running_log_gap(times: Floats, starts: Ints) -> Floats:
    gaps = np.diff(times, prepend=0.0)
    gaps[starts[starts < len(times)]] = 0.0
    with np.errstate(invalid="ignore"):
        return running_sum(np.log1p(gaps), starts) / (running_count(times, starts) - 1)


def running_latest(values: Floats, starts: Ints) -> Floats:
    return values


def running_zero(values: Floats, starts: Ints) -> Floats:
    return np.zeros(len(values))


@kernel()
def running_distinct(codes: Floats, starts: Ints) -> Floats:
    """`codes` are whole numbers from 0."""
    result = np.empty(len(codes))
    last_group = np.full(int(codes.max()) + 1 if len(codes) else 0, -1)
    for group in range(len(starts) - 1):
        count = 0.0
        for at in _places(starts, group):
            code = int(codes[at])
            count += last_group[code] != group
            last_group[code] = group
            result[at] = count
    return result


@kernel()
def running_slope(points: Floats, starts: Ints) -> Floats:
    """The least-squares slope. Each row of `points` is a time and a value."""
    result = np.empty(len(points))
    for group in range(len(starts) - 1):
        first = np.uint64(starts[group])
        times, values, squares, products, count = 0.0, 0.0, 0.0, 0.0, 0.0
        for at in _places(starts, group):
            time, value = points[at, 0] - points[first, 0], points[at, 1] - points[first, 1]
            times += time
            values += value
            squares += time * time
            products += time * value
            count += 1.0
            result[at] = (count * products - times * values) / (count * squares - times * times)
    return result
