"""Words for people: sentences that several views share, and tables' headings."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.engine.settings import Settings
from fsmetrics.errors import counted
from fsmetrics.recipe.record import LEAVERS_INCLUDED
from fsmetrics.results.recommendation.sentences import in_turn, named
from fsmetrics.results.record import Titles, current_titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Extremes
from fsmetrics.results.validation import MEASURES
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, BY_COST, TUNED
from fsmetrics.scoring.of_numbers import COVERAGE
from fsmetrics.scoring.outcome import label_sentence


def data_in_brief(run: Run) -> str:
    record = run.record
    sizes = (
        counted(record.rows, "row"),
        *([counted(record.students, "student")] if run.recipe.roles.student else []),
        counted(len(run.features), "feature"),
    )
    return in_turn(
        f"{', '.join(sizes)}{base_rate_text(run)}. {label_sentence(run.outcome, record.label_rule)}",
        protocol_sentence(run.recipe.settings),
        LEAVERS_INCLUDED * run.recipe.may_include_leavers,
    )


def base_rate_text(run: Run) -> str:
    """As it follows a count of all the rows."""
    if not run.outcome.is_binary:
        return f"; {run.tested_rows:,} rows were tested" * (run.tested_rows < run.record.rows)
    tested = f"; the {run.tested_rows:,} tested rows have a" if run.tested_rows < run.record.rows else ","
    return f"{tested} base rate{' of' * (tested != ',')} {run.base_rate:.3f}"


@dataclass(frozen=True)
class Ends:
    """How to speak of the two ends of a quantity."""

    quantity: str
    number_format: str
    verb: str
    first: str
    second: str
    high_first: bool = False

    def sentence(self, found: Extremes, titles: Titles, opening: str = "") -> str:
        if found.is_undefined:
            return f"The {self.quantity} is undefined here."
        if found.is_level:
            value = format(found.low, self.number_format)
            text = f"the {self.quantity} is the same for {named(titles, found.lowest)}: {value}."
            if len(found.lowest) == 1:
                text = f"with features selected by {titles[found.lowest[0]]}, the {self.quantity} is {value}."
        else:
            ends = [(found.lowest, found.low), (found.highest, found.high)][:: -1 if self.high_first else 1]
            first, second = (
                f"{self._subject(names, titles)} {words} ({value:{self.number_format}})"
                for (names, value), words in zip(ends, (self.first, self.second), strict=True)
            )
            text = f"{first}, and {second}."
        text = opening + text if opening else text[0].upper() + text[1:]
        if found.dissenting:
            text += " The order depends on the classifier."
        return text

    def _subject(self, names: tuple[str, ...], titles: Titles) -> str:
        return (
            f"selecting by {titles[names[0]]} {self.verb}"
            if len(names) == 1
            else f"{named(titles, names)} tie for"
        )


def threshold_text(settings: Settings) -> str:
    """As it follows 'above'."""
    fixed = settings.threshold_at(np.nan)
    text = "the training base rate" if np.isnan(fixed) else f"a threshold of {fixed:.3g}"
    if settings.cost_ratio is not None and settings.threshold in (BY_COST, TUNED):
        text = f"a recalibrated probability of {fixed:.3g}"
    if settings.threshold == TUNED:
        return f"the best threshold for the selecting metric on the inner folds or, without one, {text}"
    return text


HEADINGS = {
    "abroca": "ABROCA",
    "base_rate_model": "Base-rate model",
    "auc_high": "AUC high",
    "auc_low": "AUC low",
    "auc_lost": "AUC lost",
    "mcc_lost": "MCC lost",
    "best_auc": "Best AUC",
    "search_auc": "Search's AUC",
    "cal": "CAL",
    "brier": "Brier score",
    "expected_high": "Expected, to",
    "expected_low": "Expected, from",
    "false_alarm_rate": "False positive rate",
    "chosen_share": "Selection frequency",
    "judged_by": "Evaluation metric",
    "rival": "Baseline",
    "the_rival_is": "The baseline is",
    "choice": "For",
    "p_adjusted": "Adjusted p",
    "fold": "Outer fold",
    "high": "95% CI to",
    "low": "95% CI from",
    "n_features": "Features",
    "p": "p",
    "mse": "MSE",
    "runner_up": "Runner-up",
    "runner_up_score": "Runner-up's score",
    "sd_rank": "SD of rank",
    "dataset": "Data set",
}
"""Where it isn't enough to put spaces for underscores."""
_COLUMNS_OF_NAMES = ("metric", "classifier", "averaging", "judged_by")


def heading(column: object, titles: Titles) -> str:
    name = str(column)
    if name in titles or name in HEADINGS:
        return titles.get(name) or HEADINGS[name]
    first, *others = ("CAL" if word == "cal" else word for word in name.split("_"))
    return " ".join([first[:1].upper() + first[1:], *others])


def in_words(table: pd.DataFrame, titles: Titles | None = None) -> pd.DataFrame:
    """Headings, classifiers and metrics by their titles. `titles` are those of the run that the table is of."""
    titles = Titles(current_titles() | {COVERAGE.name: COVERAGE.title} | MEASURES | (titles or {}))
    worded, headings = table.copy(deep=False), [heading(name, titles) for name in table]
    for name in _COLUMNS_OF_NAMES:
        if name in table:
            worded[name] = table[name].map(titles)
    uses = Counter(headings)
    worded.columns = pd.Index(
        [text if uses[text] == 1 else name for text, name in zip(headings, table, strict=True)]
    )
    return worded


_RESAMPLINGS = {
    "none": "no resampling",
    "smote": "SMOTE",
    "smote-corrected": "corrected SMOTE",
    "weights": "class weights",
}
TUNING_IS_EASY = "Tuned, recall is at its best by flagging nearly everyone, and precision by flagging a few."


def protocol_sentence(settings: Settings) -> str:
    """Whether a study is under our default, the paper's protocol, or neither."""
    if not settings.outcome.is_binary:
        return ""
    if (settings.imbalance, settings.threshold) == (Settings.imbalance, Settings.threshold):
        return "Default protocol: no resampling, and rows are flagged when their probability is above the base rate."
    opening = f"Your own protocol: {_RESAMPLINGS[settings.imbalance]}, and"
    if settings.threshold == TUNED:
        is_easy = {"recall", "precision"} & set(settings.metrics)
        return in_turn(f"{opening} a threshold tuned for each metric.", TUNING_IS_EASY * bool(is_easy))
    if settings.imbalance == "smote" and settings.threshold in (0.5, AT_BASE_RATE):
        return "The paper's protocol: SMOTE, and a threshold of 0.5."
    return f"{opening} flags above {threshold_text(settings)}."
