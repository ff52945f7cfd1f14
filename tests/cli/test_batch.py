import json
import re
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics import InputError, load_run
from fsmetrics.recipe.plans import read_plan
from tests.samples import assert_same_results, quick_run, small_class

SETTINGS = """
[settings]
classifiers = ["nb"]
metrics = ["auc", "recall"]
averaging = "macro"
repeats = 1
outer-folds = 2
label = "passed"
student = "student"
"""


def plan_of(*sections):
    Path("plans").mkdir(exist_ok=True)
    Path("plans/plan.toml").write_text(SETTINGS + "".join(f"[[datasets]]\n{text}\n" for text in sections))
    return Path("plans/plan.toml")


@pytest.mark.slow
def test_a_batch_goes_on_past_a_bad_file_names_it_and_resumes(fsmetrics):
    plan = plan_of('file = "../class.csv"', 'file = "later.csv"\nseed = 7', 'file = "bad.csv"')
    small_class(seed=1).to_csv("plans/later.csv", index=False)
    Path("plans/bad.csv").write_text("student,passed\n1,0\n2,1,5\n3,0\n")
    first = fsmetrics("batch", plan, "--out", "out", "--jobs", 1, expect=2)
    assert "1 data set of 3 failed: 'bad'" in first.err
    states = pd.read_csv("out/batch.csv", index_col="dataset")
    assert states["state"].to_dict() == {"class": "finished", "later": "finished", "bad": "failed"}
    assert "bad.csv: Line 3" in states.loc["bad", "message"]
    options = {
        "metrics": "auc,recall",
        "averaging": "macro",
        "outer_folds": 2,
        "seed": 7,
        "imbalance": "none",
    }
    assert_same_results(load_run("out/later"), quick_run(small_class(seed=1), **options))

    small_class(seed=2).to_csv("plans/bad.csv", index=False)
    small_class(rows=110, seed=3).to_csv("plans/later.csv", index=False)
    second = fsmetrics("batch", plan, "--out", "out", "--jobs", 1).err
    assert [f"{name}: already finished" in second for name in states.index] == [True, False, False]
    assert load_run("out/later").record.rows == 110
    assert json.loads(Path("out/compare.json").read_text())["names"] == ["class", "later", "bad"]


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ([], "lists no data sets"),
        (["file = class.csv"], "not valid TOML"),
        (['name = "a"'], "Data set 1 of the plan: It names no file"),
        (['file = "a.csv"', 'file = "b/A.csv"'], "Data set 2.*also called 'A'"),
        (['file = "a.csv"\nname = "../up"'], "can't name its folder"),
        (['file = "a.csv"\nrepeets = 2'], "Did you mean 'repeats'"),
        (['file = "a.csv"\nrepeats = "two"'], "whole number"),
        (['file = "a.csv"\ntime = "day"'], "only for a log"),
    ],
)
def test_a_fault_in_the_plan_is_refused_at_once(fsmetrics, sections, message):
    with pytest.raises(InputError, match=message):
        read_plan(plan_of(*sections))


def test_a_plan_can_name_a_log_with_its_tables(fsmetrics):
    text = 'file = "log.csv"\ndiscover = true\noutcomes = "grades.csv"\ntime = "day"\nas-of = 30'
    recipe = read_plan(plan_of(text))["log"]
    assert (recipe.roles.label, recipe.discovery.as_of) == ("passed", "30")
    assert Path(recipe.tables.outcomes.address) == Path("plans/grades.csv").absolute()


def test_a_batchs_reports_share_one_script(fsmetrics):
    for seed in (0, 1):
        small_class(seed=seed).to_csv(f"{seed}.csv", index=False)
    plan = plan_of('file = "../0.csv"', 'file = "../1.csv"')
    fsmetrics("batch", plan, "--out", "out", "--jobs", 1)
    reports = list(Path("out").rglob("report.html"))
    assert len(reports) == 3
    for report in reports:
        script = re.search(r'<script src="(.*?)"', report.read_text(encoding="utf-8"))[1]
        assert (report.parent / script).samefile("out/plotly.min.js") and report.stat().st_size < 2**21
