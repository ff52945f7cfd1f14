"""At every position of its control, what a lesson says must follow from the exported predictions."""

import json
import re

import pytest
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from fsmetrics.lessons import LESSONS
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.scenarios import two_groups
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

pytestmark = pytest.mark.slow

_runs = {}


@pytest.fixture(autouse=True)
def no_bootstrap(monkeypatch, name):
    """It takes most of a small run's time, and only one lesson reads it."""
    if name != "best":
        monkeypatch.setattr("fsmetrics.workflows.study.with_bootstrap", lambda run, *more: run)


def taught(name, value, seed=0):
    """The runs, the answer, and the guess that is right."""
    lesson = LESSONS[name]
    recipes = lesson.recipes(value, seed)
    if repr(recipes) not in _runs:
        _runs[repr(recipes)] = [run_study(recipe, Resources(Workspace().load)) for recipe in recipes]
    found = lesson.explain(_runs[repr(recipes)], value)
    return _runs[repr(recipes)], found, lesson.guesses[found.answer]


def rows_of(run, metric):
    return run.predictions.query("metric == @metric")


def check_flags(metric, base_rate, runs, found):
    rows = rows_of(runs[0], metric)
    rate, recall = rows["predicted"].mean(), recall_score(rows["label"], rows["predicted"])
    precision = precision_score(rows["label"], rows["predicted"])
    assert rows["label"].mean() == pytest.approx(base_rate)
    assert re.findall(r"[\d.]+%", found.view.sentence) == [f"{rate:.1%}", f"{recall:.0%}", f"{precision:.0%}"]
    right, false_alarms = (bars.x[0] for bars in found.view.figure.data[:2])
    assert (right, false_alarms) == pytest.approx((rate * precision, rate * (1 - precision)))
    assert list(found.view.table["metric"]) == [metric, "mcc"]  # and not the other lesson's answer
    usual = runs[0].models.query("metric == @metric")["features"].map(json.loads).explode().mode()[0]
    said_yes = (
        Workspace().load(LESSONS[metric].recipes(base_rate, 0)[0].source).frame[usual].to_numpy()[rows["row"]]
        == 1
    )
    shares = said_yes.mean(), rows["predicted"][said_yes].mean(), rows["predicted"][~said_yes].mean()
    assert re.findall(r"\d+%", found.moral)[:3] == [f"{share:.0%}" for share in shares]
    return rate, recall, precision


def check_selection(step, runs, found, guess):
    added, score = runs[0].path(fold=0).loc[step - 1, ["feature", "inner_score"]]
    assert f"adds {added}." in found.view.sentence and found.view.sentence.endswith(f"to {score:.3f}.")
    assert (guess == "A useful feature") == added.startswith("useful") == (step <= 3)
    assert len(found.view.table) == step


def check_recall(base_rate, runs, found, guess):
    rate, _, precision = check_flags("recall", base_rate, runs, found)
    assert rate > 0.85 and guess == "Over 85%"
    assert f"one for {rate * (1 - precision):.1%} of the class" in found.moral


def check_precision(base_rate, runs, found, guess):
    rate, recall, precision = check_flags("precision", base_rate, runs, found)
    assert rate < 0.5 and guess == ("Under 15%" if rate < 0.15 else "15 to 50%")
    assert f"misses {1 - recall:.0%}" in found.moral
    assert ("most flags are right" if precision > 0.5 else "far from sure") in found.moral


def check_accuracy(base_rate, runs, found, guess):
    rows = rows_of(runs[0], "accuracy")
    accuracy, recall = (score(rows["label"], rows["predicted"]) for score in (accuracy_score, recall_score))
    assert re.findall(r"[\d.]+%", found.view.sentence) == [
        f"{x:.1%}" for x in (accuracy, recall, 1 - base_rate)
    ]
    assert guess == ("Under 10%" if recall < 0.1 else "10 to 50%" if recall < 0.5 else "Over half")
    assert ("says little" in found.moral) == (accuracy < 1.05 - base_rate) == (base_rate < 0.5)


def aucs_said(runs, found):
    aucs = [roc_auc_score(run.predictions["label"], run.predictions["probability"]) for run in runs]
    assert re.findall(r"\d\.\d+", found.view.sentence) == [f"{auc:.2f}" for auc in aucs]
    return [round(auc, 2) for auc in aucs]


def check_leak(likeness, runs, found, guess):
    by_row, by_student = aucs_said(runs, found)
    leaks = by_row - by_student > 0.0201
    assert guess == ("Better" if leaks else "About the same")
    assert ("can recognise" if leaks else "nearly the same") in found.moral
    assert ("below 0.5" in found.moral) == (round(by_student, 2) < 0.5)
    assert leaks == (likeness >= 2)


def check_smote(base_rate, runs, found, guess):
    _, smote, corrected = (run.predictions for run in runs)
    assert f"mean probability is {smote['probability'].mean():.0%}" in found.view.sentence
    assert corrected["predicted"].equals(smote["predicted"])
    assert corrected["probability"].mean() == pytest.approx(base_rate, abs=0.02)
    if base_rate == 0.5:
        assert guess == "About right" and "nothing to correct" in found.moral
    else:
        assert guess == "Too high" and smote["probability"].mean() > base_rate + 0.1
        assert f"is then {corrected['probability'].mean():.0%}." in found.moral
        assert f"With a threshold of {base_rate:.0%}, the corrected" in found.moral


def check_seed(students, runs, found, guess):
    ranks = runs[0].scores.groupby(["repeat", "metric"])["rank"].mean().round(9).unstack()
    firsts = ranks.eq(ranks.min(axis=1), axis=0).sum()
    said = dict(re.findall(r"(\w+) in (\d)", found.view.sentence))
    assert said == {runs[0].titles[name]: str(count) for name, count in firsts.items() if count}
    assert ("shared" in found.view.sentence) == (firsts.sum() > 6)
    assert firsts.max() < 6 and guess == "No" and f"The {students} students" in found.moral


def averaged_auc(rows, averaging):
    parts = [part for _, part in rows.groupby("fold")] if averaging == "macro" else [rows]
    return sum(roc_auc_score(part["label"], part["probability"]) for part in parts) / len(parts)


def check_best(students, runs, found, guess):
    by_model = runs[0].predictions.groupby(["classifier", "averaging", "metric"])
    aucs = [averaged_auc(rows, averaging) for (_, averaging, _), rows in by_model]
    best, mean, corrected, low, high = map(float, re.findall(r"\d\.\d+", found.view.sentence))
    assert len(aucs) == 36 and all(name.startswith("noise") for name in runs[0].features)
    assert (best, mean) == pytest.approx((max(aucs), sum(aucs) / 36), abs=0.00501)
    assert corrected < best and low < 0.5 < high
    assert guess == ("Over 0.52" if best > 0.52 else "About 0.5")
    assert (f"lead of {best - 0.5:.2f}" in found.moral) == (best > 0.52) == (students < 1600)


def check_future(week, runs, found, guess):
    whole, cut = aucs_said(runs, found)
    assert f"by week {week}," in found.view.sentence
    if week == 12:
        assert whole == cut and guess == "About the same" and "no future" in found.moral
    else:
        assert whole > cut + 0.05 and guess == "Better" and f"adds {whole - cut:.2f} of AUC" in found.moral


def check_groups(base_rate, runs, found, guess):
    rows = runs[0].predictions.set_index("row")
    groups = two_groups(0, base_rate)["group"]
    campus, online = (rows[groups == name] for name in ("On campus", "Online"))
    assert (campus["label"].mean(), online["label"].mean()) == pytest.approx((0.4, base_rate))
    scores = [
        score(part["label"], part["predicted"])
        for score in (accuracy_score, recall_score)
        for part in (campus, online)
    ]
    assert re.findall(r"[\d.]+%", found.view.sentence) == [f"{score:.1%}" for score in scores]
    assert scores[:2] == pytest.approx([0.8, 0.8], abs=0.02)
    assert (scores[2] - scores[3] > 0.1) == (base_rate < 0.4) == ("Accuracy hides" in found.moral)
    assert guess == ("Smaller" if base_rate < 0.4 else "About the same")


def check_marks(fall, runs, found, guess):
    """Illness explains 0.03 x 0.97 of the fall's square, and homework 49."""
    chosen = runs[0].models.groupby("metric")["features"].agg(lambda own: own.mode()[0].strip('["]'))
    assert chosen["rmse"] == guess.lower() == ("illness" if 0.03 * 0.97 * fall**2 > 49 else "homework")
    assert chosen["mae"] == chosen["spearman"] == "homework"
    assert f"RMSE chooses {chosen['rmse']}, MAE chooses homework" in found.view.sentence
    assert ("Here they agree" in found.moral) == (guess == "Homework")


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name, lesson in LESSONS.items() for value in lesson.control.values]
)
def test_a_lesson_is_true_at_every_position(name, value):
    assert LESSONS[name].control.form.format(value) in LESSONS[name].question_at(value)
    globals()[f"check_{name}"](value, *taught(name, value))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", [name for name in LESSONS if name != "best"])
def test_the_usual_answer_is_not_that_of_one_class_alone(name, seed):
    """Except in the lesson whose subject is that variation."""
    usual = LESSONS[name].control.usual
    assert taught(name, usual, seed)[2] == taught(name, usual)[2]
