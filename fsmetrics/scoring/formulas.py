"""Each metric's arithmetic: one score per model."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.scoring.predictions import Predictions

_LOG_LOSS_CLIP = 1e-15


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator != 0)


def accuracy(batch: Predictions) -> Floats:
    return (batch.confusion.tp + batch.confusion.tn) / batch.rows


def precision(batch: Predictions) -> Floats:
    tp, fp, _, _ = batch.confusion
    return _ratio(tp, tp + fp)


def recall(batch: Predictions) -> Floats:
    return batch.confusion.tp / batch.positives


def recall_at_capacity(batch: Predictions, share: float) -> Floats:
    return batch.positives_in_top(share) / batch.positives


def f1(batch: Predictions) -> Floats:
    tp, fp, fn, _ = batch.confusion
    return _ratio(2 * tp, 2 * tp + fp + fn)


def kappa(batch: Predictions) -> Floats:
    tp, fp, fn, tn = batch.confusion
    return _ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def mcc(batch: Predictions) -> Floats:
    tp, fp, fn, tn = batch.confusion
    return _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def markedness(batch: Predictions) -> Floats:
    tp, fp, fn, tn = batch.confusion
    return _ratio(tp * tn - fp * fn, (tp + fp) * (tn + fn))


def mpauc(batch: Predictions) -> Floats:
    return (batch.confusion.tp / batch.positives + batch.confusion.tn / batch.negatives) / 2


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
