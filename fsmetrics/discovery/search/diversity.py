"""Give each place, after the first, to the candidate that adds most to those already kept."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.discovery.deferred import kernel
from fsmetrics.discovery.search.ranking import Ranker, RatedFeature, best_first
from fsmetrics.discovery.search.scoring import Target
from fsmetrics.special import expit

LOOK_ALIKE = 0.9
_MOST_LOOK_ALIKES = 10
# Finalists are held side by side, so their number and rows are bounded: 80 MB.
_FINALISTS = 250
_MOST_ROWS = 40_000
_SAME_SKETCH = 0.98
_RIDGE = 1e-6
_NEWTON_STEPS = 8
_BATCH, _ROWS_AT_ONCE = 16, 512


def finalists(rated: Sequence[RatedFeature], most: int = _FINALISTS) -> list[RatedFeature]:
    """The best scores, but for those that all but repeat a better one."""
    chosen: list[RatedFeature] = []
    sketches = np.zeros((most, len(rated[0].sketch) if rated else 0))
    for item in sorted(rated, key=best_first):
        if len(chosen) == most:
            break
        if np.abs(sketches @ item.sketch).max() < _SAME_SKETCH:
            sketches[len(chosen)] = item.sketch
            chosen.append(item)
    return chosen


class DifferingWinners:
    def __init__(
        self, ranker: Ranker, target: Target, interpretability_power: float, courses: Ints | None
    ) -> None:
        self._ranker, self._power, self._binary = ranker, interpretability_power, target.binary
        self._rows = np.sort(np.random.default_rng(0).permutation(len(target.values))[:_MOST_ROWS])
        self._outcomes = target.values[self._rows]
        self._courses = None if courses is None else courses[self._rows]

    def choose(
        self, rated: Sequence[RatedFeature], keep: int, earlier: Sequence[RatedFeature] = ()
    ) -> list[RatedFeature]:
        """The earlier winners and `keep` more, best first. One gives way to a look-alike that is placed before it."""
        shortlisted = {*finalists(rated, max(_FINALISTS, 2 * keep)), *earlier}
        # In the order that they were tried, neighbours share their groups.
        items = [item for item in dict.fromkeys([*rated, *earlier]) if item in shortlisted]
        if not items:
            return []
        values = self._side_by_side(items)
        ease = np.array([item.interpretability for item in items]) ** self._power
        is_earlier, is_open = np.array([item in earlier for item in items]), np.ones(len(items), dtype=bool)
        kept = [items.index(min(items, key=best_first))]
        while True:
            is_open[kept[-1]] = False
            if len(kept) >= len(earlier) + keep:  # known without the gains, which spares the last pass
                is_open &= is_earlier
            gains, likeness = self._gains(values, is_open, values[kept])
            is_open &= likeness < LOOK_ALIKE
            if len(kept) + (is_open & is_earlier).sum() >= len(earlier) + keep:
                is_open &= is_earlier
            if not is_open.any():
                return sorted((items[position] for position in kept), key=best_first)
            kept.append(int(np.argmax(np.where(is_open, gains * ease, -1.0))))

    def list_look_alikes(self, winners: Sequence[RatedFeature], rated: Sequence[RatedFeature]) -> None:
        """Put the best look-alikes under the winner that each is most like."""
        if not winners:
            return
        values = self._side_by_side(winners)
        sketches = np.array([item.sketch for item in winners])
        for item in sorted(rated, key=best_first):
            likeness = np.abs(sketches @ item.sketch)
            has_room = len(winners[int(likeness.argmax())].aliases) < _MOST_LOOK_ALIKES
            if has_room and likeness.max() > LOOK_ALIKE - 0.1 and item not in winners:
                likeness = np.abs(values @ self._unit_values(self._ranker, item))
                aliases = winners[int(likeness.argmax())].aliases
                if likeness.max() >= LOOK_ALIKE and len(aliases) < _MOST_LOOK_ALIKES:
                    aliases.append(item.definition)

    def _side_by_side(self, items: Sequence[RatedFeature]) -> Floats:
        values = np.empty((len(items), len(self._rows)))
        for position, own in enumerate(
            chain.from_iterable(self._ranker.in_batches(self._unit_values, items, _BATCH))
        ):
            values[position] = own
        return values

    def _unit_values(self, ranker: Ranker, item: RatedFeature) -> Floats:
        """Centred and of length 1, so that a product is a correlation."""
        values = ranker.values(item)
        if len(values) == len(self._rows):
            return values * len(values) ** -0.5
        values = values[self._rows]
        values -= values.mean()
        return values / (np.linalg.norm(values) or 1.0)

    def _gains(self, candidates: Floats, is_open: Flags, kept: Floats) -> tuple[Floats, Floats]:
        """The fall in deviance that each open candidate promises, and its likeness to the last one kept.

        The first is by the score test, which is exact for a numeric outcome.
        """
        if not is_open.any():
            return np.zeros(len(candidates)), np.zeros(len(candidates))

        design = np.vstack([np.full(kept.shape[1], kept.shape[1] ** -0.5), kept])
        ridge, slopes = _RIDGE * np.eye(len(design)), np.zeros(len(design))
        others = np.empty((len(design) + 3, design.shape[1]))
        for _ in range(_NEWTON_STEPS if self._binary else 2):
            fitted = expit(slopes @ design) if self._binary else slopes @ design
            weights = np.maximum(fitted * (1 - fitted), 1e-3) if self._binary else np.ones(len(fitted))
            weighted = np.multiply(design, weights, out=others[:-3])
            residuals, information = self._outcomes - fitted, weighted @ design.T + ridge
            slopes += (step := np.linalg.solve(information, design @ residuals))
            if np.abs(step).max() < 1e-9 * np.abs(slopes).max():
                break
        if (courses := self._courses) is not None:
            # Telling one training course from another is no help in the next, so it counts for nothing.
            residuals = residuals - np.bincount(courses, residuals)[courses] / np.bincount(courses)[courses]
        others[-3:] = residuals, kept[-1], weights
        numbers, sums = np.flatnonzero(is_open), np.zeros((len(candidates), len(others)))
        fours = np.resize(numbers, (-(-len(numbers) // 4), 4))
        sums[fours] = _products(candidates, fours, others)
        shared, (products, likeness, squares) = sums[:, :-3], sums[:, -3:].T
        through_kept = np.linalg.solve(information, shared.T).T
        spread = squares - (shared * through_kept).sum(axis=1)
        pull = products - through_kept @ (design @ residuals)
        # Rounded, so that the order in which sums were taken can't decide between equals.
        return (pull**2 / np.maximum(spread, 1e-4)).astype(np.float32).astype(np.float64), np.abs(likeness)


@kernel(fastmath={"reassoc", "contract"})
def _products(candidates: Floats, fours: Ints, others: Floats) -> Floats:
    """Each candidate's products with the others, but its square's with the last.

    Memory sets the pace, so the candidates are read only once, and four at a time.
    """
    sums = np.zeros((len(fours), 4, len(others)))
    for start in range(0, others.shape[1], _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        for number, (i, j, k, m) in enumerate(fours):
            a, b, c, d = candidates[i, some], candidates[j, some], candidates[k, some], candidates[m, some]
            for place in range(len(others)):
                other, of_a, of_b, of_c, of_d = others[place, some], 0.0, 0.0, 0.0, 0.0
                squared = place == len(others) - 1
                for row in range(len(other)):
                    of_a += (a[row] * a[row] if squared else a[row]) * other[row]
                    of_b += (b[row] * b[row] if squared else b[row]) * other[row]
                    of_c += (c[row] * c[row] if squared else c[row]) * other[row]
                    of_d += (d[row] * d[row] if squared else d[row]) * other[row]
                for lane, total in enumerate((of_a, of_b, of_c, of_d)):
                    sums[number, lane, place] += total
    return sums
