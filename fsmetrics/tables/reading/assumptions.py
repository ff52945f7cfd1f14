"""Gathers what was assumed about columns, so that each assumption makes one note however many it affects."""

from collections import Counter, defaultdict

from fsmetrics.errors import Remedy, counted, listed

_MOST_NAMED = 5


class Assumptions:
    def __init__(self) -> None:
        self._columns: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._retypings: set[str] = set()
        self.remedies: list[Remedy] = []
        self._missing: Counter[str] = Counter()
        self._first_missing: dict[str, str] = {}

    def add(self, column: str, what: str, override: str = "") -> None:
        """`what` is a sentence that 'in column ...' can end."""
        self._columns[what, override].append(column)

    def add_retyped(self, column: str, what: str, override: str) -> None:
        """A change of a column's kind or meaning, whose note names every such column."""
        self.add(column, what, override)
        self._retypings.add(what)

    def offer(self, remedies: list[Remedy]) -> None:
        self.remedies += [remedy for remedy in remedies if remedy not in self.remedies]

    def add_missing(self, column: str, counts: dict[str, int], first_place: str) -> None:
        self._missing.update(counts)
        self._first_missing.setdefault(column, first_place)

    def notes(self) -> list[str]:
        notes = [
            f"{what} in {_named(columns, len(columns) if what in self._retypings else _MOST_NAMED)}. {override}".strip()
            for (what, override), columns in self._columns.items()
        ]
        if self._missing:
            cells, place = counted(self._missing.total(), "cell"), next(iter(self._first_missing.values()))
            notes.append(
                f"Read {cells} written as {listed(self._missing)} as missing, in "
                f"{_named(list(self._first_missing))} (for example in {place}). "
                "To keep a spelling, list it as not missing."
            )
        return notes


def _named(columns: list[str], most: int = _MOST_NAMED) -> str:
    return f"{'column' if len(columns) == 1 else 'columns'} {listed(columns, most)}"
