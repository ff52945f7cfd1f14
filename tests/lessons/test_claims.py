"""At every position of its control, what a lesson says must follow from the exported predictions."""

import re

import pytest
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from fsmetrics.lessons import LESSONS
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

_runs = {}


@pytest.fixture(autouse=True)
def no_bootstrap(monkeypatch):
    """It takes most of a small run's time, and these lessons don't read it."""
    monkeypatch.setattr("fsmetrics.workflows.study.with_bootstrap", lambda run, *more: run)


def taught(name, value, seed=0):
    """The runs, the answer, and the guess that is right."""
    lesson = LESSONS[name]
    specs = lesson.specs(value, seed)
    if repr(specs) not in _runs:
        _runs[repr(specs)] = [run_study(spec, Resources(Workspace().load)) for spec in specs]
    found = lesson.explain(_runs[repr(specs)])
    return _runs[repr(specs)], found, lesson.guesses[found.answer]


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
    return rate, recall, precision


def check_recall(base_rate, runs, found, guess):
    rate, _, precision = check_flags("recall", base_rate, runs, found)
    assert rate > 0.85 and guess == "Over 85%"
    assert f"one for {rate * (1 - precision):.1%} of the class" in found.moral


def check_precision(base_rate, runs, found, guess):
    rate, recall, precision = check_flags("precision", base_rate, runs, found)
    assert rate < 0.5 and guess == ("Under 15%" if rate < 0.15 else "15 to 50%")
    assert f"misses {1 - recall:.0%}" in found.moral
    assert ("most flags are right" if precision > 0.5 else "no sure cases") in found.moral


def check_accuracy(base_rate, runs, found, guess):
    rows = rows_of(runs[0], "accuracy")
    accuracy, recall = (score(rows["label"], rows["predicted"]) for score in (accuracy_score, recall_score))
    assert re.findall(r"[\d.]+%", found.view.sentence) == [
        f"{x:.1%}" for x in (accuracy, recall, 1 - base_rate)
    ]
    assert guess == ("Under 10%" if recall < 0.1 else "10 to 50%" if recall < 0.5 else "Over half")
    assert ("flatters" in found.moral) == (accuracy < 1.05 - base_rate) == (base_rate < 0.5)


def check_leak(likeness, runs, found, guess):
    by_row, by_student = (
        roc_auc_score(run.predictions["label"], run.predictions["probability"]) for run in runs
    )
    assert re.findall(r"\d\.\d+", found.view.sentence) == [f"{by_row:.2f}", f"{by_student:.2f}"]
    leaks = round(by_row, 2) - round(by_student, 2) > 0.0501
    assert guess == ("Better" if leaks else "About the same")
    assert ("can recognise" if leaks else "No leak shows") in found.moral
    assert ("below 0.5" in found.moral) == (round(by_student, 2) < 0.5)
    assert leaks == (likeness >= 3) or likeness == 2


def check_smote(base_rate, runs, found, guess):
    _, smote, corrected = (run.predictions for run in runs)
    assert f"mean probability is {smote['probability'].mean():.0%}" in found.view.sentence
    assert corrected["predicted"].equals(smote["predicted"])
    assert corrected["probability"].mean() == pytest.approx(base_rate, abs=0.02)
    if base_rate == 0.5:
        assert guess == "About right" and "nothing to correct" in found.moral
    else:
        assert guess == "Too high" and smote["probability"].mean() > base_rate + 0.1
        assert f"to {corrected['probability'].mean():.0%}," in found.moral


def check_seed(students, runs, found, guess):
    ranks = runs[0].scores.groupby(["repeat", "metric"])["rank"].mean().round(9).unstack()
    firsts = ranks.eq(ranks.min(axis=1), axis=0).sum()
    said = dict(re.findall(r"(\w+) in (\d)", found.view.sentence))
    assert said == {runs[0].titles[name]: str(count) for name, count in firsts.items() if count}
    assert ("shared" in found.view.sentence) == (firsts.sum() > 6)
    assert firsts.max() < 6 and guess == "No" and f"The {students} students" in found.moral


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name, lesson in LESSONS.items() for value in lesson.control.values]
)
def test_a_lesson_is_true_at_every_position(name, value):
    assert LESSONS[name].control.form.format(value) in LESSONS[name].question_at(value)
    globals()[f"check_{name}"](value, *taught(name, value))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", LESSONS)
def test_the_usual_answer_is_not_the_luck_of_one_class(name, seed):
    usual = LESSONS[name].control.usual
    assert taught(name, usual, seed)[2] == taught(name, usual)[2]
