from dataclasses import fields

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.estimators.discoverer import FeatureDiscoverer, load_features
from tests.discovery.logs import class_log, course, with_outcome

LOG = class_log()
MEAN_HINTS = LOG.groupby("student")["hints"].transform("mean")
X, Y = LOG.drop(columns="y"), with_outcome(LOG, MEAN_HINTS)["y"]


def test_it_works_in_a_cross_validated_pipeline():
    pipeline = make_pipeline(FeatureDiscoverer("student", rounds=1, keep=2), LogisticRegression())
    scores = cross_val_score(pipeline, X, Y > 0, groups=X["student"], cv=GroupKFold(3), scoring="roc_auc")
    assert scores.min() > 0.95


def test_the_output_keeps_the_index_and_names_its_columns():
    shuffled = X.astype({"unit": "category", "activity": object}).sample(frac=1, random_state=0)
    discoverer = FeatureDiscoverer("student").set_output(transform="pandas")
    output = discoverer.fit_transform(shuffled, Y[shuffled.index].to_numpy())
    assert (
        list(output.columns) == list(discoverer.get_feature_names_out()) == list(discoverer.features_["name"])
    )
    assert list(discoverer.feature_names_in_) == list(X.columns)
    assert_allclose(output.sort_index().iloc[:, 0], MEAN_HINTS)


def test_past_only_mode_aggregates_a_named_outcome_but_never_y():
    discoverer = FeatureDiscoverer("student", time="time", past_only=True, rounds=1)
    assert not discoverer.fit(X, Y).features_["description"].str.contains(" y ").any()
    named = clone(discoverer).set_params(outcome="y").fit(X.assign(y=Y))
    assert named.features_["description"][0] == "their mean y so far"


def test_it_offers_every_setting_of_the_search():
    names = {field.name for field in fields(DiscoverySettings)}
    assert names - set(FeatureDiscoverer("student").get_params()) == {
        "on",
        "seed",
        "search_only",
        "nobody_left",
    }


def test_misuse_is_explained():
    with pytest.raises(NotFittedError):
        FeatureDiscoverer("student").transform(X)
    with pytest.raises(InputError, match="DataFrame"):
        FeatureDiscoverer("student").fit(X.to_numpy(), Y)
    with pytest.raises(InputError, match="one value of y"):
        FeatureDiscoverer("student").fit(X)


def test_with_a_roster_it_gives_a_row_for_each_student_as_of_its_day(tmp_path):
    log, roster = course(students=60)
    roster = roster.set_index(roster["student"].rename(None))
    levers = {
        "time": "day",
        "as_of": 30,
        "until": "left",
        "calculators": ["count"],
        "values": [],
        "filters": [],
        "peers": [],
    }
    FeatureDiscoverer("student", outcome="y", **levers).fit(log, outcomes=roster).save(
        tmp_path / "saved.json"
    )
    loaded = load_features(tmp_path / "saved.json")
    (name,) = (item.name for item in loaded.fitted_.features if item.description == "their number of entries")
    for day, discoverer in [(30, loaded), (10, load_features(tmp_path / "saved.json").set_params(as_of=10))]:
        expected = log["student"][log["day"] <= day].value_counts().reindex(roster.index, fill_value=0)
        assert discoverer.transform(log, outcomes=roster)[name].to_dict() == expected.to_dict()
    assert loaded.transform(log)[name].isna().tolist() == (log["day"] > 30).tolist()
