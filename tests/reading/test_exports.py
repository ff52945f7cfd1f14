"""Files shaped like the exports of learning platforms, and other files of each one's kind."""

import io
from datetime import date, datetime

import pandas as pd
import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading import load_table
from tests.reading.samples import EXPORTS, column_file, columns, noted, workbook


def export(name, **options):
    return load_table(EXPORTS / name, ReadOptions(**options))


@pytest.mark.parametrize("name", ["survey-three-headers.csv", "typed-header.tab"])
def test_extra_header_rows_over_words_are_skipped(name):
    table = export(name)
    assert len(table.frame) == 60
    assert set(table.frame.iloc[:, 2]) == {"yes", "no"}
    assert noted(table, "lines 2 to 3")
    assert len(export(name, skip_rows=0).frame) == 62


@pytest.mark.parametrize("first", ["Ann,Unsure,yes", "Ann,Unsure,YES", "Ann,,"])
def test_a_first_student_with_a_rare_answer_stays(read, first):
    rows = "".join(
        f"Kid {'x' * n},{['Agree', 'Disagree'][n % 2]},{['yes', 'no'][n % 3 > 0]}\n" for n in range(30)
    )
    assert len(read(f"name,enjoys,passed\n{first}\n{rows}").frame) == 31


@pytest.mark.parametrize("units", [",-,-", "-,-,-", "-,years,-", "---,---,---"])
def test_units_with_a_dash_for_none_are_skipped(read, units):
    table = read(f"name,age,mark\n{units}\nAnn,15,3\nBo,16,4\n")
    assert columns(table) == {"name": ["Ann", "Bo"], "age": [15, 16], "mark": [3, 4]}
    assert noted(table, "line 2", "units")


@pytest.mark.parametrize("kinds", [{}, {"Total": "number", "Lateness": "number", "Submitted": "datetime"}])
def test_points_durations_and_named_zones(kinds):
    table = export("quiz-marks.csv", kinds=kinds)
    first = [7.5, 55 * 60 + 16, 55 * 3600 + 16 * 60 + 26, datetime(2024, 3, 13, 1), "no"]
    assert table.frame.iloc[0].tolist() == first
    assert all(noted(table, f"'{name}'", "set the kind") for name in table.frame.columns[:4])


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["7,5/10", "0/10", "-", "11/10"], [7.5, 0, None, 11]),
        (["3 out of 5", "4 out of 5"], [3, 4]),
        (["1 hour 5 mins", "1 min", "2 days 1 sec", "1.5 Hours"], [3900, 60, 172801, 5400]),
        (["5 secs", "6 secs", "7 secs", "1 min 2 secs"], [5, 6, 7, 62]),
        (["1h 5m", "20s", "PT5M30S"], [3900, 20, 330]),
        (["0:12:30.5", "2 days, 1:00:00", "-0:01:00"], [750.5, 176400, -60]),
    ],
)
def test_other_points_and_durations(read, written, numbers):
    assert columns(read(column_file(written)))["x"] == numbers


@pytest.mark.parametrize(
    "written", [["7d", "8d", "7h"], ["2023/24", "2022/23"], ["1/2024", "2/2024"], ["09/24"]]
)
def test_classes_years_and_months_are_no_measures(read, written):
    assert columns(read(column_file(written)))["x"] == written


def test_ambiguous_measures_say_how_to_choose(read, refusal):
    clock, marks = column_file(["12:30", "1:00:05"]), column_file(["7/10", "15/20"])
    assert noted(read(clock), "'x'", "h:mm or m:ss")
    assert "h:mm or m:ss" in refusal(clock, kinds={"x": "number"})
    assert columns(read(clock, clock="h:mm"))["x"] == [45000, 3605]
    assert columns(read(clock, clock="m:ss"))["x"] == [750, 3605]
    assert noted(read(marks), "different totals", "kind to number")
    assert columns(read(marks, kinds={"x": "number"}))["x"] == [7, 15]
    assert noted(read(column_file(["7/10", "8/10", "Not yet graded"])), "'Not yet graded'", "missing")


def test_a_gradebooks_words_and_test_student_are_named_and_mended():
    table, options = export("gradebook.csv"), ReadOptions()
    assert noted(table, "'EX', 'Needs Grading'", "'Quiz 1'")
    assert noted(table, "'Student, Test'", "line 63")
    for remedy in table.remedies:
        options = with_remedy(remedy, options)
    mended = load_table(EXPORTS / "gradebook.csv", options)
    expected = pd.read_csv(EXPORTS / "gradebook.csv", skiprows=[1, 62], na_values=["EX", "Needs Grading"])
    pd.testing.assert_frame_equal(mended.frame, expected)
    assert mended.remedies == ()


def test_a_note_does_not_list_ids(read):
    [note] = read(column_file([*range(10), *(f"ann{n}@school" for n in range(20))])).notes
    assert "20 other values" in note and "ann" not in note


def test_lines_are_still_counted_after_rows_are_skipped(refusal):
    assert "'ill' in line 6" in refusal(
        "a,b\ndemo_user,x\nA,1\nB,2\nC,3\nD,ill\n", skip_rows_with=["demo_user"]
    )


def test_a_carriage_return_in_a_cell_ends_no_row(read):
    table = export("bare-return.tsv")
    assert len(table.frame) == 60
    assert "late excused" in set(table.frame["note"])
    assert columns(read("a,b\n1,x\r2,y\r\n3,z\n")) == {"a": [1, 2, 3], "b": ["x", "y", "z"]}


def test_addresses_are_ids(read):
    assert export("addresses.csv").kinds["IP address"] == "text"
    assert columns(read("ip,x\n192.168.100.101,1.234\n10.0.0.1,2.345\n"))["x"] == [1.234, 2.345]
    assert columns(read(column_file(["1.234.567.890", "2.000"], ";")))["x"] == [1234567890, 2000]


def test_several_values_in_a_cell():
    with pytest.raises(InputError, match="hold several values") as caught:
        export("two-skill-steps.txt")
    [remedy] = caught.value.remedies
    table = load_table(EXPORTS / "two-skill-steps.txt", with_remedy(remedy, ReadOptions()))
    assert table.frame.iloc[11].tolist() == ["s11", "add", 1, 1]
    assert noted(table, "'KC', 'Opportunity'")


def test_a_sheet_that_states_only_its_rows_and_an_old_stata_file():
    stata = pd.read_stata(EXPORTS / "class.dta")
    assert len(stata) == 43
    assert columns(export("class.dta")) == stata.to_dict("list")
    assert export("rows-only-dimension.xlsx").frame.shape == (43, 2)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels_dates_and_missing_values(read, refusal, version):
    frame = pd.DataFrame(
        {"sex": [1, 2, 2], "agree": [1, 3, 2], "day": pd.to_datetime([date(2024, 2, 1)] * 3)}
    )
    frame["gpa"] = pd.Series([0.1, None, 3.5], dtype="float32")
    labels, stream = {"sex": {1: "f", 2: "m"}, "agree": {1: "no", 3: "yes"}}, io.BytesIO()
    frame.to_stata(stream, write_index=False, version=version, value_labels=labels)
    assert columns(read(stream.getvalue())) == {
        "sex": ["f", "m", "m"],
        "agree": [1, 3, 2],
        "day": [datetime(2024, 2, 1)] * 3,
        "gpa": [0.1, None, 3.5],
    }
    assert columns(read(stream.getvalue(), kinds={"sex": "number"}))["sex"] == [1, 2, 2]
    assert "Stata data, but it is damaged" in refusal(stream.getvalue()[:300])


def test_a_refusal_carries_the_notes_so_far(read):
    with pytest.raises(InputError, match="Read sheet 'Old', not 'New'"):
        read(workbook(Old=[["a", "b"], [1, 1], [2, 2], [3, "82*"]], New=[["a", "b"], [1, 2]]))


def test_a_last_full_stop_makes_no_new_level(read):
    content = column_file(["Agree", "Agree.", "Agree"])
    assert columns(read(content))["x"] == ["Agree"] * 3


def test_day_numbers_of_a_few_recent_years_get_a_note_under_any_name(read):
    assert noted(read(column_file(range(45300, 45400, 4))), "'x'", "datetime")
    assert read(column_file(range(30000, 60000, 1000))).notes == ()


def with_remedy(remedy, options):
    return options.adding(**{remedy.option: remedy.value})
