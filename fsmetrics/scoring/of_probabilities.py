"""The arithmetic of the metrics that read probabilities: one score per model."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.scoring.predictions import Predictions

_LOG_LOSS_CLIP = 1e-15


def recall_at_capacity(batch: Predictions, share: float) -> Floats:
    return batch.positives_in_top(share) / batch.positives


def precision_at_capacity(batch: Predictions, share: float) -> Floats:
    return batch.positives_in_top(share) / (share * batch.rows)


def brier(batch: Predictions) -> Floats:
    return batch.mean_squared_error()


def rmse(batch: Predictions) -> Floats:
    return np.sqrt(batch.mean_squared_error())


def logloss(batch: Predictions) -> Floats:
    given_to_truth = np.where(batch.labels, batch.probabilities, 1 - batch.probabilities)
    return -batch.mean(np.log(given_to_truth.clip(_LOG_LOSS_CLIP, 1 - _LOG_LOSS_CLIP)))


def auc(batch: Predictions) -> Floats:
    return 0.5 + batch.positives_lead() / (2 * batch.positives * batch.negatives)


def auprc(batch: Predictions) -> Floats:
    """The mean, over positive rows, of the precision when that row's probability is the threshold."""
    keys = batch.ascending_keys(last=batch.labels)
    positive, rows = keys & 1, len(batch.labels)
    starts_tie = np.diff(keys >> 1, axis=1, prepend=-1) != 0
    rows_below = np.maximum.accumulate(np.arange(rows) * starts_tie, axis=1)
    positives_below = np.maximum.accumulate((positive.cumsum(axis=1) - positive) * starts_tie, axis=1)
    return (positive * (batch.positives - positives_below) / (rows - rows_below)).sum(
        axis=1
    ) / batch.positives
