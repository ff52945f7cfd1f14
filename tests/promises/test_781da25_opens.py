"""The second promise: what users stored with 781da25 opens whole."""

import json
import re

import pandas as pd
import pytest

from fsmetrics import load_run
from fsmetrics.results.run import CHOICE
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.drafts import DATA_DRAFT, DISCOVERY_DRAFT, HISTORY_DRAFT, STUDY_DRAFT
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study
from tests.dashboard.test_pages import RESULT_PAGES
from tests.promises.conftest import RELEASES
from tests.promises.test_7f833c2_opens import RUN_TABLES, assert_pages_open, entry_named
from tests.samples import assert_same_results

FILES = RELEASES["781da25"] / "files"
at_home = pytest.mark.parametrize("old_workspace", ["781da25"], indirect=True)


@pytest.mark.parametrize("name", ["study", "corrected"])
def test_an_output_folder_gives_the_tables_and_the_recommendation_that_it_holds(name):
    run = load_run(FILES / name)
    for table in (*RUN_TABLES, "leaderboard", "effects", *["groups", "gaps"] * (name == "corrected")):
        expected = pd.read_csv(FILES / name / f"{table}.csv")
        pd.testing.assert_frame_equal(getattr(run, table)[list(expected)], expected, check_dtype=False)
    released = json.loads((FILES / name / "verdict.json").read_text())
    assert run.verdict["expected"] == pytest.approx(released["expected"])
    now, before = (verdict["recommended"] or {} for verdict in (run.verdict, released))
    assert [now.get(part) for part in CHOICE] == [before.get(part) for part in CHOICE]
    assert_same_results(read_run(run_bytes(run)), run)


def test_a_run_without_resampling_still_flags_above_one_half():
    rows = load_run(FILES / "tested.zip").predictions
    assert (rows["predicted"] == (rows["probability"] > 0.5)).all()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("", "class.csv"),
        ("corrected-", "class.csv --missing 9"),
        ("log-", "log.csv --outcomes grades.csv --outcomes leavers.csv"),
    ],
)
def test_a_saved_model_gives_the_list_that_it_gave(fsmetrics, model, words):
    words = (FILES / word if word.endswith(".csv") else word for word in words.split())
    fsmetrics("predict", FILES / f"{model}model.zip", *words, "--out", "now.csv")
    expected = pd.read_csv(FILES / f"{model}scores.csv")
    now = pd.read_csv("now.csv")[list(expected)]
    for reason in ("reason_1", "reason_2", "reason_3"):
        pd.testing.assert_frame_equal(*(parts_of(table.pop(reason)) for table in (now, expected)), rtol=6e-3)
    pd.testing.assert_frame_equal(now, expected)


def parts_of(reasons):
    """A reason names the same column and values as it did, to three digits."""
    texts = reasons.astype("str").str.lower().str.removeprefix("their ")
    parts = texts.str.extract(r"^(.*?)(?::| is) (\S+) \(typical: (\S+)\)$")
    assert parts[0].notna().equals(reasons.notna())
    return parts.map(lambda part: float(part) if re.fullmatch(r"[-\d.]+", str(part)) else part)


@at_home
def test_the_home_folder_opens_on_its_pages(old_workspace):
    states = {entry.name: status.state for entry, status in RunManager(old_workspace).listing()}
    assert [name for name, state in states.items() if state != "finished"] == ["interrupted model"]
    assert all(
        draft.read(old_workspace) for draft in (DATA_DRAFT, DISCOVERY_DRAFT, HISTORY_DRAFT, STUDY_DRAFT)
    )
    assert_pages_open(["data", "run", "discover", "discovered"])
    model = entry_named(old_workspace, "model").id
    assert_pages_open(["predict"], model=model)
    assert_pages_open(RESULT_PAGES, run=entry_named(old_workspace, "log").id, model=model)


@at_home
@pytest.mark.parametrize("name", ["table", "log", "own rows"])
def test_a_stored_study_is_computed_again_with_the_same_predictions(old_workspace, name):
    entry = entry_named(old_workspace, name)
    stored, fresh = load_run(entry.id), run_study(entry.recipe, Resources(old_workspace.load))
    for table in RUN_TABLES:
        pd.testing.assert_frame_equal(getattr(fresh, table), getattr(stored, table), atol=1e-9)
