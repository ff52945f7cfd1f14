"""The terms that lessons use. Each lesson explains its own, so that they can be taken in any order."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    name: str
    pattern: str
    meaning: str


TERMS = (
    Term("Feature", r"features?", "a column that the model may use, such as attendance."),
    Term("Noise", r"noise", "a feature that has nothing to do with the outcome."),
    Term(
        "Forward selection",
        r"forward selection|search",
        "a search that adds the best feature, one at a time.",
    ),
    Term("Metric", r"metrics?", "a way to score a model with one number."),
    Term("Flag", r"flag\w*", "to predict a yes for a student: here, that they are at risk."),
    Term("Base rate", r"base rate", "the share of students who really are at risk."),
    Term("Recall", r"recall", "the share of the at-risk students who are flagged."),
    Term("Precision", r"precision", "the share of the flagged students who are at risk."),
    Term("Accuracy", r"accura\w+", "the share of students whom the model gets right."),
    Term("False alarm", r"false alarms?", "a flag for a student who is not at risk."),
    Term(
        "AUC",
        r"AUC",
        "how often an at-risk student gets a higher score than one who is not: 0.5 is chance, 1 is perfect.",
    ),
    Term("MCC", r"MCC", "the correlation between the flags and the truth: 0 is chance, 1 is perfect."),
    Term("F1", r"F1", "a mean of precision and recall, which is high only if both are."),
    Term("RMSE", r"RMSE", "the root of the mean squared error. Lower is better."),
    Term("MAE", r"MAE", "the mean size of an error. Lower is better."),
    Term(
        "Spearman", r"Spearman", "the correlation between the predicted order of students and the true one."
    ),
    Term("Fold", r"folds?", "one part of the students, kept out of training to test the model."),
    Term("Mean rank", r"mean rank", "a metric's average place among the others, from 0 for first."),
    Term("Forest", r"forest", "a model that averages many decision trees, and can memorise rows."),
    Term("Leak", r"leak", "information in training that gives the test's answers away."),
    Term("Threshold", r"threshold", "the probability above which a student is flagged."),
    Term("Odds", r"odds", "the chance that something happens, divided by the chance that it doesn't."),
    Term("CAL", r"CAL", "the mean gap between predicted probabilities and what happened. Lower is better."),
    Term("Confidence interval", r"confidence interval", "the range in which the true value probably lies."),
    Term(
        "Sampling variation",
        r"sampling variation",
        "the difference that comes only of which students were drawn.",
    ),
    Term("Log", r"log", "a record of what each student did, and when."),
)


def terms_in(text: str, but_not_in: str = "") -> list[Term]:
    """Those that first appear in this text."""

    def has(term: Term, words: str) -> bool:
        return bool(re.search(rf"\b(?:{term.pattern})\b", words, re.IGNORECASE))

    return [term for term in TERMS if has(term, text) and not has(term, but_not_in)]
