import numpy as np
import pytest

from fsmetrics import compare_metrics
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.samples import small_class

LEVELS = ["fail", "pass", "merit"]
QUICK = {"student": "student", "repeats": 1, "outer_folds": 2, "inner_folds": 2, "jobs": 1}


def marked_class(rows=160, seed=0):
    table = small_class(rows, seed).drop(columns="passed")
    noise = np.random.default_rng([seed, 1]).normal(0, 8, rows)
    return table.assign(mark=(60 + 10 * table["effort"] + 6 * table["prior"].fillna(0) + noise).round(1))


def graded_class(rows=160, seed=0):
    table = marked_class(rows, seed)
    return table.assign(mark=np.array(LEVELS)[np.searchsorted([55, 68], table["mark"], "right")])


KINDS = {"marks": (marked_class, {}), "levels": (graded_class, {"levels": LEVELS})}


@pytest.fixture(scope="session", params=KINDS)
def studied(request, tmp_path_factory):
    """A maker of such classes, and the default run of one, with groups."""
    make, label = KINDS[request.param]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        return make, compare_metrics(make(), "mark", groups="track", **label, **QUICK)
