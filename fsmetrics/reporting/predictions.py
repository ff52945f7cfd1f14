"""`predictions.csv`, one model at a time. As one table it would take many times the memory of its run."""

from collections.abc import Callable, Iterator

import msgspec
import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.reporting.spreadsheet import csv_bytes, csv_lines
from fsmetrics.results.run import KEY, Run

_COLUMNS = [*KEY, "row", "student", "fold", "label", "probability", "predicted", "uncorrected_probability"]
_ROWS_AT_ONCE = 20_000
_DECISIONS = np.array([b",0,", b",1,"], dtype=object)


def predictions_csv(run: Run, report: Callable[[float], None]) -> Iterator[bytes]:
    """The same bytes as `csv_bytes(run.predictions)`."""
    if not run.outcome.is_binary:
        for number in range(count := len(run.keyed())):
            report(number / count)
            table = run.predictions_of(number)
            yield csv_bytes(table)[len(csv_bytes(table[:0])) * bool(number) :]
        return
    arrays, keys = run.arrays, csv_lines(run.keyed(), ",")
    students = arrays.students if run.student_ids is None else pd.Index(run.student_ids).take(arrays.students)
    rows = csv_lines(pd.DataFrame({"row": arrays.rows, "student": students}), ",")
    places = np.array(
        [b"%d,%d," % (fold, label) for fold in range(run.fold_count) for label in (0, 1)], dtype=object
    )
    yield ",".join(_COLUMNS).encode()
    for number, (key, model) in enumerate(
        zip(keys, np.ndindex(arrays.probabilities.shape[:-1]), strict=True)
    ):
        report(number / len(keys))
        before = run.uncorrected(arrays.probabilities[model], model[0])
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            corrected, uncorrected = arrays.probabilities[model][some], before[some]
            pieces = [b"\n" + key] * (6 * len(corrected))
            pieces[1::6] = rows[some]
            pieces[2::6] = places[
                2 * arrays.folds[model[0], some].astype(np.intp) + arrays.labels[some]
            ].tolist()
            pieces[3::6] = texts = _texts(corrected)
            pieces[4::6] = _DECISIONS[run.predicted[model][some].astype(np.intp)].tolist()
            pieces[5::6] = texts if np.array_equal(corrected, uncorrected) else _texts(uncorrected)
            yield b"".join(pieces)
    yield b"\n"


def _texts(probabilities: Floats) -> list[bytes]:
    """msgspec finds the same digits as `repr` in a tenth of the time, but lays out small numbers its own way."""
    numbers = probabilities.tolist()
    texts = msgspec.json.encode(numbers)[1:-1].split(b",")
    for position in np.flatnonzero(~(probabilities >= 1e-4)).tolist():
        texts[position] = repr(numbers[position]).encode().replace(b"nan", b"")
    return texts
