import pytest
from streamlit.testing.v1 import AppTest

from fsmetrics import paths
from fsmetrics.dashboard import server
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import FORMER_ADDRESSES, PAGES
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.service import runner_control
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from tests.samples import quick_run, small_class

RESULT_PAGES = [
    "summary",
    "models",
    "ranks",
    "calibration",
    "predicted-rate",
    "feature-paths",
    "export",
    "model",
    "why",
    "metric-map",
    "two-runs",
    "atlas",
]


@pytest.fixture(autouse=True)
def no_runner(monkeypatch):
    monkeypatch.setattr(runner_control, "ensure_runner", lambda home: None)


def opened(name, app=None):
    app = app or AppTest.from_file(str(server.SHELL), default_timeout=120).run()
    name, choices = FORMER_ADDRESSES.get(name, (name, {}))
    if choices:
        earlier = app.session_state["chosen"] if "chosen" in app.session_state else {}  # noqa: SIM401 (it has no get)
        app.session_state["chosen"] = earlier | choices
    return app.switch_page(str(paths.ROOT / "pages" / f"{name.replace('-', '_')}.py")).run()


MODEL_PARTS = ["Leaderboard", "Performance", "Score against size", "Effects", "Groups", "Whom to flag"]


def models_part(part, app=None):
    app = opened("models", app)
    app.session_state["chosen"]["models-part"] = part
    return app.run()


def texts(elements):
    return [element.value.replace("\\", "").replace("\u2060", "") for element in elements]


def with_upload(content):
    upload = Workspace().save_upload("class.csv", content)
    app = opened("data")
    return app.selectbox(key="data-choice").select(upload.digest).run()


def test_every_page_opens_on_a_first_visit():
    app = None
    for name, place in PAGES.items():
        app = opened(name, app)
        assert (texts(app.error), len(app.exception)) == ([], 0), name
        assert app.title[0].value == ("fsmetrics" if name == "start" else place.title)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (small_class(rows=60), {"metrics": ["logloss"], "averaging": ["micro"], "groups": ["track"]}),
        (small_class()[["student", "effort", "passed"]], {"metrics": ["f1", "auc"], "force": ["effort"]}),
        (small_class(), {"metrics": [("<b>mine</b>", lambda labels, probabilities: float("nan")), "mcc"]}),
    ],
    ids=["sixty rows and one metric", "nothing left to select", "an own metric that is never defined"],
)
@pytest.mark.slow
def test_every_result_page_copes_with_an_odd_run(table, options):
    RunManager(Workspace()).store(run_bytes(with_bootstrap(quick_run(table, **options))), "odd", None)
    app = None
    for name in RESULT_PAGES:
        app = opened(name, app)
        assert (texts(app.error), len(app.exception)) == ([], 0), name
        assert name == "metric-map" or texts(app.caption)[0].startswith(f"{len(table)} rows")
    for part in MODEL_PARTS:
        app = models_part(part, app)
        assert (texts(app.error), len(app.exception)) == ([], 0), part


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x00\x01\x02\x89PNG" * 20, "binary data"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "ine 3"),
        (small_class().assign(passed=small_class()["track"]).to_csv(index=False).encode(), "has 3 classes"),
        (small_class()[["student", "passed"]].to_csv(index=False).encode(), "no usable feature"),
    ],
    ids=["unreadable", "ragged", "three classes", "no features"],
)
def test_a_bad_table_gets_its_message_on_the_page(content, message):
    assert [message in text for text in texts(with_upload(content).error)] == [True]


def test_too_few_students_are_refused_before_the_start():
    app = opened("run", with_upload(small_class(rows_per_student=40).to_csv(index=False).encode()))
    assert "3 students for 4 outer folds" in texts(app.error)[0]
    assert "Start" not in [button.label for button in app.button]


def test_an_ambiguous_date_is_settled_on_the_page_and_choices_survive_a_reload():
    table = small_class().assign(
        copy=lambda t: t["passed"], joined=[f"0{1 + n % 5}/0{1 + n % 7}/2024" for n in range(120)]
    )
    app = with_upload(table.to_csv(index=False).encode())
    assert "day-first" in texts(app.error)[0]
    next(box for box in app.selectbox if box.label == "Date order").select("day-first").run()
    assert texts(app.subheader) == ["What we need to know"]
    next(box for box in app.multiselect if box.label == "Columns to leave out").select("copy").run()
    reloaded = opened("data")
    assert (len(reloaded.error), len(reloaded.subheader)) == (0, 0)
    assert [metric.value for metric in reloaded.metric][:3] == ["120", "120", "8"]


def test_an_unexpected_error_quotes_no_data_on_the_page_or_in_the_log(monkeypatch, caplog):
    value = "pupil" + "-0007"

    def fail(table):
        raise KeyError(value)

    monkeypatch.setattr("fsmetrics.tables.roles.guess_roles", fail)
    app = with_upload(small_class().to_csv(index=False).encode())
    assert "KeyError" in texts(app.error)[0] and "KeyError" in caplog.text
    assert value not in texts(app.error)[0] + caplog.text


def test_markdown_is_defused():
    assert as_text("![x](y) *a*") == r"\!\[x\]\(y\) \*a\*"


@pytest.mark.slow
def test_the_recommended_models_curves_are_one_switch_away():
    app = models_part("Performance")
    answers = {
        "Calibration curve": "the calibration slope is",
        "ROC curve": "of the negative ones",
        "Precision-recall curve": "of those are positive",
        "Decision curve": "more net benefit",
        "Learning curve": "students would",
    }
    for part, words in answers.items():
        app.session_state["chosen"]["performance-part"] = part
        assert words in " ".join(texts(app.run().markdown)) and len(app.get("plotly_chart")) == 1
