"""Tables as CSV that a spreadsheet opens as data, never as formulas."""

import pandas as pd

_FORMULA = r"^(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@]|[\t\r])"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 at full precision. Text that would start a formula gets a leading apostrophe."""
    safe = table.copy(deep=False)
    for name, column in table.items():
        if not (pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)):
            codes, values = pd.factorize(column)
            safe[name] = _as_text(values).append(pd.Index([""], dtype=object)).take(codes)
    safe.columns = _as_text(table.columns)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _as_text(values: pd.Index) -> pd.Index:
    return pd.Index(map(str, values), dtype=object).str.replace(_FORMULA, "'", regex=True).astype(object)
