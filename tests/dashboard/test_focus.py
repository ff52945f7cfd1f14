"""One model is in focus, and each page is about its own run."""

import pandas as pd
import pytest
from sklearn.metrics import recall_score

from fsmetrics.deployment.doubts import without_shared_marks
from fsmetrics.reporting.views.groups import model_views
from fsmetrics.reporting.views.path import step_sentence
from fsmetrics.reporting.views.view import View
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.record import Titles
from fsmetrics.results.run import as_viewed
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.workflows.from_run import ModelChoice, chosen_model, is_model_of
from tests.samples import quick_run, small_class


@pytest.fixture(scope="module")
def run():
    return read_run(run_bytes(quick_run(references=True, metrics=["auc"], groups=["track"])))


def test_groups_are_of_a_reference_model_in_focus_and_survive_storing(run):
    decision = decision_of(as_viewed(run, "accurate", 0.02, ("small-1", "macro", "none")))
    table = model_views(decision, run.sliced[0])[0].table.set_index("group")
    number = list(run.record.references).index("small-1")
    thresholds = run.arrays.unsearched_thresholds[0, number, 0][run.arrays.folds[0]]
    flagged = run.arrays.unsearched_probabilities[0, number, 0] > thresholds
    for name, rows in small_class().groupby("track").indices.items():
        assert table.loc[name, "recall"] == pytest.approx(
            recall_score(run.arrays.labels[rows], flagged[rows])
        )


def test_a_model_belongs_to_the_run_that_it_was_chosen_from(run):
    model = chosen_model(run.recipe, decision_of(run), ModelChoice("blend", "macro", "none"))
    assert is_model_of(model, run.recipe) and not is_model_of(model, run.recipe.with_settings(seed=1))


def test_a_step_that_was_thrown_away_is_not_said_to_add():
    path = pd.DataFrame(
        {"metric": "f1", "step": [1, 2], "feature": ["a", "b"], "action": "add", "kept": [True, False]}
    )
    assert "adds 'a'" in step_sentence(Titles(), path, path, 1)
    assert "tries adding 'b' (not kept)" in step_sentence(Titles(), path, path, 2)


def test_a_warning_that_every_row_has_marks_none():
    marks = pd.Series(["drift", "drift; a blank", "drift"])
    assert without_shared_marks(marks).tolist() == ["", "a blank", ""]


def test_a_long_sentence_keeps_its_answer_above_the_chart():
    answer, caveat = "AUC is 0.75 for 'St. Mary'.", f"It differs{' a lot' * 12}."
    view = View("", "", f"{answer} {caveat}", None, pd.DataFrame())
    assert (view.answer, view.caveat) == (answer, caveat)
