"""Operations on lanes that take another way on some processors, or move values between lanes."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fsmetrics.kernels.simd import words
from fsmetrics.kernels.simd.memory import load, mirror


@pytest.mark.parametrize("features", [("avx512f",), ("avx2",) * words.processor_has("avx2"), ()])
def test_kept_lanes_are_stored_side_by_side(monkeypatch, features):
    monkeypatch.setattr(words, "processor_has", features.__contains__)
    keep = numba.njit(lambda source, kept, target: words.store_kept(target, 1, load(source, 0), kept))
    source = np.arange(10, 18, dtype=np.int64)
    for kept in range(256):
        target, expected = np.zeros(10, np.int64), [10 + lane for lane in range(8) if kept >> lane & 1]
        keep(source, kept, target)
        assert target[1 : 1 + len(expected)].tolist() == expected
        assert target[0] == target[9] == 0


def test_a_square_is_mirrored_across_the_diagonal():
    matrix = np.random.default_rng(0).normal(size=(48, 64)).astype(np.float32)
    expected = matrix.copy()
    expected[32:48, 0:16] = matrix[0:16, 32:48].T
    numba.njit(lambda values: mirror(values, 0, 32))(matrix)
    assert_array_equal(matrix, expected)
