import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.logs.matching import suggest_pairs
from fsmetrics.discovery.search.discover import discover, discover_in_fold
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError


def test_oulad(real_data):
    names = ["studentAssessment", "assessments", "studentInfo"]
    log, assessments, students = (
        pd.read_csv(real_data / "oulad" / f"{name}.csv", na_values="?") for name in names
    )
    registrations = pd.read_csv(real_data / "oulad/studentRegistration.csv")
    levers = {"time": "date_submitted", "as_of": 60, "until": "date_unregistration"}
    settings = DiscoverySettings("final_result", "id_student", positive=["Fail", "Withdrawn"], **levers)
    with pytest.raises(InputError, match=r"repeat in the outcome table.*A key is missing"):
        join_tables(log, settings, outcomes=[students, registrations])
    assert suggest_pairs(log, students.merge(registrations), "final_result") == [("id_student", "id_student")]
    data = join_tables(log, settings, [assessments], [students, registrations])
    roster = data.outcomes
    tested, labels = roster["code_presentation"].str.startswith("2014"), data.outcome.isin(settings.positive)
    assert (len(roster), tested.sum(), len(data.inactive)) == (26_361, 15_004, 2_350)

    train = ~roster["id_student"].isin(roster["id_student"][tested])
    values = discover_in_fold(data, settings, np.flatnonzero(train)).values
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(values[train], labels[train])
    assert roc_auc_score(labels[tested], model.decision_function(values[tested])) > 0.764
    assert values.corr().abs().to_numpy()[np.triu_indices(10, 1)].max() < 0.95


def test_epm(real_data):
    dates = {"parse_dates": ["start_time", "end_time"], "date_format": "%d.%m.%Y %H:%M:%S"}
    log, grades = (
        pd.read_csv(real_data / "epm/events.csv.gz", **dates),
        pd.read_csv(real_data / "epm/grades.csv"),
    )
    settings = DiscoverySettings(
        "grade", "student_Id", split="median", keys=["session"], filters=[], rounds=1
    )
    data = join_tables(log, settings, outcomes=grades)
    result = discover(data, settings)
    assert (len(data.log), len(result.table)) == (230_318, 443)
    assert result.points["outcome"].mean() == pytest.approx(0.237, abs=5e-4)
    assert "seconds from start_time to end_time" in result.settings.values
    assert any("key 'session' alone predicts" in warning for warning in result.warnings)
