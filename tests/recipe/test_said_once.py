"""What a user says once holds at every later step."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics import InputError, compare_metrics, fit_model, load_model, load_run, make_metric
from fsmetrics.recipe.plans import read_plan
from fsmetrics.storage.model_file import read_model
from fsmetrics.tables.examples import EXAMPLES
from tests.recipe.conftest import CASES
from tests.samples import small_class

ROLES = ["--label", "fail", "--student", "student", "--jobs", 1]
ONE = ["--classifier", "logreg", "--metric", "auc", "--out", "model"]
BRIEF = [
    "--label",
    "passed",
    "--student",
    "student",
    "--classifiers",
    "logreg",
    "--metrics",
    "auc",
    "--repeats",
    1,
]
AS_OF = ["--discover", "--time", "day", "--as-of", 30, "--rounds", 1]


@pytest.fixture
def listed(fsmetrics):
    def listed(*words):
        fsmetrics("predict", "model", *words, "--out", "list.csv")
        return pd.read_csv("list.csv")

    return listed


def test_a_model_of_a_run_leaves_out_what_the_run_did(fsmetrics):
    fsmetrics("run", "class.csv", *BRIEF, "--exclude", "prior", "--jobs", 1, "--out", "study")
    fsmetrics("fit", "class.csv", "--run", "study", "--classifier", "ridge", "--jobs", 1, "--out", "model")
    saved = read_model(Path("model"))
    assert "prior" not in saved.summaries and saved.student == "student"


def test_a_flag_that_is_given_wins_over_the_run(fsmetrics, listed):
    fsmetrics("run", "class.csv", *BRIEF, "--capacity", 10, "--jobs", 1, "--out", "study")
    fsmetrics("fit", "--run", "study", *ONE, "--tune", "logreg.C=0.03", "--threshold", 0.3, "--jobs", 1)
    assert read_model(Path("model")).record.hyperparameters == {"C": 0.03}
    rows = listed("class.csv")
    assert (rows["predicted"] == (rows["probability"] > 0.3)).all()


def test_a_recipe_runs_again_from_another_folder(fsmetrics, monkeypatch):
    fsmetrics("run", "class.csv", *BRIEF, "--missing", 3, "--seed", 4, "--jobs", 1, "--out", "study")
    Path("elsewhere").mkdir()
    shutil.copy("study/recipe.toml", "elsewhere")
    first = load_run("study")
    monkeypatch.chdir("elsewhere")
    fsmetrics("run", "--recipe", "recipe.toml", "--jobs", 1, "--out", "again")
    pd.testing.assert_frame_equal(load_run("again").predictions, first.predictions)


def test_a_missing_value_stays_missing(fsmetrics, listed):
    fsmetrics("fit", CASES / "likert-train.csv", *ROLES, *ONE, "--missing", 9, "--force", "worry")
    coded, blank = (listed(CASES / f"likert-next{end}.csv") for end in ("", "-blank"))
    pd.testing.assert_frame_equal(coded, blank)


def test_a_duration_keeps_its_training_unit(fsmetrics, listed):
    fsmetrics("fit", CASES / "time-train-minutes.csv", *ROLES, *ONE)
    new = pd.read_csv(CASES / "time-next-one-hour.csv")
    with_hours = new["taken"].str.contains("hour")
    new[~with_hours].to_csv("minutes.csv", index=False)
    mixed = listed(CASES / "time-next-one-hour.csv")
    assert with_hours.any() and mixed["predicted"].any()
    assert mixed["probability"][~with_hours].tolist() == pytest.approx(
        listed("minutes.csv")["probability"].tolist()
    )


def test_a_logs_levels_match_in_any_case(fsmetrics, listed):
    roster = ["--outcomes", CASES / "events-next-roster.csv"]
    fsmetrics(
        "fit",
        CASES / "events-train.csv",
        *ROLES,
        *ONE,
        *AS_OF,
        "--outcomes",
        CASES / "events-train-roster.csv",
    )
    log = pd.read_csv(CASES / "events-next-lower.csv")
    log.assign(component=log["component"].str.capitalize()).to_csv("capitals.csv", index=False)
    lower = listed(CASES / "events-next-lower.csv", *roster)
    assert lower["predicted"].any()
    pd.testing.assert_frame_equal(lower, listed("capitals.csv", *roster))


def test_a_model_knows_of_leavers_and_of_its_roster(fsmetrics, listed):
    log, roster = CASES / "term-log-leavers.csv", CASES / "term-roster-leavers.csv"
    fsmetrics("fit", log, *ROLES, *ONE, *AS_OF, "--outcomes", roster, "--until", "left_day", "--capacity", 30)
    people = pd.read_csv(roster)
    gone, rows = people["student"][people["left_day"] <= 30], listed(log, "--outcomes", roster)
    assert rows["predicted"].sum() == 30 and set(rows["student"]) == set(people["student"]) - set(gone)
    assert (
        f"{len(gone)} " in fsmetrics("predict", "model", log, "--outcomes", roster, "--out", "list.csv").out
    )
    without = ["--outcomes", CASES / "term-roster.csv", "--out", "check"]
    assert "'left_day'" in fsmetrics("evaluate", "model", log, *without, expect=2).err
    assert "roster" in fsmetrics("predict", "model", log, "--out", "list.csv", expect=2).err


def test_a_plan_keeps_an_examples_roles(tmp_path):
    example = EXAMPLES["econmath"].roles
    (tmp_path / "plan.toml").write_text(f'[[datasets]]\nfile = "example:econmath"\nlabel = "{example.label}"')
    assert read_plan(tmp_path / "plan.toml")["econmath"].roles == example


def test_python_fits_with_every_role(tmp_path):
    fit_model(small_class(), "passed", classifier="nb", metric="auc", pool_levels=2, force="track").save(
        tmp_path / "m"
    )
    assert any(
        "(rare levels)" in name or "track" in name for name in load_model(tmp_path / "m").features["feature"]
    )
    assert read_model(tmp_path / "m").recipe.roles.pool_levels == 2


def test_your_own_metric_cannot_take_a_built_in_name():
    with pytest.raises(InputError, match="'auc' is the name of a built-in metric"):
        compare_metrics(small_class(), "passed", metrics=[make_metric("auc", lambda labels, scores: 0.0)])
