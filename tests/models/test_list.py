"""The list to act on, and that nothing doubtful is scored in silence."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsmetrics import InputError, fit_model, load_model, read_table
from tests.models.classes import FORCED, plain_pipeline, year_group
from tests.promises.conftest import RELEASES

REASONS = ["reason_1", "reason_2", "reason_3"]


@pytest.fixture
def listed(fsmetrics, model):
    """Runs `predict` on a table or a file's text, and gives the CSV's cells as text, with what was printed."""
    model.save("model.zip")

    def listed(new, *flags):
        Path("new.csv").write_text(new if isinstance(new, str) else new.to_csv(index=False))
        printed = fsmetrics("predict", "model.zip", "new.csv", "--out", "list.csv", *flags).out
        return pd.read_csv("list.csv", dtype=str, keep_default_na=False), printed

    return listed


def test_ranks_and_reasons_are_those_of_scikit_learns_model(model):
    training, new = year_group(300), year_group(60, seed=1)
    pipeline, scored = plain_pipeline(training), model.predict(new)
    own = pipeline.predict_proba(new[FORCED])[:, 1]
    assert scored["probability"].to_numpy() == pytest.approx(own, abs=1e-5)
    assert scored["rank"].tolist() == pd.Series(own).rank(ascending=False, method="first").tolist()
    typical = training[FORCED[:2]].median().to_dict() | training[FORCED[2:]].mode().iloc[0].to_dict()
    drops = pd.DataFrame(
        {
            name: own - pipeline.predict_proba(new[FORCED].assign(**{name: typical[name]}))[:, 1]
            for name in FORCED
        }
    )
    assert 5 < scored["predicted"].sum() < 55
    for row, falls in drops.iterrows():
        names = (
            falls[falls > 1e-9].nlargest(3).index if own[row] > (training["failed"] == "yes").mean() else []
        )
        texts = [f"{name} is {new[name][row]} (typical: {typical[name]})" for name in names]
        expected = [re.sub(r"\.0\b", "", text) for text in texts] + [""] * (3 - len(texts))
        assert scored.loc[row, REASONS].tolist() == expected


@pytest.mark.parametrize(
    "ids", [["007", "070", "7"], ["01", "02", "13"], ["1.10", "1.1", "1e3"], ["ab", "AB", "Ab"]]
)
def test_ids_keep_their_spelling_in_the_command_and_in_python(listed, model, ids):
    new = year_group(3, seed=1).assign(id=ids)
    assert listed(new)[0]["student"].tolist() == model.predict(new)["student"].tolist() == new["id"].tolist()
    renamed = new.rename(columns={"id": "number"})
    assert listed(renamed, "--student", "number")[0]["student"].tolist() == new["id"].tolist()


def test_blank_rows_shift_no_one(listed):
    new = year_group(20, seed=1)
    lines = new.to_csv(index=False).splitlines()
    gappy = [*lines[:4], "", *lines[4:9], ",,,,,", *lines[9:]]
    assert listed("\n".join(gappy))[0].equals(listed(new)[0])
    nameless, printed = listed("\n".join(gappy).replace("id,", "code,"))
    assert [gappy[int(line) - 1][:3] for line in nameless["line"]] == new["id"].tolist()
    assert "no column 'id'" in printed


def test_no_cell_can_act_as_a_formula(fsmetrics):
    table = year_group(80).rename(columns={"mark": "=mark"}).assign(id=lambda rows: "@" + rows["id"])
    options = {"classifier": "nb", "metric": "auc", "force": "=mark", "jobs": 1}
    fit_model(table, "failed", student="id", **options).save("model.zip")
    table.loc[0, "=mark"] = np.nan
    table.to_csv("new.csv", index=False)
    fsmetrics("predict", "model.zip", "new.csv", "--out", "list.csv")
    cells = [cell for row in csv.reader(Path("list.csv").read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]
    assert "'@001" in cells
    assert any(cell.startswith("'=mark is") for cell in cells)


@pytest.mark.parametrize(("capacity", "flagged"), [(7, 7), (0.25, 10), (0.001, 1), (500, 40)])
def test_a_capacity_flags_exactly_the_highest(listed, capacity, flagged):
    table, _ = listed(year_group(40, seed=1), "--capacity", capacity)
    assert (table["predicted"] == "1").equals(table["rank"].astype(int) <= flagged)


def test_a_tie_at_the_last_place_is_named(listed):
    table, printed = listed(
        year_group(4, seed=1).assign(mark=5, absences=1, support="no", track="arts"), "--capacity", 3
    )
    assert table["predicted"].tolist() == ["1", "1", "1", "0"]
    assert "4 rows tie at the last place, and there is room for 3" in printed


@pytest.mark.parametrize("words", [("Y", "N"), ("TRUE", "FALSE"), (1, 0)])
def test_other_words_for_yes_and_no_give_the_same_scores_with_a_warning(listed, words):
    new = year_group(30, seed=1)
    clean, quiet = listed(new)
    table, printed = listed(new.assign(support=np.where(new["support"] == "yes", *words)))
    assert table["probability"].equals(clean["probability"])
    assert f"'{words[0]}' as 'yes'" in printed.split("Scored")[0]
    assert (set(table["warning"]), set(clean["warning"])) == ({"support was respelled"}, {""})
    assert "Warning" not in quiet


def test_codes_that_may_not_mean_yes_and_no_are_unknown_categories(listed):
    table, printed = listed(year_group(4, seed=1).assign(support=[1, 2, 1, 2]))
    assert set(table["warning"]) == {"support has an unknown category"}
    assert "'1', '2', scored like 'no'" in printed


def test_an_empty_column_a_gap_and_a_wild_value_are_warned_of_and_marked(listed):
    new = year_group(30, seed=1).assign(absences=np.nan)
    new.loc[2, "mark"], new.loc[3, "track"], new.loc[4, "mark"] = np.nan, None, -95.5
    table, printed = listed(new)
    assert "The column 'absences' is empty" in printed
    assert table["warning"][1:5].tolist() == [
        "absences is blank",
        "mark is blank; absences is blank",
        "absences is blank; track is blank",
        "mark is far outside its range; absences is blank",
    ]


def test_students_without_values_get_no_score_or_place_and_are_listed_by_id(listed, model):
    new = year_group(80, seed=1)
    new.loc[7:41, FORCED] = np.nan
    table, printed = listed(new, "--capacity", 45)
    assert set(table.loc[7:41, ["probability", "predicted", "rank"]].to_numpy().ravel()) == {""}
    assert set(table["predicted"].drop(range(7, 42))) == {"1"}
    assert "Did not score 35 rows with no value in any column that the model reads: '007', '008'" in printed
    assert pd.read_csv("list-unscored.csv", dtype=str)["student"].tolist() == new["id"][7:42].tolist()
    with pytest.raises(InputError, match="No row can be scored"):
        model.predict(new[7:42])


def test_python_gives_the_commands_list_on_the_frames_own_index_and_warns(listed, model):
    new = year_group(12, seed=1).set_axis(range(100, 112))
    new.loc[103, "track"] = "circus"
    with pytest.warns(UserWarning, match="never saw in 1 row"):
        scored = model.predict(new)
    assert scored.index.equals(new.index)
    assert scored.astype(str).to_numpy().tolist() == listed(new)[0].to_numpy().tolist()


def test_the_list_says_from_which_probability_it_flags():
    table = year_group(200)
    options = {"classifier": "nb", "metric": "auc", "imbalance": "smote-corrected", "jobs": 1}
    scored = fit_model(table, "failed", student="id", **options).predict(table)
    said = float(re.search(r"above (0\.\d+)", scored.attrs["notes"][0])[1])
    lowest, highest = (scored["probability"][scored["predicted"] == flag] for flag in (1, 0))
    assert highest.max() - 1e-3 < said < lowest.min() + 1e-3


def test_roster_students_without_a_log_row_are_listed_by_id():
    log, items, grades = (
        read_table(RELEASES["7f833c2"] / "files" / f"{name}.csv") for name in ("log", "items", "grades")
    )
    absent = grades["student"][~grades["student"].isin(log["student"])]
    with pytest.warns(UserWarning, match="Did not score 2 rows with no row in the log") as heard:
        load_model(RELEASES["7f833c2"] / "files" / "log-model.zip").predict(
            log, lookups=[items], outcomes=grades
        )
    assert all(f"'{name}'" in str(heard[0].message) for name in absent)


def test_a_released_model_ranks_is_checked_and_says_what_needs_a_refit(fsmetrics):
    old, table = RELEASES["7f833c2"] / "files" / "model.zip", RELEASES["7f833c2"] / "files" / "class.csv"
    flags = ["--student", "student", "--capacity", 5]
    assert "Refit it to get reasons" in fsmetrics("predict", old, table, "--out", "list.csv", *flags).out
    scored, rows = pd.read_csv("list.csv"), pd.read_csv(table)
    assert (scored["predicted"].sum(), scored["student"].tolist()) == (5, rows["student"].tolist())
    assert "Drift was not checked" in fsmetrics("evaluate", old, table, "--out", "check").out
    scores = pd.read_csv("check/scores.csv", index_col="judged_by")
    released = pd.read_csv(RELEASES["7f833c2"] / "files" / "scores.csv")
    assert scores["score"]["accuracy"] == pytest.approx((released["predicted"] == rows["passed"]).mean())
    assert scores["expected"].isna().all()
    fsmetrics("card", old, "--out", "card.html")
    assert "Refit it" in Path("card.html").read_text()


def test_a_log_model_marks_the_silent_and_an_empty_log_column_and_is_checked_on_its_roster(fsmetrics):
    random = np.random.default_rng(0)
    roster = pd.DataFrame({"user": [f"{n:02d}" for n in range(60)], "failed": np.arange(60) % 2})
    log = roster[2:].merge(pd.DataFrame({"day": range(4)}), how="cross")
    log["score"] = (70 - 20 * log.pop("failed") + random.normal(0, 10, len(log))).round()
    log.to_csv("log.csv", index=False)
    log.assign(score=np.nan).to_csv("empty.csv", index=False)
    roster.to_csv("roster.csv", index=False)
    tables = ["--outcomes", "roster.csv"]
    discovery = ["--discover", "--time", "day", "--as-of", 2, "--keep", 2, "--rounds", 1, "--outer-folds", 2]
    choice = ["--label", "failed", "--student", "user", "--classifier", "nb", "--metric", "auc", "--jobs", 1]
    fsmetrics("fit", "log.csv", *tables, *discovery, *choice, "--out", "model.zip")
    fsmetrics("predict", "model.zip", "log.csv", *tables, "--out", "list.csv")
    scored = pd.read_csv("list.csv", dtype={"student": str})
    assert scored["student"].tolist() == roster["user"].tolist()
    assert scored["warning"].dropna().to_dict() == dict.fromkeys([0, 1], "nothing in the log yet")
    assert "score" in scored["reason_1"].dropna().iloc[0]
    fsmetrics("evaluate", "model.zip", "log.csv", *tables, "--out", "check")
    accuracy = pd.read_csv("check/scores.csv")["score"][0]
    assert accuracy == pytest.approx((scored["predicted"] == roster["failed"]).mean())
    printed = fsmetrics("predict", "model.zip", "empty.csv", *tables, "--out", "list.csv").out
    assert "No row has a value for" in printed
