import dataclasses
import json
import subprocess
import sys

import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading import load_table, read_table


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "base64"},
        {"separator": ";;"},
        {"decimal": "x"},
        {"header_row": -1},
        {"skip_rows": "two"},
        {"sheet": 1},
        {"date_order": "dmy"},
        {"missing": {"a": 1}},
        {"keep_case": "no"},
        {"kinds": {"a": "integer"}},
        {"kinds": ["a"]},
    ],
)
def test_bad_values_are_refused(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_options_survive_json():
    options = ReadOptions(separator="tab", missing=("-99",), kinds={"a": "text"}, header_row=0)
    assert ReadOptions(**json.loads(json.dumps(dataclasses.asdict(options)))) == options
    assert options.separator == "\t"


def test_overrides_that_do_not_fit_the_file_say_why(refusal):
    content = "score,group\n1,a\n"
    assert "Did you mean 'score'" in refusal(content, kinds={"scor": "text"})
    assert "'a' in line 2" in refusal(content, kinds={"group": "number"})
    assert "line 9" in refusal(content, header_row=9)
    assert "no rows" in refusal(content, skip_rows=5)


def test_read_table_keeps_notes_and_kinds(upload):
    upload.write_text("a;b\n1,5;x\n")
    frame = read_table(upload, kinds={"b": "text"})
    assert frame.attrs["kinds"] == {"a": "number", "b": "text"}
    assert "decimal" in frame.attrs["notes"][0]
    with pytest.raises(InputError, match="Did you mean 'separator'"):
        read_table(upload, seperator=";")


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        load_table(tmp_path)


def test_the_reader_imports_nothing_heavy():
    code = "import sys, fsmetrics.tables.reading; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "streamlit", "numba", "pyreadstat"} & set(modules.split())
