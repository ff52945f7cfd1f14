import gzip

import pytest

from fsmetrics.tables.reading.formats import delimited
from tests.reading.samples import columns, noted, zipped

CLEAN = "name,score,passed\nAnn,3.5,yes\nBo,4,no\nCy,5.25,yes\n"
EXPECTED = {"name": ["Ann", "Bo", "Cy"], "score": [3.5, 4, 5.25], "passed": ["yes", "no", "yes"]}
HEADER, BODY = CLEAN.split("\n", 1)

WITHOUT_A_NOTE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "stray spaces": CLEAN.replace(",", " ,\xa0 "),
    "spaces around quotes": CLEAN.replace(",yes", ', "yes" '),
    "data rows end in a separator": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "all rows end in a separator": CLEAN.replace("\n", ",\n"),
    "only the header ends in a separator": HEADER + ",\n" + BODY,
    "bare separators below": CLEAN + ",,\n,,\n\n",
    "blank lines above": "\n\n" + CLEAN,
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zip": zipped({"class.csv": CLEAN, "__MACOSX/._class.csv": "x"}),
}
WITH_A_NOTE = {
    "title": ("Marks, spring 2024\n\n" + CLEAN, "title"),
    "padded title": ("Marks,,\n,,\n" + CLEAN, "title"),
    "details": ("Course:,Algebra\nYear:,2024\n" + CLEAN, "lines 1 to 2"),
    "comments": ("# made by a, b, c, d\n" + CLEAN, "title"),
    "group names": ("Who,Results,\n" + CLEAN, "title"),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), "separator"),
    "spaces": (CLEAN.replace(",", "   "), "Spaces"),
    "question text": (f"{HEADER}\nYour name?,What did you score?,Did you pass?\n{BODY}", "question text"),
    "units": (f"{HEADER}\n,points,\n{BODY}", "units"),
    "symbols": (f"{HEADER}\n,%,-\n{BODY}", "units"),
    "points possible": (f"{HEADER}\n  Points Possible,10,\n{BODY}", "Points Possible"),
    "blank row": (CLEAN.replace("Bo", ",,\nBo"), "blank rows"),
    "blank column": (CLEAN.replace(",", ",,"), "2 blank columns"),
    "total": (CLEAN + "Total,12.75,\n", "totals"),
    "footnote": (CLEAN + "\nSource: the registry,,\n", "footnotes"),
    "joined files": (CLEAN.replace("Bo", f"\ufeff{HEADER}\nBo"), "repeat of the header"),
    "pandas index": (f",{HEADER}\n0,Ann,3.5,yes\n1,Bo,4,no\n5,Cy,5.25,yes\n", "numbers the rows"),
    "r row names": (f'{HEADER}\n"1",Ann,3.5,yes\n"2",Bo,4,no\n"3",Cy,5.25,yes\n', "numbers the rows"),
}


@pytest.mark.parametrize("content", WITHOUT_A_NOTE.values(), ids=WITHOUT_A_NOTE)
def test_ordinary_forms_need_no_note(read, content):
    table = read(content)
    assert columns(table) == EXPECTED
    assert table.notes == ()


@pytest.mark.parametrize(("content", "word"), WITH_A_NOTE.values(), ids=WITH_A_NOTE)
def test_untidy_forms_give_the_clean_table_and_one_note(read, content, word):
    table = read(content)
    assert columns(table) == EXPECTED
    assert len(table.notes) == 1
    assert noted(table, word)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Bo,4", "Bo,4,5"), "Line 3 has 4 cells"),
        ("a,b,c\n1,2,\n1,2,5,\n1,2,3\n", "Line 3 has 4 cells"),
        ("a,b,\n1,2,\n1,2,5,\n1,2,\n", "Line 3 has 4 cells"),
        ("a,b\n1,2,\n1,2,5,\n1,2,\n", "Line 3 has 4 cells"),
        ("id,score\n1,3,5\n2,4,5\n", "Line 2 has 3 cells"),
        (CLEAN.replace("Bo,4", "Bo"), "Line 3 has 2 cells"),
        (CLEAN + "Di,4", "Line 5 has 2 cells"),
        ('a,b\n"x\ny",1\n\nz,2,3\n', "Line 5 has 3 cells"),
        (CLEAN.replace("Bo", '"Bo'), "Line 3 opens a quote"),
        (CLEAN.replace("Ann", '"Ann').replace("Cy", '"Cy"'), "Line 2 opens a quote"),
        (CLEAN + 'Di,4,"ye', "Line 5 opens a quote"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER, "no rows"),
        ('[{"a": 1}]', "JSON"),
        ("<html><table>", "web page"),
        (b"%PDF-1.7", "PDF"),
        (b"a,b\n1,2\n3,\x004\n", "Line 3 holds binary"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "'a.csv', 'b.csv'"),
    ],
)
def test_a_broken_structure_is_refused_with_its_place(refusal, content, message):
    assert message in refusal(content)


def test_repeated_and_empty_names_become_unique(read):
    table = read("a,a,,a_2,a\n1,2,3,4,5\n")
    assert columns(table) == {"a": [1], "a_3": [2], "column_3": [3], "a_2": [4], "a_4": [5]}
    assert noted(table, "Repeated", "a_3")
    assert noted(table, "without a name", "column_3")


def test_names_that_look_like_markup_are_kept(read):
    names = ["=1+1", "![x](y)", "<b>a</b>", "pct %{y}"]
    assert list(read(",".join(names) + "\n1,2,3,4\n").frame) == names


def test_qualtrics_has_two_rows_under_its_header(read):
    table = read(
        'Q1,Q2\nHow old are you,Your school\n"{""ImportId"":1}","{""ImportId"":2}"\n14,x\n15,y\n16,x\n'
    )
    assert columns(table) == {"Q1": [14, 15, 16], "Q2": ["x", "y", "x"]}


def test_a_named_counter_is_an_id_and_stays(read):
    assert columns(read("student,x\n1,5\n2,6\n3,7\n"))["student"] == [1, 2, 3]
    assert columns(read(",x\n50311,5\n50312,6\n"))["column_1"] == [50311, 50312]


def test_a_file_without_a_header_loses_no_row(read):
    table = read(BODY)
    assert list(columns(table).values()) == list(EXPECTED.values())
    assert noted(table, "no header")


@pytest.mark.parametrize("header", ["name,2023,2024", "name,1,2", "name,2024-01-01,2024-01-08", "#,a,b"])
def test_unusual_names_are_still_a_header(read, header):
    table = read(f"{header}\nAnn,7,9\nBo,8,3\n")
    assert list(table.frame) == header.split(",")
    assert len(table.frame) == 2


@pytest.mark.parametrize(
    "content",
    [
        "name,a,b\nAnn,,\nBo,1,2\nCy Lee,,\n",
        "name,a,b\nAnn,NA,NA\nBo,1,2\nCy,3,4\n",
        "statistic,a,b\nmean,1,2\nsum,3,4\nmean,5,6\n",
        "name,level,x\nAnn,good,1\nBo,poor,2\n,average,3\n",
        ",x\na,b\nc,d\ne,f\n",
        "name\nAnn Lee\nBo Chan\nLee Jr\n",
    ],
)
def test_sparse_or_wordy_rows_are_data(read, content):
    assert len(read(content).frame) == 3


def test_cells_trimmed_from_the_end_of_tab_text_are_missing(read):
    table = read("a\tb\tc\n1\t2\t3\n4\t5\n6\t7\t8\n")
    assert columns(table)["c"] == [3, None, 8]
    assert noted(table, "line 3")


def test_quoted_cells_survive_the_borders_of_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "MEGABYTE", 50)
    monkeypatch.setattr(delimited, "_BYTES_PER_PIECE", 1)
    texts = [f'say "{n}",\nthen\n\nstop' if n % 7 == 3 else f"plain {n}" for n in range(60)]
    cells = ['"' + text.replace('"', '""') + '"' if "\n" in text else text for text in texts]
    table = read("n,text\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    assert columns(table) == {"n": list(range(60)), "text": texts}


def test_windows_1252_is_assumed_with_a_note_and_can_be_overridden(read):
    table = read("name,x\nZoë,1\n".encode("cp1252"))
    assert columns(table)["name"] == ["Zoë"]
    assert noted(table, "Windows-1252")
    assert columns(read("name,x\nИван,1\n".encode("cp1251"), encoding="cp1251"))["name"] == ["Иван"]


def test_text_that_fits_no_expected_encoding_asks_for_it(read, refusal):
    assert "not valid UTF-8" in refusal("name,x\n学生、あ,1\n".encode("shift_jis"))
    assert "not valid UTF-8" in refusal("name,x\nZoë,1\n".encode("cp1252"), encoding="utf8")
    assert "utf-16-be" in refusal(CLEAN.encode("utf-16-be"))
    assert columns(read(CLEAN.encode("utf-16-be"), encoding="utf-16-be")) == EXPECTED
    assert read("name,x\nZoë,1\n".encode("cp1252"), encoding="windows-1252").notes == ()


def test_each_assumption_about_layout_can_be_overridden(read):
    assert list(read('"Title\nx,y,z\n' + CLEAN, header_row=3).frame) == list(EXPECTED)
    assert columns(read("a,b\nc,d\n", header_row=0)) == {"column_1": ["a", "c"], "column_2": ["b", "d"]}
    assert columns(read("7,3\n1,2\n", header_row=1)) == {"7": [1], "3": [2]}
    assert columns(read(CLEAN, skip_rows=1, skip_last_rows=1))["name"] == ["Bo"]
    assert len(read(CLEAN + "Total,12.75,\n", skip_last_rows=0).frame) == 4
    assert len(read("a,b\nWhy?,How?\nx,y\n", skip_rows=0).frame) == 2
    assert columns(read("a:b\n1:2\n", separator=":")) == {"a": [1], "b": [2]}
    assert columns(read(",x\n0,5\n1,6\n", kinds={"column_1": "number"}))["column_1"] == [0, 1]
