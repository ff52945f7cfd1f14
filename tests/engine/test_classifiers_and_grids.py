import json
import shlex

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from fsmetrics import InputError, load_run
from fsmetrics.engine.backends import has_kernels
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.grids import tuning_as_text, tuning_from_text
from fsmetrics.recipe.settings import make_settings
from fsmetrics.reporting.command import repeat_command
from fsmetrics.reporting.methods import methods_text
from fsmetrics.workflows.fit import fit_model
from fsmetrics.workflows.resources import Resources
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.samples import loading, quick_run, small_class, spec_of

ONE = {"metrics": "auc", "averaging": "macro", "inner_folds": 2, "outer_folds": 2, "repeats": 1}
FEW = small_class()[["student", "effort", "noise", "passed"]]
TWINS = {
    "boosting": GradientBoostingClassifier(n_estimators=50, max_depth=2, random_state=0),
    "mlp": MLPClassifier(8, solver="lbfgs", max_iter=100, alpha=3.0, random_state=0),
    "knn": KNeighborsClassifier(15),
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", TWINS)
def test_plain_arrays_predict_as_scikit_learn_does(name):
    random, classifier = np.random.default_rng(0), CLASSIFIERS[name]
    X, new = random.normal(size=(2, 90, 3)).round(1)
    y = (X[:, 0] + random.normal(size=90) > 0.5).astype(int)
    parameters = classifier.portable.export(classifier.build(classifier.quick_grid[0], 0).fit(X, y))
    expected = TWINS[name].fit(X, y).predict_proba(new)[:, 1]
    assert classifier.portable.predict(parameters, new) == pytest.approx(expected, abs=1e-12)


@pytest.mark.slow
def test_each_is_cached_and_takes_weights():
    options = {"classifiers": list(TWINS), "imbalance": "weights", "force": ["effort"], **ONE}
    first, second = quick_run(FEW, **options), quick_run(FEW, **options)
    assert (first.record.fits_computed > 0, second.record.fits_computed) == (True, 0)
    unweighted = quick_run(FEW, **options | {"imbalance": "none"})
    rates = (run.arrays.probabilities.mean(axis=(0, 2, 3, 4)) for run in (first, unweighted))
    assert (np.subtract(*rates) > 0).all()  # the positive class is the rarer one


def test_weighed_neighbours_give_the_classes_equal_say():
    y = np.array([0, 0, 0, 1])
    model = CLASSIFIERS["knn"].build({"n_neighbors": 45}, 0).fit(np.eye(4), y, np.where(y, 2, 2 / 3))
    assert model.predict_proba(np.eye(4))[:, 1] == pytest.approx(0.5)


def test_a_users_classifier_may_have_a_built_in_name():
    named, other = (quick_run(FEW, classifiers=[(n, LogisticRegression())], **ONE) for n in ("boosting", "x"))
    assert (named.arrays.probabilities == other.arrays.probabilities).all()


def test_a_grid_file_is_tuned_over_recorded_and_repeated_without_the_file(fsmetrics, tmp_path):  # noqa: F811
    (tmp_path / "grid.toml").write_text("\ufeff[logreg]\nC = [0.003, 2]\n", encoding="utf-8")
    flags = shlex.split("--label passed --metrics rmse --averaging macro --repeats 1 --jobs 1 --out first")
    fsmetrics("run", "class.csv", "--grid", "grid.toml", *flags)
    run = load_run("first")
    assert set(run.models["hyperparameters"]) == {"{}", json.dumps({"C": 2.0})}
    assert "C in 0.003/2.0" in methods_text(run)
    assert "--tune logreg.C=0.003,2" in repeat_command(run)


def test_a_hyperparameter_that_the_kernels_lack_is_not_ignored():
    grid = {"logreg": {"fit_intercept": [False]}}
    own = LogisticRegression(fit_intercept=False, tol=1e-10)
    tuned = quick_run(FEW, classifiers="logreg", grid=grid, imbalance="none", **ONE)
    expected = quick_run(FEW, classifiers=[own], imbalance="none", **ONE)
    assert tuned.arrays.probabilities == pytest.approx(expected.arrays.probabilities, abs=1e-5)
    settings = make_settings(grid={"svm": {"gamma": ["scale"]}, "rf": {"min_samples_split": [3, 50]}})
    assert [has_kernels(CLASSIFIERS[name], settings.grid_of(name)) for name in ("svm", "rf")] == [False, True]


def test_a_typed_grid_reads_back_as_it_was():
    tuning = tuning_from_text('rf.max_depth = [3, "none"]\n[mlp]\nhidden_layer_sizes = [[8, 4], 2]')
    assert tuning_from_text(tuning_as_text(tuning)) == tuning
    settings = make_settings(tune=tuning)
    assert [point["max_depth"] for point in settings.grid_of("rf")] == [3, None]
    assert [point["hidden_layer_sizes"] for point in settings.grid_of("mlp")] == [[8, 4], 2]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"logreg": {"c": [1]}}, "Did you mean 'C'"),
        ({"logerg": {"C": [1]}}, "Did you mean 'logreg'"),
        ({"logreg": {"C": [1, -1]}}, "C = -1"),
        ({"logreg": {"C": []}}, "has 0 points"),
        ({"C": [1]}, "not in a classifier's section"),
        ("absent.toml", "TOML file"),
        ("papre", "Did you mean 'paper'"),
    ],
)
def test_a_faulty_grid_is_refused(grid, message):
    with pytest.raises(InputError, match=message):
        make_settings(grid=grid)


def test_a_model_that_plain_arrays_cannot_express_is_refused():
    recipe = spec_of(classifiers="svm", grid={"svm": {"kernel": ["poly"]}}, **ONE)
    with pytest.raises(InputError, match="can't be saved with your own hyperparameters"):
        fit_model(recipe, Resources(loading(FEW)))
