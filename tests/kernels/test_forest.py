from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.errors import InputError
from fsmetrics.kernels.protocol import TREES
from fsmetrics.kernels.registry import FITTERS
from fsmetrics.kernels.split import Split
from fsmetrics.kernels.trees import forest, tree
from tests.kernels.cases import (
    IMBALANCES,
    constant_split,
    predict_all,
    random_split,
    rare_split,
    some_subsets,
)


def assert_like_another_seed(split, subset, least_rows, max_features, peer_trees=400):
    """Both the mean of many forests and their scatter must be scikit-learn's, within sampling error."""
    point = {"min_samples_split": least_rows, "max_features": max_features}
    rows, test = fitted_rows(split, np.array(subset)), split.test[:, subset]
    peer = RandomForestClassifier(peer_trees, random_state=0, **point)
    peer.fit(rows, split.fitted_labels, sample_weight=split.weights if split.imbalance == "weights" else None)
    votes = np.array([one.predict_proba(test)[:, 1] for one in peer.estimators_])

    # SMOTE's rows are fixed first, so that the seed moves the forest alone.
    fixed = Split(rows, split.fitted_labels, test, split.imbalance.replace("smote", "none"), 0)
    fitters = [FITTERS["rf"]([point], replace(fixed, seed=seed)) for seed in range(40)]
    ours = np.vstack([predict_all(fitter, [range(len(subset))]) for fitter in fitters])

    tree_variance = votes.var(axis=0).mean()
    squared_bias = np.mean((ours.mean(axis=0) - votes.mean(axis=0)) ** 2)
    assert squared_bias < 4 * tree_variance * (1 / peer_trees + 1 / (len(ours) * TREES))
    assert 0.6 < ours.var(axis=0, ddof=1).mean() / (tree_variance / TREES) < 1.5


@pytest.mark.parametrize(
    ("imbalance", "size", "least_rows", "max_features"),
    [
        ("smote", 2, 2, 0.25),
        ("smote", 6, 8, "sqrt"),
        ("weights", 4, 32, 0.75),
        ("none", 9, 16, 0.5),
    ],
)
@pytest.mark.slow
def test_predictions_are_like_another_seeds(make_split, imbalance, size, least_rows, max_features):
    split = make_split(imbalance)
    assert_like_another_seed(split, some_subsets(split, size, 1)[0], least_rows, max_features)


def survey_split(rows, rate, imbalance, levels=5, tested=74):
    random = np.random.default_rng(rows)
    matrix = random.integers(np.resize([2, levels, 3, 1], 18), size=(rows + tested, 18)).astype(float)
    merit = matrix[:rows, :3].sum(axis=1) + 3 * random.normal(size=rows)
    return Split.prepare(matrix[:rows], merit > np.quantile(merit, 1 - rate), matrix[rows:], imbalance, 5)


SMALL_TABLES = {
    "a class": (222, 0.41, "smote"),
    "a handful": (7, 0.4, "smote", 5, 1),
    "whole words": (128, 0.5, "none", 5, 64),
    "some bootstraps too large": (500, 0.5, "weights", 5, 128),
    "a rare label": (200, 0.02, "none"),
    "long runs of empty bins": (300, 0.5, "none", 70),
    "three words of cuts": (260, 0.5, "none", 45),
    "too many test cells": (100, 0.3, "smote", 9, 400),
}


@pytest.mark.parametrize("kind", SMALL_TABLES)
def test_bitsets_and_histograms_grow_the_same_trees(monkeypatch, kind):
    split, grid = survey_split(*SMALL_TABLES[kind]), CLASSIFIERS["rf"].paper_grid
    for subsets in ([[3]], *(some_subsets(split, size, 3) for size in (1, 2, 5, 9, 16, 17))):
        answers = predict_all(FITTERS["rf"](grid, split), subsets)
        with monkeypatch.context() as patch:
            no_room = forest.Bitsets.allocate(len(subsets[0]), 0)._replace(start_of_row=np.empty(0, np.int64))
            patch.setattr(forest.Bitsets, "allocate", lambda *shape, sets=no_room: sets)
            assert_allclose(answers, predict_all(FITTERS["rf"](grid, split), subsets), rtol=0, atol=2e-12)


def test_a_class_is_grown_on_bitsets(monkeypatch):
    """The histograms' work arrays stay as they were."""
    histograms = tree.Histograms.allocate(300, 3)
    histograms.cell_tallies[:] = -1
    monkeypatch.setattr(tree.Histograms, "allocate", lambda *shape: histograms)
    predict_all(FITTERS["rf"](CLASSIFIERS["rf"].quick_grid, survey_split(222, 0.41, "smote")), [[0, 1, 2]])
    assert (histograms.cell_tallies == -1).all()


def test_constant_features_use_up_tries():
    split = random_split("none", rows=400)
    train = np.where(np.arange(12) < 4, split.train, 0.0)
    assert_like_another_seed(replace(split, train=train), range(12), 32, 0.25)


@pytest.mark.parametrize(("minority", "imbalance"), [(1, "smote"), (2, "smote"), (5, "weights")])
def test_very_few_minority_rows(minority, imbalance):
    assert_like_another_seed(rare_split(minority, imbalance), [0, 1], 4, "sqrt")


def test_thousands_of_distinct_values():
    split = random_split("none", rows=6000)
    assert_like_another_seed(replace(split, test=split.test[:200]), [0, 1], 32, 0.5, peer_trees=100)


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_only_constant_features_give_the_weighted_base_rate(imbalance):
    split = constant_split(imbalance)
    answers = predict_all(FITTERS["rf"](CLASSIFIERS["rf"].quick_grid, split), [[0, 1]])
    assert np.ptp(answers) == 0
    assert_allclose(answers, np.average(split.fitted_labels, weights=split.weights), atol=0.04)


def test_thresholds_lie_midway_in_single_precision():
    train, labels = np.repeat([[-1.0], [2.0]], 40, axis=0), np.arange(80) >= 40
    test = np.array([[-5], [0.49], [0.5], [0.5 + 1e-9], [0.5 + 1e-6], [9]])
    fitter = FITTERS["rf"](CLASSIFIERS["rf"].quick_grid, Split(train, labels, test, "none", 0))
    expected = DecisionTreeClassifier().fit(train, labels).predict_proba(test)[:, 1]
    assert_allclose(predict_all(fitter, [[0]])[0], expected)


def test_each_subset_has_draws_of_its_own():
    split = random_split()
    twins = replace(split, train=split.train[:, [0, 0]], test=split.test[:, [0, 0]])
    first, second = predict_all(FITTERS["rf"](CLASSIFIERS["rf"].quick_grid, twins), [[0], [1]])
    assert 0 < np.abs(first - second).mean() < 0.1


@pytest.mark.parametrize("max_features", [0.25, 0.5, 0.75, "sqrt"])
def test_features_per_split_round_as_in_scikit_learn(max_features):
    for features in range(1, 18):
        peer = DecisionTreeClassifier(max_features=max_features).fit(np.eye(2, features), [0, 1])
        assert forest.features_per_split(max_features, features) == peer.max_features_


def test_more_rows_than_a_tally_can_count_are_refused(monkeypatch):
    monkeypatch.setattr(tree, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="up to 100 training rows"):
        FITTERS["rf"](CLASSIFIERS["rf"].quick_grid, random_split())
