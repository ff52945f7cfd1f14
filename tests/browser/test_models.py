"""A teacher saves a threshold into a model, gets a list to act on, and checks the model a year later."""

import io
import zipfile

import numpy as np
import pandas as pd

from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.models.classes import FORCED, year_group


def test_from_a_threshold_to_a_list_and_a_check(server, visit, tmp_path, fsmetrics):  # noqa: F811
    year_group(200).to_csv("year.csv", index=False)
    study = ["--classifiers", "nb", "--metrics", "auc", "--repeats", 1, "--groups", "support", "--jobs", 1]
    fsmetrics("run", "year.csv", "--label", "failed", "--student", "id", "--force", "mark,support", *study)
    new = year_group(95, seed=1)
    new["support"] = new["support"].str[0].str.upper()
    new.loc[7, FORCED] = np.nan
    new.to_csv("next.csv", index=False)

    user = visit(server, "threshold").slide("Flag a row when its probability is above", 5)
    threshold = float(user.parameter("threshold"))
    user.press(f"Save a model that flags above {threshold:g}").sees("gap by 'support'")
    (tmp_path / "model.zip").write_bytes(user.download("Download the model"))
    card = user.download("Download its card")
    assert b"Where it shouldn" in card and b"corrected for choosing" in card

    user.press("Get a list for new students").sees("Upload a table to score").upload(
        "Upload a table to score", "next.csv"
    )
    user.sees("Score it").press("Score it").sees("Scored 94 rows").sees("reads: '007'").sees("'Y' as 'yes'")
    listed = pd.read_csv(io.BytesIO(user.download("Download the list")), dtype={"student": str})
    assert listed["student"].tolist() == new["id"].tolist()
    assert (listed["predicted"] == 1).equals(listed["probability"] > threshold)

    user.go("Check on new data").press("Check it").sees("No drift was found").sees("Results by support")
    fsmetrics("evaluate", "model.zip", "next.csv", "--groups", "support", "--out", "check")
    with zipfile.ZipFile(io.BytesIO(user.download("Download the tables and the report"))) as files:
        for name in ("scores.csv", "drift.csv", "groups.csv", "gaps.csv"):
            assert files.read(name) == (tmp_path / "check" / name).read_bytes()
    user.press("Recalibrate, and save as a new model").sees("recalibrated on 94 rows of next.csv")
