"""Tables as people read them. A CSV file keeps the names that programs rely on."""

from collections import Counter

import pandas as pd

from fsmetrics.results.record import Titles, current_titles

HEADINGS = {
    "abroca": "ABROCA",
    "base_rate_model": "Base-rate model",
    "auc_high": "AUC high",
    "auc_low": "AUC low",
    "best_auc": "Best AUC",
    "search_auc": "Search's AUC",
    "cal": "CAL",
    "expected_high": "Expected, to",
    "expected_low": "Expected, from",
    "false_alarm_rate": "False alarms",
    "p_adjusted": "Adjusted p",
    "fold": "Outer fold",
    "high": "Interval to",
    "low": "Interval from",
    "n_features": "Features",
    "p": "p",
    "runner_up": "Runner-up",
    "runner_up_score": "Runner-up's score",
    "sd_rank": "SD of rank",
    "dataset": "Data set",
}
"""Where it isn't enough to put spaces for underscores."""
_COLUMNS_OF_NAMES = ("metric", "classifier", "judged_by")


def heading(column: object, titles: Titles) -> str:
    name = str(column)
    if name in titles or name in HEADINGS:
        return titles.get(name) or HEADINGS[name]
    first, *others = ("CAL" if word == "cal" else word for word in name.split("_"))
    return " ".join([first[:1].upper() + first[1:], *others])


def in_words(table: pd.DataFrame, titles: Titles | None = None) -> pd.DataFrame:
    """Headings, classifiers and metrics by their titles. `titles` are those of the run that the table is of."""
    titles = Titles(current_titles() | (titles or {}))
    worded, headings = table.copy(deep=False), [heading(name, titles) for name in table]
    for name in _COLUMNS_OF_NAMES:
        if name in table:
            worded[name] = table[name].map(titles)
    uses = Counter(headings)
    worded.columns = pd.Index(
        [text if uses[text] == 1 else name for text, name in zip(headings, table, strict=True)]
    )
    return worded
