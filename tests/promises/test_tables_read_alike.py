"""The release read '2 / 3' as a word, left out GradeID and kept Bb_UserPK. What it stored still does."""

from pathlib import Path

import pandas as pd

from fsmetrics import load_run
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.reading import load_table

STORED = Path(__file__).with_name("7f833c2-reading")


def test_a_released_model_gives_the_released_scores(fsmetrics):
    fsmetrics("predict", STORED / "model.zip", STORED / "marks.csv", "--out", "scores.csv")
    released = pd.read_csv(STORED / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv("scores.csv")[released.columns], released)


def test_a_released_runs_spec_gives_the_released_features():
    spec = load_run(STORED / "run.zip").spec
    dataset = make_dataset(load_table(STORED / "marks.csv", spec.source.reading), spec.roles)
    assert [feature.name for feature in dataset.features] == [
        *(f"quiz={n} / 3" for n in range(4)),
        "Bb_UserPK",
    ]


def test_released_requests_keep_their_rules(old_workspace):
    studies = [entry.study for entry in old_workspace.entries() if entry.study]
    assert studies and all(study.source.reading.legacy_reading for study in studies)
