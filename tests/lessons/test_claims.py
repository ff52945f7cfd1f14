"""Each lesson's claim must hold for other seeds than the one that the page shows."""

import pytest

from fsmetrics.lessons import LESSONS
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study


def score(run, metric, judge):
    return run.scores.query(f"metric == '{metric}' and judged_by == '{judge}'")["score"].mean()


def summary(run, metric, column):
    return run.summary.set_index("metric").loc[metric, column]


def smote_hurts_and_correction_restores(*runs):
    plain, smote, corrected = (summary(run, "auc", "cal") for run in runs)
    return smote > 5 * plain and corrected < plain + 0.015


def several_winners(run):
    ranks = run.scores.groupby(["repeat", "metric"])["rank"].mean().unstack()
    return ranks.idxmin(axis=1).nunique() > 1


CLAIMS = {
    "recall": ("Nearly everyone", lambda run: summary(run, "recall", "predicted_rate") > 0.85),
    "precision": ("Almost no one", lambda run: summary(run, "precision", "predicted_rate") < 0.15),
    "accuracy": (
        "Hardly any",
        lambda run: score(run, "accuracy", "accuracy") > 0.94 and score(run, "accuracy", "recall") < 0.1,
    ),
    "leak": (
        "It looks better",
        lambda by_row, by_student: score(by_row, "auc", "auc") > score(by_student, "auc", "auc") + 0.1,
    ),
    "smote": ("They get too high", smote_hurts_and_correction_restores),
    "seed": ("No, the winner changes", several_winners),
}


def computed(lesson, value, seed):
    return [run_study(request, Resources(Workspace().load)) for request in lesson.specs(value, seed)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", LESSONS)
def test_the_claim_holds(name, seed):
    lesson, (answer, holds) = LESSONS[name], CLAIMS[name]
    runs = computed(lesson, lesson.control.usual, seed)
    finding = lesson.explain(runs)
    assert holds(*runs), finding.view.sentence
    assert lesson.guesses[finding.answer] == answer


@pytest.mark.parametrize(
    ("name", "value", "answer"),
    [("leak", 0, "It stays the same"), ("smote", 0.5, "They stay honest"), ("accuracy", 0.5, "About half")],
)
def test_the_control_takes_the_effect_away(name, value, answer):
    lesson = LESSONS[name]
    assert lesson.guesses[lesson.explain(computed(lesson, value, 0)).answer] == answer
