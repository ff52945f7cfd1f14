"""Writers of small files, and views of a table that are easy to compare."""

import io
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat

EXPORTS = Path(__file__).with_name("exports")


def columns(table):
    """Plain lists, with None for what is missing."""
    return {name: [None if pd.isna(v) else v for v in values] for name, values in table.frame.items()}


def noted(table, *words):
    return any(all(word in note for word in words) for note in table.notes)


def column_file(values, separator=","):
    """A column 'x' beside a plain one; its first value is in line 2."""
    return f"group{separator}x\n" + "".join(f'a{separator}"{value}"\n' for value in values)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def spss(frame, **settings):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.sav"
        pyreadstat.write_sav(frame, path, **settings)
        return path.read_bytes()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def open_document(rows):
    """A minimal .ods file around the XML of its rows."""
    content = (
        '<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body>'
        f'<office:spreadsheet><table:table table:name="Marks">{rows}</table:table></office:spreadsheet>'
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )
