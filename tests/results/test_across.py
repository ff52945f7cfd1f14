import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from fsmetrics.errors import InputError
from fsmetrics.reporting.views.across import comparison_views
from fsmetrics.workflows.compare import compare_runs
from tests.samples import MATH_ROLES, math_table, quick_run, small_class

THREE = ["auc", "recall", "rmse"]


def on_class(seed, **options):
    return f"class {seed}", quick_run(small_class(seed=seed), **{"metrics": THREE} | options)


def test_the_test_is_over_data_sets_ranked_again_on_the_shared_metrics():
    runs = [on_class(seed) for seed in range(5)]
    comparison = compare_runs([on_class(0, metrics=["f1", *THREE]), *runs[1:]], published=False)
    ranks = np.array([run.summary["mean_rank"] for _, run in runs])
    assert comparison.summary["mean_rank"].tolist() == pytest.approx(ranks.mean(axis=0))
    assert comparison.summary["sd_rank"].tolist() == pytest.approx(ranks.std(axis=0, ddof=1))
    assert comparison.test.p == pytest.approx(friedmanchisquare(*ranks.round(12).T).pvalue)
    assert comparison.notes[0] == "'class 0': ranked again among the 3 metrics that all share."
    assert runs[3][1].base_rate == runs[4][1].base_rate
    assert [note.split(":")[0] for note in comparison.notes[1:]] == [
        "'class 4' is likely a repeat of 'class 3'"
    ]


def test_the_same_data_under_new_seeds_is_still_one_data_set():
    comparison = compare_runs(
        [("same", quick_run(metrics=THREE, seed=seed)) for seed in range(5)], published=False
    )
    assert (comparison.test.datasets, comparison.test.p) == (1, None)
    assert "Too few data sets" in comparison.test.sentence
    assert len(comparison.table("cal")) == 5


def test_incompatible_settings_are_named():
    notes = compare_runs([on_class(0), on_class(1, imbalance="none")], published=False).notes
    assert notes == [
        "Incompatible settings are mixed here. The imbalance setting is smote in 'class 0'; none in 'class 1'."
    ]
    with pytest.raises(InputError, match="missing from 'class 0'"):
        compare_runs([on_class(0)], published=True)


def test_published_rows_are_marked_and_a_users_math_replaces_the_published_one(real_data):
    comparison = compare_runs(
        [("mine", quick_run(math_table(real_data), student=None, **MATH_ROLES))], published=True
    )
    assert comparison.test.datasets == 11
    assert [name for name in comparison.table("cal").index if "(published)" not in name] == ["mine"]
    assert any("'math (published)' has the same data as 'mine'" in note for note in comparison.notes)
    rates = next(view for view in comparison_views(comparison) if view.name == "across-rate-gap")
    marks = rates.marks[rates.table["data set"] == "math (published)"].iloc[0]
    assert marks[marks != ""].to_dict() == {"Accuracy": "best", "Recall": "worst"}


def test_the_bundled_figures_are_the_published_ones(real_data):
    bundled = compare_runs([], published=True).results
    published = pd.read_csv(real_data / "published" / "sanyal-2020.csv")
    columns = ["metric", "base_rate", "mean_rank", "cal", "predicted_rate", "n_features"]
    pd.testing.assert_frame_equal(bundled[columns], published[columns])


def test_a_likely_repeat_is_noted_and_any_row_can_be_left_out():
    table = small_class(rows=800).assign(
        passed=lambda t: (t["effort"].rank(method="first") > 610).astype(int)
    )
    mine = [
        (
            "mine",
            quick_run(
                table[:800].iloc[:, [0, 1, 5, 6]].drop(index=table["effort"].idxmax()),
                averaging="micro",
                include=["effort"],
            ),
        )
    ]
    assert mine[0][1].base_rate == pytest.approx(0.237, abs=5e-4)
    both = compare_runs(mine, published=True)
    assert both.test.datasets == 12
    assert any("'epm (published)' is likely a repeat of 'mine'" in note for note in both.notes)
    assert compare_runs([("my epm", mine[0][1])], published=True).test.datasets == 11

    once = compare_runs(mine, published=True, without=["epm (published)"])
    assert once.test.datasets == 11 and not any("likely a repeat" in note for note in once.notes)
    ranks = both.table("mean_rank").drop(index="epm (published)")
    assert once.summary["mean_rank"].tolist() == pytest.approx(ranks.mean().tolist())
    with pytest.raises(InputError, match="Did you mean 'epm \\(published\\)'"):
        compare_runs(mine, published=True, without=["epm (publ)"])


def test_a_runs_gap_to_the_base_rate_is_taken_for_each_model():
    name, run = on_class(0, classifiers=["nb", "logreg"], imbalance="none", repeats=2)
    rates = run.predictions.groupby(["metric", "repeat", "classifier", "averaging"])["predicted"].mean()
    gaps = (rates - run.base_rate).abs().groupby("metric").mean()
    assert compare_runs([(name, run)]).summary["rate_gap"].tolist() == pytest.approx(gaps[THREE].tolist())
