"""The first promise: a program written against a release keeps working."""

import json
import shutil

import pandas as pd
import pytest

from fsmetrics import load_run
from tests.promises.conftest import RELEASE
from tests.promises.surface import surface

RELEASED = json.loads((RELEASE / "surface.json").read_text())
INPUTS = ("class.csv", "log.csv", "items.csv", "grades.csv")
FILES = RELEASE / "files"
SAME_NUMBERS = ("study", "scores.csv", "simulated.csv")
"""Discovery may find other features than it did."""


def test_every_released_flag_and_page_is_there():
    now = surface()
    for command, flags in RELEASED["flags"].items():
        assert set(flags) <= set(now["flags"][command]), command
    assert set(RELEASED["pages"]) <= set(now["pages"])


@pytest.mark.parametrize("name", RELEASED["python"])
def test_every_released_name_takes_its_arguments_in_their_places(name):
    released, now = RELEASED["python"][name], surface()["python"][name]
    by_position = [parameter for parameter in released if not parameter.startswith("*")]
    assert now[: len(by_position)] == by_position
    assert {parameter.lstrip("*") for parameter in released} <= {parameter.lstrip("*") for parameter in now}


def test_a_run_has_its_released_attributes():
    run, released = load_run(FILES / "study"), json.loads((FILES / "study" / "run.json").read_text())
    assert released["settings"].items() <= run.settings.items()
    assert (run.features, run.base_rate, run.notes) == tuple(
        released[k] for k in ("features", "base_rate", "notes")
    )


def test_the_released_commands_write_their_files_and_columns_with_the_same_numbers(fsmetrics, tmp_path):
    for name in INPUTS:
        shutil.copy(FILES / name, tmp_path)
    for command in (RELEASE / "commands.txt").read_text().splitlines():
        fsmetrics(*command.split())
    for old in (*FILES.glob("*/*"), *FILES.glob("*.csv")):
        place = old.relative_to(FILES)
        new = tmp_path / place
        assert new.stat().st_size, place
        if old.suffix == ".json":
            assert json.loads(old.read_text()).keys() <= json.loads(new.read_text()).keys(), place
        elif old.suffix == ".csv" and place.name != "table.csv":
            before, now = pd.read_csv(old), pd.read_csv(new)
            assert list(now)[: before.shape[1]] == list(before), place
            if place.parts[0] in SAME_NUMBERS:
                pd.testing.assert_frame_equal(now[list(before)], before, atol=1e-6, obj=str(place))
    before, now = (json.loads((folder / "study" / "run.json").read_text()) for folder in (FILES, tmp_path))
    assert before["settings"].items() <= now["settings"].items()
    assert all(now[key] == before[key] for key in ("rows", "students", "features", "fits_requested"))
