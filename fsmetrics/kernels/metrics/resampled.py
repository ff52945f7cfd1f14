"""AUC and CAL in many resamples of the same rows, which are sorted only once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain
from fsmetrics.kernels.simd.integers import most, signed, unsigned
from fsmetrics.kernels.simd.lanes import magnitude, multiply_add, total
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH, Bytes
from fsmetrics.scoring.calibration import CalOfMany
from fsmetrics.scoring.resampled import Resampled


class CompiledResampled(Resampled):
    def positives_lead(self) -> Any:
        keys = plain(self.probabilities, np.float64).view(np.int64) << 1 | self.labels
        wins, copies = np.zeros((len(keys), len(self.rows))), plain(self.copies, np.float64)
        _count_wins_twice(
            keys, keys.argsort(axis=1), copies, np.empty(len(self.rows)), np.empty(len(self.rows)), wins
        )
        return wins - self.positives * self.negatives


@entry
def _count_wins_twice(
    keys: Ints, orders: Ints, copies: Floats, negatives: Floats, beaten: Floats, wins: Floats
) -> None:
    """As the kernel of that name in `tallies`, with each count kept for every draw."""
    for model in range(len(keys)):
        tied_up_to, won = -1, wins[model]
        for draw in range(len(won)):
            negatives[draw] = 0.0
        for row in orders[model]:
            key, own = keys[model, unsigned(row)], copies[unsigned(row)]
            if key > tied_up_to:
                for draw in range(len(won)):
                    beaten[draw] = negatives[draw]
            if key & 1:
                for draw in range(len(won)):
                    won[draw] += own[draw] * (negatives[draw] + beaten[draw])
            else:
                for draw in range(len(won)):
                    negatives[draw] += own[draw]
            tied_up_to = key | 1


class CompiledCal(CalOfMany):
    def of_draws(self, copies: Ints) -> Floats:
        copies, cals = plain(copies, np.uint8), np.empty((len(self.gaps), len(copies)))
        totals, steps = (
            np.empty(copies.sum(axis=1, dtype=np.int64).max() + 1 + WIDTH),
            np.arange(1.0, WIDTH + 1),
        )
        _cal(self.order, self.gaps, self.ends_tie, copies, self.window, steps, totals, cals)
        return cals.T.reshape(-1, *self.shape)


@entry
def _cal(
    orders: NDArray[np.int32],
    gaps: Floats,
    ends_tie: Flags,
    copies: Bytes,
    window: int,
    steps: Floats,
    totals: Floats,
    cals: Floats,
) -> None:
    """Invariant: `totals[n]` is the sum of the first n drawn rows' gaps, up to `drawn`.

    A row writes eight totals however often it was drawn, which spares a branch. The next overwrites those too many.
    """
    totals[0] = 0.0
    for model in range(len(cals)):
        order, own_gaps, ends = orders[model], gaps[model], ends_tie[model]
        for draw in range(len(copies)):
            own, drawn, reached, tied, tied_gaps, is_alone = copies[draw], 0, 0.0, 0, 0.0, True
            for place in range(len(order)):
                count, gap = signed(own[unsigned(order[place])]), own_gaps[place]
                if not (is_alone & ends[place]):
                    tied, tied_gaps, is_alone = tied + count, tied_gaps + count * gap, ends[place]
                    if not is_alone:
                        continue
                    count, gap, tied, tied_gaps = tied, tied_gaps / most(tied, 1), 0, 0.0
                store(totals, unsigned(drawn + 1), multiply_add(load(steps, 0), gap, reached))
                for done in range(WIDTH, count, WIDTH):
                    store(
                        totals, unsigned(drawn + 1 + done), multiply_add(load(steps, 0) + done, gap, reached)
                    )
                drawn, reached = drawn + count, reached + count * gap
            windows, sums = most(drawn - window + 1, 0), spread(0.0)
            for first in range(0, windows & -WIDTH, WIDTH):
                sums += magnitude(load(totals, first + window) - load(totals, first))
            whole = total(sums)
            for first in range(windows & -WIDTH, windows):
                whole += abs(totals[first + window] - totals[first])
            cals[model, draw] = whole / windows / window if windows else np.nan
