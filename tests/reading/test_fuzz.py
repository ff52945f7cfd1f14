"""Damaged files give a sound table or an InputError, and nothing else."""

import gzip
import json
import random

import pandas as pd
import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.reading import describe_columns
from tests.reading.samples import EXPORTS, spss, unzipped, workbook, zipped
from tests.reading.test_formats import ARFF, EXPECTED, ROWS

pytestmark = pytest.mark.slow

TEXT = (
    'Title\nid;score;day;note\n007;1.234,5;13/01/2024 9:05 pm;"a\nb"\n8;45%;2 Feb 24;NA\n9;-3;;x\nTotal;1;;\n'
)
SEEDS = {
    "text": TEXT.encode(),
    "plain": b"a,b,c\n1,2.5,2024-01-02\n3,4e2,2024-01-03T10:00Z\n5,6,2024-01-04\n",
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "arff": ARFF.encode(),
    "xlsx": workbook(Marks=ROWS),
    "sheet": workbook(Marks=ROWS),
    "parquet": pd.DataFrame(EXPECTED).to_parquet(compression=None),
    "stata": (EXPORTS / "class.dta").read_bytes(),
    "measures": b"a,b,c\n7 / 10,1 hour 5 mins,36:22:38\n8.5 / 10,PT5M,1:02\n",
    "spss": spss(pd.DataFrame(EXPECTED), variable_value_labels={"score": {2: "two"}}),
}
PIECES = [
    *(mark.encode() for mark in "\"',;\t|\n\r -+.%#(){}e0９٣é\0\ufeff"),
    *(b"\xff", b"\xff\xff\xff\x7f", b"9" * 25, b"inf", b"sep=", b"NA", b"Total", b"\n\n"),
]
OPTIONS = [
    *[{}] * 8,
    *({"header_row": row} for row in (0, 1, 3)),
    *({"kinds": {name: kind}} for name in ("score", "day", "b") for kind in ("number", "datetime", "text")),
    {"skip_rows": 1, "skip_last_rows": 1},
    {"decimal": ",", "date_order": "month-first"},
    {"separator": " "},
    {"clock": "m:ss", "keep_first": ",", "skip_rows_with": ("x",)},
    {"encoding": "utf-16"},
    {"missing": ("2", "x"), "not_missing": ("NA",)},
]
DTYPES = {
    "number": {"int64", "float64"},
    "category": {"str"},
    "text": {"str"},
    "datetime": {"datetime64[us]"},
    "empty": {"float64"},
}


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 6])):
        start, piece = rng.randrange(len(content) + 1), rng.choice([*PIECES, rng.randbytes(1)])
        replaced = rng.choice([0, len(piece), len(piece), len(piece), rng.randrange(40)])
        content[start : start + replaced] = piece
    return bytes(content[: rng.randrange(len(content))] if rng.random() < 0.1 else content)


def damaged_file(name, seed):
    rng = random.Random(seed)
    if name != "sheet":
        return damaged(SEEDS[name], rng), rng.choice(OPTIONS)
    # Damage to the archive stops at its checksums, so this reaches the XML inside.
    members, sheet = unzipped(SEEDS[name]), "xl/worksheets/sheet1.xml"
    return zipped({**members, sheet: damaged(members[sheet], rng)}), rng.choice(OPTIONS)


def assert_sound(table):
    frame = table.frame
    assert len(frame) and frame.columns.is_unique and frame.index.equals(pd.RangeIndex(len(frame)))
    assert all(str(frame[name].dtype) in DTYPES[table.kinds[name]] for name in frame)
    json.dumps(describe_columns(table), allow_nan=False)


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files(read, name):
    refused = 0
    for seed in range(25 if name in ("xlsx", "sheet") else 120):
        content, options = damaged_file(name, seed)
        try:
            assert_sound(read(content, **options))
        except InputError:
            refused += 1
    assert refused
