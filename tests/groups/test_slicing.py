import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from sklearn.metrics import recall_score, roc_auc_score, roc_curve

from fsmetrics.results.groups.sliced import gaps_table, groups_table
from fsmetrics.results.groups.slicing import slice_predictions
from fsmetrics.scoring.calibration import cal
from fsmetrics.tables.grouping import cut_into_groups

ONE = pd.DataFrame({"metric": ["auc"]})


def predictions(seed, rows=400, decimals=6, names="ab"):
    random = np.random.default_rng(seed)
    labels, column = random.random(rows) < 0.35, random.choice(list(names), rows)
    signal = np.where(column == "a", 2.0, 0.7) * labels
    return labels, (1 / (1 + np.exp(0.5 - signal - random.normal(size=rows)))).round(decimals), column


def sliced(labels, probabilities, column, students=None, **options):
    students = np.arange(len(labels)) if students is None else students
    grouping = cut_into_groups(pd.DataFrame({"g": column}), "g", students)
    options = {"permutations": 199, "draws": 50} | options
    return slice_predictions(labels, probabilities, probabilities > 0.5, students, grouping, **options)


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
