"""Each figure says what it is of, and an interval has the width that it should."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.model_intervals import facts
from fsmetrics import compare_runs, discover_features, fit_model, read_table
from fsmetrics.deployment.expected import Tested
from fsmetrics.reporting.wording import data_in_brief
from tests.samples import MATH_ROLES, math_table, quick_run, small_class


def test_two_of_two_found_has_an_interval_like_wilsons():
    labels = np.arange(40) < 2
    tested = Tested(labels, np.arange(40), labels[None] * 0.8 + 0.1, labels[None], np.zeros((1, 40), int))
    assert (tested.scores["recall"].value, tested.scores["recall"].low) == (1, pytest.approx(0.34, abs=0.1))


@pytest.mark.slow
def test_small_fresh_classes_are_seldom_called_different():
    means = pd.DataFrame(facts(40, seed) for seed in range(8)).astype(float).mean()
    assert means["a false 'clearly'"] <= 0.05 and means["noise: the interval misses 0.5"] <= 0.13


def test_the_header_gives_the_tested_rows_their_own_base_rate():
    table = small_class()
    tested = table.query("track == 'arts'")["passed"]
    header = data_in_brief(quick_run(table, metrics="auc", test_on={"track": "arts"}))
    assert (
        header.startswith("120 rows")
        and f"the {len(tested)} tested rows have a base rate of {tested.mean():.3f}" in header
    )


def test_a_change_has_its_own_interval():
    first, second = (
        quick_run(metrics="auc,recall", imbalance=name, threshold=0.5) for name in ("none", "smote")
    )
    table = first.beside(second, "predicted_rate").table
    assert ((table["low"] + table["high"]) / 2).tolist() == pytest.approx(table["change"].tolist())
    assert (table["high"] > table["low"]).all()


def test_an_adjusted_p_says_which_models_it_allows_for():
    run = quick_run(metrics="auc,f1", groups=["track"])
    model = fit_model(small_class(), "passed", classifier="nb", metric="auc", groups=["track"], jobs=1)
    assert "4 models of the run" in " ".join(view.caption for view in run.views.values())
    assert "this model alone" in model._repr_html_()


def test_the_methods_say_what_was_done():
    noise = small_class().assign(passed=np.arange(120) % 2)[["student", "noise", "passed"]]
    said = quick_run(noise, classifiers="linear-svm", metrics="auc").methods
    for words in ("No model was recommended", "Platt scaling", "times 1.5 for a mean rank", "as much again"):
        assert words in said
    assert (
        "capped at its own cross-validated score"
        in quick_run(small_class(rows=300), classifiers="logreg", metrics="auc").methods
    )


def test_the_papers_portuguese_is_no_repeat_of_math(real_data):
    run = quick_run(math_table(real_data), student=None, **MATH_ROLES)
    assert not any("portuguese" in note.lower() for note in compare_runs({"ours": run}, published=True).notes)


def test_a_test_that_did_not_run_is_not_cited():
    runs = {f"class {seed}": quick_run(small_class(seed=seed), metrics="auc,f1,mcc") for seed in range(2)}
    assert "Friedman's test says" not in " ".join(view.sentence for view in compare_runs(runs).views.values())


def test_a_features_caption_counts_the_filled_rows_of_its_table():
    found = discover_features(
        read_table("example:egsingle"), "math", student="childid", time="year", past_only=True
    )
    for name, filled in found.filled.sum().loc[lambda counts: counts > 0].items():
        assert f" {filled:,} of the " in found.view_of_feature(name).caption
