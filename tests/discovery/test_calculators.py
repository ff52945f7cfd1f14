import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fsmetrics.discovery import CALCULATORS, Calculator
from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Aggregate, Column, Difference, Filter, Relative
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.running import running_max, running_min
from fsmetrics.discovery.settings import DiscoverySettings
from tests.discovery import naive
from tests.discovery.logs import class_log, discovered, with_outcome

SETTINGS = DiscoverySettings("y", "student")
OF_VALUES = [name for name, calculator in CALCULATORS.items() if calculator.reads in ("values", "rows")]
KEYS = st.sampled_from([("student",), ("unit",), ("student", "unit")])
FILTERS = st.sampled_from([None, Filter("activity", "quiz")])


@st.composite
def logs(draw):
    """Up to 24 rows, with tied times and missing values in every column."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, missing = draw(st.sampled_from([24, 12, 3, 1])), draw(st.sampled_from([0.15, 0.0, 0.6]))
    log = pd.DataFrame(
        {
            "student": random.choice(["a", "b", "c"], rows),
            "unit": random.integers(2, size=rows),
            "activity": random.choice(["quiz", "video"], rows),
            "time": random.integers(8, size=rows),
            "x": random.normal(size=rows).round(1),
        }
    )
    return log.mask(random.random(log.shape) < missing).assign(y=0.0)


def computed(log, definition):
    return Computer(join_tables(log, SETTINGS), "time").per_row(definition)


def flat(name, keys, only, past_only):
    source = Column("time" if CALCULATORS[name].reads == "time" else "x")
    return Aggregate(name, source, keys, only, past_only)


def test_the_papers_table_4():
    log = pd.DataFrame(
        {
            "User_id": ["Alice", "Bob", "Alice", "Bob"],
            "Module_id": ["module_1", "module_1", "module_2", "module_2"],
            "Assesses": [12, 14, 18, 13],
            "y": [86, 74, 92, 87],
        }
    )
    result = discovered(log.rename(columns={"User_id": "student"}), winners="k-best", keep=20)
    name = result.features.set_index("description")["name"]["all students' mean Assesses in the same module"]
    assert result.table[name].tolist() == [13, 13, 15.5, 15.5]
    assert result.features["test_rmse_decrease"].isna().all()


@pytest.mark.parametrize("past_only", [False, True])
@pytest.mark.parametrize("name", CALCULATORS)
@settings(max_examples=12)
@given(log=logs(), keys=KEYS, only=FILTERS)
def test_each_calculator_equals_pandas(name, past_only, log, keys, only):
    definition = flat(name, keys, only, past_only)
    assert_allclose(computed(log, definition), naive.per_row(log, definition), atol=1e-12)


@pytest.mark.parametrize("past_only", [False, True])
@pytest.mark.parametrize("inner", CALCULATORS)
@settings(max_examples=3)
@given(log=logs(), keys=st.tuples(KEYS, KEYS), only=st.tuples(FILTERS, FILTERS))
def test_each_nesting_equals_pandas(inner, past_only, log, keys, only):
    source = flat(inner, keys[0], only[0], past_only)
    with_inner = log.assign(inner=naive.per_row(log, source))
    for outer in OF_VALUES:
        expected = naive.per_row(with_inner, Aggregate(outer, Column("inner"), keys[1], only[1], past_only))
        nested = Aggregate(outer, source, keys[1], only[1], past_only)
        assert_allclose(computed(log, nested), expected, atol=1e-12)


@given(log=logs(), keys=KEYS, name=st.sampled_from(list(CALCULATORS)), past_only=st.booleans())
def test_an_outcome_row_takes_the_mean_of_its_log_rows(log, keys, name, past_only):
    log = log.assign(student=log["student"].fillna("a")).drop(columns="y")
    data = join_tables(log, SETTINGS, outcomes=pd.DataFrame({"student": ["a", "b", "c"], "y": 0}))
    definition = flat(name, keys, None, past_only)
    expected = naive.per_row(log, definition).groupby(log["student"]).mean()
    assert_allclose(Computer(data, "time").per_outcome(definition), expected, atol=1e-12)


@given(
    log=logs(), keys=st.tuples(KEYS, KEYS), inner=st.sampled_from(list(CALCULATORS)), now=st.integers(1, 6)
)
def test_in_past_only_mode_later_rows_change_no_earlier_value(log, keys, inner, now):
    source = flat(inner, keys[0], None, past_only=True)
    changed = log.assign(x=log["x"].mask(log["time"] >= now, 99.0), time=log["time"].replace(7, 50))
    changed = pd.concat([changed, log.assign(time=60)], ignore_index=True)
    up_to_now = np.flatnonzero(log["time"] <= now)
    for definition in [source, Aggregate("sum", source, keys[1], past_only=True)]:
        assert_array_equal(computed(changed, definition)[up_to_now], computed(log, definition)[up_to_now])


@pytest.mark.parametrize(
    "definition",
    [
        Relative("distance", Difference("time", "x"), ("unit",)),
        Relative("percentile", Column("x"), ("unit", "activity")),
        Relative("distance", Column("x"), ("unit",), past_only=True),
        Relative("distance", Aggregate("count", None, ("student", "unit")), ("unit",)),
        Relative("percentile", Aggregate("max", Column("x"), ("student",)), ("unit",)),
        Aggregate("mean", Relative("distance", Column("x"), ("unit",)), ("student",)),
    ],
)
@settings(max_examples=8)
@given(log=logs())
def test_comparisons_with_peers_equal_pandas(definition, log):
    assert_allclose(computed(log, definition), naive.per_row(log, definition), atol=1e-10)


def test_dates_count_in_seconds():
    times = pd.to_datetime(["2024-03-01 10:00:00", "2024-03-01 10:00:09", "2024-03-01 10:01:48"])
    log = pd.DataFrame({"student": "a", "time": times, "y": 0})
    assert_allclose(computed(log, flat("log-gap", ("student",), None, False)), np.log([10, 100]).mean())
    spread = computed(log, Aggregate("std", Column("time"), ("student",)))
    assert_allclose(spread, np.std([0, 9, 108], ddof=1))


def test_a_new_calculator_is_one_entry(monkeypatch):
    def running_range(values, starts):
        return running_max(values, starts) - running_min(values, starts)

    monkeypatch.setitem(CALCULATORS, "range", Calculator(running_range, "range of {}", "range", 0.85))
    log = class_log()
    result = discovered(
        with_outcome(log, log.groupby("student")["hints"].transform(np.ptp)),
        rounds=1,
        calculators=["mean", "range"],
    )
    assert "their range of hints" in result.features["description"][:2].tolist()
