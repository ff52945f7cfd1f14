import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

from fsmetrics.kernels.metrics.tallies import CompiledPredictions
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.of_probabilities import auc, rmse
from fsmetrics.scoring.predictions import Predictions


@pytest.mark.parametrize("folds", [1, 3])
@pytest.mark.parametrize("rows", [2, 9, 74, 1600])
@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_tallies_equal_scikit_learns(rows, decimals, folds):
    random = np.random.default_rng(rows)
    labels, probabilities = random.permutation(rows) < 0.4 * rows, random.random((5, rows)).round(decimals)
    predicted = decide(probabilities, 0.5)
    parts = [
        CompiledPredictions(labels[part], probabilities[:, part], predicted[:, part])
        for part in np.array_split(np.arange(rows), folds)
    ]
    batch = CompiledPredictions.pooled(parts) if folds > 1 else parts[0]
    assert_allclose(auc(batch), [roc_auc_score(labels, row) for row in probabilities], rtol=0, atol=1e-14)
    assert_array_equal(auc(batch), auc(Predictions(labels, probabilities, predicted)))
    assert_allclose(rmse(batch) ** 2, [brier_score_loss(labels, row) for row in probabilities], rtol=1e-13)
    expected = [confusion_matrix(labels, row).ravel()[[3, 1, 2, 0]] for row in predicted]
    assert_array_equal(np.transpose(batch.confusion), expected)
