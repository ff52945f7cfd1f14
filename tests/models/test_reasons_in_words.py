"""Reasons from a log read as an adviser would say them, and are true of the student."""

import pytest

from fsmetrics import fit_model
from tests.discovery.logs import course


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_reasons_are_rounded_and_name_the_inactive():
    log, roster = course(240)
    log, roster = log.rename(columns={"day": "submitted"}), roster.drop(columns="left")
    roster.loc[~roster["student"].isin(log["student"]), "y"] = 1
    given = {"student": "student", "outcomes": roster, "time": "submitted", "as_of": 60, "jobs": 1}
    model = fit_model(log, "y", discover=True, outer_folds=2, **given)
    listed = model.predict(log, outcomes=roster.drop(columns="y"))
    reasons = listed.melt("student", ["reason_1", "reason_2", "reason_3"]).query("value != ''")
    assert not reasons["value"].str.contains(r"[1-9]\.?\d\.?\d\.?\d|\de-\d|_[0-9a-f]{6}\b").any()
    inactive = set(roster["student"]) - set(log.query("submitted <= 60")["student"])
    assert inactive and set(reasons.query("value == 'No activity yet'")["student"]) == inactive
