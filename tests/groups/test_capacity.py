from itertools import permutations

import numpy as np
import pytest

from fsmetrics import InputError
from fsmetrics.reporting.views.flagging import capacity_views
from fsmetrics.results.flagging import Gains
from fsmetrics.scoring.decision_rule import positives_reached
from fsmetrics.scoring.metrics import METRICS, at_capacity
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.resampled import Resampled
from tests.samples import assert_same_results, quick_run

OPTIONS = {"metrics": ["recall_at_capacity", "auc"], "averaging": ["micro"]}


@pytest.mark.parametrize("contacted", range(1, 7))
def test_tied_rows_count_as_they_would_over_every_order(contacted):
    labels, probabilities = np.array([0, 1, 0, 0, 1, 1], bool), np.array([0.9, 0.6, 0.6, 0.6, 0.2, 0.9])
    orders = (sorted(order, key=lambda row: -probabilities[row]) for order in permutations(range(6)))
    expected = np.mean([labels[order[:contacted]].sum() for order in orders])
    batch = Predictions(labels, probabilities[None], probabilities[None] > 0.5)
    assert at_capacity(METRICS["recall_at_capacity"], contacted / 6).scores(batch) == pytest.approx(
        expected / 3
    )
    assert positives_reached(labels, probabilities, contacted) == pytest.approx(expected)


def test_a_count_is_a_share_of_the_tested_rows_and_judges_and_charts_as_one():
    run = quick_run(capacity=30, **OPTIONS)
    assert_same_results(run, quick_run(capacity=0.25, **OPTIONS))
    scores = run.scores.query("judged_by == 'recall_at_capacity'").set_index("metric")["score"]
    reached = {}
    for metric, rows in run.predictions.groupby("metric"):
        ahead, last = (rows["probability"].rank(ascending=False, method=end) for end in ("min", "max"))
        reached[metric] = ((31 - ahead) / (last - ahead + 1)).clip(0, 1) @ rows["label"]
        assert scores[metric] == pytest.approx(reached[metric] / rows["label"].sum())
    gains, by_metric = capacity_views(run)
    recommended = run.decision.recommended.leader.metric
    # Its list is of the recalibrated probabilities, which order each fold's rows as before.
    assert gains.table.set_index("contacted").loc[30, "reached"] == pytest.approx(reached[recommended], abs=2)
    assert by_metric.table.set_index("metric")["recall_at_capacity"].to_dict() == pytest.approx(
        scores.to_dict()
    )


def test_the_capacity_steers_its_own_search_and_no_other():
    few, many = (quick_run(capacity=capacity, **OPTIONS).paths.groupby("metric") for capacity in (0.05, 0.6))
    assert few.get_group("auc")["inner_score"].tolist() == many.get_group("auc")["inner_score"].tolist()
    # About 40% of the rows are positive, so a twentieth of them can hold at most an eighth of the positives.
    assert few.get_group("recall_at_capacity")["inner_score"].max() < 0.2
    assert many.get_group("recall_at_capacity")["inner_score"].max() > 0.7


@pytest.mark.parametrize(
    ("capacity", "cause"), [(0, "share between"), (2.5, "whole number"), (120, "reaches all")]
)
def test_a_capacity_that_means_nothing_is_refused(capacity, cause):
    with pytest.raises(InputError, match=cause):
        quick_run(capacity=capacity)


def test_the_sentence_sets_the_model_beside_chance_and_perfection():
    assert Gains(50, 31, 400, 80, "students", "result is fail").sentence() == (
        "Contact 50 of the 400 students, and reach 31 of the 80 who are positive (result is fail). "
        "Picking at random would reach 10, and a perfect model 50."
    )
    assert "reach about 2.5 of" in Gains(5, 2.5, 400, 80, "rows", "").sentence()


@pytest.mark.parametrize("decimals", [0, 2, 9])
@pytest.mark.parametrize("share", [0.003, 0.2, 0.95])
def test_a_resample_scores_as_its_rows_written_out(decimals, share):
    random, metric = np.random.default_rng(decimals), at_capacity(METRICS["recall_at_capacity"], share)
    labels, probabilities = random.random(300) < 0.3, random.random((3, 300)).round(decimals)
    copies = random.poisson(1, (300, 6))
    copies[probabilities[0] > 0.5, 0] = 0  # a draw whose cut lies far from the others'
    batch = Predictions(labels, probabilities, probabilities > 0.5)
    expected = [metric.scores(batch.of_rows(np.arange(300).repeat(draw))) for draw in copies.T]
    resampled = Resampled(labels, probabilities, batch.predicted, copies.astype(float))
    assert pytest.approx(np.array(expected)) == resampled.scores(metric).T
