"""Which rows around the data are not data: titles, the header, question text, totals and footnotes."""

import re
from collections import Counter
from itertools import pairwise

from fsmetrics.tables.reading.layout.grid import Row
from fsmetrics.tables.reading.types.dates import looks_like_date
from fsmetrics.tables.reading.types.missing import MISSING_AMONG_NUMBERS
from fsmetrics.tables.reading.types.numbers import looks_numeric

MOST_TITLE_ROWS = 40
ROWS_TO_JUDGE_BY = 30
_MOST_COLUMNS_TO_JUDGE_BY = 300
ROWS_TO_COUNT_LEVELS_IN = 500
_MOST_CAPTIONS = 3
_DASHES = re.compile(r":?[-–—=]+:?")
_TOTAL = re.compile(
    r"((grand|class|overall) )?(totals?|sum|average|mean|summe|gesamt|totale|totaal|moyenne|promedio"
    r"|合计|合計|总计|итого)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(file|notes?) ?:|(generated|exported|downloaded) |[*#©] ?\w+ ", re.IGNORECASE)
_CAPTION = re.compile(r'[%$€£¥]|.*\?|[(\[].*[)\]]|\{"ImportId".*|(\S+\s+){3}.*', re.DOTALL)


def find_header(rows: list[Row]) -> int:
    """The position of the first row that is not a title."""
    counts = [len(row.filled) for row in rows]
    for position in range(min(len(rows), MOST_TITLE_ROWS + 1) - 1, 0, -1):
        row, above = rows[position], range(position)
        plain = [counts[index] for index in above if not rows[index].filled[0].startswith("#")]
        if max(plain, default=0) >= counts[position] or not _is_all_words(row):
            continue
        if _words_over_values(row, rows[position + 1 :]):
            if position == 1 and counts[0] >= counts[1] and _looks_like_names(rows[0]):
                continue
            return position
        if all(counts[index] <= counts[position] / 2 for index in above) and _starts_level(rows[0], row):
            return position
    position = 0
    while position < len(rows) - 1 and _is_lone_title(rows[position], rows[position + 1 :]):
        position += 1
    return position


def numeric_header(row: Row, below: list[Row]) -> bool | None:
    """For a first row with numbers where names belong: whether they still look like names. Else None."""
    typed = [row.cells[column] for column in _value_columns(row, below)]
    values = [cell for cell in typed if _is_value(cell)]
    if not values or any(map(_is_word, typed)):
        return None
    if len(values) > 1 and all(map(looks_like_date, values)):
        return any(not looks_like_date(cell) for cell in below[0].filled if _is_value(cell))
    if _recurs(row, below) or not all(re.fullmatch("[0-9]{1,4}", value) for value in values):
        return False
    numbers = [int(value) for value in values]
    counting = len(numbers) > 1 and numbers[0] <= 1 and all(b == a + 1 for a, b in pairwise(numbers))
    years = all(1900 <= year <= 2100 for year in numbers) and len(set(numbers)) == len(numbers)
    return counting or years


def count_captions(rows: list[Row]) -> int:
    """How many rows under the header hold question text or units."""
    count = 0
    while count < min(_MOST_CAPTIONS, len(rows) - 1) and (
        _is_caption(rows[count], rows[count + 1 :]) or _is_foreign(rows[count], rows[_MOST_CAPTIONS:])
    ):
        count += 1
    return count


def count_footers(rows: list[Row], width: int) -> int:
    """How many of the last rows hold totals or footnotes."""
    kept = len(rows)
    while kept > 1 and width > 1 and _is_footer(rows[kept - 1], rows[: kept - 1], width):
        kept -= 1
    return len(rows) - kept


def has_values(row: Row) -> bool:
    return any(map(_is_value, row.filled))


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


def _is_word(cell: str) -> bool:
    return cell not in MISSING_AMONG_NUMBERS and not _is_value(cell)


def _is_all_words(row: Row) -> bool:
    return all(map(_is_word, row.filled[:_MOST_COLUMNS_TO_JUDGE_BY]))


def _looks_like_names(row: Row) -> bool:
    """Tells a header such as '#,name' or '# of tries,score' from a comment."""
    return row.filled[0] == "#" or row.filled[0].startswith("# of ")


def _starts_level(title: Row, header: Row) -> bool:
    """A header over row names starts with an empty cell; a title doesn't."""
    return len(header.filled) > 2 or title.cells.index(title.filled[0]) <= header.cells.index(
        header.filled[0]
    )


def _column(rows: list[Row], column: int) -> list[str]:
    return [row.cells[column] for row in rows[:ROWS_TO_JUDGE_BY] if column < len(row.cells)]


def _value_columns(row: Row, below: list[Row]) -> list[int]:
    """The row's columns that mostly hold numbers or dates further down."""
    columns = []
    for column in range(min(len(row.cells), _MOST_COLUMNS_TO_JUDGE_BY)):
        cells = [cell for cell in _column(below, column) if cell not in MISSING_AMONG_NUMBERS]
        if cells and sum(map(_is_value, cells)) >= 0.65 * len(cells):
            columns.append(column)
    return columns


def _words_over_values(row: Row, below: list[Row]) -> list[str]:
    return [row.cells[column] for column in _value_columns(row, below) if _is_word(row.cells[column])]


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether one of the row's words comes again in its column, as categories do and names don't."""
    cells = row.cells[:_MOST_COLUMNS_TO_JUDGE_BY]
    return any(_is_word(cell) and cell in _column(below, column) for column, cell in enumerate(cells))


def _is_lone_title(row: Row, below: list[Row]) -> bool:
    width = max(len(other.filled) for other in below[:ROWS_TO_JUDGE_BY])
    if row.filled[0].startswith("#") and not _looks_like_names(row):
        return len(row.cells) != len(below[-1].cells) or len(row.filled) == 1 < width
    return len(row.filled) == 1 and width > 2 and _is_word(row.filled[0])


def _is_caption(row: Row, below: list[Row]) -> bool:
    if row.filled[0].casefold() in ("points possible", "units"):  # The first is in Canvas gradebooks.
        return True
    if all(map(_DASHES.fullmatch, row.filled)):
        return len(row.filled) > 1
    if has_values(row) or _recurs(row, below):
        return False
    row = Row(row.line, ["" if _DASHES.fullmatch(cell) else cell for cell in row.cells])  # A dash for no unit
    words = _words_over_values(row, below)
    if not words:
        questions = sum(cell.endswith("?") or cell.startswith('{"ImportId"') for cell in row.filled)
        return questions > len(row.filled) / 2 and not any(cell.endswith("?") for cell in below[0].cells)
    # One word, even repeated, is more likely a stray value such as 'sick', which must be reported.
    only_over_values = len(words) == len(row.filled) and not row.cells[0]
    return len(set(words)) > 1 or only_over_values or bool(_CAPTION.fullmatch(words[0]))


def _is_foreign(row: Row, data: list[Row]) -> bool:
    """Whether a row of words shares no level with the data, in columns whose levels all come again and again."""
    if len(data) < 10 or has_values(row):
        return False
    unseen = []
    for column, cell in enumerate(row.cells[:_MOST_COLUMNS_TO_JUDGE_BY]):
        levels = Counter(other.cells[column].casefold() for other in data if column < len(other.cells))
        if _is_word(cell) and cell.casefold() in levels:
            return False
        if cell.casefold() not in levels and list(levels.values()).count(1) <= len(data) / 20:
            unseen.append(cell if any(map(_is_word, levels)) else "")
    return len(unseen) > 1 and any(map(_is_word, unseen))


def _is_footer(row: Row, above: list[Row], width: int) -> bool:
    first, *others = row.filled
    # Further right, 'average' may well be a level.
    labelled = _TOTAL.fullmatch(first) and (row.cells[0] or "total" in first.lower())
    if labelled and not any(map(_is_word, others)):
        earlier = _column(above[::-1], row.cells.index(first))
        return first not in earlier and sum(bool(_TOTAL.fullmatch(cell)) for cell in earlier) < 3
    if others or not _is_word(first):
        return False
    set_apart = any(b.line > a.line + 1 for a, b in pairwise([*above, row][-4:]) if len(b.filled) == 1)
    cut_off = len(row.cells) == 1 and not first.replace("_", "").isalnum()
    return bool(_FOOTNOTE.match(first)) or cut_off or (set_apart and " " in first and width > 2)
