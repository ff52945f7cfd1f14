"""Which column is the label, which names the student, and which are no features."""

from dataclasses import dataclass

import pandas as pd

from fsmetrics.spec import check_numbers, setting
from fsmetrics.tables.ids import guess_student, identifies_groups, looks_like_id, words_in
from fsmetrics.tables.labels import label_values, obvious_positive, value_text, value_texts
from fsmetrics.tables.reading import Table

_LABEL_WORDS = (
    "label", "target", "outcome", "passed", "pass", "dropout", "result", "success",
    "retained", "final", "g3", "grade", "score",
)  # fmt: skip


@dataclass(frozen=True)
class Roles:
    label: str = setting("", "Columns", "The column to predict.", flags=("--label", "--outcome"))
    student: str | None = setting(None, "Columns", "The student's id. Without it, each row is a student.")
    positive: tuple[str, ...] = setting((), "Columns", "A positive value of the label.", form="VALUE")
    split: str | None = setting(None, "Columns", "Positive means above this: median, or a number.")
    exclude: tuple[str, ...] = setting((), "Columns", "Columns to leave out.", form="A,B")
    include: tuple[str, ...] = setting((), "Columns", "Id-like or text columns to keep.", form="A,B")
    pool_levels: int | None = setting(
        None,
        "Columns",
        "Pool the rarest levels of each category, so that it has at most this many.",
        bounds=(2, 10**6),
    )

    def __post_init__(self) -> None:
        for name in ("positive", "exclude", "include"):
            object.__setattr__(self, name, value_texts(getattr(self, name)))
        if self.split is not None:
            object.__setattr__(self, "split", value_text(self.split))
        check_numbers(self)


def unfit_columns(table: Table) -> dict[str, str]:
    """The columns that are left out unless the user keeps them, each with its reason."""
    reasons = {}
    for name, kind in table.kinds.items():
        if looks_like_id(table, name):
            reasons[name] = "it looks like an id"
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
    return Roles(label, student, split="median" if is_for_splitting(table.frame[label]) else None)


def is_for_splitting(column: pd.Series) -> bool:
    """Whether a split suits this label better than naming its positive values."""
    numeric = pd.api.types.is_numeric_dtype(column)
    return numeric and obvious_positive(column) is None and len(label_values(column)) > 2
