import pytest

from fsmetrics import fit_model
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.models.classes import FORCED, year_group


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Plain logistic regression on every column of `year_group`, so that scikit-learn can say what is right."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        options = {"classifier": "logreg", "metric": "auc", "imbalance": "none", "force": FORCED}
        return fit_model(year_group(300), "failed", student="id", jobs=1, **options)
