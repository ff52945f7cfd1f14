import numpy as np
import pandas as pd
import pytest

from fsmetrics import compare_metrics
from fsmetrics.workflows import refitting
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.samples import small_class

QUICK = {"student": "student", "outer_folds": 2, "inner_folds": 2, "jobs": 1}


def known_class(rows=400, seed=0, shift=0.0, slope=1.0):
    """The log odds of failing are 2 + 0.2 x absences - 0.05 x mark, times `slope`, plus `shift`."""
    random = np.random.default_rng(seed)
    absences, mark = random.poisson(5, rows), random.normal(70, 20, rows).round(1)
    log_odds = slope * (2 + 0.2 * absences - 0.05 * mark) + shift
    failed = log_odds + random.logistic(size=rows) > 0
    columns = {"absences": absences, "mark": mark, "noise": random.normal(size=rows), "failed": 1 * failed}
    return pd.DataFrame({"student": [f"s{row}" for row in range(rows)], **columns})


def draw_learning_curves(patch):
    patch.setattr(refitting, "SMALLER_SHARES", (0.125, 0.25, 0.5))


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    table = small_class(rows=500).assign(age=20)
    table["passed"] = table["passed"].where(table.index >= 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        draw_learning_curves(patch)
        options = {"classifiers": "logreg", "metrics": "auc,recall", "exclude": "age", "repeats": 2, **QUICK}
        return table, compare_metrics(table, "passed", **options)
