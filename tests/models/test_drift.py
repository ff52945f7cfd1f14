import numpy as np
import pandas as pd
import pytest

from fsmetrics.deployment.drift import drift_table
from fsmetrics.deployment.summaries import effective_students, summarise
from tests.models.classes import year_group

KINDS = {"mark": "number", "absences": "number", "support": "level", "track": "level"}


def drift(training, new):
    students = pd.factorize(training["id"])[0]
    summaries = {name: summarise(training[name], kind, students) for name, kind in KINDS.items()}
    return drift_table(summaries, new, effective_students(pd.factorize(new["id"])[0])).set_index("feature")


@pytest.mark.parametrize(("trained_on", "students", "rows_each"), [(300, 95, 1), (60, 60, 12), (40, 400, 1)])
@pytest.mark.slow
def test_a_fresh_sample_of_the_same_class_seldom_raises_an_alarm(trained_on, students, rows_each):
    alarms = [
        drift(year_group(trained_on, seed, rows_each), year_group(students, 1000 + seed, rows_each))[
            "drifted"
        ].any()
        for seed in range(100)
    ]
    assert sum(alarms) <= 5


@pytest.mark.parametrize("students", [2, 10, 95])
def test_marks_out_of_100_in_place_of_20_always_do(students):
    for seed in range(20):
        new = year_group(students, 1000 + seed)
        found = drift(year_group(100, seed), new.assign(mark=5 * new["mark"]))
        assert found.loc["mark", ["drifted", "change"]].tolist() == [True, "scale"]


@pytest.mark.parametrize(
    ("name", "change", "changed"),
    [
        ("mark", "shift", lambda marks: marks - 3.5),
        ("mark", "scale", lambda marks: marks / 5),
        ("mark", "scale", lambda marks: 11 + 3 * (marks - 11)),
        ("mark", "missing", lambda marks: marks.mask(marks.index % 4 == 0)),
        ("track", "new level", lambda tracks: tracks.mask(tracks.index % 8 == 0, "music")),
        ("support", "shift", lambda answers: answers.map({"yes": "no", "no": "yes"})),
    ],
)
def test_each_kind_of_change_is_named_for_its_column_alone(name, change, changed):
    new = year_group(95, seed=1)
    found = drift(year_group(300), new.assign(**{name: changed(new[name])}))
    assert found["change"][found["drifted"]].to_dict() == {name: change}


def test_a_slight_change_in_a_huge_file_is_no_drift():
    new = year_group(20_000, seed=1)
    assert not drift(year_group(20_000), new.assign(mark=np.minimum(20, new["mark"] + 0.4)))["drifted"].any()


def test_predict_and_evaluate_both_name_what_has_drifted(fsmetrics, model):
    model.save("model.zip")
    new = year_group(95, seed=1)
    new.assign(mark=5 * new["mark"]).to_csv("new.csv", index=False)
    for command, out in (("predict", "list.csv"), ("evaluate", "check")):
        assert "'mark' has drifted" in fsmetrics(command, "model.zip", "new.csv", "--out", out).out
    found = pd.read_csv("check/drift.csv")
    assert found["feature"][found["drifted"]].tolist() == ["mark"]
