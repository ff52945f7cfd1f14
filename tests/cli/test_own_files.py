"""Awkward files, from the command to its result."""

from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from fsmetrics import compare_metrics, read_table
from tests.reading.samples import EXPORTS

QUICK = ["--classifier", "logreg", "--metric", "auc", "--jobs", "1"]


def test_a_grade_named_like_an_id_predicts():
    table = read_table(EXPORTS / "coded-columns.csv")
    run = compare_metrics(table, "passed", classifiers="logreg", metrics="auc", repeats=1, jobs=1)
    assert 0.7 < roc_auc_score(run.predictions["label"], run.predictions["probability"]) < 0.9


def test_a_failed_run_shows_the_reading_notes(fsmetrics):
    Path("few.csv").write_text("Marks\nx,z,passed\n1,1,yes\n2,1,no\n3,2,no\n")
    assert "Note: Skipped line 1 ('Marks')" in fsmetrics("run", "few.csv", "--label", "passed", expect=2).err


def test_a_model_scores_rare_and_new_levels_as_its_pool(fsmetrics):
    towns = ["a", "b"] * 40 + [f"small {n}" for n in range(20)] * 2
    passed = [town.startswith("small") ^ (row % 9 == 0) for row, town in enumerate(towns)]
    pd.DataFrame({"town": towns, "passed": passed}).to_csv("towns.csv", index=False)
    fsmetrics("fit", "towns.csv", "--label", "passed", "--pool-levels", "3", *QUICK, "--out", "m.zip")
    Path("new.csv").write_text("town\na\nsmall 3\nunheard of\n")
    fsmetrics("predict", "m.zip", "new.csv", "--out", "scores.csv")
    assert pd.read_csv("scores.csv")["predicted"].tolist() == [0, 1, 1]
