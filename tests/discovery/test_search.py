import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from fsmetrics.discovery.features.definitions import Aggregate, Column, Filter, aggregates_in, base_column
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.discover import discover, discover_in_fold
from fsmetrics.discovery.search.size import search_size
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from tests.discovery import naive
from tests.discovery.logs import class_log, definitions_of, discovered, with_outcome

MEAN_HINTS = Aggregate("mean", Column("hints"), ("student",))
UNIT_ATTEMPTS = Aggregate("sum", Column("attempts"), ("student", "unit"))
PLANTED = {
    "their mean hints": MEAN_HINTS,
    "their total attempts in the same unit": UNIT_ATTEMPTS,
    "their highest hints in quiz entries": Aggregate(
        "max", Column("hints"), ("student",), Filter("activity", "quiz")
    ),
    "their total attempts in the unit where it is highest": Aggregate("max", UNIT_ATTEMPTS, ("student",)),
}
SETTINGS = DiscoverySettings("y", "student")


def planted(definition, **shape):
    log = class_log(**shape)
    return with_outcome(log, naive.per_row(log, definition))


@pytest.fixture(scope="module")
def result():
    return discovered(planted(MEAN_HINTS))


@pytest.mark.parametrize("split", [None, "median"])
@pytest.mark.parametrize("words", PLANTED)
@pytest.mark.slow
def test_a_planted_feature_comes_first(words, split):
    # A nested feature is tried only if its weaker inner feature is kept, hence the wider search.
    found = discovered(planted(PLANTED[words], students=200), split=split, keep=8, filters=["activity"])
    best = found.features.iloc[0]
    assert (best["description"], definitions_of(found)[0]) == (words, PLANTED[words])
    assert best["slope"] > 0
    assert best["test_rmse_decrease_low"] > 20
    assert found.binary == (split is not None)


def test_pure_noise_shows_no_gain():
    runs = pd.concat(discovered(class_log(seed=seed), seed=seed, filters=[]).features for seed in range(6))
    assert runs["test_rmse_decrease"].mean() < 0
    assert runs["test_rmse_decrease"].max() < 1.5
    assert (runs["test_rmse_decrease_low"] > 0).mean() <= 0.05


def test_the_evaluation_fits_on_four_fifths_of_the_students_and_tests_on_the_rest(result):
    log, best, held_out = planted(MEAN_HINTS), result.features.iloc[0], result.points["held_out"]
    tested, searched = set(log["student"][held_out]), set(log["student"][~held_out])
    assert (len(searched), len(tested), searched & tested) == (96, 24, set())
    x, y = log.groupby("student")["hints"].transform("mean"), log["y"]
    line = stats.linregress(x[~held_out], y[~held_out])
    model = root_mean_squared_error(y[held_out], line.intercept + line.slope * x[held_out])
    null = root_mean_squared_error(y[held_out], np.full(held_out.sum(), y[~held_out].mean()))
    assert best[["intercept", "slope", "predictiveness", "test_rmse_decrease"]].tolist() == pytest.approx(
        [line.intercept, line.slope, line.rvalue**2, 100 * (1 - model / null)]
    )


def test_the_tables_have_the_promised_columns(result):
    log, features = planted(MEAN_HINTS), result.features
    promised = "name description depth predictiveness interpretability score slope test_rmse_decrease"
    assert list(features.columns[:8]) == promised.split()
    assert features["score"].is_monotonic_decreasing
    assert_allclose(features["score"], features["predictiveness"] * features["interpretability"])
    assert list(result.table.columns) == [*log.columns, *features["name"]]
    for name, definition in zip(features["name"], definitions_of(result), strict=True):
        expected = naive.per_row(log, definition)
        assert_allclose(result.table[name], expected.fillna(expected.median()), atol=1e-12)


def test_a_near_copy_is_an_alias_and_takes_no_place():
    log = planted(MEAN_HINTS)
    log["close"] = -log["hints"] + np.random.default_rng(5).normal(0, 0.04, len(log))
    found = discovered(log, rounds=1, keep=4, winners="k-best", peers=[], calculator_weights={"sum": 0.5})
    aliases = json.loads(found.features["aliases"][0])
    assert {found.features["description"][0], *aliases} == {
        f"their {how} {what}" for how in ("mean", "total") for what in ("hints", "close")
    }
    correlations = found.table[found.features["name"]].corr().abs().to_numpy()
    assert len(correlations) == 4
    assert correlations[np.triu_indices(4, 1)].max() < 0.999


def test_an_example_holds_the_rows_that_give_its_value(result):
    name = result.features["name"][0]
    example = result.examples[name]
    assert example.attrs["rows_in_group"] == len(example)
    assert_allclose(example[name], example["hints"].mean())
    assert list(result.examples) == result.features["name"].tolist()


def test_weights_and_w_steer_the_ranking():
    log, weights = planted(MEAN_HINTS), {"mean": 0.1, "sum": 0.1}
    assert definitions_of(discovered(log, rounds=1, calculator_weights=weights))[0].calculator not in weights
    ignoring = discovered(log, rounds=1, calculator_weights=weights, interpretability_power=0)
    assert definitions_of(ignoring)[0] == MEAN_HINTS


def test_buckets_keep_their_own_best_and_combine_in_the_next_round():
    log = planted(UNIT_ATTEMPTS)
    buckets = {"person": ["student", "attempts"], "course": ["unit", "hints", "time", "activity"]}
    first = definitions_of(discovered(log, buckets=buckets, rounds=1, keep=2))
    assert len(first) == 4
    assert not any({"student", "unit"} <= set(level.keys) for one in first for level in aggregates_in(one))
    assert definitions_of(discovered(log, buckets=buckets, keep=2))[0] == UNIT_ATTEMPTS


def test_own_rows_only_keys_every_aggregate_by_student():
    log = planted(Aggregate("mean", Column("hints"), ("unit", "activity")))
    assert discovered(log).fitted.look_ups
    assert not discovered(log, own_rows_only=True).fitted.look_ups


def test_a_key_that_belongs_to_one_student_is_computed_rather_than_looked_up():
    log = class_log()
    log["login"] = log["student"] + log.pop("unit")
    by_login = Aggregate("mean", Column("hints"), ("student", "login"))
    found = discovered(with_outcome(log, naive.per_row(log, by_login)), max_keys=1)
    assert definitions_of(found)[0] == by_login
    assert found.features["test_rmse_decrease"][0] > 50
    assert "pupil" not in json.dumps(found.fitted.to_json())


def test_the_points_are_the_values_that_the_line_was_fitted_to():
    log = class_log()
    found = discovered(log, keys=["unit"], values=["hints"], filters=[], calculators=["sum"], rounds=1)
    feature = found.features.set_index("description").loc["all students' total hints in the same unit"]
    searched = ~found.points["held_out"]
    assert_allclose(
        found.points[feature["name"]], log["unit"].map(log[searched].groupby("unit")["hints"].sum())
    )
    assert_allclose(found.table[feature["name"]], log.groupby("unit")["hints"].transform("sum"))


def with_ability(log):
    ability = log["student"].map(log.groupby("student")["y"].first())
    return log.assign(y=ability + np.random.default_rng(6).normal(0, 0.3, len(log)))


def test_the_outcome_is_aggregated_only_in_past_only_mode_and_by_student():
    log = with_ability(class_log())
    assert "y" not in map(base_column, definitions_of(discovered(log)))
    past = discovered(log, time="time", past_only=True, keep=20, filters=[])
    assert past.features["description"][0] == "their mean y so far"
    of_outcome = [found for found in definitions_of(past) if base_column(found) == "y"]
    assert all("student" in level.keys for found in of_outcome for level in aggregates_in(found))
    assert Column("y") not in of_outcome
    assert not past.warnings


def test_a_text_outcome_is_aggregated_as_a_rate():
    log = with_ability(class_log())
    log["y"] = np.where(log["y"] > 0, "Pass", "Fail")
    found = discovered(log, time="time", past_only=True, positive=["pass"], rounds=1)
    assert definitions_of(found)[0] == Aggregate("mean", Column("y", ("Pass",)), ("student",), None, True)


@pytest.mark.parametrize("in_a_table", [False, True])
def test_one_result_copied_onto_a_students_rows_has_no_past(in_a_table):
    log = class_log()
    grades = log.groupby("student", as_index=False)["y"].first()
    log = log.drop(columns="y")
    tables = (log, grades) if in_a_table else (log.merge(grades),)
    found = discovered(*tables, time="time", past_only=True, values=["y", "hints"])
    assert "y" not in map(base_column, definitions_of(found))
    assert any("'y' was not aggregated" in note for note in found.notes)


def test_warnings(result):
    assert len(result.warnings) == 1
    assert "rows later than the outcome" in result.warnings[0]
    log = class_log()
    by_unit = discovered(with_outcome(log, log["unit"].eq("u1").astype(float)), rounds=1)
    assert any("key 'unit' alone predicts" in warning for warning in by_unit.warnings)
    copied = discovered(log.assign(percent=10 * log["y"]), rounds=1)
    assert any("almost perfectly: 'raw_percent" in warning for warning in copied.warnings)


def test_rows_without_an_outcome_are_aggregated_and_exported_but_not_scored():
    log = planted(MEAN_HINTS)
    log["y"] = log["y"].where(log["activity"] == "quiz")
    found = discovered(log, rounds=1)
    assert definitions_of(found)[0] == MEAN_HINTS
    assert (len(found.table), len(found.points)) == (len(log), log["y"].count())
    assert any(f"{log['y'].isna().sum()} rows" in note for note in found.notes)


@pytest.mark.parametrize("levers", [{}, {"time": "time", "past_only": True}])
def test_test_rows_and_labels_influence_nothing_that_is_learnt(levers):
    log, settings = (
        class_log(),
        DiscoverySettings("y", "student", key_weights={"student": 0.1}, filters=["activity"], **levers),
    )
    train = np.arange(90 * 12)
    other = class_log(seed=1).assign(unit="u9", hints=np.nan, y=7.0)
    logs = [log, pd.concat([log.iloc[train], other.drop(train)])]
    a, b = (
        discover_in_fold(join_tables(one, settings), settings, train, log["y"][train] > 0) for one in logs
    )
    assert a.fitted.look_ups
    assert a.fitted.to_json() == b.fitted.to_json()
    pd.testing.assert_frame_equal(a.values.iloc[train], b.values.iloc[train])
    assert len(b.values) == len(log)
    assert np.isfinite(b.values).all(axis=None)


def test_noise_gives_chance_auc_outside_the_fold():
    log = class_log(students=400, rows_each=6)
    grades = log.groupby("student", as_index=False)["y"].first()
    data, labels = join_tables(log, SETTINGS, outcomes=grades), grades["y"].to_numpy() > 0
    inside, outside = [], []
    for fold in range(4):
        test = np.arange(400) % 4 == fold
        found = discover_in_fold(data, SETTINGS, np.flatnonzero(~test), labels[~test])
        scores = found.values.iloc[:, 0] * found.features["slope"][0]
        inside.append(roc_auc_score(labels[~test], scores[~test]))
        outside.append(roc_auc_score(labels[test], scores[test]))
    assert np.mean(inside) > 0.55
    assert np.mean(outside) == pytest.approx(0.5, abs=0.07)


def test_progress_rises_to_one_and_can_cancel():
    data, fractions = join_tables(class_log(), SETTINGS), []
    discover(data, SETTINGS, fractions.append)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert len(fractions) > 5

    def cancel(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        discover(data, SETTINGS, cancel)


@pytest.mark.parametrize("levers", [{}, {"rounds": 1}, {"rounds": 3, "buckets": {"a": ["unit", "hints"]}}])
def test_the_size_bounds_the_search(levers):
    settings = DiscoverySettings("y", "student", **levers)
    data = join_tables(class_log(), settings)
    size, tried = search_size(data, settings), discover(data, settings).candidates
    assert tried <= size.candidates <= 2 * tried
    assert (size.rows, size.refusal) == (1440, None)


def test_a_search_too_large_is_refused_before_it_starts():
    log = class_log()
    keys = {f"key{number}": log["unit"] for number in range(60)}
    settings = DiscoverySettings("y", "student", keys=list(keys), max_keys=5)
    data, fractions = join_tables(log.assign(**keys), settings), []
    with pytest.raises(InputError, match=r"too large: up to [\d,]+ candidates.*Narrow the keys \(now 61\)"):
        discover(data, settings, fractions.append)
    assert not fractions
    assert search_size(data, settings).refusal


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": 1.0}, "doesn't vary"),
        ({"y": np.nan}, "No row has both"),
        ({"y": np.resize(["a", "b", "c"], 1440)}, "Name the positive value"),
        (dict.fromkeys(["unit", "activity", "time", "attempts", "hints"], 1), "constant"),
    ],
)
def test_unusable_data_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        discovered(class_log().assign(**columns))
