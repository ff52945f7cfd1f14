import msgspec
import pandas as pd
import pytest

from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.records import plain_json
from tests.discovery.logs import class_log


def roles(log, **levers):
    settings = DiscoverySettings("y", "student", **levers)
    return guess_roles(join_tables(log, settings), settings)


def test_settings_survive_json():
    settings = DiscoverySettings(
        "y",
        "student",
        keys="unit",
        buckets={"a": ["x"]},
        key_weights={"unit": 0.5},
        positive=[1.0],
        on={"a": "b"},
    )
    assert (settings.keys, settings.positive, settings.on) == (("unit",), ("1",), (("a", "b"),))
    assert msgspec.convert(plain_json(settings), DiscoverySettings) == settings


def test_roles_are_guessed():
    log = class_log()
    number = log["student"].str[5:].astype(int)
    log = log.assign(
        schoolid=number % 7,
        email=log["student"] + "@school",
        gender=(number % 2).map({0: "f", 1: "m"}),
        comment=log["time"].astype(str),
        valid=number % 2,
        when=pd.to_datetime(log["time"], unit="D"),
    )
    guessed = roles(log, exclude=["time"])
    assert guessed.keys == ("student", "unit", "activity", "schoolid")
    assert guessed.values == ("attempts", "hints", "valid", "seconds since the previous when", "hour of when")
    assert set(guessed.filters) == {"unit", "activity", "weekday of when"}
    assert guessed.time == "when"
    assert roles(log, exclude=["time", "when"]).values == ("attempts", "hints", "valid")


@pytest.mark.parametrize(
    ("levers", "message"),
    [
        ({"keep": 0}, "'keep' is 0"),
        ({"rounds": 1.5}, "whole number"),
        ({"interpretability_power": -1}, "0 or more"),
        ({"key_weights": {"unit": 1.5}}, "weight of 'unit'"),
        ({"key_weights": {"units": 0.5}}, "Did you mean 'unit'"),
        ({"calculators": ["meen"]}, "Did you mean 'mean'"),
        ({"calculators": []}, "No calculator"),
        ({"values": ["y"]}, "would leak"),
        ({"keys": ["y"]}, "can't be a key"),
        ({"values": ["unit"]}, "holds text"),
        ({"values": ["hint"]}, "Did you mean 'hints'"),
        ({"values": ["hints"], "exclude": ["hints"]}, "both excluded"),
        ({"buckets": {"a": ["unit"], "b": ["unit"]}}, "more than one bucket"),
        ({"past_only": True}, "Name the time column"),
        ({"on": ["ab"]}, "is a pair"),
    ],
)
def test_faulty_settings_are_refused(levers, message):
    with pytest.raises(InputError, match=message):
        roles(class_log(students=5), **levers)
