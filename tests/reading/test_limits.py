import gzip
import io
import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fsmetrics.tables.reading import limits
from tests.reading.samples import columns, open_document, unzipped, workbook, zipped

MEGABYTE = 2**20
READ_UNDER_A_CAP = """
import json, resource, sys
import psutil
from fsmetrics.errors import InputError
from fsmetrics.tables.reading import load_table

cap = psutil.Process().memory_info().data + 400 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
messages = {}
for path in sys.argv[1:]:
    try:
        load_table(path)
    except InputError as error:
        messages[path] = str(error)
print(json.dumps(messages))
"""


def repeated(content, times):
    """Gzip members can be joined, which makes a large file at no cost."""
    return gzip.compress(content) * times


def parquet(values):
    stream = io.BytesIO()
    pq.write_table(pa.table({"x": values}), stream, store_schema=False, dictionary_pagesize_limit=MEGABYTE)
    return stream.getvalue()


def with_a_far_cell():
    members, sheet = unzipped(workbook(S=[["a", "b"], [1, 2]])), "xl/worksheets/sheet1.xml"
    return zipped({**members, sheet: members[sheet].replace(b'r="B2"', b'r="XFD1048576"')})


def with_a_large_member():
    content = bytearray(workbook(S=[["a"], [1]]))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (limits.MAX_EXPANDED_BYTES + 1).to_bytes(4, "little")
    return content


def with_a_long_shared_text():
    members, sheet = unzipped(workbook(S=[["a"]])), "xl/worksheets/sheet1.xml"
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 40_000))
    members[sheet] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
    return zipped(members)


def with_repeated_rows():
    cell = '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
    return open_document(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>')


def test_the_limits_are_above_what_users_bring():
    assert limits.MAX_FILE_BYTES >= 200 * MEGABYTE
    assert limits.MAX_ROWS >= 5_000_000
    assert limits.MAX_COLUMNS >= 10_000


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory cap")
@pytest.mark.slow
def test_past_a_limit_the_refusal_needs_little_memory(tmp_path):
    one_text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    cases = {
        "file": (b"", "larger than the limit of 500 MB"),
        "gzip": (repeated(b"1" * MEGABYTE, 5000), "expands to more than"),
        "rows": (repeated(b"1\n" * 1_000_000, 11), "10,000,000 rows"),
        "one row more": (gzip.compress(b"a,b\n1,2") + repeated(b"\n1,2" * 1_000_000, 10), "10,000,000 rows"),
        "columns": ((b"1," * 30_000 + b"\n") * 3, "20,000 columns"),
        "cells": (repeated((b"1," * 999 + b"1\n") * 1000, 160), "150,000,000 cells"),
        "line": (repeated(b"," * MEGABYTE, 100), "Line 1 is longer"),
        "xlsx size": (with_a_large_member(), "expands to more than"),
        "xlsx area": (with_a_far_cell(), "Delete stray cells"),
        "xlsx text": (with_a_long_shared_text(), "needs more memory"),
        "ods area": (with_repeated_rows(), "needs more memory"),
        "parquet rows": (parquet(pa.nulls(limits.MAX_ROWS + 1)), "10,000,000 rows"),
        "parquet text": (parquet(one_text), "expands to more than"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "file").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *(str(tmp_path / name) for name in cases)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    messages = json.loads(result.stdout)
    for name, (_, expected) in cases.items():
        assert expected in messages[str(tmp_path / name)], name


def test_the_limit_on_rows_is_exact(read, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    assert len(read("a,b\n" + "1,2\n" * 3).frame) == 3
    assert "limit of 3 rows" in refusal("a,b\n" + "1,2\n" * 4)


def test_a_header_longer_than_the_sample(read):
    names = [letter * 100_000 for letter in "abcdefghijklmnopqrstuvwxyz"]
    assert list(read(";".join(names) + "\n" + ";".join("1" * 26) + "\n").frame) == names


@pytest.mark.slow
def test_ten_thousand_columns(read):
    rows = [[f"c{n}" for n in range(10_000)], range(10_000), range(5, 10_005)]
    table = read("".join(",".join(map(str, row)) + "\n" for row in rows))
    assert columns(table) == {f"c{n}": [n, n + 5] for n in range(10_000)}
