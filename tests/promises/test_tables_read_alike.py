"""The release read '2 / 3' as a word, left out GradeID and kept Bb_UserPK. What it stored still does."""

from pathlib import Path

import pandas as pd

STORED = Path(__file__).with_name("7f833c2-reading")


def test_a_released_model_gives_the_released_scores(fsmetrics):
    fsmetrics("predict", STORED / "model.zip", STORED / "marks.csv", "--out", "scores.csv")
    released = pd.read_csv(STORED / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv("scores.csv")[released.columns], released)
