"""Which columns identify rows, people or groups, going by their names and values."""

import re

import numpy as np
import pandas as pd

from fsmetrics.tables.reading import Table

_PERSON_WORDS = {"student", "user", "learner", "pupil", "child", "participant", "applicant", "alumno", "anon"}
# Beside 'id', these may mean people; on their own, they are as likely a school subject or a count.
_MAYBE_PERSON_WORDS = {
    "subject",
    "subj",
    "person",
    "respondent",
    "candidate",
    "member",
    "stu",
    "stud",
    "case",
}
_ID_WORDS = {"id", "uid", "uuid", "guid", "sid", "username", "email"}
_KEY_WORDS = {"pk", "pk1", "fk", "key"}
_GLUED_IDS = {f"{word}id" for word in (*_PERSON_WORDS, "school", "class", "teacher", "course", "row")}
_ID_SUFFIXES = {"name", "number", "no", "nr", "code", "key"}
_FEWEST_COUNTED_ROWS = 20
_MOST_GROUPS = 20
_FEWEST_ROWS_PER_GROUP = 5


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _names_a_person(name: str) -> bool:
    words = words_in(name)
    if set(words[-2:-1]) & _PERSON_WORDS and words[-1] in _KEY_WORDS:
        return True
    people = {word.removesuffix("id") for word in words} & _PERSON_WORDS
    return bool(people) and set(words) <= _PERSON_WORDS | _ID_WORDS | _GLUED_IDS | _ID_SUFFIXES


def _is_named_as_id(name: str) -> bool:
    words = words_in(name)
    return _names_a_person(name) or bool({*words[:1], *words[-1:]} & (_ID_WORDS | _GLUED_IDS))


def _may_hold_ids(column: pd.Series) -> bool:
    fractional = pd.api.types.is_float_dtype(column) and bool((column.dropna() % 1 != 0).any())
    return column.nunique() > 2 and not fractional


def identifies_groups(table: Table, name: str) -> bool:
    """Named like an id, but of a few large groups, such as grades or schools. That makes it a category."""
    if not _is_named_as_id(name):
        return False
    column, subjects = (
        table.frame[name],
        {word.removesuffix("id") for word in set(words_in(name)) - _ID_WORDS},
    )
    if not subjects or subjects & (_PERSON_WORDS | _MAYBE_PERSON_WORDS):
        return False
    return _may_hold_ids(column) and column.nunique() <= min(
        _MOST_GROUPS, column.count() / _FEWEST_ROWS_PER_GROUP
    )


def looks_like_id(table: Table, name: str) -> bool:
    """By its name, or because it numbers the rows."""
    column = table.frame[name]
    if _is_named_as_id(name):
        return _may_hold_ids(column) and not identifies_groups(table, name)
    if not pd.api.types.is_integer_dtype(column) or len(column) < _FEWEST_COUNTED_ROWS:
        return False
    if set(words_in(name)[-1:]) & _KEY_WORDS and column.is_unique:
        return True
    return bool(column.max() - column.min() + 1 == len(column) and column.is_unique)


def guess_student(table: Table) -> str | None:
    ids = [name for name in table.frame if looks_like_id(table, name)]
    people = [name for name in ids if _names_a_person(name)]
    likely = people or [name for name in ids if set(words_in(name)) <= _ID_WORDS]
    return likely[0] if likely else None


_NAME_WORDS = {
    "name",
    "names",
    "surname",
    "forename",
    "firstname",
    "lastname",
    "fullname",
    "nickname",
    "email",
    "mail",
}
_KINDS_OF_NAME = {
    "first",
    "last",
    "given",
    "family",
    "full",
    "middle",
    "preferred",
    "display",
    "e",
    "address",
    "s",
}
_ROLL_WORDS = {"roll", "matric", "matriculation", "candidate", "registration", "admission"}
_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
_MANY_NAMES = 20


def holds_names(table: Table, name: str) -> bool:
    """People's names or e-mail addresses, by the column's own name or its values."""
    if table.kinds[name] not in ("category", "text"):
        return False
    words, values = set(words_in(name)), pd.Series(table.frame[name].dropna().unique()[:100], dtype="str")
    is_named = bool(words & _NAME_WORDS) and words <= _NAME_WORDS | _KINDS_OF_NAME | _PERSON_WORDS
    return (is_named and len(values) > 4) or values.str.fullmatch(_EMAIL).mean() > 0.5


def tells_students_apart(column: pd.Series, students: pd.Series | np.ndarray) -> bool:
    """Whether most students have a word of their own in it. With several rows each, it would pass for a category."""
    pairs = (
        pd.DataFrame({"word": column.to_numpy(), "student": np.asarray(students)}).dropna().drop_duplicates()
    )
    words, count = pairs["word"].nunique(), pairs["student"].nunique()
    is_own = (pairs["word"].value_counts() == 1).sum() > count / 2 and len(pairs) <= 1.1 * count
    return bool(is_own and (words > _MANY_NAMES or 5 <= words == count))


def may_name_students(table: Table, name: str) -> bool:
    words = {word.removesuffix("id") for word in words_in(name)} - {""}
    if holds_names(table, name):
        return not words & {
            "first",
            "given",
            "middle",
            "firstname",
            "forename",
            "last",
            "family",
            "surname",
            "lastname",
        }
    of_people = _names_a_person(name) or bool(
        words & (_ROLL_WORDS | _MAYBE_PERSON_WORDS)
        and words <= _ROLL_WORDS | _MAYBE_PERSON_WORDS | _ID_SUFFIXES | _ID_WORDS
        and table.frame[name].nunique() > _MANY_NAMES
    )
    return _may_hold_ids(table.frame[name]) and (of_people or set(words_in(name)) <= _ID_WORDS)
