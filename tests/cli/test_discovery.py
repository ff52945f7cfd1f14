import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from fsmetrics import load_features, load_run
from tests.samples import assert_same_results

STUDY = [
    "--classifiers",
    "logreg",
    "--metrics",
    "auc,mcc",
    "--averaging",
    "micro",
    "--repeats",
    1,
    "--jobs",
    1,
]
LOG = ["log.csv", "--student", "who", "--outcomes", "grades.csv", "--on", "who=pupil"]


def write_log(seed=0, noise=False, students=300):
    """A student passes when their mean number of hints is low."""
    random, who = np.random.default_rng(seed), np.arange(students).repeat(8)
    hints = random.poisson(random.gamma(4, 1, students)[who])
    log = pd.DataFrame(
        {
            "who": who + 1000 * seed,
            "unit": random.choice(list("abcd"), len(who)),
            "hints": hints,
            "seconds": random.gamma(2, 9, len(who)).round(1),
        }
    )
    merit = random.normal(size=students) - (0 if noise else log.groupby("who")["hints"].mean().to_numpy())
    grades = pd.DataFrame({"pupil": log["who"].unique(), "passed": (merit > np.median(merit)).astype(int)})
    log.to_csv("log.csv", index=False)
    grades.to_csv("grades.csv", index=False)
    return log, grades


def test_discover_writes_the_features_and_the_enlarged_table(fsmetrics):
    log, grades = write_log()
    fsmetrics(
        "discover",
        *LOG,
        "--outcome",
        "passed",
        "--calculators",
        "mean,max",
        "--bucket",
        "help=hints",
        "--out",
        "out",
    )
    features, table = pd.read_csv("out/features.csv"), pd.read_csv("out/table.csv")
    assert list(features)[:8] == [
        "name",
        "description",
        "depth",
        "predictiveness",
        "interpretability",
        "score",
        "slope",
        "test_rmse_decrease",
    ]
    assert list(table) == [*grades, *features["name"]]
    assert table[features["name"][0]].tolist() == pytest.approx(log.groupby("who")["hints"].mean().tolist())
    assert features["slope"][0] < 0 < features["test_rmse_decrease"][0]
    new, _ = write_log(seed=1)
    applied = load_features("out/definitions.json").transform(new)[features["name"][0]]
    assert applied.tolist() == pytest.approx(new.groupby("who")["hints"].transform("mean").tolist())


def test_a_noise_outcome_gives_chance_auc_although_the_inner_score_is_flattered(fsmetrics):
    write_log(noise=True, students=600)
    fsmetrics("run", *LOG, "--label", "passed", "--discover", *STUDY, "--out", "out")
    run = load_run("out")
    outer = run.scores.query("metric == judged_by == 'auc'")["score"].item()
    assert outer == pytest.approx(0.5, abs=0.07)
    assert run.models.query("metric == 'auc'")["inner_score"].mean() > outer
    assert any("inner scores are optimistic" in note for note in run.notes)


def test_discovery_in_a_fold_ignores_that_folds_test_students(fsmetrics):
    log, _ = write_log()
    fsmetrics("run", *LOG, "--label", "passed", "--discover", *STUDY, "--out", "before")
    tested = load_run("before").predictions.query("fold == 0")["student"].astype(int)
    log.loc[log["who"].isin(tested), ["hints", "seconds"]] *= 7
    log.to_csv("log.csv", index=False)
    fsmetrics("run", *LOG, "--label", "passed", "--discover", *STUDY, "--out", "after")
    before, after = (load_run(name).models for name in ("before", "after"))
    pd.testing.assert_frame_equal(before.query("fold == 0"), after.query("fold == 0"))
    assert not before.equals(after)


def test_the_reports_command_repeats_a_study_with_discovery(fsmetrics):
    write_log()
    levers = ["--keys", "unit", "--keep", 2, "--key-weight", "unit=0.5", "--bucket", "a=hints,unit"]
    fsmetrics("run", *LOG, "--label", "passed", "--discover", *levers, *STUDY, "--out", "out")
    command = re.search(r'id="command">(.*?)<', Path("out/report.html").read_text(encoding="utf-8"))[1]
    fsmetrics(*shlex.split(html.unescape(command))[1:], "--jobs", 1)
    assert load_run("results").settings == load_run("out").settings
    assert_same_results(load_run("results"), load_run("out"))


def test_a_model_with_discovered_features_scores_a_new_log_without_its_results(fsmetrics):
    write_log()
    fsmetrics(
        "fit",
        *LOG,
        "--label",
        "passed",
        "--discover",
        "--classifier",
        "logreg",
        "--metric",
        "auc",
        "--out",
        "model",
        "--jobs",
        1,
    )
    _, grades = write_log(seed=1)
    grades.drop(columns="passed").to_csv("roster.csv", index=False)
    fsmetrics("predict", "model", "log.csv", "--outcomes", "roster.csv", "--out", "scores.csv")
    scores = pd.read_csv("scores.csv")
    assert scores["student"].tolist() == grades["pupil"].tolist()
    assert roc_auc_score(grades["passed"], scores["probability"]) > 0.85


def test_epm_goes_from_events_through_the_metric_study(fsmetrics, real_data):
    epm = real_data / "epm"
    tables = [
        epm / "events.csv.gz",
        "--outcomes",
        epm / "grades.csv",
        "--student",
        "student_Id",
        "--discover",
    ]
    search = [
        "--rounds",
        1,
        "--values",
        "keystroke,mouse_movement",
        "--keys",
        "session,exercise",
        "--own-rows-only",
    ]
    fsmetrics("run", *tables, "--label", "grade", "--split", "median", *search, *STUDY, "--out", "out")
    info = json.loads(Path("out/run.json").read_text())
    assert (info["rows"], round(info["base_rate"], 3)) == (443, 0.237)
    assert set(info["features"]) == set(info["descriptions"])
    assert load_run("out").scores.query("metric == judged_by == 'auc'")["score"].item() > 0.6
