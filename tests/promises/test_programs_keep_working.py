"""The first promise: a program written against a release keeps working."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from fsmetrics import load_run
from tests.promises.conftest import RELEASES

INPUTS = ("class.csv", "log.csv", "items.csv", "grades.csv", "leavers.csv")
SAME_NUMBERS = ("study", "corrected", "simulated.csv")
"""Discovery may find other features than it did, and a saved model's probabilities are now calibrated."""


def upgraded(words):
    """With the changelog's steps for the released numbers."""
    if words[0] not in ("run", "fit"):
        return words
    steps = {"--imbalance": "smote"}
    if words[0] == "run":
        steps |= {"--averaging": "macro,micro", "--aim": "all-round"}
    if words[0] == "fit" and "svm" in words:
        words = [*words, "--with-student-rows"]
    if "none" in words:
        steps["--threshold"] = "0.5"
    return [*words, *(word for step in steps.items() if step[0] not in words for word in step)]


@pytest.mark.parametrize("release", RELEASES)
def test_a_run_has_its_released_attributes(release):
    folder = RELEASES[release] / "files" / "study"
    run, released = load_run(folder), json.loads((folder / "run.json").read_text())
    for name in ("label", "student", "classifiers", "metrics", "averaging", "imbalance", "repeats", "seed"):
        assert run.settings[name] == released["settings"][name]
    assert (run.features, run.base_rate, run.notes) == tuple(
        released[key] for key in ("features", "base_rate", "notes")
    )


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.slow
def test_the_released_commands_write_their_files_and_columns_with_the_same_numbers(
    fsmetrics, tmp_path, release
):
    files = RELEASES[release] / "files"
    for name in filter(lambda name: (files / name).exists(), INPUTS):
        shutil.copy(files / name, tmp_path)
    for command in (RELEASES[release] / "commands.txt").read_text().splitlines():
        fsmetrics(*upgraded(command.split()))
    for old in (*files.glob("*/*"), *files.glob("*.csv")):
        place = old.relative_to(files)
        new = tmp_path / place
        assert new.stat().st_size, place
        if old.suffix == ".csv" and place.name != "table.csv":
            before, now = pd.read_csv(old), pd.read_csv(new)
            assert set(before) <= set(now), place
            if place.name == "leaderboard.csv":
                now = now[~now["kind"].isin(["reference", "small"])].reset_index(drop=True)
            if place == Path("scores.csv"):
                same = [name for name in ("row", "predicted", "rank") if name in before]
                pd.testing.assert_frame_equal(now[same], before[same])
            if place.parts[0] in SAME_NUMBERS:
                pd.testing.assert_frame_equal(now[list(before)], before, atol=1e-6, obj=str(place))
    before, now = (json.loads((folder / "study" / "run.json").read_text()) for folder in (files, tmp_path))
    assert all(now[key] == before[key] for key in ("rows", "students", "features", "fits_requested"))
