import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsmetrics.engine.cv.folds import assign_folds, check_folds
from fsmetrics.errors import InputError


@given(seed=st.integers(0, 10_000), students=st.integers(4, 60), folds=st.integers(2, 4))
def test_students_stay_whole_and_no_fold_is_empty(seed, students, folds):
    random = np.random.default_rng(seed)
    student = np.arange(students).repeat(random.geometric(0.2, students))
    assigned = assign_folds(student, random.random(len(student)) < 0.3, folds, seed)
    assert set(assigned) == set(range(folds))
    assert all(len(set(assigned[student == one])) == 1 for one in range(students))


@pytest.mark.parametrize(("rows", "positives"), [(395, 162), (50, 3), (101, 99), (5000, 350)])
def test_single_row_students_are_dealt_evenly(rows, positives):
    labels = np.arange(rows) < positives
    assigned = assign_folds(np.arange(rows), labels, 4, seed=1)
    for part in (labels, ~labels, labels | ~labels):
        assert np.ptp(np.bincount(assigned[part], minlength=4)) <= 1


def test_students_of_unequal_size_balance_and_still_vary_with_the_seed():
    random = np.random.default_rng(0)
    student = np.arange(59).repeat(random.permutation(np.arange(20, 256, 4)))
    labels = random.random(len(student)) < random.beta(1, 10, 59)[student]
    first, second, again = (assign_folds(student, labels, 4, seed) for seed in (0, 1, 0))
    assert np.bincount(first) / len(first) == pytest.approx(0.25, abs=0.01)
    assert np.bincount(first[labels]) / labels.sum() == pytest.approx(0.25, abs=0.01)
    assert (first == again).all()
    assert len(set(zip(first, second, strict=True))) > 8


def test_a_student_on_both_sides_is_refused():
    with pytest.raises(InputError, match="shares a student"):
        check_folds(
            np.array([0, 0, 1, 1]), np.array([1, 0, 0, 1], dtype=bool), np.array([0, 1, 0, 1]), 2, "outer"
        )
