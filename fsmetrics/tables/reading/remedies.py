"""Changes to the reading options that a message proposes, in a form that a page can offer as a button."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from fsmetrics.errors import InputError
from fsmetrics.tables.options import ReadOptions


@dataclass(frozen=True)
class Remedy:
    """A tuple of values is added to those that the option holds; any other value replaces it."""

    title: str
    option: str
    value: Any

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        return options.adding(**{self.option: self.value})


class MendableError(InputError):
    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = tuple(remedies)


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
