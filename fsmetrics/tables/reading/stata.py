"""Stata's .dta files."""

import warnings
from contextlib import suppress

import pandas as pd
import pyarrow as pa

from fsmetrics.tables.reading.cells import RawTable
from fsmetrics.tables.reading.formats import FileBytes, parsing
from fsmetrics.tables.reading.labelled import labelled_columns
from fsmetrics.tables.reading.limits import check_expanded_size, check_shape
from fsmetrics.tables.reading.options import ReadOptions

_CELLS_PER_BATCH = 1_000_000


def read_stata(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    # pandas warns of text that it reads as Latin-1, and of variables that are labelled in part.
    with parsing("Stata data"), warnings.catch_warnings(action="ignore"):
        if not _checked_row_count(file):
            return RawTable([])
        with file.open() as stream:
            codes = pd.read_stata(stream, convert_categoricals=False)
        labels = {}
        with file.open() as stream, suppress(ValueError):  # Two codes share a label, so the codes stay.
            for name, values in pd.read_stata(stream).select_dtypes("category").items():
                pairs = pd.DataFrame({"code": codes[name], "label": values}).dropna().drop_duplicates()
                labels[name] = {
                    code: label for code, label in pairs.to_numpy(object) if isinstance(label, str)
                }
        for name in codes.select_dtypes("float32"):  # By its digits, or 0.1 would become 0.10000000149.
            codes[name] = pa.array(codes[name], from_pandas=True).cast(pa.string()).cast(pa.float64())
        return RawTable(labelled_columns(codes, labels, options, notes))


def _checked_row_count(file: FileBytes) -> int:
    """A pass in batches, because pandas doesn't tell a file's size."""
    rows, size, batch_rows = 0, 0, 1
    with file.open() as stream, pd.read_stata(stream, iterator=True) as reader, suppress(StopIteration):
        while len(batch := reader.read(batch_rows, convert_dates=False, convert_categoricals=False)):
            rows, size = rows + len(batch), size + int(batch.memory_usage(deep=True).sum())
            check_shape(rows, batch.shape[1])
            check_expanded_size(size)
            batch_rows = min(2 * batch_rows, _CELLS_PER_BATCH // batch.shape[1])
    return rows
