"""AUC's tally. With few rows, comparing every pair is several times faster than sorting."""

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.integers import unsigned
from fsmetrics.engine.backends.compiled.lanes import padded
from fsmetrics.jit import entry, plain
from fsmetrics.scoring.predictions import Predictions

MOST_PAIRS_PER_ROW = 200


class CompiledPredictions(Predictions):
    def positives_lead(self) -> Ints:
        if self.positives * self.negatives > MOST_PAIRS_PER_ROW * len(self.labels):
            return super().positives_lead()
        leads = np.empty(len(self.probabilities), np.int64)
        positives, negatives = np.flatnonzero(self.labels), np.flatnonzero(~self.labels)
        rivals = np.full(padded(self.negatives), np.nan)
        _count_leads(plain(self.probabilities, np.float64), positives, negatives, rivals, leads)
        return leads


@entry
def _count_leads(
    probabilities: Floats, positives: Ints, negatives: Ints, rivals: Floats, leads: Ints
) -> None:
    for model in range(len(probabilities)):
        for place in range(len(negatives)):
            rivals[place] = probabilities[model, unsigned(negatives[place])]
        lead = 0
        for row in range(len(positives)):
            own = probabilities[model, unsigned(positives[row])]
            for place in range(len(rivals)):
                lead += (own > rivals[place]) - (own < rivals[place])
        leads[model] = lead
