import io
import zipfile
from pathlib import PurePosixPath

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from fsmetrics.dashboard import server
from fsmetrics.dashboard.shell.navigation import pages_of
from fsmetrics.reporting.latex import latex_table
from fsmetrics.reporting.outputs import all_tables
from fsmetrics.reporting.wording import in_words
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.dashboard.test_pages import MODEL_PARTS, models_part, no_runner, opened, texts  # noqa: F401
from tests.samples import quick_run


def reloaded(app, page):
    fresh = AppTest.from_file(str(server.SHELL), default_timeout=120)
    fresh.query_params.update(app.session_state["address"])
    return opened(page, fresh.run())


def test_a_filter_survives_a_reload_without_its_name_in_the_address():
    run = with_bootstrap(
        quick_run(metrics=["mcc", ("secret", lambda labels, probabilities: probabilities.std())])
    )
    RunManager(Workspace()).store(run_bytes(run), "own", None)
    app = opened("feature-paths")
    secret = [row[:3] for row in Leaderboard(run).rows].index(("nb", "macro", "secret"))
    app.selectbox(key="focus-True").set_value(secret).run()
    assert "secret" not in str(app.session_state["address"])
    assert reloaded(app, "feature-paths").selectbox(key="focus-True").value == secret


@pytest.mark.parametrize("value", ["99", "-", "1.5", "naive"])
def test_a_filter_that_makes_no_sense_is_passed_over(value):
    app = AppTest.from_file(str(server.SHELL), default_timeout=120)
    app.query_params["scope-classifier"] = value
    app = opened("predicted-rate", app.run())
    assert (len(app.error), app.selectbox(key="choice-scope-classifier").value) == (0, "")


def test_headings_are_words():
    table = pd.DataFrame({"metric": ["mcc"], "mean_rank": [1.0], "cal": [0.1], "auc": [0.7], "low": [0.6]})
    assert list(in_words(table)) == ["Metric", "Mean rank", "CAL", "AUC", "95% CI from"]
    assert "Mean rank & CAL" in latex_table(table) and "MCC & 1.000" in latex_table(table)


def test_every_table_of_every_result_page_is_in_the_download():
    run = with_bootstrap(quick_run(metrics=["auc", "f1"], groups=["track"], explain=True))
    RunManager(Workspace()).store(run_bytes(run), "small", None)
    held = {PurePosixPath(name).name for name in zipfile.ZipFile(io.BytesIO(all_tables(run))).namelist()}
    held |= {name.replace("-1.", ".") for name in held}  # the first column of groups
    app, shown = None, set()
    for page in (*pages_of("Results"), *MODEL_PARTS):
        app = (models_part if page in MODEL_PARTS else opened)(page, app)
        shown |= {button.key.removeprefix("download-") for button in app.get("download_button")}
    rows_of_paths_csv = {"path.csv"}
    assert {name for name in shown - held if name.endswith(".csv")} == rows_of_paths_csv


def test_across_data_sets_keeps_its_choices_when_another_run_arrives():
    content, manager = run_bytes(quick_run(metrics=["auc", "f1"])), RunManager(Workspace())
    first = manager.store(content, "first", None)
    app = opened("across")
    app.multiselect(key="choice-compared").select(first).run()
    manager.store(content, "second", None)
    assert reloaded(app, "across").multiselect(key="choice-compared").value == [first]


def test_the_download_holds_the_views_tables_and_says_if_the_run_is_unfinished():
    run = quick_run(metrics=["auc", "f1"])
    whole = zipfile.ZipFile(io.BytesIO(all_tables(with_bootstrap(run))))
    assert {"predictions.csv", "views/stability.csv", "views/ranks.tex"} <= set(whole.namelist())
    assert "UNFINISHED.txt" not in whole.namelist()
    early = zipfile.ZipFile(io.BytesIO(all_tables(run, is_finished=False)))
    assert b"cover only: Naive Bayes" in early.read("UNFINISHED.txt")
    assert all(name.startswith("unfinished/") for name in early.namelist()[1:])
