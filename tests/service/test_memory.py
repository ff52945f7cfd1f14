"""Too little memory, or a stored file that would take too much, ends in a message."""

import io
import json
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pandas as pd
import pytest

from fsmetrics import paths
from fsmetrics.recipe.settings import make_settings
from fsmetrics.storage.bundle import opened, pack
from fsmetrics.storage.members import Needs
from fsmetrics.storage.run_file import RUN
from fsmetrics.tables.options import Roles
from tests.samples import study_data
from tests.service.test_estimate import estimate

RELEASED = paths.ROOT / "tests" / "promises" / "7f833c2" / "files"
MEGABYTE = 2**20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
UNDER_A_CAP = """
import json, resource, sys, psutil, pyarrow.compute, pyarrow.parquet
from pathlib import Path
from fsmetrics import InputError, cli
from fsmetrics.storage.discovery_file import read_discovery
from fsmetrics.storage.model_file import read_model
from fsmetrics.storage.run_file import read_run, shared_data
import fsmetrics.workflows.study

cap = psutil.Process().memory_info().data + 250 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
"""
OPEN_EACH = """
for path in map(Path, sys.argv[1:]):
    try:
        globals()[path.suffix[1:]](path)
        print("opened")
    except InputError as error:
        print(error)
"""


def under_a_cap(code, *arguments):
    command = [sys.executable, "-c", UNDER_A_CAP + code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=paths.ROOT)


def deflated_spaces(megabytes):
    packer = zlib.compressobj(6, wbits=-15)
    block = packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH)
    return block * megabytes + packer.flush()


def with_member(source, name, content, stated_size=None):
    """With `stated_size`, `content` is already deflated."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(buffer, "w") as new:
        for other in set(old.namelist()) - {name}:
            new.writestr(other, old.read(other))
        new.writestr(name, content)
        if stated_size:
            new.getinfo(name).compress_type, new.getinfo(name).file_size = zipfile.ZIP_DEFLATED, stated_size
    return buffer.getvalue()


@linux_only
def test_a_member_that_is_larger_than_it_can_need_is_refused_unread(tmp_path):
    spaces, size = deflated_spaces(1500), 1500 * MEGABYTE
    model, run = RELEASED / "model.zip", RELEASED / "shared-with-data.zip"
    discovery = next(
        path
        for path in RELEASED.parent.rglob("result.zip")
        if "discovery.json" in zipfile.ZipFile(path).namelist()
    )
    np.lib.format.write_array_header_1_0(
        shape := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**9,)}
    )
    one_text = pd.DataFrame({"text": pd.Categorical(["x" * 10 * MEGABYTE] * 60)}).to_parquet()
    tall = pd.DataFrame({"flag": np.zeros(1_000_000, bool)}).to_parquet()
    cases = [
        ("read_model", with_member(model, "model.json", spaces, size), "'model.json' would take 1,500 MB"),
        ("read_model", with_member(model, "weights.npy", spaces, size), "'weights.npy' would take"),
        ("read_model", with_member(model, "model.json", spaces, 1000), "damaged"),
        ("read_model", with_member(model, "weights.npy", shape.getvalue()), "damaged"),
        ("read_run", with_member(run, "models.json", spaces, size), "'models.json' would take"),
        ("read_run", with_member(run, "students.json", spaces, size), "'students.json' would take"),
        ("read_run", with_member(run, "probabilities.npy", spaces, size), "'probabilities.npy' would take"),
        ("read_run", with_member(run, "other.npy", spaces, 3 * size), "over 4 GB"),
        ("shared_data", with_member(run, "data.parquet", one_text), "'data.parquet' would take 600 MB"),
        ("shared_data", with_member(run, "data.parquet", tall), "damaged"),
        (
            "read_discovery",
            with_member(discovery, "table.parquet", spaces, size),
            "'table.parquet' would take",
        ),
        (
            "read_discovery",
            with_member(discovery, "table-rows.npy", spaces, size),
            "'table-rows.npy' would take",
        ),
    ]
    files = [tmp_path / f"{number}.{reader}" for number, (reader, _, _) in enumerate(cases)]
    for path, (_, content, _) in zip(files, cases, strict=True):
        path.write_bytes(content)
    done = under_a_cap(OPEN_EACH, *files)
    assert done.returncode == 0, done.stderr
    for path, (_, _, expected), message in zip(files, cases, done.stdout.splitlines(), strict=True):
        assert path.name in message and expected in message


def test_whatever_is_stored_opens_however_well_it_would_shrink():
    record = json.loads(zipfile.ZipFile(RELEASED / "shared.zip").read("run.json"))
    text, needs = "x" * 17 * MEGABYTE, Needs(10, 10)
    content = pack(
        {"run.json": record | {"notes": [text]}, "new.json": text, "new.npy": np.zeros(3_000_000)}, needs
    )
    with opened(content, "run.json", RUN, lambda record: needs) as (read, bundle):
        assert (read.notes, bundle["new.json"], bundle["new.npy"].size) == ((text,), text, 3_000_000)


def many_schools():
    random = np.random.default_rng(0)
    schools = [f"school {number % 5000}" for number in range(20_000)]
    return pd.DataFrame(
        {"effort": random.normal(size=20_000), "school": schools, "passed": random.integers(0, 2, 20_000)}
    )


def test_the_estimate_blames_the_column_and_advises_only_what_is_open():
    data = study_data(many_schools(), Roles("passed", include=("school",)))
    least = estimate(data, make_settings(classifiers="svm", metrics="auc", repeats=1), 1)
    assert least.memory.is_heavy and least.memory.needed > 20_000 * 5_001 * 8
    assert "'school' has 5,000 levels" in least.sentence and "'school'" in least.warning
    assert least.shortcut.remedy.option == "screen" and "would shorten it most" in least.warning
    most = estimate(data, make_settings(classifiers="nb,svm", grid="paper"), 1)
    without_svm = estimate(data, make_settings(classifiers="nb", grid="paper"), 1)
    assert most.shortcut.seconds == pytest.approx(without_svm.seconds) and most.remedies[0].value == ("nb",)
    without = study_data(many_schools(), Roles("passed", exclude=("school",)))
    assert "Memory: about 0." in estimate(without, make_settings(), 1).sentence


@linux_only
def test_a_study_that_passes_a_cap_on_memory_ends_in_a_message(tmp_path):
    many_schools().to_csv(tmp_path / "class.csv", index=False)
    flags = ["--label", "passed", "--include", "school", "--anyway", "--jobs", 1]
    done = under_a_cap("cli.main()", "run", tmp_path / "class.csv", *flags)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert "may well fail. The column 'school'" in done.stderr and "not enough memory" in done.stderr
