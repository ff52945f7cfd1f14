"""Which column is the label, which names the student, and which are no features."""

import pandas as pd

from fsmetrics.tables.ids import guess_student, holds_names, identifies_groups, looks_like_id, words_in
from fsmetrics.tables.labels import label_values, obvious_positive
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table

_LABEL_WORDS = (
    "label", "target", "outcome", "passed", "pass", "dropout", "result", "success",
    "retained", "final", "g3", "grade", "score",
)  # fmt: skip


def unfit_columns(table: Table) -> dict[str, str]:
    """The columns that are left out unless the user keeps them, each with its reason."""
    reasons = {}
    for name, kind in table.kinds.items():
        if looks_like_id(table, name):
            reasons[name] = "it looks like an id"
        elif holds_names(table, name):
            reasons[name] = "it identifies students"
        elif kind == "text":
            reasons[name] = "it is text, as ids, names and comments are"
    return reasons


def guess_roles(table: Table) -> Roles:
    """A first guess for the user to correct: a label by its name, or else the last column."""
    student, unfit = guess_student(table), unfit_columns(table)
    usable = [
        name for name in table.frame if name not in unfit and table.kinds[name] in ("number", "category")
    ]
    usable = [name for name in usable if not identifies_groups(table, name)] or usable
    named = (name for word in _LABEL_WORDS for name in reversed(usable) if word in words_in(name))
    label = next(named, (usable or list(table.frame))[-1])
    return Roles(label, student)


def is_for_splitting(column: pd.Series) -> bool:
    """Whether a split suits this label better than naming its positive values."""
    numeric = pd.api.types.is_numeric_dtype(column)
    return numeric and obvious_positive(column) is None and len(label_values(column)) > 2
