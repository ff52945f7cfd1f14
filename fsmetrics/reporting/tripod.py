"""Where each item of TRIPOD+AI (Collins et al., 2024) is answered, and which only the author can answer."""

import pandas as pd

from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run

_AUTHOR = "Only you"
_CARD = "The card of the fitted model"


def tripod_view(run: Run, has_model: bool) -> View:
    is_binary, people = run.outcome.is_binary, "Who was studied" if run.record.participants else _AUTHOR
    data, outcome, models, testing = (
        f"Methods: {name}" for name in ("Data", "Outcome and predictors", "Model development", "Evaluation")
    )
    groups = "Results by group" if run.sliced else "Not done: add groups to the run"
    results = "Results" if has_model else "No model was recommended"
    curve = "Would more students help?" if run.record.learning_curve else ""
    items = [
        ("1, 2", "A title and an abstract that name the model, the students and the outcome", "", True),
        (
            "3a-c, 4",
            "Why the model is needed, who will use it, known inequalities, and the study's aims",
            "",
            True,
        ),
        ("5a, 5b", "Where the data came from, and their dates", data, True),
        ("6a-c", "The setting, who could take part, and any support that they got", data, True),
        ("7", "How the data were cleaned and checked", data, False),
        ("8a", "What is predicted, and when", outcome, True),
        ("8b, 8c", "Who assessed the outcome, and what they knew", "", True),
        ("9a", "How the candidate predictors were chosen", outcome, True),
        ("9b, 9c", "What each predictor means, when it is measured, and by whom", "", True),
        ("10", "Why there are enough students", curve, True),
        ("11", "What was done about missing values", outcome, False),
        ("12a-c", "How the data were split, predictors coded, and models built and tuned", models, False),
        (
            "12d",
            "How schools or other clusters differed",
            "The spread between those left out"
            if run.recipe.settings.leave_out
            else "Not done: leave out each school in turn",
            False,
        ),
        (
            "12e, 12g",
            "The measures of performance, and how predictions were made for testing",
            testing,
            False,
        ),
        (
            "12f, 24",
            "Any updating of the model, and its result",
            "The card of a recalibrated model, if you make one",
            False,
        ),
        ("13", "What was done about a rare class", models if is_binary else "Does not apply", False),
        ("14", "How fairness was examined", groups, False),
        ("15", "What the model gives, and any threshold", models, False),
        (
            "16, 20c",
            "How the test data differ from the training data",
            testing,
            bool(run.record.split_method),
        ),
        ("17, 18a-d", "Ethics, consent, funding, interests, protocol and registration", "", True),
        ("18e, 18f", "Where the data and the code can be had", "Repeating this run", True),
        ("19", "How students or the public had a say", "", True),
        ("20a, 20b, 21", "The numbers of students and outcomes, and who they were", people, False),
        ("22", "The whole model, so that others can use it", f"{_CARD}, and its file", False),
        ("23a", "Its performance, with confidence intervals", results, False),
        ("23b", "How that varies between groups or clusters", groups, False),
        ("25, 26", "What the results mean, and the study's limits", "", True),
        ("27a-c", "Poor input, the skill that users need, and what should come next", _CARD, True),
    ]
    rows = [
        (item, what, f"{where}; you complete it" if where and is_yours else where or _AUTHOR)
        for item, what, where, is_yours in items
    ]
    return View(
        "tripod-ai",
        "The TRIPOD+AI checklist",
        "",
        None,
        pd.DataFrame(rows, columns=["item", "what_it_asks", "where_it_is_answered"]),
        "The items are summed up in our words. Journals ask for the official checklist (Collins et al., 2024).",
    )
