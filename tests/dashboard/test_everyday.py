import io
import zipfile

import pytest

from fsmetrics import compare_metrics
from fsmetrics.dashboard.shell.messages import for_a_page
from fsmetrics.errors import InputError
from fsmetrics.reporting.charts.style import distinct_labels
from fsmetrics.reporting.outputs import all_tables
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.service.manager import RunManager
from fsmetrics.service.queue import Queue
from fsmetrics.service.stored_items import import_run
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.dashboard.test_pages import no_runner, opened, texts, with_upload  # noqa: F401
from tests.samples import quick_run, small_class


@pytest.fixture(autouse=True)
def nothing_is_computed(monkeypatch):
    monkeypatch.setattr("fsmetrics.service.manager.ensure_runner", lambda home: None)


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_a_detour_to_a_wrong_file_loses_no_choice_and_leaves_no_data_set():
    app = with_upload(small_class().to_csv(index=False).encode())
    labelled(app.multiselect, "Columns to leave out").select("noise").run()
    app.session_state["advanced-False"] = True
    labelled(opened("run", app).number_input, "Patience").set_value(7)
    app.session_state["advanced-False"] = True
    app.run()
    chosen = STUDY_DRAFT.read(Workspace())
    assert (chosen.roles.exclude, chosen.settings.patience) == (("noise",), 7)

    opened("data", app).file_uploader[0].upload("photo.png", b"\x00\x01\x02\x89PNG" * 20).run()
    assert "binary data" in texts(app.error)[0]
    opened("data").selectbox(key="data-choice").select(chosen.source.address).run()  # after a reload
    assert STUDY_DRAFT.read(Workspace()) == chosen
    assert [upload.name for upload in Workspace().uploads()] == ["class.csv"]


def test_a_file_of_one_column_is_told_so():
    assert "only one column" in texts(with_upload(b"passed\n" + b"1\n0\n" * 30).error)[0]


def test_a_lesson_s_newer_position_replaces_the_older_and_a_cancelled_run_does_not_go_on(home):
    app = opened("lessons")
    app.button_group(key="choice-Lesson").set_value("smote").run()
    labelled(app.button, "Find out").click().run()
    for rate in (0.2, 0.3, 0.5, 0.1):
        app.select_slider[0].set_value(rate).run()
        active = [Workspace().entry(job.id).recipe.source.address for job in Queue(home).active()]
        assert [f'"base_rate": {rate},' in address for address in active] == [True] * 3
    labelled(app.button, "Cancel").click().run()
    assert Queue(home).active() == [] and labelled(app.button, "Resume")

    app.query_params["run"] = Workspace().entries()[0].id
    opened("ranks", app)
    assert "Cancelled" in texts(app.info)[0] and "goes on" not in str(texts(app.caption))


def test_a_page_says_where_a_control_is():
    with pytest.raises(InputError) as refused:
        compare_metrics(small_class(30), "passed", outer_folds=40)
    assert for_a_page(refused.value).endswith(
        "'Outer folds' is under Advanced settings on the Run page. 'Student' is on the Data page."
    )


def test_a_run_keeps_its_name_and_opens_from_the_download_of_all_tables():
    run, manager = with_bootstrap(quick_run(metrics=["auc"])), RunManager(Workspace())
    tables = all_tables(run, title="Spring term")
    assert "predictions.csv" in zipfile.ZipFile(io.BytesIO(tables)).namelist()
    for content in (run_bytes(run, title="Spring term"), tables):
        assert manager.workspace.entry(import_run(manager, "file.zip", content)).name == "Spring term"


def test_long_names_keep_what_tells_them_apart():
    start, end = "how_often_did_you_open_the_course_page_during_", "_according_to_the_survey_of_last_spring"
    labels = distinct_labels([f"{start}week_1{end}", f"{start}week_2{end}", f"{start}exams", "age"])
    assert all(
        part in label for part, label in zip(["week_1", "week_2", "exams", "age"], labels, strict=True)
    )
    assert max(map(len, labels)) <= 44


@pytest.mark.parametrize("edits", [{}, {"Patience": 7}, {"Name of the run": "mine"}])
def test_start_takes_what_was_typed_with_the_same_click(edits):
    app = with_upload(small_class().to_csv(index=False).encode())
    app.session_state["advanced-False"] = True
    opened("run", app)
    for label, value in edits.items():
        labelled([*app.number_input, *app.text_input], label).set_value(value)
    app.session_state["advanced-False"] = True
    labelled(app.button, "Start").click().run()
    (entry,) = Workspace().entries()
    assert entry.recipe.settings.patience == edits.get("Patience", 3)
    assert entry.name == edits.get("Name of the run", entry.recipe.default_name)


def test_start_watches_every_control_of_the_run_page():
    app = with_upload(small_class().to_csv(index=False).encode())
    app.session_state["advanced-False"] = True
    main = opened("run", app).main
    kinds = "button_group", "checkbox", "multiselect", "number_input", "selectbox", "text_area", "text_input"
    keys = {widget.key for kind in kinds for widget in main.get(kind)}
    assert len(keys) > 20 and keys <= app.session_state["draft as shown"][0].keys()
