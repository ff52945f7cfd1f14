import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from fsmetrics.engine.backends import BACKENDS, resampling_types
from fsmetrics.results.baselines import baseline_table, perfect_cal
from fsmetrics.results.features import feature_frequencies, nogueira_index, optimism
from fsmetrics.results.flagging import HeldOut
from fsmetrics.results.outer_scores import evaluated, ranked
from fsmetrics.results.recommendation.verdict import verdict
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty import bootstrap
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.results.uncertainty.spread import measured
from fsmetrics.scoring.calibration import cal
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.samples import assert_same_results, quick_run, small_class


def test_a_real_gap_does_get_a_winner():
    table = simulate(SimulatedClass(students=800, features=24, useful=6, yes_no=0.75))
    run = with_bootstrap(quick_run(table, label="label", metrics=["recall", "auc", "mcc"]))
    assert verdict(with_bootstrap(narrowed(run, metrics=["recall", "auc"])), "base-rate").winner == "auc"
    assert "Recall is clearly behind" in run.verdict["aims"]["all-round"]["sentence"]


def test_the_bootstrap_resamples_students_and_not_rows():
    table = small_class(rows=300)
    widths = []
    for copies in (1, 5):
        run = with_bootstrap(
            quick_run(table.loc[table.index.repeat(copies)], metrics=["auc"], averaging=["micro"])
        )
        rate = measured(run, "predicted_rate")
        widths.append(rate.draws.std() / np.sqrt(rate.values[0] * (1 - rate.values[0]) / 300))
    assert widths == pytest.approx([1, 1], abs=0.15)


@pytest.mark.parametrize("at_once", [1, 10**7])
def test_each_draw_is_scored_as_its_rows_would_be(monkeypatch, at_once):
    """So few positives that some draws leave a fold, or every fold, without one."""
    monkeypatch.setattr(bootstrap, "_PREDICTIONS_AT_ONCE", at_once)
    monkeypatch.setattr(bootstrap, "DRAWS", 60)
    table = simulate(SimulatedClass(students=24, rows_per_student=2, features=4, base_rate=0.15, yes_no=0.5))
    run = quick_run(table, label="label", student="student", metrics=list(METRICS), outer_folds=3, repeats=2)
    arrays, resamples, random = run.arrays, with_bootstrap(run).resamples, np.random.default_rng(0)
    folds_without_positives = 0
    for draw in range(60):
        rows = np.concatenate([np.flatnonzero(arrays.students == s) for s in random.integers(24, size=24)])
        labels, predicted, folds = (
            arrays.labels[rows],
            run.predicted[..., rows],
            arrays.folds[:, rows],
        )
        scores = evaluated(
            labels,
            arrays.probabilities[..., rows],
            predicted,
            folds,
            run.settings["averaging"],
            list(METRICS.values()),
        )
        assert_allclose(resamples.score[draw], scores.mean(axis=0), atol=1e-6)
        assert_allclose(resamples.mean_rank[draw], ranked(scores, run.signs).mean(axis=(0, -1)), atol=1e-6)
        assert_allclose(resamples.predicted_rate[draw], predicted.mean(axis=(0, -1)), atol=1e-6)
        gaps = np.abs(predicted.mean(axis=-1) - labels.mean())
        assert_allclose(resamples.rate_gap[draw], gaps.mean(axis=0), atol=1e-6)
        folds_without_positives += len(set(folds[0, labels])) < 3
    assert folds_without_positives


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("decimals", [0, 1, 2, 9])
def test_resampled_cal_and_auc_are_those_of_the_rows_written_out(backend, decimals):
    random, (resampled, cal_of_many) = np.random.default_rng(0), resampling_types(backend)
    labels, probabilities = random.random(200) < 0.3, random.random((3, 200)).round(decimals)
    copies = random.poisson([[1], [1], [9], [0.1]], (4, 200))  # the last has fewer rows than the window
    expected = [[cal(labels.repeat(own), row.repeat(own), 50) for row in probabilities] for own in copies]
    assert_allclose(cal_of_many(labels, probabilities, 50).of_draws(copies), expected, atol=1e-12)
    expected = [[roc_auc_score(labels, row, sample_weight=own) for own in copies] for row in probabilities]
    batch = resampled(labels, probabilities, probabilities > 0.5, copies.T.astype(float))
    assert_allclose(batch.scores(METRICS["auc"]), expected, atol=1e-12)
    own_labels = random.random((3, 200)) < probabilities
    expected = [cal(*model, 50) for model in zip(own_labels, probabilities, strict=True)]
    assert_allclose(cal_of_many(own_labels, probabilities, 50).of_draws(np.ones((1, 200), int)), [expected])


def test_a_narrowed_run_equals_a_run_of_that_part():
    whole = quick_run(classifiers=["nb", "logreg"], repeats=2)
    part = {"classifiers": ["logreg"], "averaging": ["micro"], "metrics": ["rmse", "f1"]}
    assert_same_results(narrowed(whole, **part), quick_run(repeats=2, **part))


def test_baselines():
    run = quick_run(metrics=["accuracy", "rmse"], averaging=["micro"])
    forced = quick_run(
        metrics=["accuracy", "rmse"], averaging=["micro"], force=list(small_class().columns[1:-1])
    )
    table, base = baseline_table(run, "accuracy"), run.base_rate
    rate = run.summary["predicted_rate"]
    assert table["all_features"].tolist() == forced.scores.query("judged_by == 'accuracy'")["score"].tolist()
    assert table["base_rate_model"].tolist() == pytest.approx([1 - base] * 2)
    assert table["chance"].tolist() == pytest.approx((base * rate + (1 - base) * (1 - rate)).tolist())


def test_a_perfect_models_cal_is_the_mean_binomial_error():
    run = quick_run(small_class(rows=1000), metrics=["auc"], averaging=["micro"])
    ascending = pd.Series(np.sort(run.arrays.probabilities.ravel()))
    deviation = np.sqrt((ascending * (1 - ascending)).rolling(100).sum()) / 100
    assert perfect_cal(run, 100)[0] == pytest.approx(np.sqrt(2 / np.pi) * deviation.mean(), rel=0.12)


def test_nogueiras_index():
    random = np.random.default_rng(0)
    assert nogueira_index([["a", "b"]] * 4, 10) == 1
    assert nogueira_index([["a"], ["b"]], 2) == -1
    assert nogueira_index([["a", "b"], ["a", "c"]], 4) == pytest.approx(0)
    assert nogueira_index([random.choice(20, 5, replace=False) for _ in range(500)], 20) == pytest.approx(
        0, abs=0.01
    )


def test_frequencies_and_optimism_follow_from_the_exported_tables():
    run = quick_run(classifiers=["nb", "logreg"])
    models = run.models.query("metric == 'rmse'")
    assert feature_frequencies(run).loc["prior", "rmse"] == pytest.approx(
        models["features"].str.contains("prior").mean()
    )
    outer = run.scores.query("metric == judged_by == 'rmse'")["score"].mean()
    assert optimism(run).set_index("metric").loc["rmse", "optimism"] == pytest.approx(
        outer - models["inner_score"].mean()
    )


def test_the_threshold_moves_counts_and_words_together():
    run = quick_run(imbalance="smote-corrected", threshold=0.5)
    model, rows = (
        HeldOut.of_search(run, 0, "nb", "micro", "f1"),
        run.predictions.query("metric == 'f1' and averaging == 'micro'"),
    )
    stored = run.scores.query("metric == 'f1' and averaging == 'micro'").set_index("judged_by")["score"]
    assert model.scores(0.5).set_index("metric")["score"][stored.index].tolist() == pytest.approx(
        stored.tolist()
    )
    flagged, positive = rows["probability"] > 0.3, rows["label"] == 1
    found, missed = (flagged & positive).sum(), (~flagged & positive).sum()
    assert (
        model.sentence(0.3)
        == f"The model flags {flagged.sum()} of 120 students. It finds {found} of the {positive.sum()} positive "
        f"ones, and misses {missed}."
    )
    assert model.scores(0.3).set_index("metric").loc["recall", "chance"] == pytest.approx(flagged.mean())
