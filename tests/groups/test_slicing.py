import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from scipy.stats import binomtest, hypergeom
from sklearn.metrics import recall_score, roc_auc_score, roc_curve

from fsmetrics.kernels.metrics.roc import STRIPS, RocCurves
from fsmetrics.results.groups.sliced import gaps_table, groups_table
from fsmetrics.scoring.calibration import cal
from tests.groups.arrays import predictions, sliced

ONE = pd.DataFrame({"metric": ["auc"]})


def tables(*arrays, **options):
    found = [sliced(*arrays, **options)]
    return groups_table(found, ONE).set_index("group"), gaps_table(found, ONE).set_index("measure")


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_figures_and_gaps_equal_fairlearn(decimals):
    labels, probabilities, column = predictions(1, decimals=decimals, names="abc")
    groups, gaps = tables(labels, probabilities, column)
    rates = {
        "rows": fair.count,
        "base_rate": lambda y, _: y.mean(),
        "predicted_rate": fair.selection_rate,
        "recall": recall_score,
        "false_alarm_rate": fair.false_positive_rate,
    }
    data = {"y_true": labels.astype(int), "sensitive_features": column}
    decided = fair.MetricFrame(metrics=rates, y_pred=(probabilities > 0.5).astype(int), **data)
    ranked = fair.MetricFrame(metrics={"auc": roc_auc_score}, y_pred=probabilities, **data)
    for name, expected in decided.by_group.join(ranked.by_group).items():
        assert groups[name].to_dict() == pytest.approx(expected.to_dict(), abs=1e-9), name
    for name in ("recall", "false_alarm_rate"):
        assert gaps.loc[name, "gap"] == pytest.approx(decided.difference()[name])
    assert groups.loc["b", "cal"] == pytest.approx(cal(labels[column == "b"], probabilities[column == "b"]))


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_abroca_is_the_area_between_scikit_learns_curves(decimals):
    labels, probabilities, _ = predictions(2, decimals=decimals)
    column, grid = np.resize(["a", "b"], len(labels)), (np.arange(100_000) + 0.5) / 100_000
    a, b = (np.interp(grid, *roc_curve(labels[column == g], probabilities[column == g])[:2]) for g in "ab")
    _, gaps = tables(labels, probabilities, column)
    assert gaps.loc["abroca", "gap"] == pytest.approx(np.abs(a - b).mean(), abs=2e-4)


@pytest.mark.parametrize("decimals", [1, 3, 9])
@pytest.mark.parametrize("count", [2, 30])
def test_the_curves_of_drawn_rows_are_scikit_learns_strip_by_strip(count, decimals):
    random = np.random.default_rng(count)
    labels, groups, copies = (
        random.random(3000) < 0.3,
        random.integers(count, size=3000),
        random.poisson(1, 3000),
    )
    models = (random.random((2, 3000)) * 0.7 + 0.3 * labels).round(decimals)
    curves, grid = (
        RocCurves(labels, models).of(groups, count, copies * 1.0),
        (np.arange(400_000) + 0.5) / 400_000,
    )
    for model, group in np.ndindex(2, count):
        own = groups == group
        curve = roc_curve(labels[own], models[model, own], sample_weight=copies[own], drop_intermediate=False)
        heights = np.interp(grid, *curve[:2]).reshape(STRIPS, -1).mean(axis=1)
        assert curves[model, group] == pytest.approx(heights, abs=3e-4)


def test_a_group_with_one_class_has_what_can_be_said_of_it():
    labels, probabilities, column = predictions(3)
    labels[column == "b"] = False
    groups, gaps = tables(labels, probabilities, column)
    assert groups.loc["b", ["recall", "auc"]].isna().all()
    assert groups.loc["b", "false_alarm_rate"] == pytest.approx((probabilities[column == "b"] > 0.5).mean())
    assert gaps.loc[["recall", "abroca"], ["gap", "low", "chance", "p", "p_adjusted"]].isna().all(axis=None)
    assert gaps.loc["false_alarm_rate"].notna().all()


@pytest.mark.parametrize(("column", "groups"), [(["a"] * 400, 1), (["a"] * 395 + ["b"] * 5, 1), (None, 0)])
def test_without_two_groups_there_is_no_gap(column, groups):
    labels, probabilities, _ = predictions(4)
    if column is None:
        labels, probabilities, column = labels[:8], probabilities[:8], ["a"] * 8
    table, gaps = tables(labels, probabilities, column)
    assert len(table) == groups
    assert gaps[["gap", "p", "p_adjusted"]].isna().all(axis=None)


def test_p_is_that_of_every_way_to_deal_the_students_out():
    """With recall alone, the permutations follow the hypergeometric distribution."""
    labels, probabilities, column = predictions(5, rows=90)
    found, in_a = probabilities[labels] > 0.5, column[labels] == "a"
    counts = np.arange(in_a.sum() + 1)
    chances = hypergeom.pmf(counts, len(found), found.sum(), in_a.sum())
    sizes = np.abs(counts / in_a.sum() - (found.sum() - counts) / (~in_a).sum())
    recall = tables(labels, probabilities, column, permutations=1999)[1].loc["recall"]
    assert recall["chance"] == pytest.approx(chances @ sizes, abs=0.01)
    assert recall["p"] == pytest.approx(chances[sizes >= recall["gap"] - 1e-9].sum(), abs=0.03)


def test_a_rate_gets_wilsons_interval_and_copies_of_a_students_row_do_not_narrow_it():
    labels, probabilities, column = predictions(6)
    once, gaps = tables(labels, probabilities, column, draws=400)
    copied = (array.repeat(5) for array in (labels, probabilities, column, np.arange(400)))
    five_times, gaps_of_copies = tables(*copied, draws=400)
    found = probabilities[labels & (column == "b")] > 0.5
    wilson = binomtest(found.sum(), len(found)).proportion_ci(method="wilson")
    for table in (once, five_times):
        assert table.loc["b", ["recall_low", "recall_high"]].tolist() == pytest.approx(wilson, abs=0.015)
    ends = ["low", "high", "chance", "p"]
    assert gaps_of_copies[ends].to_numpy() == pytest.approx(gaps[ends].to_numpy())
