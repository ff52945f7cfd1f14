"""An answer depends on the split, the subset and the grid point alone, to the last bit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.kernels.registry import FITTERS
from tests.kernels.cases import predict_all, random_split, removals, siblings, some_subsets

pytestmark = pytest.mark.parametrize("name", [name for name in FITTERS if name in CLASSIFIERS])


@pytest.mark.parametrize("size", [1, 4, 9])
def test_a_fit_alone_equals_the_fit_in_a_batch(name, make_split, size):
    split, grid = make_split(), CLASSIFIERS[name].paper_grid
    subsets = some_subsets(split, size, 3)
    subsets = [*siblings(split, subsets[0, 1:])[:6], *subsets[1:]]
    together = predict_all(FITTERS[name](grid, split), subsets)
    alone = [
        predict_all(FITTERS[name]([point], split), [subset])[0] for subset in subsets[-4:] for point in grid
    ]
    assert_array_equal(together[-len(alone) :], alone)


def test_a_fit_alone_equals_the_fit_in_a_backward_step(name):
    fitter, subsets = FITTERS[name](CLASSIFIERS[name].quick_grid, random_split()), removals(range(2, 9))
    assert_array_equal(predict_all(fitter, subsets), [predict_all(fitter, [one])[0] for one in subsets])


def test_order_gaps_and_earlier_calls_change_nothing(name, make_split):
    split, grid = make_split(), CLASSIFIERS[name].paper_grid
    subsets = some_subsets(split, 5, 8)
    whole = predict_all(FITTERS[name](grid, split), subsets).reshape(8, len(grid), -1)
    wanted = np.random.default_rng(0).random((8, len(grid))) < 0.4
    wanted[0], wanted[1] = False, True
    backwards = FITTERS[name](grid[::-1], split)
    predict_all(backwards, some_subsets(split, 2, 3))
    assert_array_equal(backwards.probabilities(subsets[::-1], wanted), whole[::-1, ::-1][wanted])


def test_probabilities_are_rounded(name):
    answers = predict_all(FITTERS[name](CLASSIFIERS[name].quick_grid, random_split()), [[0, 1]])
    assert_array_equal(answers, answers.round(12))


def test_wanted_must_match_the_batch(name):
    with pytest.raises(ValueError, match="one row per subset"):
        FITTERS[name](CLASSIFIERS[name].quick_grid, random_split()).probabilities([[0]], [[True, True]])
