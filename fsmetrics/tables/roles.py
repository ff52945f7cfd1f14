"""Which column is the label, which names the student, and which are no features."""

import re
from dataclasses import dataclass

import pandas as pd

from fsmetrics.spec import setting
from fsmetrics.tables.labels import label_values, obvious_positive, value_text, value_texts
from fsmetrics.tables.reading import Table

_PERSON_WORDS = {"student", "user", "learner", "pupil", "child", "participant", "applicant", "alumno", "anon"}
_ID_WORDS = {"id", "uid", "uuid", "guid", "sid", "username", "email"}
_GLUED_IDS = {f"{word}id" for word in (*_PERSON_WORDS, "school", "class", "teacher", "course", "row")}
_ID_SUFFIXES = {"name", "number", "no", "nr", "code", "key"}
_LABEL_WORDS = (
    "label", "target", "outcome", "passed", "pass", "dropout", "result", "success",
    "retained", "final", "g3", "grade", "score",
)  # fmt: skip
_FEWEST_COUNTED_ROWS = 20


@dataclass(frozen=True)
class Roles:
    label: str = setting("", "Columns", "The column to predict.", flags=("--label", "--outcome"))
    student: str | None = setting(None, "Columns", "The student's id. Without it, each row is a student.")
    positive: tuple[str, ...] = setting((), "Columns", "A positive value of the label.", form="VALUE")
    split: str | None = setting(None, "Columns", "Positive means above this: median, or a number.")
    exclude: tuple[str, ...] = setting((), "Columns", "Columns to leave out.", form="A,B")
    include: tuple[str, ...] = setting((), "Columns", "Id-like or text columns to keep.", form="A,B")

    def __post_init__(self) -> None:
        for name in ("positive", "exclude", "include"):
            object.__setattr__(self, name, value_texts(getattr(self, name)))
        if self.split is not None:
            object.__setattr__(self, "split", value_text(self.split))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _names_a_person(name: str) -> bool:
    words = _words(name)
    people = {word.removesuffix("id") for word in words} & _PERSON_WORDS
    return bool(people) and set(words) <= _PERSON_WORDS | _ID_WORDS | _GLUED_IDS | _ID_SUFFIXES


def looks_like_id(table: Table, name: str) -> bool:
    """By its name, or because it numbers the rows."""
    column, words = table.frame[name], _words(name)
    if _names_a_person(name) or (words and {words[0], words[-1]} & (_ID_WORDS | _GLUED_IDS)):
        fractional = pd.api.types.is_float_dtype(column) and bool((column.dropna() % 1 != 0).any())
        return column.nunique() > 2 and not fractional
    if not pd.api.types.is_integer_dtype(column) or len(column) < _FEWEST_COUNTED_ROWS:
        return False
    return bool(column.max() - column.min() + 1 == len(column) and column.is_unique)


def unfit_columns(table: Table) -> dict[str, str]:
    """The columns that are left out unless the user keeps them, each with its reason."""
    reasons = {}
    for name, kind in table.kinds.items():
        if looks_like_id(table, name):
            reasons[name] = "it looks like an id"
        elif kind == "text":
            reasons[name] = "it is an id or free text, with a different value in most rows"
    return reasons


def guess_student(table: Table) -> str | None:
    ids = [name for name in table.frame if looks_like_id(table, name)]
    likely = [name for name in ids if _names_a_person(name)] or [
        n for n in ids if set(_words(n)) <= _ID_WORDS
    ]
    return likely[0] if likely else None


def guess_roles(table: Table) -> Roles:
    """A first guess for the user to correct: a label by its name, or else the last column."""
    student, unfit = guess_student(table), unfit_columns(table)
    usable = [
        name for name in table.frame if name not in unfit and table.kinds[name] in ("number", "category")
    ]
    named = (name for word in _LABEL_WORDS for name in reversed(usable) if word in _words(name))
    label = next(named, (usable or list(table.frame))[-1])
    return Roles(label, student, split="median" if is_for_splitting(table.frame[label]) else None)


def is_for_splitting(column: pd.Series) -> bool:
    """Whether a split suits this label better than naming its positive values."""
    numeric = pd.api.types.is_numeric_dtype(column)
    return numeric and obvious_positive(column) is None and len(label_values(column)) > 2
