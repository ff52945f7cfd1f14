"""Small data sets and studies that many tests share."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from fsmetrics import compare_metrics, read_table
from fsmetrics.api.tables import GivenTables
from fsmetrics.recipe.options import make_recipe
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows.study_data import findings_of_table, read_data

MATH_ROLES = {"label": "G3", "split": "median", "exclude": ["G1", "G2"]}
MATH_FLAGS = ["--label", "G3", "--split", "median", "--exclude", "G1,G2"]


def math_file(real_data):
    return real_data / "student-performance" / "student-mat.csv"


def math_table(real_data):
    return read_table(math_file(real_data))


def small_class(rows=120, seed=0, rows_per_student=1):
    """Two useful numbers (one with gaps), a tied number, a category and noise."""
    random = np.random.default_rng(seed)
    effort, prior = random.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "student": [f"pupil-{row // rows_per_student:04d}" for row in range(rows)],
            "effort": effort.round(3),
            "prior": np.where(random.random(rows) < 0.1, np.nan, prior.round(3)),
            "absences": random.integers(0, 4, rows),
            "track": random.choice(["arts", "science", "trade"], rows),
            "noise": random.normal(size=rows).round(3),
            "passed": (1.5 * effort + prior + random.logistic(size=rows) > 1).astype(int),
        }
    )


def spec_of(roles=None, **options):
    return Recipe(DATA_FRAME, roles or Roles("passed", "student"), make_settings(**options))


def loading(frame):
    return lambda source: table_from_frame(frame)


def study_data(frame, roles=None):
    return read_data(spec_of(roles), loading(frame))


def quick_run(table=None, references=False, **options):
    """Under the paper's protocol. Reference models take most of a small study's time, so they must be asked for."""
    defaults = {"label": "passed", "student": "student", "classifiers": ["nb"], "repeats": 1, "jobs": 1}

    def recipe_of(*given):
        recipe = make_recipe(*given)
        return recipe.with_settings(references=references)

    if not references:
        defaults |= {"imbalance": "smote", "averaging": "macro,micro", "aim": "all-round"}
    with patch("fsmetrics.api.studies.make_recipe", recipe_of):
        return compare_metrics(small_class() if table is None else table, **defaults | options)


def assert_same_results(first, second):
    for name in ("predictions", "models", "paths", "scores"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)
    assert (first.arrays.all_features_probabilities == second.arrays.all_features_probabilities).all()


def findings_in(table, label, **roles):
    tables = GivenTables(table, (), ())
    return list(map(str, findings_of_table({**tables.options, "label": label, **roles}, tables.load)))
