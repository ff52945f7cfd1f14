import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from fsmetrics.engine.backends.compiled.pairs import MOST_PAIRS_PER_ROW, CompiledPredictions
from fsmetrics.scoring.formulas import auc
from fsmetrics.scoring.predictions import Predictions, decide


@pytest.mark.parametrize("rows", [2, 9, 74, 296, 8 * MOST_PAIRS_PER_ROW])
@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_auc_equals_scikit_learns_and_the_sorted_tally_to_the_bit(rows, decimals):
    random = np.random.default_rng(rows)
    labels, probabilities = random.permutation(rows) < 0.4 * rows, random.random((5, rows)).round(decimals)
    scores = auc(CompiledPredictions(labels, probabilities, decide(probabilities)))
    assert_allclose(scores, [roc_auc_score(labels, row) for row in probabilities], rtol=0, atol=1e-14)
    assert_array_equal(scores, auc(Predictions(labels, probabilities, decide(probabilities))))
