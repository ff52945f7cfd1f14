import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.errors import InputError
from fsmetrics.kernels.smote import neighbours
from fsmetrics.kernels.smote.sampling import Sampler, take_up_from_python
from fsmetrics.kernels.smote.siblings import MOST_SIBLINGS
from fsmetrics.kernels.split import FEW_ROWS, Split
from tests.kernels.cases import rare_split, removals, siblings, some_subsets, split_of

COLUMNS = {
    "continuous": lambda random, shape: random.normal(size=shape),
    "binary": lambda random, shape: random.random(shape) < 0.2,
    "five levels": lambda random, shape: random.integers(5, size=shape),
    "skewed counts": lambda random, shape: np.exp(2 * random.normal(size=shape)).round(),
    "closer than single precision": lambda random, shape: (
        random.integers(3, size=shape) + random.random(shape) / 1e8
    ),
    "closer than the rounding": lambda random, shape: (
        random.integers(3, size=shape) + random.random(shape) / 1e5
    ),
}


def assert_rows_equal_imbalanced_learns(split, subsets, every=1):
    batch = Sampler(split).batch(subsets)
    for number in range(0, len(subsets), every):
        take_up_from_python(batch, number)
        expected = fitted_rows(split, subsets[number])
        assert len(expected) > len(split.train)
        assert_array_equal(batch.fitted.T[: len(expected)], expected)
        assert_array_equal(batch.test.T[: len(split.test)], split.test[:, subsets[number]])


@pytest.fixture
def no_tree(monkeypatch):
    """The sibling search hands over to the tree when it is slow, which would hide its faults."""
    monkeypatch.delattr(neighbours, "_find_the_rest")


@pytest.mark.parametrize("size", [1, 2, 3, 6, 11])
def test_small_tables(make_split, size):
    split = make_split()
    assert_rows_equal_imbalanced_learns(split, some_subsets(split, size, 10))


@pytest.mark.parametrize("size", [1, 2, 3, 6, 10])
def test_a_search_step_of_several_parents_and_strays(make_split, size):
    split = make_split()
    first, second, *strays = some_subsets(split, size, 4)
    step = [*siblings(split, first[1:])[:11], *strays, *siblings(split, second[:-1])[-3:]]
    assert_rows_equal_imbalanced_learns(split, np.array(step))


@pytest.mark.parametrize(("minority", "parents"), [(40, ([], [3])), (256, ([1, 5],)), (900, (range(2, 9),))])
@pytest.mark.parametrize("kind", COLUMNS)
def test_siblings_on_every_kind_of_column(no_tree, kind, minority, parents):
    random, rows = np.random.default_rng(1), 3 * minority
    matrix = COLUMNS[kind](random, (rows, MOST_SIBLINGS + 30)).astype(float)
    split = Split.prepare(matrix, random.permutation(rows) < minority, matrix[:2], "smote", 0)
    for parent in parents:
        assert_rows_equal_imbalanced_learns(split, siblings(split, parent), every=1 + minority // 40)


@pytest.mark.parametrize(("minority", "sizes"), [(3, [4]), (40, [3, 4, 9, MOST_SIBLINGS + 3]), (300, [12])])
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_backward_step_on_every_kind_of_column(no_tree, monkeypatch, kind, minority, sizes):
    monkeypatch.setattr(neighbours, "find_siblings_partners", lambda *given: None)
    random, rows = np.random.default_rng(2), 3 * minority
    matrix = COLUMNS[kind](random, (rows, max(sizes))).astype(float)
    split = Split.prepare(matrix, random.permutation(rows) < minority, matrix[:2], "smote", 0)
    for size in sizes:
        assert_rows_equal_imbalanced_learns(split, removals(range(size)), every=1 + size // 8)


@pytest.mark.parametrize("scale", [1e2, 1e3, 1e8])
def test_removing_a_column_that_dwarfs_the_others(scale):
    """Taking its term off the parent's distance loses the digits that settle ties."""
    random = np.random.default_rng(0)
    matrix = random.integers(3, size=(120, 5)) / 3
    matrix[:, 2] = random.normal(size=120) * scale
    split = Split(matrix, np.arange(120) < 40, matrix[:2], "smote", 0)
    assert_rows_equal_imbalanced_learns(split, removals(range(5)))


def test_a_floating_step_of_removals_additions_and_repeats(make_split):
    split = make_split()
    first, second, third = some_subsets(split, 6, 3)
    step = [*removals(first)[::-1], *siblings(split, second[:4])[:5], *[third[1:]] * 3, *removals(third)[1:]]
    assert_rows_equal_imbalanced_learns(split, np.array(step))


def test_siblings_that_share_too_little_are_left_to_the_tree():
    random = np.random.default_rng(0)
    matrix = np.column_stack([random.random(3000) < 0.5, random.normal(size=(3000, 5))])
    split = Split.prepare(matrix, np.arange(3000) < 900, matrix[:2], "smote", 0)
    assert_rows_equal_imbalanced_learns(split, siblings(split, [0]))


def test_siblings_whose_rounding_depends_on_the_order_of_the_sum(no_tree):
    """Row 1 is as far from row 0 as row 2 is, but only if its three squares are added in column order."""
    random, found = np.random.default_rng(0), 0
    while found < 8:
        a, b = random.random(2)
        c = np.sqrt(2.0000000005 - a * a - b * b)
        if np.rint((a * a + b * b + c * c) * 1e9) != np.rint((b * b + c * c + a * a) * 1e9):
            found += 1
            matrix = np.zeros((60, 10))
            matrix[1], matrix[2, 9] = [*[a] * 8, b, c], np.sqrt(2)
            split = Split(matrix, np.arange(60) < 3, matrix[:2], "smote", 0)
            assert_rows_equal_imbalanced_learns(split, siblings(split, [8, 9]))


@pytest.mark.parametrize("kind", COLUMNS)
def test_tables_tall_enough_for_a_tree(monkeypatch, kind):
    monkeypatch.setattr(
        neighbours, "find_siblings_partners", lambda *given: given[-1].fill(neighbours.UNKNOWN)
    )
    random = np.random.default_rng(0)
    split = split_of(COLUMNS[kind](random, (2400, 12)).astype(float), random.random(2400) < 0.3)
    assert len(split.smote.minority) > FEW_ROWS
    for size in (1, 2, 4, 10):
        assert_rows_equal_imbalanced_learns(split, some_subsets(split, size, 2))


@pytest.mark.parametrize("minority", [2, 3, 5, 6])
def test_fewer_minority_rows_than_neighbours(minority):
    split = rare_split(minority)
    assert_rows_equal_imbalanced_learns(split, np.array([[0, 1], [2, 4], *siblings(split, [5])]))


@pytest.mark.parametrize("minority", [30, FEW_ROWS + 1])
def test_distances_too_large_for_a_key(minority):
    matrix = np.random.default_rng(0).integers(6, size=(3 * minority, 12)) * 1000.0
    split = Split(matrix, np.arange(3 * minority) < minority, matrix[:2], "smote", 0)
    assert_rows_equal_imbalanced_learns(split, np.array([[0, 1]]))
    assert_rows_equal_imbalanced_learns(split, siblings(split, [0, 1, 2]))


def test_a_small_table_never_needs_the_tree(no_tree):
    split = rare_split(9)
    assert_rows_equal_imbalanced_learns(split, np.array([[0, 1], [2, 3], [4, 5]]))


@pytest.mark.parametrize("column", [-1, 6])
def test_a_column_out_of_range_is_refused(column):
    with pytest.raises(IndexError, match="column"):
        Sampler(rare_split(5)).batch(np.array([[column]]))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(value):
    split = rare_split(5)
    split.train[3, 1] = value
    with pytest.raises(InputError, match="infinite or huge"):
        Sampler(split)
