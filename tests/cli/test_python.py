"""Each public function gives what its command writes."""

import inspect
import re
import shutil

import pandas as pd
import plotly.graph_objects as go
import pytest

import fsmetrics as api
import fsmetrics as package
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.engine.settings import Settings
from fsmetrics.spec import settings_of
from tests.promises.conftest import RELEASES
from tests.samples import quick_run, small_class

LOG_FLAGS = [
    "log.csv",
    "--student",
    "student",
    "--label",
    "passed",
    "--time",
    "day",
    "--keep",
    2,
    "--rounds",
    1,
]
LOG_FLAGS += ["--lookup", "items.csv", "--outcomes", "grades.csv"]
SMALL = {
    "classifiers": "nb",
    "metrics": "auc,mcc",
    "repeats": 1,
    "outer_folds": 2,
    "inner_folds": 2,
    "jobs": 1,
}
SMALL_FLAGS = [word for name, value in SMALL.items() for word in (f"--{name.replace('_', '-')}", value)]
FUNCTIONS = [name for name in api.__all__ if ".api." in getattr(api, name).__module__]


def assert_written(table, file):
    pd.testing.assert_frame_equal(table.reset_index(drop=True), pd.read_csv(file), check_dtype=False)


@pytest.fixture
def log(fsmetrics):
    for name in ("log", "items", "grades"):
        shutil.copy(RELEASES["7f833c2"] / "files" / f"{name}.csv", ".")
    tables = {"lookups": api.read_table("items.csv"), "outcomes": api.read_table("grades.csv")}
    return api.read_table("log.csv"), {"student": "student", "time": "day", "keep": 2, "rounds": 1, **tables}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        return quick_run(small_class().rename(columns={"effort": "<b>effort"}), metrics="auc,mcc,recall")


def test_a_simulated_class(fsmetrics):
    fsmetrics("simulate", "--out", "made.csv", "--features", 3, "--base-rate", 0.2)
    assert_written(api.simulate_class(features=3, base_rate=0.2), "made.csv")


def test_a_discovery(fsmetrics, log):
    fsmetrics("discover", *LOG_FLAGS, "--as-of", 60, "--out", "found")
    found = api.discover_features(log[0], "passed", as_of=60, **log[1])
    assert_written(found.table, "found/table.csv")
    assert found.features["description"].tolist() == pd.read_csv("found/features.csv")["description"].tolist()
    assert all(isinstance(found.figure(name), go.Figure) for name in found.views)
    assert found.features["description"].iloc[0][:10] in found._repr_html_()


def test_studies_with_discovery(fsmetrics, log):
    fsmetrics("run", *LOG_FLAGS, "--discover", "--as-of", 40, "--as-of", 70, *SMALL_FLAGS, "--out", "days")
    days = api.compare_by_day(log[0], "passed", as_of=[70, 40], **log[1], **SMALL)
    assert_written(days.table.astype({"as_of": int}), "days/as-of.csv")
    one = api.compare_metrics(log[0], "passed", discover=True, as_of=70, **log[1], **SMALL)
    assert_written(one.scores, "days/as-of-70/scores.csv")


def test_a_model_with_discovery(fsmetrics, log):
    choice = ["--classifier", "nb", "--metric", "auc", "--outer-folds", 2, "--jobs", 1]
    fsmetrics("fit", *LOG_FLAGS, "--discover", *choice, "--out", "model.zip")
    model = api.fit_model(
        log[0], "passed", discover=True, classifier="nb", metric="auc", outer_folds=2, **log[1]
    )
    pd.testing.assert_frame_equal(model.features, api.load_model("model.zip").features)


def test_a_batch_and_its_comparison(fsmetrics, tmp_path):
    small_class(seed=1, rows=130).to_csv("other.csv", index=False)
    sections = "".join(f'[[datasets]]\nfile = "{name}.csv"\n' for name in ("class", "other", "lost"))
    common = 'label = "passed"\nstudent = "student"\nclassifiers = "nb"\nmetrics = "auc,mcc"\nrepeats = 1\n'
    (tmp_path / "plan.toml").write_text(f"[settings]\n{common}{sections}")
    with pytest.warns(UserWarning, match="'lost' failed"):
        batch = api.run_batch("plan.toml", "all", jobs=1)
    fsmetrics("compare", "all/class", "all/other", "--out", "across")
    assert_written(batch.comparison.summary, "across/summary.csv")
    assert_written(api.compare_runs(batch.runs).summary, "across/summary.csv")
    assert_written(api.compare_runs([batch.runs["class"], "all/other"]).summary, "across/summary.csv")


def test_a_run_has_every_chart_of_its_report_and_more(run, tmp_path):
    run.save(tmp_path / "study")
    reported = re.findall(r'id="chart-([\w-]+)"', (tmp_path / "study" / "report.html").read_text("utf-8"))
    opened = api.load_run(tmp_path / "study")
    charts = {name for name, view in opened.views.items() if view.figure is not None}
    assert "ranks" in reported
    assert charts >= {*reported, "path", "threshold-curves"}
    path = opened.views_of_model("nb", "recall", "micro", fold=2)["path"].table
    assert (
        path["feature"].tolist()
        == run.paths.query("metric == 'recall' and averaging == 'micro' and fold == 2")["feature"].tolist()
    )


def test_a_notebook_shows_the_recommendation_and_no_markup_of_the_users(tmp_path):
    run = quick_run(small_class().rename(columns={"passed": "<i>passed"}), label="<i>passed", metrics="auc")
    assert "&lt;i&gt;passed" in run._repr_html_()
    assert "<i>" not in run._repr_html_()
    assert f"{run.decision.expected['auc'].score:.2f}" in run._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.figure("rank"), "Did you mean 'ranks'"),
        (lambda run: run.figure("summary"), "has no chart"),
        (lambda run: run.views_of_model("svm"), "Choose from 'nb'"),
        (lambda run: run.views_of_model(fold=4), "no fold in the run named '4'"),
        (lambda run: quick_run(time="day"), "'time': only for a log.*\\nAdd discover=True"),
        (lambda run: quick_run(repeat=2), "Did you mean 'repeats'"),
        (lambda run: quick_run(discover=True, as_of=[1, 2]), "call compare_by_day"),
        (lambda run: quick_run(discover=True, outcomes="grades.csv"), "There is no file at"),
    ],
)
def test_a_wrong_argument_is_named(run, call, message):
    with pytest.raises(api.InputError, match=message):
        call(run)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if not name.startswith(("load", "add"))])
def test_every_parameter_has_a_type_and_a_meaning(name):
    function = getattr(api, name)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.annotation is not parameter.empty
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert re.search(rf"^ +{parameter.name}: \w*\S", function.__doc__, re.MULTILINE), parameter.name


def test_a_study_takes_every_setting():
    taken = inspect.signature(api.compare_metrics).parameters
    assert {*settings_of(Settings), *settings_of(DiscoverySettings)} <= taken.keys()


def test_a_sweep_charts_the_studies_of_its_classes(fsmetrics):
    design, study = (
        {"students": 100, "features": 5, "seed": 3},
        {"classifiers": "nb", "metrics": "auc,recall"},
    )
    sweep = api.sweep_base_rate([0.5, 0.2], repeats=1, **study, **design)
    rare = api.simulate_class(base_rate=0.2, **design)
    alone = api.compare_metrics(rare, "label", student="student", imbalance="smote", repeats=1, **study)
    table = sweep.views["sweep-predicted-rate"].table
    assert table["base_rate"].tolist() == [0.2, 0.5]
    assert table.iloc[0, 1:].to_dict() == alone.summary.set_index("metric")["predicted_rate"].to_dict()
    assert all(isinstance(sweep.figure(name), go.Figure) for name in sweep.views)
    assert "of 4" in sweep.views["truth-0.2"].sentence
    assert "Predicted rate" in sweep._repr_html_()


@pytest.mark.parametrize("given", [{"base_rate": 0.2}, {"base_rates": []}, {"base_rates": 0.2}])
def test_a_sweep_asks_for_a_list_of_rates(given):
    with pytest.raises(api.InputError, match=r"base.rates"):
        api.sweep_base_rate(**given)


@pytest.mark.parametrize("name", sorted(set(package.__all__) - {"InputError"}))
def test_a_public_name_describes_each_parameter(name):
    item = getattr(package, name)
    assert [word for word in inspect.signature(item).parameters if f"    {word}: " not in item.__doc__] == []
