"""The second promise: what users stored with 7f833c2 opens whole."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from fsmetrics import load_features, load_run, read_table
from fsmetrics.dashboard.server import SHELL
from fsmetrics.reporting.outputs import run_files
from fsmetrics.reporting.report import run_report
from fsmetrics.service.manager import RunManager
from fsmetrics.service.stored_items import import_run
from fsmetrics.storage.drafts import DATA_DRAFT, DISCOVERY_DRAFT, STUDY_DRAFT
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study
from tests.dashboard.test_pages import RESULT_PAGES, opened, texts
from tests.promises.conftest import RELEASES
from tests.samples import assert_same_results

FILES = RELEASES["7f833c2"] / "files"
STUDIES = ["command", "table", "imported", "own objects", "log"]
RUN_TABLES = ("summary", "scores", "predictions", "models", "paths", "inner_folds")


def entry_named(workspace, name):
    return next(entry for entry in workspace.entries() if entry.name == name)


def assert_pages_open(pages, **address):
    app = AppTest.from_file(str(SHELL), default_timeout=120)
    app.query_params.update(address)
    app.run()
    for page in pages:
        app = opened(page, app)
        assert (texts(app.error), len(app.exception)) == ([], 0), page
        assert not any("is not here" in text for text in texts(app.warning)), page
    return app


def test_the_home_folder_lists_everything(old_workspace):
    states = {entry.name: status.state for entry, status in RunManager(old_workspace).listing()}
    finished = dict.fromkeys([*STUDIES, "discovery", "model", "opened model"], "finished")
    assert states == finished | {"cancelled": "cancelled"}
    assert {item.name for item in old_workspace.uploads()} == {
        "class.csv",
        "log.csv",
        "items.csv",
        "grades.csv",
    }
    assert [entry.name for entry in Workspace.of_token("a-visitors-key").entries()] == ["table"]
    assert DATA_DRAFT.read(old_workspace).reading.kinds == {"absences": "category"}
    assert STUDY_DRAFT.read(old_workspace) == entry_named(old_workspace, "table").recipe
    assert DISCOVERY_DRAFT.read(old_workspace) == entry_named(old_workspace, "discovery").recipe


@pytest.mark.parametrize("name", STUDIES)
def test_a_stored_study_has_its_report_and_survives_being_saved_again(old_workspace, name):
    run = load_run(entry_named(old_workspace, name).id)
    assert f"{run.record.rows} rows".encode() in run_files(run)["report.html"]
    assert (run.settings["search"], set(run.paths["action"])) == ("forward", {"add"})
    again = read_run(run_bytes(run))
    assert again.record == run.record
    assert_same_results(again, run)


@pytest.mark.parametrize("name", ["table", "own objects", "log", "cancelled"])
@pytest.mark.slow
def test_a_stored_study_opens_on_every_page(old_workspace, name):
    assert_pages_open(RESULT_PAGES, run=entry_named(old_workspace, name).id)


def test_drafts_discoveries_and_models_open_on_their_pages(old_workspace):
    assert_pages_open(["data", "run", "discover", "discovered", "runs", "across"])
    for name, title in {"model": "Support vector machine", "opened model": "Naive Bayes"}.items():
        app = assert_pages_open(["model"], run="example", model=entry_named(old_workspace, name).id)
        assert any(f"{title}, fitted to" in text for text in texts(app.markdown))


def test_a_stored_study_is_computed_again_with_the_same_predictions_and_paths(old_workspace):
    entry = entry_named(old_workspace, "table")
    stored, fresh = load_run(entry.id), run_study(entry.recipe, Resources(old_workspace.load))
    for name in RUN_TABLES:
        pd.testing.assert_frame_equal(getattr(fresh, name), getattr(stored, name), atol=1e-9)
    assert fresh.record.classifiers == stored.record.classifiers
    assert fresh.record.metrics == stored.record.metrics


def test_an_output_folder_gives_the_tables_that_it_holds():
    run = load_run(FILES / "study")
    for name in RUN_TABLES:
        expected = pd.read_csv(FILES / "study" / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(run, name)[list(expected)], expected, check_dtype=False)


@pytest.mark.parametrize("name", ["shared.zip", "shared-with-data.zip", "own-objects.zip"])
def test_a_shared_run_is_imported(name):
    workspace = Workspace()
    run_id = import_run(RunManager(workspace), name, (FILES / name).read_bytes())
    assert b"64 rows" in run_report(load_run(run_id))
    assert (workspace.entry(run_id).recipe is not None) == ("with-data" in name)


@pytest.mark.parametrize(
    ("model", "tables", "scores"),
    [
        ("model.zip", ["class.csv"], "scores.csv"),
        ("log-model.zip", ["log.csv", "--lookup", "items.csv", "--outcomes", "grades.csv"], "log-scores.csv"),
    ],
)
def test_a_saved_model_gives_the_scores_that_it_gave(fsmetrics, model, tables, scores):
    words = (word if word.startswith("--") else FILES / word for word in tables)
    fsmetrics("predict", FILES / model, *words, "--out", "now.csv")
    expected = pd.read_csv(FILES / scores)
    pd.testing.assert_frame_equal(pd.read_csv("now.csv")[list(expected)], expected)


def test_saved_definitions_give_the_values_that_they_gave():
    log = read_table(FILES / "log.csv").merge(read_table(FILES / "items.csv"))
    values = load_features(FILES / "features" / "definitions.json").transform(log)
    expected = pd.read_csv(FILES / "features" / "table.csv", index_col="student")[list(values)]
    pd.testing.assert_frame_equal(values.groupby(log["student"]).first(), expected, check_dtype=False)
