import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from fsmetrics import ForwardSelector, InputError, load_run, make_metric
from tests.samples import quick_run, small_class

NETWORK = MLPClassifier((4,), solver="lbfgs", max_iter=15)
BOOSTING = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5)


def numbers(rows=200):
    table = small_class(rows, rows_per_student=2)
    return table[["noise", "absences", "effort"]], table["passed"], table["student"]


def test_it_passes_scikit_learns_checks():
    check_estimator(ForwardSelector(), on_skip=None)


@pytest.mark.parametrize("estimator", ["nb", "svm", NETWORK, BOOSTING, LinearSVC()], ids=lambda e: str(e)[:8])
@pytest.mark.slow
def test_it_takes_any_classifier_and_keeps_its_path(estimator):
    X, y, students = numbers()
    selector = ForwardSelector(estimator, "auc").fit(X, y, groups=students)
    assert selector.selected_[0] == 2
    assert selector.path_["feature"].iloc[0] == "effort" in selector.get_feature_names_out()
    assert selector.inner_score_ == selector.path_["inner_score"].max() > 0.65


def test_groups_reach_it_through_a_pipeline_and_stop_a_leak():
    random, students = np.random.default_rng(0), np.arange(80).repeat(8)
    ability = random.normal(size=80)
    y = (ability + random.normal(size=80) > 0)[students]
    X = pd.DataFrame(
        {"tag": random.normal(size=80)[students], "test": ability[students] + random.normal(size=640)}
    )
    pipeline = make_pipeline(
        ForwardSelector(KNeighborsClassifier(), "auc", imbalance="none"), LogisticRegression()
    )
    assert pipeline.fit(X, y)[0].path_["feature"][0] == "tag"
    assert pipeline.fit(X, y, forwardselector__groups=students)[0].path_["feature"][0] == "test"
    routed = {"groups": students, "params": {"forwardselector__groups": students}}
    assert cross_val_score(pipeline, X, y, cv=GroupKFold(2), scoring="roc_auc", **routed).mean() > 0.6


def test_forced_columns_and_blocks():
    X, y, _ = numbers()
    selector = ForwardSelector("nb", "auc", force=["noise"], blocks=[[1, "effort"]]).fit(X, y)
    assert selector.path_["feature"].tolist() == ["noise", "absences + effort"]
    assert selector.get_support().all()


@pytest.mark.slow
def test_compare_metrics_takes_own_classifiers_and_metrics(tmp_path, home):
    brier = make_metric("brier", brier_score_loss, lower_is_better=True)
    table = small_class()[["student", "effort", "noise", "passed"]]
    options = {"averaging": ["micro"], "outer_folds": 2, "inner_folds": 2, "out": tmp_path / "out"}
    quick_run(table, classifiers=[NETWORK, ("boosting", BOOSTING), "nb"], metrics=["rmse", brier], **options)
    run = load_run(tmp_path / "out")
    assert run.classifiers == ["MLPClassifier", "boosting", "nb"]
    # The Brier score is the square of RMSE, so the two must choose, score and rank alike.
    by_judge = run.scores.pivot(index=["classifier", "metric"], columns="judged_by", values="score")
    assert by_judge["brier"].tolist() == pytest.approx((by_judge["rmse"] ** 2).tolist())
    assert (run.scores["rank"] == 0.5).all()
    assert not (home / "tasks").exists()


def test_an_unusable_classifier_is_refused():
    with pytest.raises(InputError, match="takes no sample weights"):
        quick_run(classifiers=[KNeighborsClassifier()], imbalance="weights")
    with pytest.raises(InputError, match="neither probabilities nor decision values"):
        quick_run(classifiers=[object()])
