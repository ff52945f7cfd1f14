"""What a column's numbers count, and how they come into the unit that a training file had."""

import re

import numpy as np
import pandas as pd

from fsmetrics.errors import InputError

DURATIONS = "durations in seconds"
VARIOUS_TOTALS = "marks out of various totals"
TIME_UNITS = {"D": "days?|d", "h": "hours?|hrs?|h", "min": "minutes?|mins?|m", "s": "seconds?|secs?|s"}
MOST_EXTRA_CREDIT = 1.5


def marks_out_of(totals: np.ndarray) -> str:
    """The unit of marks with these totals."""
    return f"marks out of {totals[0]:g}" if (totals == totals[0]).all() else VARIOUS_TOTALS


def quantity(unit: str) -> tuple[str, float]:
    """What a unit measures, with its seconds for a time, or its full marks for a share."""
    for symbol, spellings in TIME_UNITS.items():
        if re.fullmatch(spellings, "s" if unit == DURATIONS else unit, re.IGNORECASE):
            return "time", pd.Timedelta(f"1{symbol}").total_seconds()
    if marks := re.fullmatch(r"%|marks out of ([\d.]+)", unit):
        return "share", float(marks[1] or 100)
    return f"count of {unit.casefold().removesuffix('s')}", 1


def converted(name: str, numbers: np.ndarray, unit: str, wanted: str) -> np.ndarray:
    """Numbers in the training unit. '' stands for bare numbers."""
    (measure, size), (wanted_measure, wanted_size) = quantity(unit), quantity(wanted)
    if measure == wanted_measure:
        if size == wanted_size:
            return numbers
        return numbers * float(size) / wanted_size if measure == "time" else numbers * wanted_size / size
    if not unit:
        high = np.nanmax(numbers)
        may_be_shares = 0 < high <= 1 < wanted_size and (wanted == "%" or (numbers % 1 > 0).any())
        exceed = wanted != "%" and high > MOST_EXTRA_CREDIT * wanted_size
        certain = wanted_measure != "share" or not (may_be_shares or exceed)
    elif not wanted:
        certain = measure not in ("time", "share") and unit != VARIOUS_TOTALS
    else:
        certain = wanted == VARIOUS_TOTALS and unit.startswith("marks")
    if not certain:
        raise unconvertible(name, unit, wanted)
    return numbers


def unconvertible(name: str, unit: str, wanted: str) -> InputError:
    """The refusal of a column whose values may count something else than they did in training."""
    return InputError(
        f"Column '{name}' holds {in_words(unit)}, but the training data held {in_words(wanted)}, and no "
        "conversion is certain. Write the values as the training data did."
    )


def in_words(unit: str) -> str:
    """What a column with this unit holds."""
    if unit == DURATIONS:
        return "durations such as '1 hour 5 mins'"
    return unit if unit.startswith("marks ") else f"values in '{unit}'" if unit else "bare numbers"
