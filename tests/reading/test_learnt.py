"""A later file, or DataFrame, is read to match a training file."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.options import Learnt, ReadOptions
from fsmetrics.tables.reading import load_table, read_table, table_from_frame
from tests.reading.samples import columns

CASES = Path(__file__).parents[1] / "cases"


def text_of(cells):
    return "n\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells.split("|")))


@pytest.fixture(params=["file", "pandas"])
def later(request, read, upload):
    def later(training, new, levels=(), **options):
        reading = read(text_of(training), **options).reading
        reading = replace(reading, learnt=replace(reading.learnt, levels={"x": levels}))
        upload.write_text(text_of(new), "utf-8")
        if request.param == "file":
            return columns(load_table(upload, reading))["x"]
        frame = pd.read_csv(upload, sep="\t", dtype=str, keep_default_na=False)
        return columns(table_from_frame(frame, reading))["x"]

    return later


def test_a_reading_holds_the_options_and_what_the_file_showed(read):
    content = (
        "a;b;c;d;e;f;g;h\n0,5;13/01/2024;3 min;7/10;1h 5m;45000;x;5%\n1;01/02/2024;4 min;8/10;2h;45001;y;6%\n"
    )
    reading = read(content, missing=9, kinds={"f": "datetime"}).reading
    kinds = dict.fromkeys("acdeh", "number") | {"b": "datetime", "f": "datetime", "g": "category"}
    units = {"a": "", "c": "min", "d": "marks out of 10", "e": "durations in seconds", "h": "%"}
    learnt = Learnt("day-first", ",", kinds, units | {"f": "Excel's day numbers"})
    assert reading == ReadOptions(missing=9, kinds={"f": "datetime"}, learnt=learnt)


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("12 mins|53 mins", "1 hour 5 mins|32 mins", [65, 32]),
        ("12 mins|53 mins", "2 hours|1.5 hours", [120, 90]),
        ("12 mins|53 mins", "2h|5m", [120, 5]),
        ("12 mins|53 mins", "12 min|0:30:00", [12, 30]),
        ("12 mins|53 mins", "12|30", [12, 30]),
        ("12 mins|53 mins", "12 mins|30", [12, 30]),
        ("1 hour 5 mins|32 mins", "2 mins|3 mins", [120, 180]),
        ("7/10|8/10", "14/20|5/20", [7, 2.5]),
        ("7/10|8/10", "14/20|4/5", [7, 8]),
        ("7/10|8/10", "70%|5%", [7, 0.5]),
        ("7/10|8/10", "7|1", [7, 1]),
        ("70%|80%", "7/10|1/4", [70, 25]),
        ("70%|80%", "0.5|45", [0.5, 45]),
        ("3 points|4 points", "1 Point|NA", [1, None]),
        ("12|13", "$12|$14", [12, 14]),
        ("12|130", "007|012", [7, 12]),
        ("0,5|2", "1.234|2", [1234, 2]),
        ("0,5|2", "1.234|0.5", [1.234, 0.5]),
        ("0.5|2", "1,234|2", [1234, 2]),
        ("13/01/2024|14/01/2024", "01/02/2024", [datetime(2024, 2, 1)]),
        ("01/13/2024|01/14/2024", "01/02/2024", [datetime(2024, 1, 2)]),
        ("13/01/2024|14/01/2024", "01/02/2024|01/13/2024", [datetime(2024, 1, 2), datetime(2024, 1, 13)]),
        ("a|b", "2 / 3|3 / 3", ["2 / 3", "3 / 3"]),
        ("a|b", "1h 5m|2h", ["1h 5m", "2h"]),
        ("a|b", "1.10|1.1", ["1.10", "1.1"]),
        ("a|b", "2024-01-02 00:00|2024-01-03 00:00", ["2024-01-02 00:00", "2024-01-03 00:00"]),
        ("NA|NA", "1|2", [1, 2]),
    ],
)
def test_values_mean_what_they_did_in_training(later, training, new, expected):
    assert later(training, new) == expected


@pytest.mark.parametrize(
    ("training", "new", "cause"),
    [
        ("1 hour 5 mins|32 mins", "65|32", "holds bare numbers, but the training data held durations"),
        ("70%|80%", "0.7|1", "holds bare numbers, but the training data held values in '%'"),
        ("0.7|0.8", "70%|80%", "holds values in '%', but the training data held bare numbers"),
        ("7/10|8/10", "70|80", "held marks out of 10"),
        ("7/10|8/10", "0.7|0.8", "held marks out of 10"),
        ("7|8", "14/20|15/20", "holds marks out of 20"),
        ("12|13", "1 hour 5 mins|2 mins", "held bare numbers"),
        ("$12|$13", "€12|€13", "holds values in '€'"),
        ("3 km|4 km", "3 m|4 m", "held values in 'km'"),
        ("1|2", "low|high", "has 'low' in .*, which is not a number"),
        ("2024-01-02|2024-01-03", "45000|45001", "the training data held dates"),
    ],
)
def test_what_has_no_certain_conversion_is_refused(later, training, new, cause):
    with pytest.raises(InputError, match=f"Column 'x' .*{cause}"):
        later(training, new)


def test_known_spellings_stay_apart_and_draw_their_variants(later):
    levels = ("Pass", "Pass.", "Very good", "-")
    found = later("a|b", "Pass.|Pass.|Pass|pass|very  good.|-|?", levels)
    assert found == ["Pass.", "Pass.", "Pass", "Pass", "Very good", "-", None]


def test_the_options_come_along(later):
    options = {"missing": 9, "keep_first": "~", "skip_rows_with": "77", "kinds": {"n": "category"}}
    assert later("1|2", "9|3~4|77|5", **options) == [None, 3, 5]


def test_a_column_with_a_stated_kind_may_be_absent(read):
    reading = read("a,b\n1,2\n", kinds={"b": "category"}).reading
    assert columns(read("a,c\n3,4\n", kinds=reading.kinds, learnt=reading.learnt)) == {"a": [3], "c": [4]}


def test_a_model_without_recorded_units_takes_values_as_they_come(read):
    assert columns(read(text_of("70%|80%"), learnt=Learnt(kinds={"x": "number"})))["x"] == [70, 80]


def test_one_cell_with_hours_leaves_the_column_in_minutes():
    new = CASES / "time-next-one-hour.csv"
    reading = table_from_frame(read_table(CASES / "time-train-minutes.csv")).reading
    for table in (load_table(new, reading), table_from_frame(read_table(new), reading)):
        assert columns(table)["taken"][:4] == [65, 32, 15, 24]


def test_a_frame_remembers_its_reading_and_is_not_read_twice(upload):
    upload.write_text("a;b;c;d;e\n9;9 secs;13/01/2024;NA;1\n0,5;1 min;01/02/2024;x~y;2\n1;2 secs;;test;3\n")
    options = {"missing": 9, "not_missing": "NA", "keep_first": "~", "skip_rows_with": "test"}
    options["kinds"] = {"e": "category"}
    frame, table = read_table(upload, **options), load_table(upload, ReadOptions(**options))
    frame.attrs = json.loads(json.dumps(frame.attrs))
    for again in (table_from_frame(frame), table_from_frame(frame, table.reading)):
        assert (columns(again), again.reading, again.notes) == (columns(table), table.reading, table.notes)
    assert table_from_frame(frame.astype({"e": int})).reading.kinds == {}


def test_options_apply_to_typed_columns():
    frame = pd.DataFrame(
        {"a": [9, 1, 77], "b": pd.Categorical(["9", "x", "y"]), "c": pd.Categorical([1, 2, 3])}
    )
    table = table_from_frame(frame, ReadOptions(missing=9, skip_rows_with=77, kinds={"c": "number"}))
    assert columns(table) == {"a": [None, 1], "b": [None, "x"], "c": [1, 2]}
    assert table.positions.tolist() == [0, 1]


def test_words_that_read_table_made_numbers_are_refused(upload):
    upload.write_text(text_of("2 / 3|3 / 3"))
    with pytest.raises(InputError, match=r"held words in the training data.*kind set to category"):
        table_from_frame(read_table(upload), ReadOptions(learnt=Learnt(kinds={"x": "category"})))
