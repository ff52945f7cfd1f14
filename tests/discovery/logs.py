"""Small logs for the tests."""

import numpy as np
import pandas as pd

from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.discover import discover
from fsmetrics.discovery.settings import DiscoverySettings


def class_log(students=120, rows_each=12, seed=0):
    """Attempts and hints at times in units and activities; the outcome `y` is noise."""
    random, rows = np.random.default_rng(seed), students * rows_each
    return pd.DataFrame(
        {
            "student": np.repeat([f"pupil{number}" for number in range(students)], rows_each),
            "unit": random.choice(["u1", "u2", "u3", "u4"], rows),
            "activity": random.choice(["quiz", "video"], rows),
            "time": random.uniform(0, 100, rows),
            "attempts": random.poisson(3, rows),
            "hints": random.exponential(2, rows),
            "y": random.normal(size=rows),
        }
    )


def with_outcome(log, signal, noise=0.2):
    return log.assign(y=(signal - signal.mean()) / signal.std() + noise * log["y"])


def discovered(log, outcomes=None, **levers):
    settings = DiscoverySettings("y", "student", **levers)
    return discover(join_tables(log, settings, outcomes=outcomes), settings)


def fitted_to(log, definitions, outcomes=None, lookups=(), time="time"):
    data = join_tables(log, DiscoverySettings("y", "student"), lookups, outcomes)
    return FittedFeatures.fit(definitions, Computer(data, time), Wording("student", data.outcome_keys))


def applied(fitted, log, **tables):
    return fitted.values(fitted.join(log, **tables))


def definitions_of(result):
    return [feature.definition for feature in result.fitted.features]


def course(students=150, seed=0):
    """A log of submissions and its roster, over three courses. Low marks and lateness each lead to `y`."""
    random = np.random.default_rng(seed)
    ability, delay, keenness = random.normal(size=(3, students))
    roster = pd.DataFrame(
        {
            "student": [f"pupil{number}" for number in range(students)],
            "course": np.resize(["first", "second", "next"], students),
            "left": np.where(random.random(students) < 0.15, random.integers(60, size=students), np.nan),
            "y": (delay - ability + random.normal(0, 0.7, students) > 0).astype(int),
        }
    )
    who, task = np.nonzero(random.random((students, 8)) < np.where(keenness < -1.2, 0, 0.8)[:, None])
    log = roster[["student", "course"]].iloc[who].reset_index(drop=True)
    log = log.assign(task=log["course"] + task.astype(str), due=7 * (task + 1))
    log["day"] = (log["due"] + 2 * delay[who] + random.normal(size=len(log))).round()
    log["mark"] = (50 + 5 * (task % 3) + 10 * ability[who] + random.normal(0, 5, len(log))).round()
    return log, roster
