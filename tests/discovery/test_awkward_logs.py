from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Aggregate, Column, Difference, Filter, Relative
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.logs.matching import suggest_pairs
from fsmetrics.discovery.search import rounds as search
from fsmetrics.discovery.search.discover import discover
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from tests.discovery.logs import class_log, definitions_of, discovered, with_outcome


def in_past_only_mode(file, **levers):
    settings = DiscoverySettings("correct", "user", time="step", past_only=True, **levers)
    return discover(join_tables(pd.read_csv(Path(__file__).parent / "cases" / file), settings), settings)


def roles(log, **levers):
    settings = DiscoverySettings("y", "student", **levers)
    return guess_roles(join_tables(log, settings), settings)


def test_a_repeated_attempt_is_warned_of_and_gains_nothing_once_named():
    assert "attempt's columns: 'user', 'problem'" in in_past_only_mode("multi-skill-log.csv").warnings[0]
    named = in_past_only_mode("multi-skill-log.csv", attempt=["user", "problem"])
    assert named.features["test_rmse_decrease"].max() < 2
    assert not named.warnings


def test_the_rows_of_an_attempt_are_seen_only_once_they_have_happened():
    log = pd.DataFrame({"student": "a", "task": list("pqpqr"), "time": [1, 2, 3, 4, 5], "y": 0})
    computer = Computer(join_tables(log, DiscoverySettings("y", "student")), "time", attempt=["task"])
    assert_array_equal(
        computer.per_row(Aggregate("count", None, ("student",), past_only=True)), [0, 1, 0, 1, 4]
    )


def test_a_rows_own_results_are_candidates_only_if_known():
    found = in_past_only_mode("same-row-results.csv")
    assert found.features["depth"].min() == 1
    assert found.features["test_rmse_decrease"].max() < 2
    assert not found.warnings
    assert definitions_of(in_past_only_mode("same-row-results.csv", known=["hints"]))[0] == Column("hints")


def test_the_time_is_no_key_unless_named():
    log = class_log().assign(session=lambda log: log["time"] // 25)
    assert "session" in roles(log).keys
    assert "session" not in roles(log, time="session").keys
    assert "session" in roles(log, time="session", keys=["session"]).keys


@pytest.mark.parametrize("value", [1, "spring", pd.Timestamp("2024-03-01")])
def test_a_time_with_one_value_runs_with_a_note(value):
    log = class_log(students=20).assign(time=value)
    assert (
        "The time 'time' has one value, so no feature uses it."
        in discovered(log, time="time", rounds=1).notes
    )
    with pytest.raises(InputError, match="no row is earlier"):
        discovered(log, time="time", past_only=True)


def test_ids_and_row_counters_are_not_aggregated():
    log = class_log().sample(frac=1, random_state=0, ignore_index=True)
    log = log.assign(line=log.index + 1, step=log.groupby("student").cumcount(), Bb_UserPK=log.index % 50)
    assert roles(log).values == ("time", "attempts", "hints")


def test_a_key_is_not_proposed_because_small_counts_overlap():
    log = pd.DataFrame({"id_student": np.arange(40) // 2, "is_banked": np.arange(40) % 2})
    grades = log.rename(columns={"is_banked": "num_of_prev_attempts"}).assign(y=0)
    assert suggest_pairs(log, grades, "y") == [("id_student", "id_student")]
    with pytest.raises(InputError, match=r"'id_student' repeat.*A key is missing"):
        join_tables(log, DiscoverySettings("y", "id_student"), outcomes=grades)


def test_a_second_cause_gets_a_place_before_the_firsts_look_alikes():
    log = class_log()
    hints, attempts = (log.groupby("student")[name].transform("mean") for name in ("hints", "attempts"))
    log = with_outcome(log.assign(help=log["hints"] + 0.3 * log["y"][::-1].to_numpy()), 3 * hints + attempts)
    differing, plain = (discovered(log, rounds=1, keep=2, winners=way) for way in ("differing", "k-best"))
    assert differing.features["description"].tolist() == ["their mean hints", "their mean attempts"]
    assert "their mean help" in differing.features["aliases"][0]
    assert plain.features["description"].tolist() == ["their mean hints", "their mean help"]


@pytest.mark.parametrize("cells_kept", [0, 200])
def test_threads_and_the_room_for_values_change_nothing(monkeypatch, cells_kept):
    monkeypatch.setattr(search, "_FEWEST_ROWS_FOR_THREADS", 0)
    settings = DiscoverySettings("y", "student", time="time", filters=[])
    data = join_tables(class_log(students=40), settings)
    expected = discover(data, settings).features
    monkeypatch.setattr("fsmetrics.discovery.search.ranking._CELLS_KEPT", cells_kept)
    pd.testing.assert_frame_equal(discover(data, settings, threads=3).features, expected)


OWN = ("student", "code_course")
MEAN_MARK = Aggregate("mean", Column("score"), OWN)
SENTENCES = {
    "their mean mark (%)": MEAN_MARK,
    "their mean mark compared with classmates (%)": Relative("distance", MEAN_MARK, ("code_course",)),
    "days since their last submission": Aggregate("since-last", Column("day"), OWN),
    "has no quiz submission yet": Aggregate("none", None, OWN, Filter("kind", "quiz")),
    "their highest days after the deadline": Aggregate("max", Difference("day", "due"), OWN),
    "their number of different tasks": Aggregate("distinct", Column("id_task"), OWN),
    "their share of submissions where kind is quiz": Aggregate("share", Column("kind", ("quiz",)), OWN),
    "their number of submissions across every course": Aggregate("count", None, ("student",)),
    "their lowest mark as a percentile among classmates in the same task": Aggregate(
        "min", Relative("percentile", Column("score"), ("code_course", "id_task")), OWN
    ),
}


@pytest.mark.parametrize("words", SENTENCES)
def test_features_read_in_the_users_words(words):
    names = {"score": "mark", "due": "the deadline"}
    assert (
        Wording("student", OWN, "day", "days", "submission", names, {"score": "%"}).sentence(SENTENCES[words])
        == words
    )
