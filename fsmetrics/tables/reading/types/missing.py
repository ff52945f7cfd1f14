"""How people and programs write a missing value."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.options import ReadOptions

_SPREADSHEET_ERRORS = "#N/A #NA #NV #NULL! #DIV/0! #VALUE! #REF! #NUM! #NAME?"
# Spelled out, not case-folded, because 'Nan', 'Na' and 'Null' are people's names.
MISSING_ANYWHERE = frozenset(
    ["", *f"NA N/A n/a N/a NaN nan NULL null <NA> NaT \\N ? . - -- – — {_SPREADSHEET_ERRORS}".split()]
)
# Mark sheets write "absent" where there is no mark.
_WORDS = "na n/a n.a. n.a nan null (null) none nil missing absent #n/a n/d n.d."
_NO_MARK = ["excused", "ungraded", "unattempted", "no submission", "did not attempt"]
_NO_MARK += [
    f"not {word}"
    for word in ("attempted", "available", "graded", "submitted", "taken", "assessed", "started")
]
MISSING_AMONG_NUMBERS = MISSING_ANYWHERE | {
    *(spelling for word in _NO_MARK for spelling in (word, word.upper(), word.title(), word.capitalize())),
    *(spelling for word in _WORDS.split() for spelling in (word, word.upper(), word.title())),
    *("..", "...", "---", "-nan"),
}


class MissingValues:
    """The usual spellings, with the user's additions and exceptions."""

    def __init__(self, options: ReadOptions) -> None:
        def spellings(usual: frozenset[str]) -> pa.Array:
            return pa.array(sorted((usual - set(options.not_missing)) | {"", *options.missing}), pa.string())

        self._anywhere = spellings(MISSING_ANYWHERE)
        self._among_numbers = spellings(MISSING_AMONG_NUMBERS)
        self._stated, self._options = options.missing, options
        self.codes = [code for code in map(_as_number, options.missing) if code is not None]

    def spellings_in(self, column: str) -> list[str]:
        return [
            text for text in self._options.missing_in.get(column, ()) if text not in self._options.not_missing
        ]

    def codes_in(self, column: str) -> list[float]:
        return [code for code in map(_as_number, self.spellings_in(column)) if code is not None]

    def among_numbers(self, values: pa.Array) -> np.ndarray:
        return _among(values, self._among_numbers)

    def among_words(self, values: pa.Array, levels: Sequence[str] = ()) -> np.ndarray:
        """A model's `levels` are values, unless the user says otherwise."""
        found = _among(values, self._anywhere)
        if found.any() and _among(values, pa.array(["+"])).any():
            levels = [*levels, "-", "--"]  # A scale of plus and minus
        return found & ~_among(values, pa.array(set(levels) - set(self._stated), pa.string()))

    def stated(self, values: pa.Array) -> np.ndarray:
        return _among(values, pa.array(self._stated, pa.string()))


def _among(values: pa.Array, spellings: pa.Array) -> np.ndarray:
    return pc.is_in(values, spellings).to_numpy(zero_copy_only=False)


def _as_number(spelling: str) -> float | None:
    try:
        return float(spelling.replace(",", "."))
    except ValueError:
        return None
