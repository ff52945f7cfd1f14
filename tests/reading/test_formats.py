import gzip
import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest

from fsmetrics.tables.reading import sheet_names
from tests.reading.samples import columns, noted, open_document, spss, workbook

ROWS = [["id", "score", "day"], ["007", 1.234, date(2024, 2, 1)], ["7", 2, datetime(2024, 2, 2, 9, 30)]]
EXPECTED = {
    "id": ["007", "7"],
    "score": [1.234, 2],
    "day": [datetime(2024, 2, 1), datetime(2024, 2, 2, 9, 30)],
}
ARFF = """% A comment
@RELATION 'a class'
@attribute 'the score' REAL
@attribute level {1, 2, 'very, very high'}
@attribute remark string
@attribute day date "yyyy-MM-dd"
@data
1.5, 1, 'it\\'s 5%', 2024-02-01 % another
?,'very, very high',?,?
{1 2, 2 "x y"}
"""


@pytest.mark.parametrize(
    "content",
    [
        workbook(Marks=ROWS),
        workbook(Marks=[[], [None, "Title"], [], *[[None, *row] for row in ROWS]]),
        workbook(Cover=[["Read me"]], Blank=[], Marks=ROWS),
        gzip.compress(workbook(Marks=ROWS)),
        pd.DataFrame(EXPECTED).to_parquet(),
        pd.DataFrame(EXPECTED, index=[5, 3]).to_parquet(),
        spss(pd.DataFrame(EXPECTED)),
        spss(pd.DataFrame(EXPECTED), compress=True),
    ],
    ids=["xlsx", "offset", "later sheet", "gzip", "parquet", "parquet index", "sav", "zsav"],
)
def test_every_format_gives_the_same_table(read, content):
    assert columns(read(content)) == EXPECTED


def test_sheets_are_listed_noted_and_chosen(read, refusal, upload):
    content = workbook(First=ROWS, Second=[["a", "b"], [1, True]])
    assert noted(read(content), "'First'", "'Second'")
    assert sheet_names(upload) == ["First", "Second"]
    assert columns(read(content, sheet="Second")) == {"a": [1], "b": ["True"]}
    assert "Did you mean 'Second'" in refusal(content, sheet="secnd")
    read("a,b\n1,2\n")
    assert sheet_names(upload) == []


def test_messages_count_the_rows_of_the_sheet(read, refusal):
    content = workbook(Marks=[[], [], ["a", "b"], [1, 1], [2, 2], [3, "sick"]])
    assert "'sick' in row 6" in refusal(content)
    assert columns(read(content, header_row=3, missing=("sick",)))["b"] == [1, 2, None]


def test_true_numbers_in_a_sheet_are_not_reread_by_the_marks_of_typed_ones(read):
    assert columns(read(workbook(S=[["a", "b"], [1.234, "2,5"]]))) == {"a": [1.234], "b": [2.5]}
    mixed = workbook(S=[["a"], [1.234], ["2,5"]])
    assert columns(read(mixed, decimal=",")) == {"a": [1.234, 2.5]}


def test_open_document(read):
    cell = '<table:table-cell office:value-type="{}"</table:table-cell>'
    cells = [cell.format('string"><text:p>a</text:p>'), cell.format('float" office:value="2.5">')]
    rows = "".join(f"<table:table-row>{cell}</table:table-row>".replace('>"<', "><") for cell in cells)
    assert columns(read(open_document(rows))) == {"a": [2.5]}


def test_parquet_types(read, refusal):
    frame = pd.DataFrame(
        {
            "big": pd.array([2**60 + 1, None], "Int64"),
            "exact": [Decimal("1.10"), None],
            "level": pd.Categorical(["1", "2"]),
            "zoned": pd.to_datetime(["2024-01-01 12:00", None]).tz_localize("Asia/Tokyo"),
        }
    )
    assert columns(read(frame.to_parquet())) == {
        "big": [str(2**60 + 1), None],
        "exact": [1.1, None],
        "level": ["1", "2"],
        "zoned": [datetime(2024, 1, 1, 3), None],
    }
    assert "'a' holds lists" in refusal(pd.DataFrame({"a": [[1], [2]]}).to_parquet())
    assert "row 2" in refusal(pd.DataFrame({"a": [1, float("inf")]}).to_parquet())
    assert "no rows" in refusal(frame[:0].to_parquet())


def test_spss_labels_and_declared_missing_values(read):
    content = spss(
        pd.DataFrame({"sex": [1, 2, 2], "agree": [1, 9, 2]}),
        variable_value_labels={"sex": {1: "f", 2: "m"}, "agree": {1: "no", 2: "yes"}},
        variable_measure={"sex": "nominal", "agree": "ordinal"},
        missing_ranges={"agree": [9]},
    )
    assert columns(read(content)) == {"sex": ["f", "m", "m"], "agree": [1, None, 2]}
    assert columns(read(content, kinds={"sex": "number"}))["sex"] == [1, 2, 2]
    assert columns(read(content, kinds={"sex": "category"}))["sex"] == ["f", "m", "m"]


def test_spss_without_its_package(refusal, monkeypatch):
    content = spss(pd.DataFrame({"a": [1]}))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert "pip install pyreadstat" in refusal(content)


def test_arff(read):
    table = read(ARFF)
    assert columns(table) == {
        "the score": [1.5, None, 0],
        "level": ["1", "very, very high", "2"],
        "remark": ["it's 5%", None, "x y"],
        "day": [datetime(2024, 2, 1), None, None],
    }


@pytest.mark.parametrize("line", ["1,2", "1,2,'x,?", "{9 1}", "{0 1", "many,1,x,?"])
def test_a_broken_arff_row_is_refused_with_its_line(refusal, line):
    assert "line 11" in refusal(ARFF + line).lower()
