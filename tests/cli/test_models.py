import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.storage.model_file import read_model
from tests.samples import small_class

FIT = [
    "fit",
    "class.csv",
    "--label",
    "passed",
    "--student",
    "student",
    "--metric",
    "auc",
    "--out",
    "model",
    "--jobs",
    1,
]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_saved_arrays_predict_as_the_scikit_learn_model_does(name):
    random, classifier = np.random.default_rng(0), CLASSIFIERS[name]
    rows, new = random.normal(size=(2, 150, 3)).round(1)
    model = classifier.build(classifier.quick_grid[0], 0).fit(rows, rows[:, 0] + random.normal(size=150) > 0)
    expected = model.decision_function(new) if classifier.needs_sigmoid else model.predict_proba(new)[:, 1]
    assert classifier.portable.predict(classifier.portable.export(model), new) == pytest.approx(
        expected, abs=1e-10
    )


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.slow
def test_a_model_scores_new_students_whatever_their_column_order(fsmetrics, name):
    fsmetrics(
        *FIT,
        "--classifier",
        name,
        "--outer-folds",
        2,
        "--inner-folds",
        2,
        "--max-features",
        2,
        "--imbalance",
        "smote",
        "--with-student-rows",
    )
    new = small_class(rows=400, seed=1)
    new.to_csv("new.csv", index=False)
    new[new.columns[::-1]].drop(columns="passed").to_csv("reordered.csv", index=False, sep=";")
    for file in ("new", "reordered"):
        fsmetrics("predict", "model", f"{file}.csv", "--out", f"{file}-scores.csv")
    scores = pd.read_csv("new-scores.csv")
    assert list(scores)[:5] == ["row", "probability", "predicted", "student", "rank"]
    assert scores.equals(pd.read_csv("reordered-scores.csv"))
    assert roc_auc_score(new["passed"], scores["probability"]) > 0.65


def test_a_saved_model_is_the_plain_pipeline_of_its_features(fsmetrics, tmp_path):
    fsmetrics(*FIT, "--classifier", "logreg", "--imbalance", "none", "--exclude", "track")
    fsmetrics("predict", "model", "class.csv", "--out", "scores.csv")
    table = small_class()
    X = table[list(read_model(tmp_path / "model").record.chosen)]
    pipeline = make_pipeline(
        SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(tol=1e-10)
    )
    expected = pipeline.fit(X, table["passed"]).predict_proba(X)[:, 1]
    assert pd.read_csv("scores.csv")["probability"].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_unseen_and_respelled_categories_work_and_a_missing_column_is_named(fsmetrics):
    fsmetrics(*FIT, "--classifier", "logreg", "--force", "track,effort")
    row = small_class().iloc[[0]]
    for name, levels in {"usual": ["arts", "arts"], "odd": ["ARTS", "circus"]}.items():
        pd.concat([row, row]).assign(track=levels).to_csv(f"{name}.csv", index=False)
        printed = fsmetrics("predict", "model", f"{name}.csv", "--out", f"{name}-scores.csv").out
    assert "never saw in 1 row" in printed
    usual, odd = (pd.read_csv(f"{name}-scores.csv")["probability"] for name in ("usual", "odd"))
    assert odd[0] == usual[0] != odd[1]
    small_class().drop(columns="effort").to_csv("lacking.csv", index=False)
    assert "'effort'" in fsmetrics("predict", "model", "lacking.csv", "--out", "scores.csv", expect=2).err
    small_class().assign(effort="high").to_csv("words.csv", index=False)
    assert (
        "'effort' has 'high' in line 2"
        in fsmetrics("predict", "model", "words.csv", "--out", "scores.csv", expect=2).err
    )


def test_fit_says_how_long_it_will_take_and_warns_of_a_hopeless_one(fsmetrics, monkeypatch):
    assert "Expected time: about" in fsmetrics(*FIT, "--classifier", "nb").err
    monkeypatch.setattr("fsmetrics.workflows.estimate.HOPELESS_SECONDS", 0)
    assert "Warning: This run would take about" in fsmetrics(*FIT, "--classifier", "nb").err
