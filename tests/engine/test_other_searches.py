"""Floating and backward searches, the one-standard-error rule and the cap, against mlxtend and arithmetic."""

import json

import numpy as np
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics import ForwardSelector, InputError
from fsmetrics.engine.cv.folds import assign_folds, derived_seed
from fsmetrics.engine.search.protocol import Scored, SearchPath, SearchSpace, run_searches
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.reporting.methods import methods_text
from fsmetrics.reporting.views.path import path_view
from tests.samples import quick_run

MODEL = make_pipeline(StandardScaler(), GaussianNB())


def decoyed(seed):
    """Column 0 is the best alone, but a noisy copy of what columns 1 to 3 say together."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(160, 6))
    signal = X[:, 1:4].sum(axis=1)
    X[:, 0] = signal + 1.6 * random.normal(size=160)
    y = signal + 0.3 * random.normal(size=160) > 0.3
    return X, y, PredefinedSplit(assign_folds(np.arange(160), y, 4, derived_seed(0)))


def subsets_on(path):
    held = set()
    for step in path.itertuples():
        columns = {int(name[1:]) for name in step.feature.split(" + ")}
        held = held | columns if step.action == "add" else held - columns
        yield tuple(sorted(held)), step.inner_score


def selector(**options):
    return ForwardSelector("nb", "auc", imbalance="none", patience=99, **options)


@pytest.mark.parametrize(("search", "force"), [("floating", None), ("backward", None), ("backward", [5])])
def test_the_best_subset_of_each_size_is_mlxtends(search, force):
    X, y, folds = decoyed(1)
    path = selector(search=search, force=force).fit(X, y).path_
    peer = SequentialFeatureSelector(
        MODEL,
        k_features=1 if search == "backward" else 6,
        forward=search != "backward",
        floating=search == "floating",
        fixed_features=force and tuple(force),
        scoring="roc_auc",
        cv=folds,
    ).fit(X, y)
    best = {len(subset): (subset, score) for subset, score in sorted(subsets_on(path), key=lambda s: s[1])}
    assert "remove" in set(path["action"])
    assert best == {
        size: (tuple(sorted(found["feature_idx"])), pytest.approx(found["avg_score"]))
        for size, found in peer.subsets_.items()
    }


@pytest.mark.parametrize("search", STRATEGIES)
def test_one_standard_error_keeps_the_smallest_subset_near_the_best(search):
    X, y, folds = decoyed(2)
    y = y ^ (np.arange(160) % 5 == 0)
    folds = PredefinedSplit(assign_folds(np.arange(160), y, 4, derived_seed(0)))
    fitted = selector(search=search, stop="one-se").fit(X, y)
    tried = dict(subsets_on(fitted.path_))
    best = max(tried, key=tried.get)
    scores = cross_val_score(MODEL, X[:, best], y, scoring="roc_auc", cv=folds)
    near = [subset for subset, score in tried.items() if score >= scores.mean() - scores.std(ddof=1) / 2]
    assert tuple(sorted(fitted.selected_)) == min(near, key=lambda subset: (len(subset), -tried[subset]))
    assert len(fitted.selected_) < len(best)


@pytest.mark.parametrize("stop", ["best", "one-se"])
@pytest.mark.parametrize("search", STRATEGIES)
def test_no_model_goes_over_the_cap_or_loses_a_forced_feature(search, stop):
    options = {"search": search, "stop": stop, "max_features": 3, "force": ["noise"], "blocks": True}
    run = quick_run(metrics="auc,rmse", averaging="macro", patience=1, **options)
    for features in map(json.loads, run.models["features"]):
        assert "noise" in features and 1 < len(features) <= 3
    assert "more than 3 features" in methods_text(run)


def test_the_path_view_shows_removals_and_says_why_the_best_is_not_kept():
    run = quick_run(metrics="rmse", averaging="macro", search="backward", max_features=1)
    path = run.path(fold=0)
    view, best = path_view(path, run.metric("rmse")), path.loc[path["inner_score"].idxmin()]
    assert view.sentence == (
        f"It kept the subset of step 6, with an inner "
        f"RMSE of {path['inner_score'].iloc[-1]:.3f}, since the run's settings prefer it to the larger one of step "
        f"{best['step']} ({best['inner_score']:.3f}). This search began with all its candidates, and made 6 removals."
    )
    labels = view.figure.layout.yaxis.ticktext
    assert labels[:2] == ("0. All features", f"1. <b>remove</b> {path['feature'][1]}")


def test_backward_elimination_drops_what_changes_nothing():
    space, path = SearchSpace(tuple((column,) for column in range(8))), SearchPath(0, 0, 1)

    def propose(path):
        return STRATEGIES["backward"].propose(path, space, 3)

    run_searches(
        [path], propose, lambda subsets, _: Scored(np.array([[5 in s] for s in subsets], float)), space
    )
    assert path.kept_columns == (5,)


def test_a_cap_below_the_forced_features_is_refused():
    with pytest.raises(InputError, match="At most 2 features are allowed, but 3 are forced in"):
        quick_run(force=["track"], max_features=2)


@pytest.mark.parametrize("search", STRATEGIES)
def test_a_screen_is_a_search_on_the_columns_that_an_f_test_keeps(search):
    X, y, _ = decoyed(2)
    X = np.column_stack([np.full(160, 0.1), X * [1, 1e6, 1, -1, 1, 1], np.full(160, np.nan)])
    kept = 1 + SelectKBest(k=3).fit(X[:, 1:-1], y).get_support(indices=True)
    screened, alone = selector(search=search, screen=3).fit(X, y), selector(search=search).fit(X[:, kept], y)
    assert screened.selected_.tolist() == kept[alone.selected_].tolist()
    assert screened.path_["inner_score"].tolist() == alone.path_["inner_score"].tolist()


def test_a_screen_leaves_the_all_features_baseline_whole():
    screened, whole = quick_run(metrics="auc", screen=1), quick_run(metrics="auc")
    assert screened.sizes.max() == 1 < whole.sizes.max()
    assert (screened.arrays.all_features_probabilities == whole.arrays.all_features_probabilities).all()
    assert "Searches were offered at most 1 feature:" in methods_text(screened)
