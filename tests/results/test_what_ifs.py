from dataclasses import replace

import pandas as pd

from fsmetrics.reporting.views.path import parting_sentence, step_sentence
from fsmetrics.reporting.views.sweep import sweep_sentence
from fsmetrics.reporting.views.two_runs import difference_sentence, differing_settings
from fsmetrics.reporting.views.view import QUANTITIES
from fsmetrics.results.record import current_titles
from fsmetrics.tables.sources import Source
from tests.samples import quick_run, small_class


def test_the_sweep_speaks_in_its_quantity_s_units_and_names_ties():
    table = pd.DataFrame({"auc": [0.3, 0.5], "f1": [0.3, 0.5], "recall": [0.9, 0.6]}, [0.1, 0.5])
    assert sweep_sentence(table, QUANTITIES["predicted_rate"], current_titles()) == (
        "Predicted rate: the metrics differ most at a base rate of 10%, from 30.0% for AUC and F1 to 90.0% for Recall."
    )
    assert "don't differ" in sweep_sentence(table[["auc", "f1"]], QUANTITIES["useful"], current_titles())


def test_two_paths_name_the_current_step_and_where_they_part():
    first = pd.DataFrame({"metric": "auc", "step": [1, 2, 3], "feature": list("abc"), "action": "add"})
    second = pd.DataFrame({"metric": "f1", "step": [1, 2], "feature": list("ac"), "action": "add"})
    paths = (current_titles(), first.assign(kept=[True, True, False]), second.assign(kept=True))
    assert parting_sentence(*paths) == "They part at step 2: AUC adds 'b', and F1 adds 'c'."
    assert step_sentence(*paths, 3) == "Step 3: AUC tries adding 'c' (not kept), and F1 has stopped."


def test_two_data_sets_of_one_name_and_size_are_told_apart():
    table = small_class()
    first, second = (
        quick_run(one, metrics=["auc"]) for one in (table, table.assign(effort=table["noise"] ** 2))
    )
    assert "different data under one name" in difference_sentence(first, second, (None, None))
    assert "same data and settings" in difference_sentence(first, first, (None, None))

    other = quick_run(table, metrics=["auc"], classifiers=["logreg"], outer_folds=3)
    assert differing_settings(first, other).to_numpy().tolist() == [
        ["Classifiers", "Naive Bayes", "Logistic regression"],
        ["Outer folds", str(first.fold_count), "3"],
    ]
    one, another = (replace(first.recipe, source=Source("upload", digest, "class.csv")) for digest in "ab")
    assert (
        difference_sentence(first, other, (one, one)) == "The two runs differ in: classifiers, outer folds."
    )
    assert "different files of one name" in difference_sentence(first, other, (one, another))
    assert "can't be checked" in difference_sentence(first, other, (one, None))
