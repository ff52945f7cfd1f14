import html
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics import load_run
from tests.discovery.logs import course

LOG = ["log.csv", "--discover", "--student", "student", "--label", "y", "--time", "day", "--until", "left"]
LOG += [
    "--outcomes",
    "grades.csv",
    "--outcomes",
    "leavers.csv",
    "--rounds",
    1,
    "--max-levels",
    1,
    "--jobs",
    1,
]
STUDY = ["--classifiers", "nb", "--metrics", "auc", "--averaging", "micro", "--repeats", 1, "--patience", 1]


def write(log, roster):
    log.to_csv("log.csv", index=False)
    roster.drop(columns="left").to_csv("grades.csv", index=False)
    roster.drop(columns="y").to_csv("leavers.csv", index=False)


def test_several_days_give_a_study_each_on_the_same_folds(fsmetrics):
    log, roster = course()
    write(log, roster)
    fsmetrics("run", *LOG, *STUDY, "--outer-folds", 2, "--as-of", 40, "--as-of", 9, "--out", "out")
    table = pd.read_csv("out/as-of.csv")
    assert list(table) == ["as_of", "rows", *pd.read_csv("out/as-of-9/leaderboard.csv")]
    stayed = {day: roster[~(roster["left"] <= day)] for day in (9, 40)}
    assert list(dict(zip(table["as_of"], table["rows"], strict=True)).items()) == [
        (day, len(rows)) for day, rows in stayed.items()
    ]
    early, late = (pd.read_csv(f"out/as-of-{day}/predictions.csv").set_index("row") for day in (9, 40))
    assert late.index.tolist() == stayed[40].index.tolist()
    assert early["fold"][late.index].equals(late["fold"])

    silent = ~stayed[9]["student"].isin(log["student"][log["day"] <= 9])
    report = html.unescape(Path("out/as-of-9/report.html").read_text(encoding="utf-8"))
    assert f"we cut {(log['day'] > 9).sum()} later log rows" in report
    assert f"We kept {silent.sum()} outcome rows without a log row" in report
    assert "--outcomes grades.csv --outcomes leavers.csv" in report
    assert not {"left", "course"} & {name.split("=")[0] for name in load_run("out/as-of-9").features}
    assert "chart-by-day-auc" in Path("out/as-of.html").read_text(encoding="utf-8")


def test_later_rows_and_tested_labels_change_no_prediction_for_the_next_class(fsmetrics):
    log, roster = course()
    retaker = roster[roster["course"] == "next"].head(1).assign(course="first", left=None)
    roster = pd.concat([roster, retaker], ignore_index=True)
    later, tested = log["day"] > 30, roster["course"] == "next"
    flipped = roster.assign(y=roster["y"].mask(tested, 1 - roster["y"]))
    changed = log.assign(mark=log["mark"].mask(later, -5))[~later | (log.index % 2 == 0)]
    for folder, tables in {"before": (log, roster), "after": (changed, flipped)}.items():
        write(*tables)
        fsmetrics("run", *LOG, *STUDY, "--as-of", 30, "--test-on", "course=next", "--out", folder)
    before, after = (pd.read_csv(f"{folder}/predictions.csv") for folder in ("before", "after"))
    assert before["probability"].equals(after["probability"])
    run = load_run("before")
    trained = run.arrays.study_rows[run.arrays.inner_folds[0, 0] >= 0]
    assert len(trained)
    assert set(roster["student"][trained]).isdisjoint(before["student"])


def test_a_model_keeps_its_day_and_scores_everyone_who_is_still_there(fsmetrics):
    write(*course())
    fsmetrics(
        "fit", *LOG, "--as-of", 30, "--classifier", "nb", "--metric", "auc", "--patience", 1, "--out", "model"
    )
    log, roster = course(seed=1)
    roster.drop(columns="y").to_csv("roster.csv", index=False)

    def scores(log, *flags):
        log.to_csv("new.csv", index=False)
        fsmetrics("predict", "model", "new.csv", "--outcomes", "roster.csv", *flags, "--out", "scores.csv")
        return pd.read_csv("scores.csv")

    everyone = scores(log)
    assert everyone["student"].tolist() == roster["student"][~(roster["left"] <= 30)].tolist()
    assert everyone["probability"].equals(scores(log[log["day"] <= 30])["probability"])
    assert not everyone["probability"].equals(scores(log, "--as-of", 50)["probability"])
    assert len(scores(log, "--until", "")) == len(roster)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "--as-of", 30, "--as-of", "March"], "As of March: The as-of time 'March' is not a number"),
        (["fit", "--as-of", 30, "--as-of", 40, "--classifier", "nb", "--metric", "auc"], "Give --as-of once"),
    ],
)
def test_a_faulty_day_is_refused_before_any_fit(fsmetrics, words, message):
    write(*course())
    assert message in fsmetrics(*words, *LOG, "--out", "out", expect=2).err
    assert not list(Path().glob("out/*"))
