"""The error that users can mend themselves, and the wording helpers for it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """A change to one option of a recipe. A command words it as a flag, and a page as a button or a place."""

    option: str
    value: Any = None
    """A tuple is added to what the option holds, and any other value replaces it. None leaves it to the user."""
    title: str = ""


class InputError(ValueError):
    """A fault in the user's data or settings. The message is plain text: the cause, then the remedy."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


class RunFailed(Exception):
    """A run can't finish, through no fault in its input. The message is for the user."""


OUT_OF_MEMORY = (
    "There is not enough memory for this. Close other programs, or use fewer rows or columns: "
    "a category takes as much as one column for each of its levels. Finished work is kept."
)


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, shortening a long list."""
    texts = [f"'{value}'" for value in values]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def joined(words: Iterable[str], conjunction: str = "and") -> str:
    """'a', 'a and b' or 'a, b and c'."""
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def counted(number: int, noun: str) -> str:
    """'1 row' or '1,200 rows'."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def require_known(name: str, known: Iterable[str], what: str) -> None:
    """Refuse a name that is not among the known ones, and offer the nearest."""
    choices = list(dict.fromkeys(known))
    if name in choices:
        return
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    raise InputError(f"There is no {what} named '{name}'.{hint} Choose from {listed(choices, 40)}.")


@contextmanager
def explained_by(notes: Sequence[str]) -> Iterator[None]:
    """What the reader assumed is often why a later step fails, so it becomes the error's `__notes__`."""
    try:
        yield
    except InputError as error:
        for note in notes:
            if note not in getattr(error, "__notes__", ()):
                error.add_note(note)
        raise
