"""A document as a Word file, with real headings, tables and numbered figures."""

import io
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

import pandas as pd

from fsmetrics.reporting.charts.picture import WIDTH_INCHES, png_of
from fsmetrics.reporting.latex import cell_text
from fsmetrics.reporting.views.view import Section
from fsmetrics.reporting.wording import in_words
from fsmetrics.results.record import Titles

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_COLUMNS = 8


def is_word(name: str) -> bool:
    return name.casefold().endswith(".docx")


def word_file(
    title: str, lead: Sequence[str], sections: Sequence[Section], titles: Titles | None = None
) -> bytes:
    from docx import Document  # slow to import
    from docx.shared import Inches

    document, figures, tables = Document(), count(1), count(1)
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)

    def write(text: str, style: str | None = None) -> Any:
        return document.add_paragraph(_NOT_IN_XML.sub(" ", text), style)

    write(title, "Title")
    for paragraph in lead:
        write(paragraph)
    for section in sections:
        write(section.title, f"Heading {section.level}")
        for paragraph in section.paragraphs:
            write(paragraph)
        for point in section.points:
            write(point, "List Bullet")
        for view in section.views:
            if view.sentence:
                write(view.sentence).paragraph_format.keep_with_next = True
            kind, number = ("Table", next(tables)) if view.figure is None else ("Figure", next(figures))
            write(f"{kind} {number}. {view.title}", "Caption").paragraph_format.keep_with_next = True
            if view.figure is None:
                _add_table(document, in_words(view.table.iloc[:, :_MOST_COLUMNS], titles))
            else:
                document.add_picture(io.BytesIO(png_of(view.figure)), Inches(WIDTH_INCHES))
            write(view.caption, "Body Text 3")
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _add_table(document: Any, table: pd.DataFrame) -> None:
    from docx.shared import Inches, Pt

    lines = [list(table), *([cell_text(cell) for cell in row] for row in table.to_numpy(object))]
    letters = [
        min(
            32,
            max(*(len(line[n]) for line in lines[1:]), *(len(word) + 2 for word in lines[0][n].split()), 4),
        )
        + 3
        for n in range(table.shape[1])
    ]
    widths = [Inches(min(0.08, 6.5 / sum(letters)) * own) for own in letters]
    grid = document.add_table(0, table.shape[1], "Table Grid")
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for number, line in enumerate(lines):
        for cell, text in zip(grid.add_row().cells, line, strict=True):
            run = cell.paragraphs[0].add_run(_NOT_IN_XML.sub(" ", text))
            run.font.size, run.bold = Pt(8), number == 0 or None
