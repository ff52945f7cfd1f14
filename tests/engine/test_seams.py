"""Settings, splitters and registries do what the architecture says, with no other change."""

from dataclasses import replace

import pytest
from sklearn.neighbors import KNeighborsClassifier

from fsmetrics import load_run
from fsmetrics.engine.classifiers import CLASSIFIERS, Classifier, grid_of
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search
from fsmetrics.execution.searching import search_keys
from fsmetrics.reporting.methods import methods_text
from fsmetrics.reporting.report import run_report
from fsmetrics.scoring.metrics import METRICS, Metric
from fsmetrics.spec import settings_of
from tests.samples import assert_same_results, quick_run

AUC = {"metrics": ["auc"], "averaging": ["micro"]}


def neighbours(name, count):
    grid = grid_of(n_neighbors=[count])
    return Classifier(name, "Neighbours", lambda point, seed: KNeighborsClassifier(**point), grid, grid)


def another_value(item):
    if item.kind is bool:
        return not item.default
    if item.name == "define":
        return {"x": "TP"}
    if item.holds_several:
        return {"x": ("y",)} if item.is_mapping else ("x",)
    if item.name == "threshold":
        return 0.25
    if item.kind is float:
        return (item.default or 1) / 2
    return (item.default or 1) + 1 if item.kind is int else "x"


@pytest.mark.parametrize("name", settings_of(Settings))
def test_a_setting_that_a_task_can_read_is_in_its_key(name):
    usual = Settings(cost_ratio=2)
    changed = replace(usual, **{name: another_value(settings_of(Settings)[name])})
    searches = [Search(0, metric, "macro") for metric in ("cost", "recall_at_capacity", "x")]
    keys = [search_keys("fold", settings, "nb", searches) for settings in (usual, changed)]
    assert (keys[0] != keys[1]) == (usual.for_task() != changed.for_task())
    assert (keys[0] != keys[1]) == (
        settings_of(Settings)[name].shapes_search or name in ("capacity", "define")
    )


def test_a_registered_classifier_and_metric_work_with_workers(monkeypatch):
    monkeypatch.setitem(CLASSIFIERS, "near", neighbours("near", 15))
    specificity = Metric("specificity", "Specificity", lambda batch: batch.confusion.tn / batch.negatives)
    monkeypatch.setitem(METRICS, "specificity", specificity)
    options = {"classifiers": "near,nb", "metrics": "specificity", "averaging": "micro", "outer_folds": 2}
    assert_same_results(quick_run(**options, jobs=2), quick_run(**options, jobs=1))


@pytest.mark.parametrize("name", ["near", "nb"])
def test_a_redefined_classifier_never_gets_the_old_ones_results(monkeypatch, name):
    options = {"outer_folds": 2, "inner_folds": 2, **AUC}
    monkeypatch.setitem(CLASSIFIERS, "near", neighbours("near", 15))
    quick_run(classifiers=name, **options)
    redefined = replace(CLASSIFIERS[name], build=lambda point, seed: KNeighborsClassifier(1))
    monkeypatch.setitem(CLASSIFIERS, name, redefined)
    expected = quick_run(classifiers=[("one", KNeighborsClassifier(1))], **options)
    assert (
        quick_run(classifiers=name, **options).arrays.probabilities == expected.arrays.probabilities
    ).all()


def test_a_stored_run_describes_itself(monkeypatch, tmp_path):
    quick_run(classifiers="logreg", metrics="auc,f1", out=tmp_path)
    monkeypatch.delitem(CLASSIFIERS, "logreg")
    monkeypatch.setitem(METRICS, "auc", replace(METRICS["auc"], title="Renamed"))
    run = load_run(tmp_path)
    assert "logistic regression (C = 1.0)" in methods_text(run)
    assert b"Renamed" not in run_report(run)


def test_the_api_gives_a_run_with_its_intervals():
    assert len(quick_run(**AUC).resamples.cal) == 200
