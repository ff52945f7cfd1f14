import html
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics import load_run
from fsmetrics.reporting.command import repeat_command
from tests.samples import MATH_FLAGS, assert_same_results, math_file, quick_run, small_class

QUICK = ["--label", "passed", "--student", "student", "--classifiers", "nb", "--repeats", "1", "--jobs", "1"]
KEY = "repeat classifier averaging metric"
EXPORTED = {
    "summary": "metric mean_rank cal predicted_rate n_features",
    "scores": f"{KEY} judged_by score rank",
    "predictions": f"{KEY} row student fold label probability predicted uncorrected_probability",
    "models": f"{KEY} fold hyperparameters features inner_score threshold",
    "paths": f"{KEY} fold step feature inner_score kept runner_up runner_up_score action",
    "inner_folds": "repeat fold row inner_fold",
}


def test_the_exported_tables_keep_their_columns_and_equal_the_python_api(fsmetrics):
    first = fsmetrics("run", "class.csv", *QUICK, "--out", "out")
    from_python = quick_run(references=True)
    for name, columns in EXPORTED.items():
        written = pd.read_csv(f"out/{name}.csv")
        assert list(written) == columns.split()
        pd.testing.assert_frame_equal(
            written, getattr(from_python, name), check_exact=True, check_dtype=False
        )
    info = json.loads(Path("out/run.json").read_text())
    assert {"format", "version", "settings", "notes", "fits_requested", "compute_seconds"} <= info.keys()
    assert (info["rows"], info["students"], info["base_rate"]) == (120, 120, small_class()["passed"].mean())
    assert_same_results(load_run("out"), load_run(re.search(r"run (\w+)\.", first.err)[1]))

    assert fsmetrics("run", "class.csv", *QUICK, "--out", "again").out == first.out
    assert (info["fits_computed"] > 0, load_run("again").record.fits_computed) == (True, 0)


def test_the_default_run_on_math_shows_the_papers_pattern(fsmetrics, real_data):
    printed = fsmetrics("run", math_file(real_data), *MATH_FLAGS, "--out", "out").out
    summary = pd.read_csv("out/summary.csv", index_col="metric")
    assert "43 features, base rate 0.410" in printed
    assert summary["predicted_rate"].agg(["idxmax", "idxmin"]).tolist() == ["recall", "precision"]
    behind = re.search(r"Avoid ([^.]*)\.", printed)[1]
    assert "Recall" in behind and "Precision" in behind


def test_the_reports_command_repeats_the_run(fsmetrics):
    table = (
        small_class()
        .rename(columns={"noise": "a, b", "absences": "it's"})
        .replace({"track": {"arts": "-99"}})
    )
    table.to_csv("odd name.csv", index=False)
    flags = [
        "--exclude",
        "a, b",
        "--force",
        "it's",
        "--blocks",
        "--imbalance",
        "weights",
        "--seed",
        5,
        "--missing",
        "-99",
    ]
    fsmetrics(
        "run",
        "odd name.csv",
        *QUICK,
        *flags,
        "--metrics",
        "f1,logloss",
        "--kind",
        "it's=category",
        "--out",
        "out",
    )
    report = Path("out/report.html").read_text(encoding="utf-8")
    methods = re.search(r'id="methods">(.*?)</div>', report)[1]
    assert "weighted equally" in methods and "SMOTE" not in methods and "seed 5" in methods
    fsmetrics(*shlex.split(html.unescape(re.search(r'id="command">(.*?)<', report)[1]))[1:], "--jobs", 1)
    assert load_run("results").settings == load_run("out").settings
    assert_same_results(load_run("results"), load_run("out"))


def test_rows_count_from_the_input_and_ids_stay_as_written(fsmetrics):
    table = small_class().astype({"passed": float})
    table.loc[:2, "student"], table.loc[3, "passed"] = ["007", "07", "7"], None
    table.to_csv("ids.csv", index=False)
    fsmetrics("run", "ids.csv", *QUICK, "--out", "out")
    first = pd.read_csv("out/predictions.csv", dtype={"student": str}).head(4)
    assert first[["row", "student"]].to_numpy().tolist() == [
        [0, "007"],
        [1, "07"],
        [2, "7"],
        [4, "pupil-0004"],
    ]


@pytest.mark.slow
def test_an_example_brings_its_roles(fsmetrics):
    assert (
        "7,230 rows, 1,721 students"
        in fsmetrics("run", "example:egsingle", *QUICK[4:], "--metrics", "auc", "--patience", 1).out
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run class.csv --label pased", "Did you mean 'passed'"),
        ("run class.csv", "Give --label"),
        ("run class.csv --label track", "has 3 classes: 'arts', 'science', 'trade'"),
        ("run class.csv --label passed --student track", "3 students for 4 outer folds"),
        ("run class.csv --label passed --grid huge", "'quick', 'paper'"),
        ("run class.csv --label passed --jobs 0", "Give 1 or more"),
        ("run class.csv --label passed --keys track", "Add --discover"),
        ("run class.csv --label passed --out class.csv", "Can't write"),
        (
            "run class.csv --label passed --paper --backend sklearn --repeats 100 --inner-folds 20",
            "add --anyway",
        ),
        ("run absent.csv --label passed", "absent.csv"),
        ("run picture.csv --label passed", "Error: "),
        ("inspect class.csv --kind effort", "COLUMN=KIND"),
        ("discover class.csv --outcome passed", "Give --student"),
        ("compare", "nothing to compare"),
        ("compare class.csv", "not a run"),
        ("predict class.csv class.csv --out scores.csv", "not a model"),
        ("fit class.csv --label passed --classifier nb,rf --metric auc --out model", "one classifier"),
        ("simulate --out x.csv --base-rate 1.5", "between 0 and 1"),
        ("runs delete ../..", "no run"),
    ],
)
def test_bad_input_exits_2_with_its_cause(fsmetrics, words, message):
    Path("picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    outcome = fsmetrics(*words.split(), expect=2)
    assert message in outcome.err
    assert outcome.out == ""


def test_inspect(fsmetrics):
    described = json.loads(fsmetrics("inspect", "class.csv", "--json").out)
    prior = small_class()["prior"]
    assert (described["rows"], described["notes"]) == (120, [])
    assert described["columns"][2] == {
        "name": "prior",
        "kind": "number",
        "missing": prior.isna().sum(),
        "distinct": prior.nunique(),
        "mean": pytest.approx(prior.mean()),
    }
    assert re.search(r"track +category +0 +3", fsmetrics("inspect", "class.csv").out)


def test_simulate_writes_a_class_whose_truth_holds(fsmetrics):
    flags = ["--students", 1000, "--rows-per-student", 3, "--features", 5, "--useful", 2, "--base-rate", 0.2]
    fsmetrics("simulate", "--out", "made.csv", *flags)
    table = pd.read_csv("made.csv")
    assert sorted(table) == ["label", "noise_1", "noise_2", "noise_3", "student", "useful_1", "useful_2"]
    assert (len(table), table["student"].nunique(), table["label"].mean()) == (3000, 1000, 0.2)
    correlations = table.corr()["label"].abs()
    assert correlations.filter(like="useful").min() > 0.2 > 0.06 > correlations.filter(like="noise").max()


def test_the_published_results_alone_give_the_papers_summary(fsmetrics):
    fsmetrics("compare", "--published", "--out", "out")
    found, summary = (
        json.loads(Path("out/compare.json").read_text()),
        pd.read_csv("out/summary.csv", index_col="metric"),
    )
    assert (found["datasets"], round(found["friedman_p"], 3), round(found["critical_difference"], 2)) == (
        11,
        0.002,
        3.62,
    )
    assert [worse for _, worse in found["separated"]] == ["precision"] * 6
    assert list(summary) == ["mean_rank", "sd_rank", "cal", "rate_gap", "n_features"]
    order = ["accuracy", "auc", "f1", "kappa", "mcc", "mpauc", "precision", "rmse", "recall"]
    in_the_paper = {
        "mean_rank": [4.245, 3.468, 3.723, 3.598, 3.441, 3.476, 5.672, 3.530, 4.846],
        "sd_rank": [1.282, 1.172, 1.327, 0.862, 0.573, 0.776, 0.781, 0.843, 1.605],
        "cal": [0.213, 0.199, 0.202, 0.189, 0.199, 0.198, 0.228, 0.166, 0.243],
    }
    for column, figures in in_the_paper.items():
        assert summary.loc[order, column].tolist() == pytest.approx(figures, abs=0.001)


def test_the_command_repeats_a_run_that_undid_an_examples_roles(fsmetrics):
    fsmetrics("run", "example:simulated", *QUICK[4:], "--student", "", "--metrics", "auc", "--out", "out")
    fsmetrics(*shlex.split(repeat_command(load_run("out")))[1:], "--jobs", 1)
    assert load_run("results").settings["student"] is None


def test_the_command_repeats_a_run_of_a_file_whose_name_starts_with_a_dash(fsmetrics):
    small_class().to_csv("-class.csv", index=False)
    fsmetrics("run", "./-class.csv", *QUICK, "--metrics", "auc", "--out", "out")
    fsmetrics(*shlex.split(repeat_command(load_run("out")))[1:], "--jobs", 1)
    assert_same_results(load_run("results"), load_run("out"))
